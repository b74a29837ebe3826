#include "harness/app/sides.h"

#include "harness/measure/trial.h"
#include "parsers/suite/command_line.h"
#include "parsers/suite/reader.h"

#include <string.h>

static bool refuse_command_keys(const struct sides_request *request, GError **error)
{
    const char *key = request->names       ? "name"
                      : request->shell     ? "shell"
                      : request->input     ? "stdin"
                      : request->prepare   ? "prepare"
                      : request->exits     ? "exit"
                      : request->framework ? "framework"
                                           : NULL;
    return !key || fail(error, ERROR_INPUT, "--%s is for commands on the command line; a suite has a key for it", key);
}

static struct benchmark *benchmark_of_command(const struct sides_request *request, const char *name,
                                              const char *command, GError **error)
{
    g_autoptr(benchmark) benchmark = benchmark_new();
    benchmark->name = g_strdup(name);
    benchmark->command = g_strdup(command);
    benchmark->input = g_strdup(request->input);
    benchmark->prepare = g_strdup(request->prepare);
    if (!request->shell || !*command) {
        benchmark->arguments = command_split(command, "--shell", error);
        if (!benchmark->arguments)
            return NULL;
    }

    benchmark->good_exits[0] = !request->exits;
    for (char **text = request->exits; text && *text; text++)
        if (!benchmark_expect_exit(benchmark->good_exits, *text, error))
            return NULL;
    if (request->framework && !benchmark_use_framework(benchmark, request->framework, error))
        return NULL;
    return g_steal_pointer(&benchmark);
}

static struct side *side_around(struct sides *sides, const char *path, struct source source, GError **error)
{
    source.folder = source.suite ? checkout_around(path, sides->settings.namespaces, error) : NULL;
    if (!source.folder) {
        suite_free(source.suite);
        return NULL;
    }
    g_autoptr(side) side = side_open(source, &sides->settings, error);
    return side_select_rows(side, sides->context->globs, error) ? g_steal_pointer(&side) : NULL;
}

static struct side *side_of_commands(struct sides *sides, const char *label, char **commands, char **names,
                                     GError **error)
{
    if (sides->request->suite_named) {
        fail(error, ERROR_INPUT, "--suite does not go with commands");
        return NULL;
    }
    g_autoptr(suite) suite = suite_new();
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **command = commands; *command; command++) {
        const char *wanted = names && *names ? *names++ : *command;
        g_autofree char *name = g_hash_table_contains(taken, wanted)
                                    ? g_strdup_printf("%s #%td", wanted, command - commands + 1)
                                    : g_strdup(wanted);
        struct benchmark *benchmark = benchmark_of_command(sides->request, name, *command, error);
        if (!benchmark)
            return NULL;
        g_ptr_array_add(suite->benchmarks, benchmark);
        g_hash_table_add(taken, benchmark->name);
    }
    if (names && *names) {
        fail(error, ERROR_INPUT, "--name '%s' is one more name than there are commands", *names);
        return NULL;
    }
    return side_around(sides, ".", (struct source){label, g_steal_pointer(&suite), .no_origin = true}, error);
}

static bool open_here(struct sides *sides, GError **error)
{
    const struct sides_request *request = sides->request;
    const char *path = sides->context->suite_path;
    g_autofree char *folder = g_path_get_dirname(path);
    if (*request->operands)
        sides->new = side_of_commands(sides, NULL, request->operands, request->names, error);
    else if (refuse_command_keys(request, error))
        sides->new = side_around(sides, folder, (struct source){.suite = load_suite(path, error)}, error);
    return sides->new;
}

/* Each command after the first has a row, in which the first is the old side. */
static bool open_commands(struct sides *sides, GError **error)
{
    char **commands = sides->request->operands, **names = sides->request->names;
    guint rows = g_strv_length(commands) - 1;
    bool all_named = names && g_strv_length(names) > rows;
    char **labels = all_named ? names : commands;
    g_autofree char *program = g_strndup(commands[1], strcspn(commands[1], " \t\n"));
    g_autofree char *lone_name = g_path_get_basename(program);
    char **row_names = names ? names + all_named : rows == 1 ? (char *[]){lone_name, NULL} : NULL;

    sides->new = side_of_commands(sides, rows == 1 ? labels[1] : "each row", commands + 1, row_names, error);
    if (!sides->new)
        return false;
    g_autofree char **firsts = g_new0(char *, rows + 1), **same_names = g_new0(char *, rows + 1);
    for (guint i = 0; i < rows; i++) {
        firsts[i] = commands[0];
        same_names[i] = ((struct benchmark *)sides->new->suite->benchmarks->pdata[i])->name;
    }
    sides->old = side_of_commands(sides, labels[0], firsts, same_names, error);
    if (!sides->old)
        return false;
    /* That the two differ is the point, and nothing to flag. */
    array_foreach (struct result *row, sides->old->results->rows)
        fields_set(row->hashes, HASH_DEFINITION, NULL);
    array_foreach (struct result *row, sides->new->results->rows)
        fields_set(row->hashes, HASH_DEFINITION, NULL);
    return true;
}

