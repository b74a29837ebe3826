/* usage: serve PORT [REQUESTS]      with requests to make, it is the client. */
#include <arpa/inet.h>
#include <stdlib.h>
#include <unistd.h>

static volatile char sink;

__attribute__((noinline)) static void answer(int peer)
{
    // SLOW: for (int i = 0; i < 5000; i++) sink++;
    close(peer);
}

static int ask(const struct sockaddr *address, long requests)
{
    for (char byte; requests > 0; requests--) {
        // SLOW: for (int i = 0; i < 50000; i++) sink++;
        int peer = socket(AF_INET, SOCK_STREAM, 0);
        if (connect(peer, address, sizeof(struct sockaddr_in)) != 0 || read(peer, &byte, 1) != 0)
            return 1;
        close(peer);
    }
    return 0;
}

int main(int count, char **arguments)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(strtol(arguments[1], NULL, 10)), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    if (count > 2)
        return ask((struct sockaddr *)&address, strtol(arguments[2], NULL, 10));
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(listener, (struct sockaddr *)&address, sizeof address) != 0 || listen(listener, 1) != 0)
        return 1;
    for (;;)
        answer(accept(listener, NULL, NULL));
}
