#include "harness/simulate/inputs.h"

#include "harness/process/environment.h"
#include "harness/simulate/facts.h"
#include "harness/simulate/places.h"
#include "parsers/model/digest.h"

#include <string.h>

/* The letters with which tally says what it found: nothing, a folder, or something else. */
#define FOUND_NOTHING 'a'
#define FOUND_SOMETHING "de"
#define UNKNOWN_USE '?'

static void add_uses(GTree *all, const char *key, const char *uses)
{
    const char *earlier = fields_get(all, key);
    g_tree_replace(all, g_strdup(key), g_strconcat(uses, earlier, NULL));
}

/* @uses maps names to letters. Those of earlier runs are taken again, to see that they have not changed. */
static void survey_part(struct manifest *manifest, GTree *part, GTree *uses, const struct places *places, gint64 start)
{
    g_autoptr(survey) survey = survey_new();
    fields_foreach (node, part) {
        g_autofree char *earlier = facts_uses(field_value(node));
        add_uses(uses, field_key(node), earlier);
    }
    fields_foreach (node, uses) {
        const char *name = field_key(node), *letters = field_value(node), *earlier = fields_get(part, name);
        g_autofree char *path = places_path(places, name), *facts = survey_facts(survey, name, path, letters);
        bool is_absent = g_str_has_prefix(facts, "k=E");
        manifest->is_local |= !name_is_public(name);
        manifest->is_partial |= strchr(letters, UNKNOWN_USE) || (earlier && facts_contradict(earlier, facts, "")) ||
                                (is_absent ? strpbrk(letters, FOUND_SOMETHING) : strchr(letters, FOUND_NOTHING));
        fields_set(part, name, facts);
    }
    manifest->is_partial |= survey_last_change(survey) / 1000 > start;
}

static void add_all(struct stage *stage, GTree *by_path, gint64 start)
{
    g_autoptr(places) places = places_new(stage);
    g_autoptr(GTree) inside = fields_new(), outside = fields_new();
    g_autofree char *private = places_private(stage), *ours = g_build_filename(private, FRAMEWORK_FOLDER, NULL);
    fields_foreach (node, by_path) {
        if (path_under(field_key(node), ours))
            continue;
        g_autofree char *name = places_name(places, field_key(node), !strchr(field_value(node), FOUND_NOTHING));
        /* It is ours, and what it leads to has an entry of its own. */
        if (!g_strcmp0(path_under(name, IN_PRIVATE), "/" VALGRIND_LINK))
            continue;
        add_uses(name_is_inside(name) ? inside : outside, name, field_value(node));
    }
    if (!stage->manifest)
        stage->manifest = manifest_new();
    if (g_tree_nnodes(inside))
        survey_part(stage->manifest, stage->manifest->inside, inside, places, start);
    if (g_tree_nnodes(outside))
        survey_part(stage->manifest, stage->manifest->outside, outside, places, start);
}

void inputs_add(struct stage *stage, const char *path, gint64 start)
{
    g_autofree char *records = NULL;
    g_autoptr(GTree) by_path = fields_new();
    gsize size = 0;
    if (!g_file_get_contents(path, &records, &size, NULL))
        add_uses(by_path, "/", (char[]){UNKNOWN_USE, 0});
    for (gsize at = 0; at < size; at += strlen(records + at) + 1)
        if (records[at] && records[at + 1] == '/')
            add_uses(by_path, records + at + 1, (char[]){records[at], 0});
    add_all(stage, by_path, start);
}

/* Links on the way are not followed, so each counts as something that a manifest cannot speak for. */
void inputs_add_file(struct stage *stage, const char *path, const char *uses)
{
    g_autoptr(GTree) by_path = fields_new();
    g_autofree char *shown = g_canonicalize_filename(path, stage->directory), *real = stage_real_path(stage, shown);
    g_autofree char *target = realpath(real, NULL);
    const char *rest;
    add_uses(by_path, shown, uses);
    if (target && g_file_test(real, G_FILE_TEST_IS_SYMLINK)) {
        const struct checkout *checkout = stage->conditions->checkout;
        bool is_own = checkout_locate(checkout, target, &rest) == PLACE_OWN;
        g_autofree char *shown_target = is_own ? g_strconcat(checkout->shown, rest, NULL) : g_strdup(target);
        add_uses(by_path, shown_target, uses);
    }
    add_all(stage, by_path, G_MAXINT64);
}

static bool part_holds(GTree *part, const struct places *places)
{
    g_autoptr(survey) survey = survey_new();
    fields_foreach (node, part) {
        g_autofree char *path = places_path(places, field_key(node)), *uses = facts_uses(field_value(node));
        g_autofree char *facts = path ? survey_facts(survey, field_key(node), path, uses) : NULL;
        if (g_strcmp0(facts, field_value(node)) != 0)
            return false;
    }
    return true;
}

bool inputs_hold(const struct stage *stage, const struct manifest *manifest)
{
    g_autoptr(places) places = places_new(stage);
    return part_holds(manifest->inside, places) && part_holds(manifest->outside, places);
}

static void add_fields(GChecksum *digest, GTree *fields)
{
    fields_foreach (node, fields) {
        digest_add(digest, field_key(node));
        digest_add(digest, field_value(node));
    }
    digest_add(digest, NULL);
}

char *inputs_key(const struct stage *stage, GTree *fingerprint)
{
    const struct conditions *conditions = stage->conditions;
    const struct benchmark *benchmark = stage->benchmark;
    g_autofree char *definition = benchmark_digest(benchmark);
    g_autoptr(GTree) variables =
        environment_of_benchmark(conditions->checkout, conditions->passed, benchmark->variables, "", stage->directory);
    g_autoptr(GChecksum) digest = digest_new();
    digest_add(digest, PACKAGE_VERSION);
    digest_add(digest, definition);
    add_fields(digest, fingerprint);
    add_fields(digest, variables);
    for (char **argument = benchmark->framework ? benchmark->arguments : stage->arguments; *argument; argument++)
        digest_add(digest, *argument);
    g_checksum_update(digest, (const guchar *)benchmark->good_exits, sizeof benchmark->good_exits);
    double timeout = native_timeout(benchmark, conditions);
    g_checksum_update(digest, (const guchar *)&timeout, sizeof timeout);
    return strong_digest_finish(digest);
}
