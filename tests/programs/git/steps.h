#define STEPS 1000
