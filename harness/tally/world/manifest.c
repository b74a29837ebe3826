#include "harness/tally/world/manifest.h"

#include "harness/tally/run/marks.h"

static HChar records[1 << 16];
static SizeT filled;

/* A forked child repeats what its parent had not written yet, which does no harm. */
void manifest_flush(void)
{
    if (!filled)
        return;
    Word fd = kernel(__NR_openat, AT_FDCWD, pin_options.manifest, O_WRONLY | O_APPEND | O_CREAT, S_IRUSR | S_IWUSR);
    run_require(fd < 0                                                    ? fd
                : kernel(__NR_write, fd, records, filled) == (Word)filled ? 0
                                                                          : -ENOSPC,
                "write --manifest");
    kernel(__NR_close, fd);
    filled = 0;
}

/* Writes the next record, without keeping it yet, and returns its size. */
static SizeT draft(HChar use, const HChar *path)
{
    if (filled + PATH_MAX + 1 > sizeof records)
        manifest_flush();
    records[filled] = use;
    return 1 + VG_(strlen)(VG_(strcpy)(records + filled + 1, path)) + 1;
}

Bool manifest_has(HChar use, const HChar *path)
{
    SizeT size = pin_options.manifest ? draft(use, path) : 0;
    return size && marks_have(records + filled, size);
}

void manifest_note(const HChar *uses, const HChar *path)
{
    if (!pin_options.manifest || path[0] != '/' || path_is_within(path, "/proc") || path_is_within(path, "/sys"))
        return;
    /* The seal needs the other half. */
    if (run->mark_count > MAX_INODES / 2)
        uses = "?", path = "/";
    for (; *uses; uses++) {
        SizeT size = draft(*uses, path);
        if (!marks_have(records + filled, size)) {
            marks_add(records + filled, size);
            filled += size;
        }
    }
}

void manifest_note_entry(const HChar *uses, const struct entry *entry)
{
    if (entry->layer == LAYER_REAL)
        manifest_note(uses, entry->path);
}

void manifest_note_name(const HChar *uses, const HChar *path)
{
    struct entry entry;
    if (pin_options.manifest && run->seal[0] && view_find((struct file_name){AT_FDCWD, path, True}, &entry) == 0)
        manifest_note_entry(uses, &entry);
}

void manifest_note_access(Int access, const HChar *path)
{
    static const HChar *const uses[] = {"", "x", "w", "wx", "r", "rx", "rw", "rwx"};
    manifest_note(uses[access & 7], path);
}
