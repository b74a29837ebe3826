#include "harness/frameworks/invocation.h"

#include "harness/process/installation.h"
#include "harness/simulate/places.h"
#include "harness/simulate/sealed_files.h"

#include <math.h>

static void attempt_clear(void *data)
{
    struct attempt *attempt = data;
    g_free(attempt->message);
    g_array_unref(attempt->intervals);
    result_free(attempt->counts);
}

static char *shown_private(const struct invocation *invocation)
{
    const struct stage *stage = invocation->stage;
    return invocation->purpose == PURPOSE_COUNT ? places_private(stage) : g_strdup(stage->shown_private);
}

static char *real_path(const struct invocation *invocation, const char *name)
{
    return g_build_filename(invocation->stage->private, FRAMEWORK_FOLDER, name, NULL);
}

static void start_afresh(struct invocation *invocation)
{
    g_autofree char *private = shown_private(invocation), *products = g_build_filename(private, PRODUCTS_FOLDER, NULL);
    g_ptr_array_set_size(invocation->arguments, 0);
    for (char **argument = invocation->program->arguments; *argument; argument++)
        g_ptr_array_add(invocation->arguments, text_relocate(*argument, PRODUCTS_STAND_IN, products));
}

struct invocation *invocation_new(struct stage *stage, enum purpose purpose, const struct program *program)
{
    struct invocation *invocation = g_new(struct invocation, 1);
    *invocation = (struct invocation){
        .purpose = purpose,
        .program = program,
        .attempts = g_array_new(FALSE, FALSE, sizeof(struct attempt)),
        .arguments = g_ptr_array_new_with_free_func(g_free),
        .variables = fields_new(),
        .stage = stage,
    };
    g_array_set_clear_func(invocation->attempts, attempt_clear);
    g_autofree char *private = shown_private(invocation), *real = real_path(invocation, "");
    invocation->folder = g_build_filename(private, FRAMEWORK_FOLDER, NULL);
    folder_remove(real);
    g_mkdir_with_parents(real, 0700);
    start_afresh(invocation);
    fields_foreach (node, program->variables)
        if (!fields_get(stage->benchmark->variables, field_key(node)))
            fields_set(invocation->variables, field_key(node), field_value(node));
    return invocation;
}

void invocation_free(struct invocation *invocation)
{
    g_array_unref(invocation->attempts);
    g_ptr_array_unref(invocation->arguments);
    g_tree_unref(invocation->variables);
    g_free(invocation->folder);
    g_free(invocation->output);
    g_free(invocation->errors);
    g_free(invocation);
}

void invocation_attempt(struct invocation *invocation, const struct bench_case *bench_case, double seconds,
                        guint64 wanted)
{
    struct attempt attempt = {.bench_case = bench_case,
                              .seconds = seconds,
                              .wanted = wanted,
                              .wall_ns = NAN,
                              .cpu_ns = NAN,
                              .intervals = g_array_new(FALSE, FALSE, sizeof(struct interval))};
    g_array_append_val(invocation->attempts, attempt);
}

