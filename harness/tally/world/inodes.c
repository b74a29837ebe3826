#include "harness/tally/world/inodes.h"

#include "harness/tally/run/causes.h"
#include "harness/tally/run/mentions.h"
#include "harness/tally/run/model.h"
#include "harness/tally/run/seal.h"
#include "harness/tally/schedule/clock.h"
#include "harness/tally/world/entropy.h"

#include "pub_tool_clientstate.h"

/* Files from before the run date from the eight years after September 2001. */
#define OLDEST_TIME (1000000000LL * SECOND)
#define OLD_TIME_RANGE ((1LL << 28) * SECOND)

enum { FIRST_NUMBER = 1000000, DEVICE = 0x801, BLOCK_SIZE = 4096, HASHED_AT_EACH_END = 64 * 1024 };

/* Programs whose job depends on which of two old files is newer. They see the real times. */
static const HChar *const time_comparers[] = {"make",  "gmake", "bmake", "ninja", "samu", "cmake",
                                              "cargo", "scons", "rake",  "meson", "sh",   "dash",
                                              "bash",  "ksh",   "zsh",   "test",  "["};
static Bool compares_times;

static Bool has_argument_with(const HChar *part)
{
    for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_client)); i++)
        if (VG_(strstr)(*(HChar **)VG_(indexXA)(VG_(args_for_client), i), part))
            return True;
    return False;
}

static Int open_name(struct file_name name, Int flags)
{
    HChar link[40];
    if (name.path[0])
        return kernel(__NR_openat, name.directory, name.path, flags | (name.follow ? 0 : O_NOFOLLOW));
    VG_(sprintf)(link, "/proc/self/fd/%d", name.directory);
    return kernel(__NR_openat, AT_FDCWD, name.directory == AT_FDCWD ? "." : link, flags);
}

static void find_path(struct file_name name, HChar path[PATH_MAX])
{
    Int fd = open_name(name, O_PATH);
    view_path_of(fd, path);
    kernel(__NR_close, fd);
}

static enum place place_of(struct file_name name, const struct stat *status, Bool *foreign)
{
    const struct {
        const HChar *directory;
        enum place place;
    } places[] = {{run->checkout, PLACE_CHECKOUT}, {run->home, PLACE_SCRATCH}, {run->temporary, PLACE_SCRATCH},
                  {"/dev", PLACE_SCRATCH},         {"/proc", PLACE_SCRATCH},   {"/sys", PLACE_SCRATCH},
                  {"/usr", PLACE_INSTALLED}};
    /* Walks of a tree meet most files this way, and asking for each one's path would double their cost. */
    if (!S_ISDIR(status->st_mode) && !name.follow && name.path[0] && !VG_(strchr)(name.path, '/')) {
        const struct inode *directory = inodes_find((struct file_name){name.directory, "", True}, &(struct stat){0});
        if (directory) {
            *foreign = directory->foreign;
            return directory->place;
        }
    }

    HChar path[PATH_MAX];
    find_path(name, path);
    if (status->st_nlink == 0 || path[0] != '/')
        return PLACE_SCRATCH;
    *foreign = path_is_within(path, pin_options.foreign);

    enum place innermost = PLACE_OUTSIDE;
    SizeT longest = 0;
    for (UInt i = 0; i < LENGTH(places); i++) {
        if (path_is_within(path, places[i].directory) && VG_(strlen)(places[i].directory) > longest) {
            innermost = places[i].place;
            longest = VG_(strlen)(places[i].directory);
        }
    }
    return innermost;
}

static UInt *bucket_of(const struct stat *status)
{
    /* Neighbouring numbers share a page of buckets. */
    return &run->inode_buckets[(status->st_ino + scramble(status->st_dev)) % INODE_BUCKETS];
}

