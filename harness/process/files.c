#include "harness/process/files.h"

#include <fcntl.h>
#include <fts.h>
#include <linux/fs.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <time.h>
#include <unistd.h>

#define COPY_SIZE (1 << 30)
#define REGULAR "file "

bool file_copy(const char *from, const char *to, mode_t mode)
{
    int input = open(from, O_RDONLY | O_CLOEXEC);
    if (input < 0)
        return false;
    int output = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode & S_IXUSR ? 0777 : 0666);
    ssize_t size = output < 0 ? -1 : ioctl(output, FICLONE, input) != 0;
    while (size > 0)
        size = sendfile(output, input, NULL, COPY_SIZE);
    close(input);
    return output >= 0 && !close(output) && !size;
}

bool files_are_equal(const char *one, const char *other)
{
    if (!g_file_test(one, G_FILE_TEST_IS_REGULAR) || !g_file_test(other, G_FILE_TEST_IS_REGULAR))
        return false;
    g_autoptr(GMappedFile) a = g_mapped_file_new(one, FALSE, NULL), b = g_mapped_file_new(other, FALSE, NULL);
    if (!a || !b || g_mapped_file_get_length(a) != g_mapped_file_get_length(b))
        return false;
    size_t size = g_mapped_file_get_length(a);
    return !size || !memcmp(g_mapped_file_get_contents(a), g_mapped_file_get_contents(b), size);
}

bool path_passes_link(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *real = realpath(folder, NULL);
    return real ? strcmp(real, folder) != 0 : strcmp(folder, path) != 0 && path_passes_link(folder);
}

char *signature_of(const struct stat *status)
{
    if (S_ISDIR(status->st_mode))
        return g_strdup_printf(SIGNATURE_FOLDER " %o", status->st_mode);
    return g_strdup_printf("%s%o %jx %jx %jx.%lx %jx.%lx", S_ISREG(status->st_mode) ? REGULAR : "", status->st_mode,
                           (uintmax_t)status->st_ino, (uintmax_t)status->st_size, (uintmax_t)status->st_mtime,
                           status->st_mtim.tv_nsec, (uintmax_t)status->st_ctime, status->st_ctim.tv_nsec);
}

char *signature_at(const char *path)
{
    struct stat status;
    return lstat(path, &status) ? g_strdup(SIGNATURE_ABSENT) : signature_of(&status);
}

bool signature_is_regular(const char *signature)
{
    return signature && g_str_has_prefix(signature, REGULAR);
}

bool signatures_look_alike(const char *one, const char *other)
{
    return signature_is_regular(one) && other && !strncmp(one, other, strrchr(one, ' ') - one + 1);
}

GTree *folder_signatures(const char *root, guint64 *bytes)
{
    GTree *signatures = fields_new();
    FTS *walk = fts_open((char *[]){(char *)root, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_DP || entry->fts_info == FTS_NS || (!entry->fts_level && entry->fts_info == FTS_D))
            continue;
        const char *name = entry->fts_level ? entry->fts_path + strlen(root) + 1 : "";
        g_tree_insert(signatures, g_strdup(name), signature_of(entry->fts_statp));
        if (bytes)
            *bytes += entry->fts_statp->st_blocks * S_BLKSIZE;
    }
    g_clear_pointer(&walk, fts_close);
    return signatures;
}

void signatures_settle(void)
{
    struct timespec tick;
    clock_getres(CLOCK_REALTIME_COARSE, &tick);
    nanosleep(&tick, NULL);
}
