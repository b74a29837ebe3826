/* reader read|status|list|write|load PATH...: does as much work, and prints as much, as it learns of each path. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void learn(long fact)
{
    printf("%ld %d\n", fact, errno);
    for (volatile long i = 0; i < fact % 1000; i++)
        continue;
    errno = 0;
}

static void read_file(const char *path)
{
    char byte = 0;
    int fd = open(path, O_RDONLY);
    learn(read(fd, &byte, 1));
    learn(byte);
}

static void ask_status(const char *path)
{
    struct stat status = {0};
    char target[256] = "";
    learn(stat(path, &status));
    learn((long)(status.st_mode + status.st_size + status.st_nlink + status.st_ino + status.st_mtime));
    learn(readlink(path, target, sizeof target));
    learn(access(path, X_OK));
}

static void list(const char *path)
{
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        learn((long)(entry->d_name[0] + entry->d_type + entry->d_ino));
    learn(folder ? closedir(folder) : -1);
}

static void write_file(const char *path)
{
    learn(write(open(path, O_WRONLY | O_APPEND | O_CREAT, 0644), "x", 1));
    learn(rename(path, "moved"));
    read_file("moved");
}

static void load(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    void (*work)(void) = library ? (void (*)(void))dlsym(library, "library_work") : NULL;
    if (work)
        work();
    learn(work != NULL);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*use)(const char *path);
    } ways[] = {{"read", read_file}, {"status", ask_status}, {"list", list}, {"write", write_file}, {"load", load}};
    for (size_t way = 0; way < sizeof ways / sizeof *ways; way++)
        for (int i = 2; i < argc && !strcmp(argv[1], ways[way].name); i++)
            ways[way].use(argv[i]);
    return 0;
}