/* Puts a new record in front of any older one. There is no lock, since its holder could be killed. */
static struct inode *add_record(struct inode record, const struct stat *status)
{
    UInt index = __atomic_add_fetch(&run->inode_count, 1, __ATOMIC_RELAXED);
    if (index >= MAX_INODES) {
        run->inode_count = MAX_INODES;
        causes_add("too many files");
        return NULL;
    }
    struct inode *inode = &run->inodes[index];
    UInt *bucket = bucket_of(status);
    *inode = record;
    inode->real_device = status->st_dev;
    inode->real_number = status->st_ino;
    inode->next = *bucket;
    while (!__atomic_compare_exchange_n(bucket, &inode->next, index, False, __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        continue;
    return inode;
}

static struct inode *add(struct file_name name, const struct stat *status)
{
    struct inode record = {0};
    record.place = place_of(name, status, &record.foreign);
    return add_record(record, status);
}

struct inode *inodes_known(const struct stat *status)
{
    for (UInt index = __atomic_load_n(bucket_of(status), __ATOMIC_ACQUIRE); index; index = run->inodes[index].next) {
        struct inode *inode = &run->inodes[index];
        if (inode->real_number == status->st_ino && inode->real_device == status->st_dev)
            return inode->original ? &run->inodes[inode->original] : inode;
    }
    return NULL;
}

static struct inode *find_or_add(struct file_name name, const struct stat *status)
{
    struct inode *inode = inodes_known(status);
    return inode ? inode : add(name, status);
}

static Bool read_status(struct file_name name, struct stat *status)
{
    Int flags = AT_EMPTY_PATH | (name.follow ? 0 : AT_SYMLINK_NOFOLLOW);
    return kernel(__NR_newfstatat, name.directory, name.path, status, flags) == 0;
}

struct inode *inodes_find(struct file_name name, struct stat *status)
{
    return read_status(name, status) ? find_or_add(name, status) : NULL;
}

struct inode *inodes_create(struct file_name name)
{
    struct stat status;
    struct inode *inode = read_status(name, &status) ? add(name, &status) : NULL;
    inodes_touch(inode);
    return inode;
}

Bool inodes_alias(struct file_name copy, const struct inode *original)
{
    struct stat status;
    return read_status(copy, &status) && add_record((struct inode){.original = original - run->inodes}, &status);
}

UInt inodes_mode(const struct inode *inode, const struct stat *status)
{
    return inode->mode_set ? (status->st_mode & S_IFMT) | inode->mode : status->st_mode;
}

void inodes_note_use(struct file_name name, struct inode *inode, const struct stat *status)
{
    HChar path[PATH_MAX];
    if (!inode->foreign || !S_ISREG(status->st_mode))
        return;
    inode->foreign = False;
    find_path(name, path);
    mentions_add_foreign(path);
}

void inodes_touch(struct inode *inode)
{
    if (!inode)
        return;
    inode->time = pin_options.clock ? CLOCK_EPOCH + clock_elapsed() : kernel_clock(CLOCK_REALTIME);
    inode->modified = True;
}

ULong inodes_number(const struct inode *inode)
{
    return FIRST_NUMBER + (inode ? inode - run->inodes : 0);
}

void inodes_start(void)
{
    const HChar *program = path_last_name(VG_(args_the_exename));
    compares_times = VG_STREQ(program, "find") && has_argument_with("newer");
    for (UInt i = 0; i < LENGTH(time_comparers); i++)
        compares_times |= VG_STREQ(program, time_comparers[i]);

    /* One record each, even if two are the same file, so that later numbers do not depend on that. */
    for (Int fd = 0; fd <= 2 && run_is_new(); fd++) {
        struct file_name name = {fd, "", True};
        struct stat status;
        struct inode *inode = read_status(name, &status) ? add(name, &status) : NULL;
        if (inode)
            inode->place = PLACE_INHERITED;
    }
}

static ULong hash_part(ULong hash, Int fd, Long offset)
{
    static ULong words[HASHED_AT_EACH_END / sizeof(ULong) + 1];
    Word size = kernel(__NR_pread64, fd, words, HASHED_AT_EACH_END, offset);
    if (size <= 0)
        return hash;
    VG_(memset)((UChar *)words + size, 0, sizeof(ULong));
    for (UInt i = 0; i * sizeof(ULong) < (UWord)size; i++) {
        hash = (hash ^ words[i]) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 32;
    }
    return hash;
}

/* One time for all files would let caches that are keyed on time and size, such as Python's bytecode, go on serving
 * the old version of an edited file. */
static Long time_from_content(struct file_name name, const struct stat *status)
{
    if (!S_ISREG(status->st_mode))
        return OLDEST_TIME;
    Int fd = status->st_size ? open_name(name, O_RDONLY | O_NONBLOCK) : -1;
    ULong hash = status->st_size;
    /* Whole up to a limit, and past it the end as well. */
    for (Long offset = 0; offset < status->st_size && offset < 16L * HASHED_AT_EACH_END; offset += HASHED_AT_EACH_END)
        hash = hash_part(hash, fd, offset);
    if (status->st_size > 16L * HASHED_AT_EACH_END)
        hash = hash_part(hash, fd, status->st_size - HASHED_AT_EACH_END);
    kernel(__NR_close, fd);
    return OLDEST_TIME + scramble(hash) % OLD_TIME_RANGE;
}

/* Installed files keep their times, which the caches installed with them record. */
static Bool keeps_real_time(const struct inode *inode, const struct stat *status)
{
    return inode->place == PLACE_INSTALLED || (inode->place == PLACE_OUTSIDE && S_ISREG(status->st_mode)) ||
           (inode->place == PLACE_CHECKOUT && compares_times);
}

static Long time_of(struct file_name name, struct inode *inode, const struct stat *status)
{
    if (inode->modified)
        return inode->time;
    if (keeps_real_time(inode, status))
        return nanoseconds_from(status->st_mtime, status->st_mtime_nsec);
    if (!inode->time)
        inode->time = time_from_content(name, status);
    return inode->time;
}

void inodes_pin_status(struct file_name name, struct stat *status)
{
    struct inode *inode = find_or_add(name, status);
    if (!inode)
        return;
    inodes_note_use(name, inode, status);
    if (!seal_is_on())
        return;
    if (pin_options.clock || inode->modified) {
        struct timespec time = timespec_from(time_of(name, inode, status));
        status->st_atime = status->st_mtime = status->st_ctime = time.tv_sec;
        status->st_atime_nsec = status->st_mtime_nsec = status->st_ctime_nsec = time.tv_nsec;
    }
    status->st_nlink += inode->unseen_links;
    if (S_ISDIR(status->st_mode)) {
        /* A real folder is never changed. */
        status->st_mode = inodes_mode(inode, status);
        status->st_size = BLOCK_SIZE;
        status->st_nlink = 1; /* by convention, "subdirectories are not counted" */
    }
    /* The usual umasks at checkout differ in these. */
    if (inode->place == PLACE_CHECKOUT && !inode->modified && !inode->mode_set && !S_ISLNK(status->st_mode))
        status->st_mode &= ~(S_IWGRP | S_IWOTH);
    status->st_dev = DEVICE;
    status->st_ino = inodes_number(inode);
    status->st_uid = status->st_gid = USER_ID;
    status->st_blksize = BLOCK_SIZE;
    status->st_blocks = (status->st_size + BLOCK_SIZE - 1) / BLOCK_SIZE * (BLOCK_SIZE / 512);
}
