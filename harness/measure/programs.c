#include "harness/measure/programs.h"

#include "harness/measure/own_code.h"
#include "harness/process/elf_file.h"
#include "harness/simulate/inputs.h"
#include "harness/simulate/sealed_files.h"
#include "harness/simulate/simulation.h"
#include "parsers/model/digest.h"

#include <string.h>
#include <sys/stat.h>

/* Programs load their code first, so the start of a run shows whose it is. */
#define LOOK_SECONDS 5

/* One that the checkout builds is the benchmark's own program. */
static bool is_installed_interpreter(const struct trial *trial)
{
    static const char *const names[] = {"R",      "Rscript", "awk",  "bash",  "bun",    "dash",  "deno",
                                        "dotnet", "env",     "gawk", "guile", "java",   "julia", "lua",
                                        "luajit", "mawk",    "mono", "node",  "nodejs", "perl",  "php",
                                        "pypy",   "python",  "ruby", "sh",    "tclsh",  "zsh",   NULL};
    g_autofree char *name = g_path_get_basename(trial->program), *real = realpath(trial->program, NULL);
    name[strcspn(name, "0123456789")] = 0;
    if (!real || !g_strv_contains(names, name))
        return false;
    g_autofree char *environment = g_canonicalize_filename("../../pyvenv.cfg", real);
    return checkout_locate(trial->side->checkout, real, NULL) != PLACE_OWN || strstr(real, "/node_modules/") ||
           g_file_test(environment, G_FILE_TEST_EXISTS);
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
    if (benchmark->artifact && trial->stage->manifest)
        inputs_add_file(trial->stage, benchmark->artifact, "sc");

    bool is_program = (benchmark->arguments || benchmark->server) && !is_installed_interpreter(trial);
    if ((benchmark->artifact || is_program) && elf_file_read(path, &file) && file.loadable_size)
        result_set_count(trial->result, "size_bytes", file.loadable_size);
    else if (benchmark->artifact)
        result_set_count(trial->result, "size_bytes", status.st_size);
    else
        fields_set(trial->result->absent, "size_bytes", "the command is a script; name a file with 'artifact:'");
    return true;
}

/* Times and a stock engine's counts can be another side's just as well. */
static void look_with_tally(struct trial *trial)
{
    struct request request = simulator_request(trial->side->looker);
    request.records_inputs = true;
    request.seconds = LOOK_SECONDS;
    bool was_withheld = trial->stage->writes_withheld;
    g_autoptr(GPtrArray) profiles = simulation_run(trial->stage, &request, NULL);
    trial->stage->writes_withheld = was_withheld;
    if (trial->stage->manifest)
        trial->stage->manifest->is_partial |= !profiles;
}

static void set_hash(struct result *row, const char *key, char *digest)
{
    g_autofree char *owned = digest;
    fields_set(row->hashes, key, owned);
}

static void *name_this_command(void *unused G_GNUC_UNUSED)
{
    return g_uuid_string_random();
}

void programs_identify(const struct trial *trial)
{
    struct result *row = trial->result;
    const struct manifest *manifest = row->manifest;
    g_autoptr(GChecksum) digest = digest_new();
    g_autofree char *definition = benchmark_digest(trial->benchmark);
    digest_add(digest, definition);
    if (manifest) {
        set_hash(row, HASH_INSIDE, manifest_part_id(manifest->inside));
        set_hash(row, HASH_OUTSIDE, manifest_part_id(manifest->outside));
    }
    if (manifest && !manifest->is_partial) {
        digest_add(digest, fields_get(row->hashes, HASH_INSIDE));
        digest_add(digest, fields_get(row->hashes, HASH_OUTSIDE));
    } else {
        /* Only the same folder, for the length of one command, is surely the same. */
        static GOnce once = G_ONCE_INIT;
        digest_add(digest, g_once(&once, name_this_command, NULL));
        digest_add(digest, trial->side->checkout->root);
    }
    set_hash(row, HASH_PROGRAMS, digest_finish(digest));
}

bool programs_inspect(struct trial *trial, GError **error)
{
    struct result *row = trial->result;
    g_free(trial->program);
    g_autofree char *server =
        trial->benchmark->server ? stage_find_program(trial->stage, trial->benchmark->server[0]) : NULL;
    trial->program = stage_real_path(trial->stage, server ? server : trial->stage->program);
    if (trial->runs->len && !trial->benchmark->framework && !measure_size(trial, error))
        return false;
    if (!row->reused && !trial->stage->manifest && trial->side->looker)
        look_with_tally(trial);
    if (!row->manifest)
        row->manifest = manifest_ref(trial->stage->manifest);
    programs_identify(trial);
    return own_code_check(trial, row->manifest, error);
}
