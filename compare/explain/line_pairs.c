/* Myers's search for the shortest script of edits ("An O(ND) Difference Algorithm and Its Variations", 1986). */
#include "compare/explain/line_pairs.h"

struct version {
    guint *ids; /* equal for equal lines */
    bool *kept;
    int count;
};

static struct version version_of(const GPtrArray *texts, GHashTable *ids)
{
    struct version version = {g_new(guint, texts->len), g_new0(bool, texts->len), (int)texts->len};
    for (guint i = 0; i < texts->len; i++) {
        char *text = g_strstrip(g_strdup(texts->pdata[i]));
        guint id = GPOINTER_TO_UINT(g_hash_table_lookup(ids, text));
        version.ids[i] = id ? id : g_hash_table_size(ids) + 1;
        g_hash_table_insert(ids, text, GUINT_TO_POINTER(version.ids[i]));
    }
    return version;
}

/* How many old lines that many @edits can get past, ending @diagonal lines further in the old than in the new. */
static int *reach(GArray *reaches, int edits, int diagonal)
{
    return &g_array_index(reaches, int, edits *(edits + 1) / 2 + (diagonal + edits) / 2);
}

static bool ends_by_adding(GArray *reaches, int edits, int diagonal)
{
    return diagonal == -edits ||
           (diagonal != edits && *reach(reaches, edits - 1, diagonal - 1) < *reach(reaches, edits - 1, diagonal + 1));
}

/* Where in the old lines the equal ones after the last edit begin. */
static int run_start(GArray *reaches, int edits, int diagonal)
{
    if (edits == 0)
        return 0;
    return ends_by_adding(reaches, edits, diagonal) ? *reach(reaches, edits - 1, diagonal + 1)
                                                    : *reach(reaches, edits - 1, diagonal - 1) + 1;
}

static void keep_path(struct version *old, struct version *new, GArray *reaches, int edits, int diagonal)
{
    for (; edits >= 0; edits--) {
        for (int line = run_start(reaches, edits, diagonal); line < *reach(reaches, edits, diagonal); line++)
            old->kept[line] = new->kept[line - diagonal] = true;
        diagonal += edits && ends_by_adding(reaches, edits, diagonal) ? 1 : -1;
    }
}

static void keep_common_lines(struct version old, struct version new)
{
    for (; old.count && new.count &&old.ids[old.count - 1] == new.ids[new.count - 1]; old.count--, new.count--)
        old.kept[old.count - 1] = new.kept[new.count - 1] = true;

    g_autoptr(GArray) reaches = g_array_new(false, false, sizeof(int));
    for (int edits = 0; edits <= EDIT_LIMIT; edits++) {
        for (int diagonal = -edits; diagonal <= edits; diagonal += 2) {
            int line = run_start(reaches, edits, diagonal);
            while (line < old.count && line - diagonal < new.count &&old.ids[line] == new.ids[line - diagonal])
                line++;
            g_array_append_val(reaches, line);
            if (line == old.count && line - diagonal == new.count) {
                keep_path(&old, &new, reaches, edits, diagonal);
                return;
            }
        }
    }
    keep_path(&old, &new, reaches, 0, 0);
}

GArray *line_pairs_new(const GPtrArray *const texts[OLD_AND_NEW])
{
    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct version sides[OLD_AND_NEW];
    for (int side = OLD; side <= NEW; side++)
        sides[side] = version_of(texts[side], ids);
    keep_common_lines(sides[OLD], sides[NEW]);

    GArray *pairs = g_array_new(false, false, sizeof(struct line_pair));
    for (int next[OLD_AND_NEW] = {0}; next[OLD] < sides[OLD].count || next[NEW] < sides[NEW].count;) {
        struct line_pair pair = {0};
        for (int side = OLD; side <= NEW; side++)
            if (next[side] < sides[side].count && !sides[side].kept[next[side]])
                pair.number[side] = ++next[side];
        pair.touched = pair.number[OLD] || pair.number[NEW];
        for (int side = OLD; !pair.touched && side <= NEW; side++)
            pair.number[side] = ++next[side];
        g_array_append_val(pairs, pair);
    }
    for (int side = OLD; side <= NEW; side++) {
        g_free(sides[side].ids);
        g_free(sides[side].kept);
    }
    return pairs;
}
