#include "harness/app/gate/reverts.h"

#include "parsers/message.h"
#include "parsers/trailers.h"

#include <string.h>

#define REVERT_LINE "This reverts commit "
#define MAINLINE_LEAD "changes made to "
#define SHORTEST_ID 7

/* A commit, or one that was squashed into it. */
struct change {
    struct commit *commit;
    const struct message_part *part;
    bool whole; /* the commit itself */
    bool reverted;
};

#define change_at(changes, index) (&g_array_index(changes, struct change, index))

/* The id that follows the next @lead in *@text, which moves past it. NULL if there is none. */
static char *take_id(const char **text, const char *lead)
{
    for (const char *found; (found = strstr(*text, lead));) {
        *text = found + strlen(lead);
        size_t length = strspn(*text, "0123456789abcdef");
        if (length >= SHORTEST_ID)
            return g_strndup(*text, length);
    }
    return NULL;
}

/* The subject of what a commit with @subject reverts, as git words it; NULL if that is nothing. */
static char *reverted_subject(const char *subject)
{
    const char *open = subject ? strchr(subject, '"') : NULL, *close = open ? strrchr(subject, '"') : NULL;
    if (open == close)
        return NULL;
    g_autofree char *quoted = g_strndup(open + 1, close - open - 1);
    if (g_str_has_prefix(subject, "Reapply \""))
        return g_strdup_printf("Revert \"%s\"", quoted);
    return g_str_has_prefix(subject, "Revert \"") ? g_steal_pointer(&quoted) : NULL;
}

/* The latest change before @end with that @id, or if that is NULL with that @subject. */
static struct change *find_change(GArray *changes, guint end, const char *id, const char *subject)
{
    while (end--) {
        struct change *change = change_at(changes, end);
        const char *own = change->whole ? change->commit->id : change->part->commit;
        if (id ? own && g_str_has_prefix(own, id) : !change->reverted && !g_strcmp0(change->part->subject, subject))
            return change;
    }
    return NULL;
}

static void add_parents(GHashTable *ids, const struct commit *commit)
{
    for (char **parent = commit->parents; *parent; parent++)
        g_hash_table_add(ids, *parent);
}

/* The revert of a merge undoes all that the parent @mainline did not have; by default that is the first. */
static void revert(GArray *changes, struct change *target, const char *mainline)
{
    target->reverted = true;
    if (!target->whole)
        return;
    g_autoptr(GHashTable) undone = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) kept = g_hash_table_new(g_str_hash, g_str_equal);
    char *stays = target->commit->parents[0];
    for (char **parent = target->commit->parents; mainline && *parent; parent++)
        stays = g_str_has_prefix(*parent, mainline) ? *parent : stays;
    if (stays)
        g_hash_table_add(kept, stays);
    g_hash_table_add(undone, target->commit->id);

    for (guint i = changes->len; i--;) {
        struct change *change = change_at(changes, i);
        if (g_hash_table_contains(kept, change->commit->id)) {
            add_parents(kept, change->commit);
        } else if (g_hash_table_contains(undone, change->commit->id)) {
            add_parents(undone, change->commit);
            change->reverted = true;
        }
    }
}

/* A rebase or a squash leaves a revert with an id that is gone, and then its subject has to do. */
static void apply_reverts(GArray *changes, guint index)
{
    const struct change *change = change_at(changes, index);
    g_autofree char *text = g_strndup(change->commit->message + change->part->start, change->part->length);
    const char *rest = text;
    g_autofree char *mainline = take_id(&rest, MAINLINE_LEAD);
    bool found = false;
    rest = text;
    for (char *id; (id = take_id(&rest, REVERT_LINE)); g_free(id)) {
        struct change *target = find_change(changes, index, id, NULL);
        if (target)
            revert(changes, target, mainline);
        found |= target != NULL;
    }
    g_autofree char *subject = found ? NULL : reverted_subject(change->part->subject);
    struct change *target = subject ? find_change(changes, index, NULL, subject) : NULL;
    if (target)
        revert(changes, target, NULL);
}

static void blank_out(const struct change *change, GPtrArray *remarks)
{
    char *start = change->commit->message + change->part->start;
    g_autofree char *text = g_strndup(start, change->part->length);
    g_autoptr(GPtrArray) trailers = trailers_parse(text, NULL);
    if (remarks && trailers->len)
        g_ptr_array_add(remarks,
                        g_strdup_printf("In commit %.*s, the trailers of a change that was reverted accept nothing.",
                                        SHORT_COMMIT, change->commit->id));
    memset(start, '\n', change->part->length);
}

void log_forget_reverted(GPtrArray *log, GPtrArray *remarks)
{
    g_autoptr(GPtrArray) all_parts = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(struct change));
    array_foreach (struct commit *commit, log) {
        GArray *parts = message_parts(commit->message);
        g_ptr_array_add(all_parts, parts);
        for (guint j = 0; j < parts->len; j++) {
            struct change change = {commit, &g_array_index(parts, struct message_part, j), .whole = !j};
            g_array_append_val(changes, change);
        }
    }
    /* From the newest on, so that a revert that was itself reverted does nothing. */
    for (guint i = changes->len; i--;)
        if (!change_at(changes, i)->reverted)
            apply_reverts(changes, i);
    for (guint i = 0; i < changes->len; i++)
        if (change_at(changes, i)->reverted)
            blank_out(change_at(changes, i), remarks);
}
