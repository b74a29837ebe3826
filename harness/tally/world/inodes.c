#include "harness/tally/world/inodes.h"

#include "harness/tally/run/causes.h"
#include "harness/tally/run/model.h"
#include "harness/tally/run/seal.h"
#include "harness/tally/schedule/clock.h"
#include "harness/tally/world/manifest.h"
#include "harness/tally/world/times.h"

enum { FIRST_NUMBER = 1000000, DEVICE = 0x801, BLOCK_SIZE = 4096 };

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

static enum inode_place place_of(struct file_name name, const struct stat *status)
{
    const struct {
        const HChar *directory;
        enum inode_place place;
    } places[] = {{run->checkout, PLACE_CHECKOUT}, {run->home, PLACE_SCRATCH},   {run->temporary, PLACE_SCRATCH},
                  {"/dev", PLACE_SCRATCH},         {"/proc", PLACE_SCRATCH},     {"/sys", PLACE_SCRATCH},
                  {"/usr", PLACE_INSTALLED},       {"/usr/local", PLACE_OUTSIDE}};
    /* Walks of a tree meet most files this way, and asking for each one's path would double their cost. */
    if (!S_ISDIR(status->st_mode) && !name.follow && name.path[0] && !VG_(strchr)(name.path, '/')) {
        const struct inode *directory = inodes_find((struct file_name){name.directory, "", True}, &(struct stat){0});
        if (directory)
            return directory->place;
    }

    HChar path[PATH_MAX];
    find_path(name, path);
    if (status->st_nlink == 0 || path[0] != '/')
        return PLACE_SCRATCH;

    enum inode_place innermost = PLACE_OUTSIDE;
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
    return add_record((struct inode){.place = place_of(name, status)}, status);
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

static void note_once(const HChar *uses, struct file_name name, struct inode *inode)
{
    HChar path[PATH_MAX];
    if (inode->noted || !pin_options.manifest)
        return;
    inode->noted = True;
    find_path(name, path);
    manifest_note(uses, path);
}

void inodes_note_use(struct file_name name, struct inode *inode, const struct stat *status)
{
    if (!seal_is_on() && S_ISREG(status->st_mode) && inode->place >= PLACE_CHECKOUT)
        note_once("c", name, inode);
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
    /* One record each, even if two are the same file, so that later numbers do not depend on that. */
    for (Int fd = 0; fd <= 2 && run_is_new(); fd++) {
        struct file_name name = {fd, "", True};
        struct stat status;
        struct inode *inode = read_status(name, &status) ? add(name, &status) : NULL;
        if (inode)
            inode->place = PLACE_INHERITED;
    }
}

static Long time_of(struct file_name name, struct inode *inode, const struct stat *status)
{
    if (inode->modified || !times_are_real(inode->place))
        return inode->modified ? inode->time : OLD_FILES_TIME;
    /* A copy may have left its real name behind. */
    note_once(inode->copied ? "?" : "t", name, inode);
    return nanoseconds_from(status->st_mtime, status->st_mtime_nsec);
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
