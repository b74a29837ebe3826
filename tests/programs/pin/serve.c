/* usage: serve server|client PORT|PATH NUMBER. The server spins for NUMBER turns a request; the client makes NUMBER. */
#include "cases.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

union address {
    struct sockaddr any;
    struct sockaddr_in network;
    struct sockaddr_un local;
};

static void serve(int listener, const union address *address, long turns)
{
    char byte;
    spin(3000000);
    CHECK(bind(listener, &address->any, sizeof address->local) == 0 && listen(listener, 1) == 0);
    spin(3000000);
    for (int client; (client = accept(listener, NULL, NULL)) >= 0; close(client)) {
        while (read(client, &byte, 1) == 1) {
            spin(turns);
            CHECK(write(client, &byte, 1) == 1);
        }
    }
}

static void ask(int server, const union address *address, long requests)
{
    char byte = 0;
    spin(3000000);
    CHECK(connect(server, &address->any, sizeof address->local) == 0);
    for (long i = 0; i < requests; i++)
        CHECK(write(server, &byte, 1) == 1 && read(server, &byte, 1) == 1);
}

int main(int argc, char **argv)
{
    CHECK(argc == 4);
    union address address = {.local = {.sun_family = AF_UNIX}};
    long port = strtol(argv[2], NULL, 10);
    if (port)
        address.network = (struct sockaddr_in){AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
    else
        snprintf(address.local.sun_path, sizeof address.local.sun_path, "%s", argv[2]);
    (strcmp(argv[1], "server") == 0 ? serve : ask)(socket(address.any.sa_family, SOCK_STREAM, 0), &address,
                                                   strtol(argv[3], NULL, 10));
    return 0;
}
