#include "harness/app/explain.h"
#include "harness/cli/console.h"
#include "harness/cli/requests.h"
#include "parsers/model/spelling.h"

#include <string.h>

struct target {
    const char *path; /* NULL for stdout */
    const struct view *view;
};

static bool add_file_target(GArray *targets, const char *argument, GError **error)
{
    size_t length = strcspn(argument, ":");
    g_autofree char *format = g_strndup(argument, length);
    const struct view *named = argument[length] ? view_by_name(format, NULL) : NULL;
    struct target target = {named ? argument + length + 1 : argument,
                            named ? named : view_by_extension(argument, error)};
    g_array_append_val(targets, target);
    return target.view && output_check_path(target.path, error);
}

static GArray *read_targets(const struct options *options, GError **error)
{
    g_autoptr(GArray) targets = g_array_new(false, false, sizeof(struct target));
    for (char **file = options_list(options, "output"); file && *file; file++)
        if (!add_file_target(targets, *file, error))
            return NULL;
    const char *format = options_text(options, "format");
    struct target standard = {NULL, view_by_name(format ? format : "table", error)};
    g_array_append_val(targets, standard);
    return standard.view ? g_steal_pointer(&targets) : NULL;
}

static bool read_view_options(const struct options *options, struct view_options *view, GError **error)
{
    const char *sort = options_text(options, "sort");
    int ranking = sort ? word_choose("--sort", sort, ranking_names, error) : RANK_SELF;
    unsigned top = 0;
    if (ranking < 0 || !options_number(options, "top", 0, G_MAXINT, &top, error))
        return false;
    *view = (struct view_options){.ranking = ranking,
                                  .top = options_flag(options, "top") ? (int)top : -1,
                                  .function = options_text(options, "function")};
    return true;
}

static bool read_request(const struct options *options, const GArray *targets, struct explain_request *request,
                         GError **error)
{
    request->metric = options_text(options, "metric");
    request->probe = options_text(options, "probe");
    request->keep = options_text(options, "keep");
    request->ranking_chosen = options_flag(options, "sort");
    request->no_graph = options_flag(options, "no-graph");
    for (guint i = 0; i < targets->len; i++)
        request->draws_stacks |= g_array_index(targets, struct target, i).view->needs_counts;
    if (!read_sides(options, &request->sides, error))
        return false;
    static const char *const live_options[] = {"keep", "probe", "measure", "engine", "sim", "bench", "runs"};
    for (size_t i = 0; request->sides.kind == SIDES_FILES && i < G_N_ELEMENTS(live_options); i++)
        if (options_flag(options, live_options[i]))
            return fail(error, ERROR_INPUT, "--%s is for benchmarks that are run, not for two profiles",
                        live_options[i]);
    return true;
}

static int explain(struct options *options, GError **error)
{
    struct explain_request request = {0};
    g_autoptr(GArray) targets = read_view_options(options, &request.view, error) ? read_targets(options, error) : NULL;
    if (!targets || !read_request(options, targets, &request, error))
        return EXIT_BAD_INPUT;
    g_auto(context) context = context_of(options);
    g_auto(explained) explained = {0};
    app_explain(&context, &request, &explained, error);
    if (!explained.explanations)
        return EXIT_NOT_MEASURED;

    bool failed = false,
         hides_failures = g_array_index(targets, struct target, targets->len - 1).view->write == view_folded;
    array_foreach (const struct explanation *explanation, explained.explanations) {
        failed |= explanation->error != NULL;
        if (explanation->error && hides_failures)
            console_say("%s: %s", explanation->title, explanation->error);
    }
    for (guint i = 0; i < targets->len; i++) {
        const struct target *target = &g_array_index(targets, struct target, i);
        g_autoptr(GString) text = g_string_new(NULL);
        target->view->write(text, explained.explanations, &explained.view);
        output_write(target->path, text->str, *error ? NULL : error);
    }
    return failed ? EXIT_NOT_MEASURED : EXIT_PASS;
}

const struct command explain_command = {
    .name = "explain",
    .operands = "SIDES",
    .summary = "Show which functions moved, and their exact call counts",
    .help = SIDES_HELP "Here the two files are Cachegrind or Callgrind profiles.\n\n"
                       "Examples:\n"
                       "  benchgrind explain --revs main -b 'compress-*'\n"
                       "  benchgrind explain --dirs ../old . -b lookup --function find --metric D1mr\n"
                       "  benchgrind explain --commands ./old ./new --measure both --probe EQ\n"
                       "  benchgrind explain callgrind.out.1234 callgrind.out.5678 -o flame.svg\n",
    .option_sets = OPTIONS_SIDES | OPTIONS_SUITE | OPTIONS_COMMANDS | OPTIONS_MEASURE,
    .measures = "counts",
    .own_options =
        (const struct option[]){
            {"function", 0, "NAME", "Show this function's callers and source lines"},
            {"metric", 0, "COUNT", "The count to explain, such as D1mr or alloc_bytes (default Ir)"},
            {"sort", 0, "KEY", "By the change in self (default), inclusive, calls or time"},
            {"top", 0, "N", "List N functions, or all for 0 (default: 20 in a table, all in JSON)"},
            {"probe", 0, "FUNCTION", "Count and time its native calls with uprobes"},
            {"no-graph", 0, NULL, "Leave out inclusive costs and callers"},
            {"keep", 0, "DIR", "Save the profiles, for KCachegrind"},
            {"format", 0, "FORMAT", "For stdout: table (default), json, svg or folded"},
            {"output", 'o', "[FORMAT:]FILE", "Also write this .txt, .json, .svg or .folded file; repeatable"},
            {NULL, 0, NULL, NULL},
        },
    .run = explain,
};
