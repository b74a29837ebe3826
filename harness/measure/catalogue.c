#include "harness/measure/catalogue.h"

#include "harness/frameworks/invocation.h"
#include "harness/measure/build.h"
#include "harness/process/files.h"

#include <unistd.h>

struct side_compilation {
    struct compilation compilation;
    struct side *side;
    char *log_tail;
};

static char *compile(struct compilation *compilation, char **arguments, GError **error)
{
    struct side_compilation *own = (struct side_compilation *)compilation;
    g_clear_pointer(&own->log_tail, g_free);
    return build_step(own->side, arguments, compilation->directory, compilation->variables, &own->log_tail, error);
}

/* From a path as the compilation saw it to one that is the same on every side. */
static void translate(char **text, const struct compilation *compilation, const struct checkout *checkout)
{
    if (!*text)
        return;
    g_autofree char *given = *text, *plain = text_relocate(given, compilation->products, PRODUCTS_STAND_IN);
    *text = text_relocate(plain, build_root(checkout), checkout->shown);
}

static void translate_program(struct program *program, const struct compilation *compilation,
                              const struct checkout *checkout)
{
    for (char **argument = program->arguments; *argument; argument++)
        translate(argument, compilation, checkout);
    translate(&program->directory, compilation, checkout);
    g_autoptr(GTree) given = fields_copy(program->variables);
    fields_foreach (node, given) {
        g_autofree char *value = g_strdup(field_value(node));
        translate(&value, compilation, checkout);
        fields_set(program->variables, field_key(node), value);
    }
}

static bool find_programs(struct catalogue *catalogue, struct trial *trial, char **log_tail, GError **error)
{
    const struct benchmark *benchmark = trial->benchmark;
    struct side *side = trial->side;
    struct side_compilation own = {{.command = benchmark->arguments, .programs = catalogue->programs}, side, NULL};
    if (!catalogue->framework->build)
        return compilation_add(&own.compilation, NULL, benchmark->arguments, NULL);
    catalogue->products = scratch_new(!side->checkout->namespaces, error);
    if (!catalogue->products)
        return false;

    const char *root = build_root(side->checkout);
    g_autofree char *base = g_canonicalize_filename(side->checkout->folder, root);
    g_autofree char *given = checkout_remap(side->checkout, benchmark->directory ? benchmark->directory : ".", root);
    g_autofree char *directory = g_canonicalize_filename(given, base);
    g_autofree char *products = g_build_filename(catalogue->products->path, PRODUCTS_FOLDER, NULL);
    g_mkdir_with_parents(products, 0700);
    own.compilation.directory = directory;
    own.compilation.products = products;
    own.compilation.variables = benchmark->variables;
    own.compilation.checkout = side->checkout;
    own.compilation.run = compile;
    side->settings->progress("Building", benchmark->name, 0, 0);
    bool built = catalogue->framework->build(&own.compilation, error);
    *log_tail = own.log_tail;
    array_foreach (struct program *program, catalogue->programs)
        translate_program(program, &own.compilation, side->checkout);
    return built;
}

bool catalogue_furnish(const struct catalogue *catalogue, const struct stage *stage, GError **error)
{
    if (!catalogue->products)
        return true;
    g_autofree char *source = g_build_filename(catalogue->products->path, PRODUCTS_FOLDER, NULL);
    g_autofree char *target = g_build_filename(stage->private, PRODUCTS_FOLDER, NULL);
    g_autoptr(GDir) listing = g_dir_open(source, 0, error);
    g_mkdir_with_parents(target, 0700);
    const char *program = stage->benchmark->bench_case ? stage->benchmark->bench_case->program->arguments[0] : NULL;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *from = g_build_filename(source, name, NULL), *to = g_build_filename(target, name, NULL);
        g_autofree char *stand_in = g_build_filename(PRODUCTS_STAND_IN, name, NULL);
        /* A link would change the file's status, and a run beside it would take that for an edit of its input. */
        if ((!program || g_str_equal(program, stand_in)) && !file_copy(from, to, 0700))
            return fail_errno(error, ERROR_MEASUREMENT, "cannot copy %s", from);
    }
    return listing;
}

static bool discover(struct catalogue *catalogue, struct trial *trial, const struct program *program, GError **error)
{
    g_autoptr(invocation) invocation = invocation_new(trial->stage, PURPOSE_DISCOVER, program);
    invocation->globs = trial->side->globs;
    g_autoptr(GError) problem = NULL;
    if (!invocation_wants(invocation, "") || catalogue->framework->discover(invocation, catalogue->cases, &problem))
        return true;
    stage_blame_command(trial->stage);
    g_propagate_prefixed_error(error, g_steal_pointer(&problem),
                               "cannot list the benchmarks%s%s: ", program->name ? " of " : "",
                               program->name ? program->name : "");
    return false;
}

static void name_rows(struct catalogue *catalogue, const struct benchmark *whole)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    array_foreach (struct bench_case *bench_case, catalogue->cases) {
        g_autofree char *plain = g_strdup(bench_case->row);
        for (unsigned number = 2; g_hash_table_contains(taken, bench_case->row); number++) {
            g_free(bench_case->row);
            bench_case->row = g_strdup_printf("%s #%u", plain, number);
        }
        g_hash_table_add(taken, bench_case->row);
        struct benchmark *benchmark = benchmark_of_row(whole, bench_case->row);
        benchmark->bench_case = bench_case;
        benchmark->catalogue = catalogue;
        g_ptr_array_add(catalogue->benchmarks, benchmark);
    }
}

static bool find_cases(struct catalogue *catalogue, struct trial *trial, GError **error)
{
    trial->side->settings->progress("Listing", trial->benchmark->name, 0, 0);
    if (!catalogue_furnish(catalogue, trial->stage, error))
        return false;
    array_foreach (const struct program *program, catalogue->programs)
        if (!discover(catalogue, trial, program, error))
            return false;
    name_rows(catalogue, trial->benchmark);
    return true;
}

struct catalogue *catalogue_new(struct trial *trial)
{
    g_autoptr(GError) problem = NULL;
    struct catalogue *catalogue = g_new(struct catalogue, 1);
    *catalogue = (struct catalogue){
        .framework = framework_find(trial->benchmark->framework, &problem),
        .programs = g_ptr_array_new_with_free_func((GDestroyNotify)program_free),
        .cases = g_ptr_array_new_with_free_func((GDestroyNotify)bench_case_free),
        .benchmarks = g_ptr_array_new_with_free_func((GDestroyNotify)benchmark_free),
    };
    g_ptr_array_add(trial->side->catalogues, catalogue);

    g_autofree char *log_tail = NULL;
    if (problem || !find_programs(catalogue, trial, &log_tail, &problem)) {
        trial_fail(trial, problem);
        trial->result->stderr_tail = g_steal_pointer(&log_tail);
        return NULL;
    }
    if (trial_open(trial) && !find_cases(catalogue, trial, &problem))
        trial_fail(trial, problem);
    trial_close(trial);
    return trial_alive(trial) && !problem ? catalogue : NULL;
}

void catalogue_free(struct catalogue *catalogue)
{
    g_ptr_array_unref(catalogue->benchmarks);
    g_ptr_array_unref(catalogue->cases);
    g_ptr_array_unref(catalogue->programs);
    scratch_free(catalogue->products);
    g_free(catalogue);
}
