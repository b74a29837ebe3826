#include "harness/measure/programs.h"

#include "harness/process/elf_file.h"
#include "harness/simulate/sealed_files.h"
#include "parsers/model/digest.h"

#include <string.h>
#include <sys/stat.h>

/* Scripts are smaller, and hashing large inputs would take longer than some benchmarks. */
#define MAX_HASHED_DATA_BYTES (1 << 20)
#define LOADER_TIMEOUT_SECONDS 30
#define LOADER_CACHE "/etc/ld.so.cache"

struct inspection {
    struct trial *trial;
    const struct checkout *checkout;
    GTree *inside, *outside; /* a file's path to its identity */
};

static char *identity_of(const char *path, const struct stat *status)
{
    g_auto(elf_file) file = {0};
    bool is_elf = elf_file_read(path, &file);
    if (file.build_id)
        return g_steal_pointer(&file.build_id);
    if (is_elf || status->st_size <= MAX_HASHED_DATA_BYTES)
        return digest_of_file(path);
    return g_strdup_printf("%jd bytes", (intmax_t)status->st_size);
}

/* To an interpreter, scripts and modules are data. Those of the other checkout would hide a change to themselves. */
static bool check_data(const struct checkout *checkout, const char *real, GError **error)
{
    const char *rest;
    /* A temporary checkout borrows the user's git objects. */
    if (checkout_locate(checkout, real, &rest) != PLACE_FOREIGN || g_str_has_prefix(rest, "/.git/"))
        return true;
    g_autofree char *own = g_strconcat(checkout->root, rest, NULL);
    struct stat status, own_status;
    if (stat(real, &status) || stat(own, &own_status) || !S_ISREG(own_status.st_mode))
        return true;
    g_autofree char *theirs = identity_of(real, &status), *ours = identity_of(own, &own_status);
    return !g_strcmp0(theirs, ours) ||
           fail(error, ERROR_MEASUREMENT,
                "it reads %s, of which this side has its own version; use a relative path, in the command or in a "
                "variable such as PYTHONPATH",
                real);
}

/* Passes over what is not a file. */
static bool add_file(struct inspection *inspection, const char *shown, bool is_code, GError **error)
{
    g_autofree char *ours = stage_real_path(inspection->trial->stage, shown);
    g_autofree char *real = realpath(ours, NULL);
    struct stat status;
    if (!real || stat(real, &status) || !S_ISREG(status.st_mode) || (!is_code && !status.st_size))
        return true;

    const char *rest;
    enum place place = checkout_locate(inspection->checkout, real, &rest);
    if (place == PLACE_FOREIGN && (is_code || status.st_mode & S_IXUSR))
        return fail(error, ERROR_MEASUREMENT, "it runs %s, which is not this side's own; use a relative path", real);
    if (!check_data(inspection->checkout, real, error))
        return false;
    if (g_str_has_prefix(real, inspection->trial->stage->private))
        return true;

    GTree *files = place == PLACE_OWN ? inspection->inside : inspection->outside;
    const char *key = place == PLACE_OWN ? rest : real;
    if (!fields_get(files, key)) {
        g_autofree char *identity = identity_of(real, &status);
        fields_set(files, key, identity);
    }
    return true;
}

/* Only the loader knows which libraries it will pick. */
static char *list_libraries(struct stage *stage, char *loader, char *program)
{
    g_autofree char *output = g_build_filename(stage->shown_private, "libraries", NULL);
    struct launch launch = {
        .program = loader,
        .arguments = (char *[]){loader, "--list", program, NULL},
        .environment = stage->environment,
        .directory = stage->directory,
        .output = output,
        .timeout = LOADER_TIMEOUT_SECONDS,
        .cpu = -1,
    };
    char *listing = NULL;
    g_auto(outcome) outcome = {0};
    if (!checkout_enter(stage->conditions->checkout, NULL))
        return NULL;
    g_autofree char *real_output = stage_real_path(stage, output);
    if (launcher_run(stage->launcher, &launch, &outcome, NULL))
        g_file_get_contents(real_output, &listing, NULL, NULL);
    checkout_leave(stage->conditions->checkout);
    return listing;
}

