/* markers CASE [TURNS]: marks regions by looking up paths, in the way that CASE names. */
#include "burn.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define BEGIN(name) ((void)!access("/benchgrind/begin/" name, F_OK))
#define END(name) ((void)!access("/benchgrind/end/" name, F_OK))

static char **words;
static long turns;

static void calls(void)
{
    struct stat status;
    struct statx extended;
    burn(100000);
    BEGIN("access");
    stat("/benchgrind/begin/stat/s", &status);
    burn(turns);
    (void)!faccessat(AT_FDCWD, "/benchgrind/end/access", F_OK, AT_EACCESS);
    burn(turns);
    statx(AT_FDCWD, "/benchgrind/end/stat/s", 0, STATX_TYPE, &extended);
    burn(turns);
}

/* Each rests first, so that the main thread has to wait for it however little work it has. */
static void *work(void *unused)
{
    usleep(1000);
    burn(turns);
    return unused;
}

static void *work_and_end(void *unused)
{
    usleep(1000);
    burn(turns);
    END("moved");
    return unused;
}

static void threads(void)
{
    pthread_t first, second;
    BEGIN("moved");
    pthread_create(&first, NULL, work, NULL);
    pthread_join(first, NULL);
    pthread_create(&second, NULL, work_and_end, NULL);
    pthread_join(second, NULL);
}

/* Each byte that it reads asks for some work, which it then confirms. */
static void serve(int requests, int replies)
{
    for (char byte; read(requests, &byte, 1) == 1; (void)!write(replies, &byte, 1))
        burn(turns);
    _exit(0);
}

static void ask(int requests, int replies)
{
    char byte = 0;
    if (write(requests, &byte, 1) != 1 || read(replies, &byte, 1) != 1)
        exit(1);
}

static void children(void)
{
    int requests[2], replies[2];
    if (pipe2(requests, O_CLOEXEC) || pipe2(replies, O_CLOEXEC))
        exit(1);
    if (!fork()) {
        close(requests[1]);
        serve(requests[0], replies[1]);
    }
    ask(requests[1], replies[0]);
    BEGIN("worker");
    ask(requests[1], replies[0]);
    END("worker");
    ask(requests[1], replies[0]);

    BEGIN("child");
    if (!fork()) {
        burn(turns);
        execl(words[0], words[0], "calls", words[2], NULL);
    }
    wait(NULL);
    END("child");

    if (!fork()) {
        BEGIN("sibling");
        ask(requests[1], replies[0]);
        END("sibling");
        _exit(0);
    }
    wait(NULL);
}

static void rest(void)
{
    BEGIN("sleep");
    usleep(20000);
    END("sleep");
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"calls", calls}, {"threads", threads}, {"children", children}, {"rest", rest}};
    words = arguments;
    turns = count > 2 ? strtol(arguments[2], NULL, 10) : 1;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(arguments[1], cases[i].name) == 0) {
            cases[i].run();
            return 0;
        }
    }
    for (int i = 1; i < count; i++)
        (void)!access(arguments[i], F_OK);
    return 0;
}
