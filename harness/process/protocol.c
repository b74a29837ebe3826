#include "harness/process/protocol.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

/* The strings of all lists follow it, each with its terminator. */
struct header {
    struct settings settings;
    size_t lengths[LIST_COUNT];
    size_t text_size;
};

bool protocol_send(int socket, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(socket, (const char *)data + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        done += sent > 0 ? sent : 0;
    }
    return true;
}

bool protocol_receive(int socket, void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t received = recv(socket, (char *)data + done, size - done, 0);
        if (received == 0 || (received < 0 && errno != EINTR))
            return false;
        done += received > 0 ? received : 0;
    }
    return true;
}

bool request_send(int socket, const struct request *request)
{
    struct header header = {.settings = request->settings};
    for (int list = 0; list < LIST_COUNT; list++) {
        for (char **string = request->lists[list]; string && *string; string++) {
            header.lengths[list]++;
            header.text_size += strlen(*string) + 1;
        }
    }

    char *message = malloc(sizeof header + header.text_size);
    if (!message)
        return false;
    char *end = mempcpy(message, &header, sizeof header);
    for (int list = 0; list < LIST_COUNT; list++)
        for (size_t i = 0; i < header.lengths[list]; i++)
            end = stpcpy(end, request->lists[list][i]) + 1;

    bool sent = protocol_send(socket, message, end - message);
    free(message);
    return sent;
}

struct request *request_receive(int socket)
{
    struct header header;
    if (!protocol_receive(socket, &header, sizeof header))
        return NULL;
    size_t slots = LIST_COUNT;
    for (int list = 0; list < LIST_COUNT; list++)
        slots += header.lengths[list];

    struct request *request = malloc(sizeof *request + slots * sizeof(char *) + header.text_size);
    if (!request)
        return NULL;
    char **slot = (char **)(request + 1);
    char *text = (char *)(slot + slots);
    if (!protocol_receive(socket, text, header.text_size)) {
        free(request);
        return NULL;
    }

    request->settings = header.settings;
    for (int list = 0; list < LIST_COUNT; list++) {
        request->lists[list] = slot;
        for (size_t i = 0; i < header.lengths[list]; i++, text += strlen(text) + 1)
            *slot++ = text;
        *slot++ = NULL;
    }
    return request;
}