/* A checkout's own suite, else the one at @fallback, which then runs from the checkout's root. */
static struct side *side_of_checkout(struct sides *sides, const char *label, struct checkout *taken,
                                     const char *fallback, char **used, GError **error)
{
    g_autoptr(checkout) checkout = taken;
    g_autofree char *file = g_path_get_basename(sides->context->suite_path);
    g_autofree char *own = g_build_filename(checkout->root, checkout->folder, file, NULL);
    g_autofree char *relative = g_build_filename(strcmp(checkout->folder, ".") ? checkout->folder : "", file, NULL);
    g_autofree char *name = g_build_filename(label, relative, NULL);
    bool has_own = !g_path_is_absolute(sides->context->suite_path) && g_file_test(own, G_FILE_TEST_EXISTS);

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
    return side_open((struct source){label, suite, .folder = g_steal_pointer(&checkout)}, &sides->settings, error);
}

static bool add_trials(struct sides *sides, GError **error)
{
    char **globs = sides->context->globs;
    if (!refuse_command_keys(sides->request, error) || !side_select_rows(sides->new, globs, error))
        return false;
    side_follow(sides->old, sides->new, globs);
    return sides->old->trials->len ||
           fail(error, ERROR_MEASUREMENT,
                "the two sides have no benchmark in common: the old one starts with '%s' and the new one with '%s'",
                ((struct benchmark *)sides->old->suite->benchmarks->pdata[0])->name,
                ((struct trial *)sides->new->trials->pdata[0])->benchmark->name);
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

static bool open_folders(struct sides *sides, GError **error)
{
    const char *path = sides->context->suite_path;
    char **roots = sides->request->operands;
    g_autofree char *folder = g_path_get_dirname(g_path_is_absolute(path) || strstr(path, "../") ? "" : path);
    g_autoptr(checkout) old = checkout_open(roots[0], folder, sides->settings.namespaces, error);
    struct checkout *new = old ? checkout_open(roots[1], folder, sides->settings.namespaces, error) : NULL;
    if (!new)
        return false;
    old->foreign = g_strdup(new->root);
    new->foreign = g_strdup(old->root);
    g_autofree char *new_suite = NULL;
    sides->new = side_of_checkout(sides, roots[1], new, path, &new_suite, error);
    sides->old = sides->new ? side_of_checkout(sides, roots[0], g_steal_pointer(&old), new_suite, NULL, error) : NULL;
    if (!sides->old || !add_trials(sides, error))
        return false;
    accept_real_paths(sides);
    return true;
}

static bool open_revisions(struct sides *sides, GError **error)
{
    const char *old_name = sides->request->operands[0], *new_name = sides->request->operands[1];
    if (strstr(old_name, "..") && !g_str_has_prefix(old_name, ":/"))
        return fail(error, ERROR_INPUT, "--revs takes revisions as separate words, not the range '%s'", old_name);
    g_autoptr(project) project = project_open(sides->context->suite_path, error);
    g_autofree char *old = project ? repository_resolve(project->repository, old_name, error) : NULL;
    g_autofree char *new = old &&new_name ? repository_resolve(project->repository, new_name, error) : NULL;
    if (!old || (new_name && !new))
        return false;
    struct source source = {new ? new_name : "work tree", project_suite(project, new, NULL, error), .project = project,
                            .commit = new, .kept = true};
    sides->new = side_open(source, &sides->settings, error);
    if (!sides->new)
        return false;
    source = (struct source){old_name, project_suite(project, old, new, error), .project = project, .commit = old,
                             .kept = true};
    sides->old = side_open(source, &sides->settings, error);
    return sides->old && add_trials(sides, error);
}

typedef bool opener(struct sides *sides, GError **error);

static struct sides *open_with(opener *open, const struct context *context, const struct sides_request *request,
                               GError **error)
{
    g_autoptr(sides) sides = g_new(struct sides, 1);
    *sides = (struct sides){.context = context, .request = request};
    return settings_open(&sides->settings, context, error) && open(sides, error) ? g_steal_pointer(&sides) : NULL;
}

struct sides *sides_open(const struct context *context, const struct sides_request *request, GError **error)
{
    static opener *const openers[] = {
        [SIDES_COMMANDS] = open_commands, [SIDES_FOLDERS] = open_folders, [SIDES_REVISIONS] = open_revisions};
    return open_with(openers[request->kind], context, request, error);
}

struct sides *sides_open_here(const struct context *context, const struct sides_request *request, GError **error)
{
    return open_with(open_here, context, request, error);
}

void sides_free(struct sides *sides)
{
    side_free(sides->old);
    side_free(sides->new);
    settings_clear(&sides->settings);
    g_free(sides->caveat);
    g_free(sides);
}
