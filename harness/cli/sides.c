#include "harness/cli/sides.h"

#include "harness/cli/project.h"
#include "harness/measure/trial.h"
#include "harness/process/interrupt.h"
#include "parsers/import/import.h"
#include "parsers/suite/command_line.h"
#include "parsers/suite/reader.h"

#include <string.h>

const char *suite_path(const struct options *options)
{
    return options_flag(options, "suite") ? options_text(options, "suite") : DEFAULT_SUITE;
}

static bool refuse_options(const struct options *options, const char *const *names, const char *reason, GError **error)
{
    for (; *names; names++)
        if (options_flag(options, *names))
            return fail(error, ERROR_INPUT, "--%s %s", *names, reason);
    return true;
}

static bool refuse_command_options(const struct options *options, GError **error)
{
    static const char *const names[] = {"name", "shell", "stdin", "prepare", "exit", NULL};
    return refuse_options(options, names, "is for commands on the command line; a suite has a key for it", error);
}

struct suite *load_suite(const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return suite_read(path, path, error);
    fail(error, ERROR_INPUT, "there is no suite file %s; 'benchgrind init' writes one, and --suite names another",
         path);
    return NULL;
}

static struct benchmark *benchmark_of_command(const struct options *options, const char *name, const char *command,
                                              GError **error)
{
    g_autoptr(benchmark) benchmark = benchmark_new();
    benchmark->name = g_strdup(name);
    benchmark->command = g_strdup(command);
    benchmark->input = g_strdup(options_text(options, "stdin"));
    benchmark->prepare = g_strdup(options_text(options, "prepare"));
    if (!(options_flag(options, "shell") && *command) &&
        !(benchmark->arguments = command_split(command, "--shell", error)))
        return NULL;

    benchmark->good_exits[0] = !options_flag(options, "exit");
    for (char **text = options_list(options, "exit"); text && *text; text++)
        if (!benchmark_expect_exit(benchmark->good_exits, *text, error))
            return NULL;
    return g_steal_pointer(&benchmark);
}

static struct side *side_of_commands(struct options *options, const char *label, char **commands, char **names,
                                     GError **error)
{
    if (!refuse_options(options, (const char *const[]){"suite", NULL}, "does not go with commands", error))
        return NULL;
    g_autoptr(suite) suite = suite_new();
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **command = commands; *command; command++) {
        const char *wanted = names && *names ? *names++ : *command;
        g_autofree char *name = g_hash_table_contains(taken, wanted)
                                    ? g_strdup_printf("%s #%td", wanted, command - commands + 1)
                                    : g_strdup(wanted);
        struct benchmark *benchmark = benchmark_of_command(options, name, *command, error);
        if (!benchmark)
            return NULL;
        g_ptr_array_add(suite->benchmarks, benchmark);
        g_hash_table_add(taken, benchmark->name);
    }
    if (names && *names) {
        fail(error, ERROR_INPUT, "--name '%s' is one more name than there are rows", *names);
        return NULL;
    }

    struct checkout *checkout = checkout_around(".", options->settings.namespaces, error);
    if (!checkout)
        return NULL;
    g_autoptr(side) side = side_new(label, checkout, g_steal_pointer(&suite), &options->settings);
    return side_select_rows(side, options_list(options, "bench"), error) ? g_steal_pointer(&side) : NULL;
}

struct side *side_open_here(struct options *options, GError **error)
{
    if (options->operand_count)
        return side_of_commands(options, NULL, options->operands, options_list(options, "name"), error);

    g_autofree char *folder = g_path_get_dirname(suite_path(options));
    g_autoptr(suite) suite = refuse_command_options(options, error) ? load_suite(suite_path(options), error) : NULL;
    struct checkout *checkout = suite ? checkout_around(folder, options->settings.namespaces, error) : NULL;
    if (!checkout)
        return NULL;
    g_autoptr(side) side = side_new(NULL, checkout, g_steal_pointer(&suite), &options->settings);
    results_set_origin(side->results, checkout->root);
    return side_select_rows(side, options_list(options, "bench"), error) ? g_steal_pointer(&side) : NULL;
}

