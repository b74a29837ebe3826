#define PADDING 64
#define ROUNDS 100
