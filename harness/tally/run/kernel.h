/* The kernel's own interface. Valgrind offers tools only a few system calls, so pinning makes its own. */
#pragma once

#include "harness/tally/run/names.h"

#include "pub_tool_basics.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_libcprint.h"

#include <asm/stat.h>
#include <asm/unistd.h>
#include <linux/errno.h>
#include <linux/fcntl.h>
#include <linux/limits.h>
#include <linux/stat.h>
#include <linux/time.h>

#define MILLISECOND 1000000LL
#define SECOND 1000000000LL
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* kernel(NUMBER, ARGUMENTS...) returns the result, or minus errno. */
#define kernel(...) KERNEL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define KERNEL_PADDED(number, a, b, c, d, e, f, ...)                                                                   \
    kernel_call(number, (UWord)(a), (UWord)(b), (UWord)(c), (UWord)(d), (UWord)(e), (UWord)(f))
Word kernel_call(UWord number, UWord a, UWord b, UWord c, UWord d, UWord e, UWord f);

Long kernel_clock(Int clock);

/* Writes the canonical path of an open file, or "" if it has none. */
void kernel_path_of(Int fd, HChar path[PATH_MAX]);

/* The kernel's struct linux_dirent64. */
struct kernel_entry {
    ULong number;
    Long next_position;
    UShort size;
    UChar type;
    HChar name[];
};

/* Adds the entries of the open folder @fd. Returns 0 or minus errno. */
Word kernel_list(Int fd, XArray *names);

Bool kernel_same_file(const struct stat *first, const struct stat *second);

/* Descriptors from this number up are Valgrind's or ours. */
Int kernel_first_private_fd(void);
Int kernel_last_fd(void);

/* The program's memory at @address, or NULL if it cannot be read, or written. */
void *program_memory(Addr address, SizeT size);
void *program_writable(Addr address, SizeT size);
const HChar *program_string(Addr address);

/* Saturates at a century, so that sums of times cannot overflow. */
Long nanoseconds_from(Long seconds, Long nanoseconds);
struct timespec timespec_from(Long nanoseconds);
struct timeval timeval_from(Long nanoseconds);

Bool starts_with(const HChar *text, const HChar *prefix);
Bool path_is_within(const HChar *path, const HChar *directory);
const HChar *path_last_name(const HChar *path);
Bool path_ends_in_slash(const HChar *path);

/* Mixes the bits, one to one. */
ULong scramble(ULong value);