static bool add_program(struct inspection *inspection, const char *name, GError **error)
{
    struct stage *stage = inspection->trial->stage;
    g_autofree char *program = stage_find_program(stage, name);
    if (!program)
        return true;
    g_autofree char *real = stage_real_path(stage, program);
    g_auto(elf_file) file = {0};
    if (!add_file(inspection, program, elf_file_read(real, &file), error))
        return false;

    g_autofree char *listing = file.loader ? list_libraries(stage, file.loader, program) : NULL;
    g_auto(GStrv) lines = g_strsplit(listing ? listing : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        char *arrow = strstr(*line, " => "), *address = g_strrstr(*line, " (0x");
        if (!address)
            continue;
        *address = 0;
        if (!add_file(inspection, arrow ? arrow + strlen(" => ") : g_strchug(*line), true, error))
            return false;
    }
    return true;
}

/* In a shell command, any word may be a program. */
static bool add_named(struct inspection *inspection, GError **error)
{
    const struct benchmark *benchmark = inspection->trial->benchmark;
    g_auto(GStrv) words = benchmark->arguments ? g_strdupv(benchmark->arguments)
                                               : g_strsplit_set(benchmark->command, " \t\n|&;<>()'\"`", -1);
    for (char **word = words; *word; word++) {
        bool may_be_program = **word && (word == words || !benchmark->arguments || strchr(*word, '/'));
        if (!add_file(inspection, *word, false, error) || (may_be_program && !add_program(inspection, *word, error)))
            return false;
    }
    return !benchmark->input || add_file(inspection, benchmark->input, false, error);
}

static bool measure_size(struct trial *trial, GError **error)
{
    const struct benchmark *benchmark = trial->benchmark;
    g_autofree char *path =
        benchmark->artifact ? sealed_files_find(trial->stage, benchmark->artifact) : g_strdup(trial->program);
    g_auto(elf_file) file = {0};
    struct stat status;
    if (benchmark->artifact && (stat(path, &status) || !S_ISREG(status.st_mode)))
        return fail(error, ERROR_MEASUREMENT, "the artifact '%s' is not a file", benchmark->artifact);

    if ((benchmark->artifact || benchmark->arguments) && elf_file_read(path, &file) && file.loadable_size)
        result_set_count(trial->result, "size_bytes", file.loadable_size);
    else if (benchmark->artifact)
        result_set_count(trial->result, "size_bytes", status.st_size);
    else
        fields_set(trial->result->absent, "size_bytes", "the command is a script; name a file with 'artifact:'");
    return true;
}

static void set_hash(struct trial *trial, const char *key, const char *text)
{
    g_autofree char *digest = digest_of_text(text);
    fields_set(trial->result->hashes, key, digest);
}

bool programs_inspect(struct trial *trial, const struct certificate *seen, GError **error)
{
    g_free(trial->program);
    trial->program = stage_real_path(trial->stage, trial->stage->program);
    g_autoptr(GTree) inside = fields_new(), outside = fields_new();
    struct inspection inspection = {trial, trial->side->checkout, inside, outside};
    if (!add_named(&inspection, error) || !add_file(&inspection, LOADER_CACHE, false, error))
        return false;
    for (guint i = 0; seen && i < seen->objects->len; i++)
        if (!add_file(&inspection, seen->objects->pdata[i], true, error))
            return false;
    for (guint i = 0; seen && i < seen->foreign->len; i++)
        if (!check_data(inspection.checkout, seen->foreign->pdata[i], error))
            return false;

    g_autofree char *inside_text = fields_join(inside, "\n"), *outside_text = fields_join(outside, "\n");
    g_autofree char *definition = benchmark_digest(trial->benchmark);
    g_autofree char *all = g_strjoin("\n\n", definition, inside_text, outside_text, NULL);
    set_hash(trial, HASH_PROGRAMS, all);
    set_hash(trial, HASH_OUTSIDE, outside_text);
    return !trial->runs->len || measure_size(trial, error);
}