void invocation_add(struct invocation *invocation, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(invocation->arguments, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

const char *invocation_getenv(const struct invocation *invocation, const char *name)
{
    const char *own = fields_get(invocation->variables, name);
    return own ? own : g_environ_getenv(invocation->stage->usual_environment, name);
}

bool invocation_wants(const struct invocation *invocation, const char *start)
{
    g_autofree char *row = program_row(invocation->program, start);
    g_autofree char *title = g_strconcat(invocation->stage->benchmark->name, "/", row, NULL);
    return name_selected(invocation->stage->benchmark->name, invocation->globs) ||
           start_selected(title, invocation->globs);
}

const char *invocation_sole_name(const struct invocation *invocation)
{
    char **globs = invocation->globs;
    g_autofree char *row = program_row(invocation->program, "");
    g_autofree char *start = g_strconcat(invocation->stage->benchmark->name, "/", row, NULL);
    bool is_sole = globs && globs[0] && !globs[1] && !strpbrk(*globs, "*?[\\") && g_str_has_prefix(*globs, start);
    return is_sole && (*globs)[strlen(start)] ? *globs + strlen(start) : NULL;
}

static bool write_bytes(const struct invocation *invocation, const char *name, const char *bytes, gssize size,
                        GError **error)
{
    g_autofree char *path = real_path(invocation, name), *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    return g_file_set_contents_full(path, bytes, size, G_FILE_SET_CONTENTS_NONE, 0700, error);
}

bool invocation_write(struct invocation *invocation, const char *name, const char *text, GError **error)
{
    return write_bytes(invocation, name, text, -1, error);
}

bool invocation_install(struct invocation *invocation, const char *name, GError **error)
{
    g_autofree char *path = installation_helper(name), *base = g_path_get_basename(name), *bytes = NULL;
    gsize size;
    return g_file_get_contents(path, &bytes, &size, error) && write_bytes(invocation, base, bytes, (gssize)size, error);
}

static char *read_text(const char *path)
{
    g_autofree char *bytes = NULL;
    gsize size;
    return g_file_get_contents(path, &bytes, &size, NULL) ? g_utf8_make_valid(bytes, (gssize)size) : NULL;
}

char *invocation_read(const struct invocation *invocation, const char *name)
{
    g_autofree char *shown = g_build_filename(invocation->folder, name, NULL), *real = real_path(invocation, name);
    g_autofree char *copy = sealed_files_copy_of(invocation->stage, shown);
    char *text = invocation->purpose == PURPOSE_COUNT ? read_text(copy) : NULL;
    return text ? text : read_text(real);
}

void invocation_stage(const struct invocation *invocation)
{
    struct stage *stage = invocation->stage;
    stage_set_command(stage, invocation->arguments, invocation->variables, invocation->program->directory);
    g_autofree char *native = places_as_native(stage, stage->arguments[0]);
    if (!g_str_equal(native, stage->arguments[0]))
        stage->program = g_steal_pointer(&native);
}

static void take_stream(const struct stage *stage, const char *shown, char **text)
{
    g_autofree char *path = stage_real_path(stage, shown);
    g_free(*text);
    *text = read_text(path);
    *text = *text ? *text : g_strdup("");
}

static void take_outcome(struct invocation *invocation)
{
    const struct stage *stage = invocation->stage;
    invocation->exit_status = stage->last_run.exit_status;
    take_stream(stage, stage->output, &invocation->output);
    take_stream(stage, stage->errors, &invocation->errors);
}

bool invocation_run(struct invocation *invocation, GError **error)
{
    struct launch launch;
    invocation_stage(invocation);
    start_afresh(invocation);
    if (!stage_prepare(invocation->stage, &launch, error) || !stage_run(invocation->stage, &launch, error))
        return false;
    take_outcome(invocation);
    return true;
}

bool invocation_try(struct invocation *invocation, GError **error)
{
    g_autoptr(GError) problem = NULL;
    if (!invocation_run(invocation, &problem) && !invocation->stage->last_run.crashed) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    take_outcome(invocation);
    return true;
}

bool invocation_check_exit(const struct invocation *invocation, GError **error)
{
    return invocation->stage->benchmark->good_exits[invocation->exit_status] ||
           fail(error, ERROR_MEASUREMENT, "the command exited with status %d", invocation->exit_status);
}

void invocation_conclude(struct invocation *invocation, const struct framework *framework)
{
    take_outcome(invocation);
    g_autoptr(GError) problem = NULL, bad_exit = NULL;
    framework->read(invocation, &problem);
    bool is_explained = false;
    items_foreach (const struct attempt, attempt, invocation->attempts)
        is_explained |= !problem && attempt->message;
    if (!is_explained)
        invocation_check_exit(invocation, &bad_exit);

    items_foreach (struct attempt, attempt, invocation->attempts) {
        if (problem && bad_exit)
            attempt_fail(attempt, STATUS_FAILED, "%s, and %s", bad_exit->message, problem->message);
        else if (problem || bad_exit)
            attempt_fail(attempt, STATUS_FAILED, "%s", (problem ? problem : bad_exit)->message);
        else if (!attempt->iterations && !attempt->message)
            attempt_fail(attempt, STATUS_FAILED, "%s did not report it", framework->name);
    }
}
