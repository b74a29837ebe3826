#include "tests/unit/git_fixture.h"

#include "harness/process/scratch.h"

#include <criterion/criterion.h>
#include <unistd.h>

static struct scratch *folder;

void git_fixture_set_up(void)
{
    folder = scratch_new(false, NULL);
    cr_assert(folder && !chdir(folder->path));
    g_setenv("HOME", folder->path, TRUE);
    g_setenv("GIT_CONFIG_NOSYSTEM", "1", TRUE);
    shell("printf '[user]\\nname=test\\nemail=test@example.org\\n[protocol]\\nallow=always\\n' >.gitconfig;"
          "git init -qb main project; cd project; echo one >file; git add .; git commit -qm one");
    cr_assert(!chdir("project"));
}

void git_fixture_tear_down(void)
{
    scratch_free(folder);
}

void shell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *script = g_strdup_vprintf(format, arguments), *trace = NULL;
    va_end(arguments);
    int status = -1;
    g_spawn_sync(NULL, (char *[]){"/bin/sh", "-exc", script, NULL}, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL,
                 &trace, &status, NULL);
    cr_assert_eq(status, 0, "%s", trace);
}

struct results *counted(const char *commit, const char *engine, const char *name, int64_t instructions)
{
    struct results *results = results_new();
    results->commit = g_strdup(commit);
    fields_set(results->fingerprint, "engine", engine);
    struct result *row = result_new(name);
    row->stability = STABILITY_EXACT;
    result_set_count(row, "Ir", instructions);
    fields_set(row->hashes, HASH_DEFINITION, "d");
    fields_set(row->hashes, HASH_OUTSIDE, "o");
    g_ptr_array_add(results->rows, row);
    return results;
}
