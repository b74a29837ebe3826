#include "harness/tally/world/times.h"

#include "harness/tally/world/inodes.h"
#include "harness/tally/world/stack.h"

#include "pub_tool_clientstate.h"

#include <linux/memfd.h>

/* Programs whose job depends on which of two old files is newer. A shell is one only if its script asks that. */
static const HChar *const comparers[] = {"make",  "gmake", "bmake", "ninja", "samu",
                                         "cmake", "cargo", "scons", "rake",  "meson"};
static const HChar *const shells[] = {"sh", "dash", "bash", "ksh", "zsh", "test", "["};
static Bool compares_times, is_shell;

static Bool asks_which_is_newer(const HChar *text)
{
    for (const HChar *at = text; (at = VG_(strchr)(at, '-')); at++)
        if ((starts_with(at, "-nt") || starts_with(at, "-ot")) && (!at[3] || VG_(isspace)(at[3])))
            return True;
    return False;
}

void times_start(void)
{
    const HChar *program = path_last_name(VG_(args_the_exename));
    for (UInt i = 0; i < LENGTH(comparers); i++)
        compares_times |= VG_STREQ(program, comparers[i]);
    /* For a script, that is the interpreter. */
    const HChar *started_as = stack_vectors.arguments[0] ? path_last_name(stack_vectors.arguments[0]) : "";
    for (UInt i = 0; i < LENGTH(shells); i++)
        is_shell |= VG_STREQ(started_as, shells[i]);
    for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_client)); i++) {
        const HChar *argument = names_at(VG_(args_for_client), i);
        compares_times |=
            is_shell ? asks_which_is_newer(argument) : VG_STREQ(program, "find") && VG_(strstr)(argument, "newer");
    }
}

/* Installed files keep their times, which the caches installed with them record. */
Bool times_are_real(enum inode_place place)
{
    return place == PLACE_INSTALLED || (compares_times && place >= PLACE_CHECKOUT);
}

static void search_script(Int fd)
{
    enum { OVERLAP = 4, LONGEST_SCRIPT = 1 << 22 };
    static HChar text[1 << 14];
    for (Long offset = 0; offset < LONGEST_SCRIPT && !compares_times; offset += sizeof text - 1 - OVERLAP) {
        Word size = kernel(__NR_pread64, fd, text, sizeof text - 1, offset);
        text[size > 0 ? size : 0] = '\0';
        compares_times = asks_which_is_newer(text);
        if (VG_(strlen)(text) < sizeof text - 1)
            return;
    }
}

/*
 * Python's bytecode holds the time of its source. Where a package came with bytecode that is valid for the real time,
 * the program gets one that is valid for the pinned time, and so need not compile the package again.
 */
static Bool restamp_bytecode(Int fd, Int flags, const HChar *path)
{
    HChar source[PATH_MAX];
    struct stat status;
    struct {
        UInt magic, kind, time, size;
    } header = {.kind = 1};
    const HChar *name = path_last_name(path), *cache = VG_(strstr)(path, "/__pycache__/");
    if (!cache || cache + VG_(strlen)("/__pycache__/") != name || !VG_(strstr)(name, ".pyc"))
        return False;
    VG_(strcpy)(source, path);
    VG_(strcpy)(source + (cache - path), name - 1);
    VG_(strcpy)(source + (cache - path) + 1 + VG_(strcspn)(name, "."), ".py");
    kernel(__NR_pread64, fd, &header, sizeof header, 0);
    /* The source's place decides, as it may be a link out of /usr. */
    const struct inode *inode = header.kind ? NULL : inodes_find((struct file_name){AT_FDCWD, source, True}, &status);
    if (!inode || times_are_real(inode->place) || header.time != (UInt)status.st_mtime)
        return False;

    Word copy = kernel(__NR_memfd_create, "bytecode", 0);
    for (Long offset = 0; kernel(__NR_sendfile, copy, fd, &offset, 1 << 30) > 0;)
        continue;
    header.time = OLD_FILES_TIME / SECOND;
    kernel(__NR_pwrite64, copy, &header, sizeof header, 0);
    kernel(__NR_lseek, copy, 0, 0);
    Bool replaced = kernel(__NR_dup3, copy, fd, flags & O_CLOEXEC) == fd;
    kernel(__NR_close, copy);
    return replaced;
}

const HChar *times_after_open(Int fd, Int flags, const HChar *path)
{
    if (is_shell && !compares_times)
        search_script(fd);
    if (!pin_options.clock || !VG_(strstr)(path, ".pyc"))
        return "c";
    /* The checkout's own may have been compiled at another path, which would show in the counts. */
    const struct inode *inode = inodes_find((struct file_name){fd, "", True}, &(struct stat){0});
    Bool is_packaged = inode && (inode->place > PLACE_CHECKOUT || VG_(strstr)(path, "/site-packages/"));
    return is_packaged && restamp_bytecode(fd, flags, path) ? "b" : "c";
}