static bool open_commands(struct options *options, struct sides *sides, GError **error)
{
    char *old = options->operands[0], *new = options->operands[1];
    g_autofree char *program = g_strndup(new, strcspn(new, " \t\n")), *name = g_path_get_basename(program);
    char **names = options_flag(options, "name") ? options_list(options, "name") : (char *[]){name, NULL};
    if (!(sides->old = side_of_commands(options, old, (char *[]){old, NULL}, names, error)) ||
        !(sides->new = side_of_commands(options, new, (char *[]){new, NULL}, names, error)))
        return false;
    /* That the two differ is the point, and nothing to flag. */
    fields_set(((struct trial *)sides->old->trials->pdata[0])->result->hashes, HASH_DEFINITION, NULL);
    fields_set(((struct trial *)sides->new->trials->pdata[0])->result->hashes, HASH_DEFINITION, NULL);
    return true;
}

/* A checkout's own suite, else the one at @fallback, which then runs from the checkout's root. */
static struct side *side_of_checkout(struct options *options, const char *label, struct checkout *taken,
                                     const char *fallback, char **used, GError **error)
{
    g_autoptr(checkout) checkout = taken;
    g_autofree char *file = g_path_get_basename(suite_path(options));
    g_autofree char *own = g_build_filename(checkout->root, checkout->folder, file, NULL);
    g_autofree char *relative = g_build_filename(strcmp(checkout->folder, ".") ? checkout->folder : "", file, NULL);
    g_autofree char *name = g_build_filename(label, relative, NULL);
    bool has_own = !g_path_is_absolute(suite_path(options)) && g_file_test(own, G_FILE_TEST_EXISTS);

    struct suite *suite = has_own ? suite_read(own, name, error) : load_suite(fallback, error);
    if (!suite)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(own);
    if (!has_own && !g_file_test(folder, G_FILE_TEST_IS_DIR)) {
        g_free(checkout->folder);
        checkout->folder = g_strdup(".");
    }
    if (used)
        *used = g_strdup(has_own ? own : fallback);
    struct side *side = side_new(label, g_steal_pointer(&checkout), suite, &options->settings);
    results_set_origin(side->results, side->checkout->root);
    return side;
}

static bool add_trials(struct options *options, struct sides *sides, GError **error)
{
    char **globs = options_list(options, "bench");
    if (!refuse_command_options(options, error) || !side_select_rows(sides->new, globs, error))
        return false;
    side_follow(sides->old, sides->new, globs);
    return sides->old->trials->len ||
           fail(error, ERROR_MEASUREMENT,
                "the two sides have no benchmark in common: the old one starts with '%s' and the new one with '%s'",
                ((struct benchmark *)sides->old->suite->benchmarks->pdata[0])->name,
                ((struct trial *)sides->new->trials->pdata[0])->benchmark->name);
}

/* Takes over both checkouts. */
static bool open_checkouts(struct options *options, struct sides *sides, const char *old_label, struct checkout *old,
                           const char *new_label, struct checkout *new, GError **error)
{
    g_autoptr(checkout) unused = old;
    g_autofree char *new_suite = NULL;
    return (sides->new = side_of_checkout(options, new_label, new, suite_path(options), &new_suite, error)) &&
           (sides->old = side_of_checkout(options, old_label, g_steal_pointer(&unused), new_suite, NULL, error)) &&
           add_trials(options, sides, error);
}

/* Paths that differ are all that can be had here, so both fingerprints name both. */
static void accept_real_paths(struct sides *sides)
{
    const char *old = sides->old->checkout->shown, *new = sides->new->checkout->shown;
    if (!strcmp(old, new) || !sides->new->settings->simulator)
        return;
    g_autofree char *both = g_strconcat(old, " and ", new, NULL);
    fields_set(sides->old->results->fingerprint, "path", both);
    fields_set_all(sides->new->results->fingerprint, sides->old->results->fingerprint);
    sides->caveat =
        g_strdup_printf("without namespaces the sides ran at their own paths, which can move counts %s",
                        strlen(old) == strlen(new) ? "by a few" : "by 0.3%; give them paths of equal length");
}

