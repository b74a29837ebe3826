#include "harness/store/notes.h"

#include <string.h>

#define SHORTEST_ID 40

struct scan {
    GArray *indices; /* unsigned: the commit of each note asked for */
    guint done;
    note_visitor *visit;
    void *data;
};

static void note_file_free(void *data)
{
    struct note_file *file = data;
    g_free(file->blob);
    g_free(file->path);
    g_free(file);
}

/* A note's path is its commit, with as many slashes in it as its writer chose. */
static void add_file(struct notes *notes, const char *listing)
{
    const char *type = strchr(listing, ' '), *path = strchr(listing, '\t') + 1;
    if (!g_str_has_prefix(type, " blob "))
        return;
    g_autofree char *commit = g_strdup(path);
    char *end = commit;
    for (const char *letter = path; *letter; letter++)
        if (*letter != '/')
            *end++ = *letter;
    *end = 0;
    if (end - commit < SHORTEST_ID || commit[strspn(commit, "0123456789abcdef")]) {
        g_free(commit);
        commit = g_strconcat("/", path, NULL);
    }
    const char *blob = type + strlen(" blob ");
    struct note_file *file = g_new(struct note_file, 1);
    *file = (struct note_file){g_strndup(blob, path - 1 - blob), g_strdup(path)};
    g_hash_table_replace(notes->files, g_steal_pointer(&commit), file);
}

struct notes *notes_open_at(const struct repository *repository, const char *tip, GError **error)
{
    g_autoptr(GPtrArray) listings =
        tip ? output_to_records(repository_git(repository, error, "ls-tree", "-r", "-z", tip), 0) : g_ptr_array_new();
    if (!listings)
        return NULL;
    struct notes *notes = g_new(struct notes, 1);
    *notes = (struct notes){repository, g_strdup(tip),
                            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, note_file_free)};
    array_foreach (const char *listing, listings)
        add_file(notes, listing);
    return notes;
}

struct notes *notes_open(const struct repository *repository, GError **error)
{
    g_autofree char *tip =
        output_to_line(repository_git(repository, error, "for-each-ref", "--format=%(objectname)", NOTES_REF));
    return tip ? notes_open_at(repository, *tip ? tip : NULL, error) : NULL;
}

void notes_free(struct notes *notes)
{
    if (!notes)
        return;
    g_free(notes->tip);
    g_hash_table_unref(notes->files);
    g_free(notes);
}

const char *notes_blob(const struct notes *notes, const char *commit)
{
    const struct note_file *file = g_hash_table_lookup(notes->files, commit);
    return file ? file->blob : NULL;
}

/* Each answer is a line with the size, the note and a newline; or a line that says "missing". */
static void visit_complete_notes(GString *output, void *data)
{
    struct scan *scan = data;
    char *start = output->str, *limit = start + output->len;
    for (char *line_end; (line_end = memchr(start, '\n', limit - start));) {
        char *digits_end, *text = line_end + 1, lost[] = "missing";
        size_t size = g_ascii_strtoull(start, &digits_end, 10);
        if (digits_end != line_end) {
            start = text;
            text = lost;
        } else if (size < (size_t)(limit - text)) {
            text[size] = 0;
            start = text + size + 1;
        } else {
            break;
        }
        scan->visit(g_array_index(scan->indices, unsigned, scan->done++), text, scan->data);
    }
    if (start > output->str)
        g_string_erase(output, 0, start - output->str);
}

bool notes_scan(const struct notes *notes, const GPtrArray *commits, note_visitor *visit, void *data, GError **error)
{
    g_autoptr(GString) blobs = g_string_new(NULL);
    g_autoptr(GArray) indices = g_array_new(FALSE, FALSE, sizeof(unsigned));
    for (unsigned i = 0; i < commits->len; i++) {
        const struct note_file *file = g_hash_table_lookup(notes->files, commits->pdata[i]);
        if (file) {
            g_string_append_c(g_string_append(blobs, file->blob), '\n');
            g_array_append_val(indices, i);
        }
    }
    struct git_call call = {
        /* Left alone, git keeps every page of its packs mapped. */
        .arguments = WORDS("-c", "core.packedGitLimit=128m", "-c", "core.packedGitWindowSize=16m", "cat-file",
                           "--batch=%(objectsize)", "--buffer"),
        .input = blobs,
        .consume = visit_complete_notes,
        .data = &(struct scan){.indices = indices, .visit = visit, .data = data},
    };
    return !indices->len || output_discard(repository_call(notes->repository, call, error));
}