static bool open_folders(struct options *options, struct sides *sides, GError **error)
{
    const char *path = suite_path(options);
    bool namespaces = options->settings.namespaces;
    g_autofree char *folder = g_path_get_dirname(g_path_is_absolute(path) || strstr(path, "../") ? "" : path);
    g_autoptr(checkout) old = checkout_open(options->operands[0], folder, namespaces, error);
    struct checkout *new = old ? checkout_open(options->operands[1], folder, namespaces, error) : NULL;
    if (!new)
        return false;
    old->foreign = g_strdup(new->root);
    new->foreign = g_strdup(old->root);
    if (!open_checkouts(options, sides, options->operands[0], g_steal_pointer(&old), options->operands[1], new, error))
        return false;
    accept_real_paths(sides);
    return true;
}

static bool open_revisions(struct options *options, struct sides *sides, GError **error)
{
    const char *old_name = options->operands[0], *new_name = options->operands[1];
    if (strstr(old_name, "..") && !g_str_has_prefix(old_name, ":/"))
        return fail(error, ERROR_INPUT, "--revs takes revisions as separate words, not the range '%s'", old_name);
    g_autoptr(project) project = project_open(options, error);
    g_autofree char *old = project ? repository_resolve(project->repository, old_name, error) : NULL;
    g_autofree char *new = old &&new_name ? repository_resolve(project->repository, new_name, error) : NULL;
    if (!old || (new_name && !new))
        return false;
    const char *new_label = new ? new_name : "work tree";
    return (sides->new = project_side(project, new_label, new, project_suite(project, new, NULL, error), error)) &&
           (sides->old = project_side(project, old_name, old, project_suite(project, old, new, error), error)) &&
           add_trials(options, sides, error);
}

static const struct {
    const char *option;
    const char *usage;
    guint fewest_operands;
    bool (*open)(struct options *options, struct sides *sides, GError **error);
} kinds[] = {
    {"commands", "two commands, each quoted as one string", 2, open_commands},
    {"dirs", "two folders", 2, open_folders},
    {"revs", "one revision, to compare with the work tree, or two", 1, open_revisions},
};

static bool resolve(struct options *options, struct sides *sides, GError **error)
{
    int chosen = -1;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (!options_flag(options, kinds[i].option))
            continue;
        if (chosen >= 0)
            return fail(error, ERROR_INPUT, "--%s does not go with --%s", kinds[i].option, kinds[chosen].option);
        chosen = i;
    }
    if (chosen >= 0) {
        if (options->operand_count < kinds[chosen].fewest_operands || options->operand_count > 2)
            return fail(error, ERROR_INPUT, "--%s takes %s", kinds[chosen].option, kinds[chosen].usage);
        return options_settings(options, error) && kinds[chosen].open(options, sides, error);
    }

    if (options->operand_count != 2)
        return fail(error, ERROR_INPUT, "name two files, or use --commands, --dirs or --revs; see --help");
    for (char **operand = options->operands; *operand; operand++) {
        if (g_file_test(*operand, G_FILE_TEST_IS_DIR))
            return fail(error, ERROR_INPUT, "%s is a folder; add --dirs", *operand);
        if (!g_file_test(*operand, G_FILE_TEST_EXISTS))
            return fail(error, ERROR_INPUT, "there is no file '%s'; for commands add --commands, for revisions --revs",
                        *operand);
        if (options->output && !output_spares(options->output, *operand, error))
            return false;
    }
    interrupt_release();
    sides->old_file = options->operands[0];
    sides->new_file = options->operands[1];
    return true;
}

struct sides *sides_open(struct options *options, GError **error)
{
    struct sides *sides = g_new0(struct sides, 1);
    if (resolve(options, sides, error))
        return sides;
    sides_free(sides);
    return NULL;
}

void sides_free(struct sides *sides)
{
    side_free(sides->old);
    side_free(sides->new);
    g_free(sides->caveat);
    g_free(sides);
}

struct results *results_open(const struct options *options, const char *path, GError **error)
{
    struct results *results = import_file(path, error);
    if (!results)
        return NULL;
    results_keep(results, options_list(options, "bench"));
    g_free(results->label);
    results->label = g_strdup(path);
    return results;
}
