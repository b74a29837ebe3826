#include "harness/cli/requests.h"

#include "harness/cli/console.h"
#include "harness/process/interrupt.h"
#include "parsers/import/import.h"
#include "parsers/model/spelling.h"

#include <sched.h>
#include <string.h>

#define MAX_RUNS 10000000
#define MAX_JOBS 1024

const char *suite_path(const struct options *options)
{
    return options_flag(options, "suite") ? options_text(options, "suite") : DEFAULT_SUITE;
}

static bool read_measuring(const struct options *options, struct measuring *measuring, GError **error)
{
    enum { COUNTS, TIME, BOTH };
    static const char *const kinds[] = {[COUNTS] = "counts", [TIME] = "time", [BOTH] = "both", NULL};
    const char *chosen =
        options_flag(options, "measure") ? options_text(options, "measure") : options->command->measures;
    int kind = chosen ? word_choose("--measure", chosen, kinds, error) : BOTH;
    measuring->counts = kind != TIME;
    measuring->samples = kind != COUNTS;
    unsigned cpu = 0;
    if (kind < 0 || !options_number(options, "jobs", 1, MAX_JOBS, &measuring->jobs, error) ||
        !options_number(options, "runs", 1, MAX_RUNS, &measuring->runs, error) ||
        !options_number(options, "warmup", 0, MAX_RUNS, &measuring->warm_ups, error) ||
        !options_duration(options, "timeout", &measuring->timeout, error) ||
        !options_number(options, "pin", 0, CPU_SETSIZE - 1, &cpu, error))
        return false;
    measuring->cpu = options_flag(options, "pin") ? (int)cpu : -1;
    for (int i = 0; i < CACHES; i++)
        measuring->caches[i] = options_text(options, cache_names[i]);
    return true;
}

struct context context_of(const struct options *options)
{
    struct context context = {
        .suite_path = suite_path(options),
        .globs = options_list(options, "bench"),
        .columns = options->output ? output_columns(options->output) : NULL,
        .stacks = options->output && output_wants_stacks(options->output),
        .measuring = {.namespaces = !options_flag(options, "no-namespaces"),
                      .reuses = !options_flag(options, "no-cache"),
                      .engine = options_text(options, "engine"),
                      .simulated = options_text(options, "sim"),
                      .variables = options_list(options, "env"),
                      .warm_ups = 1},
        .rules = options->rules,
        .say = console_say,
        .progress = console_progress,
    };
    read_measuring(options, &context.measuring, &context.measuring.refusal);
    return context;
}

void context_clear(struct context *context)
{
    g_clear_error(&context->measuring.refusal);
}

struct sides_request operands_of(const struct options *options)
{
    return (struct sides_request){
        .operands = options->operands,
        .suite_named = options_flag(options, "suite"),
        .names = options_list(options, "name"),
        .exits = options_list(options, "exit"),
        .input = options_text(options, "stdin"),
        .prepare = options_text(options, "prepare"),
        .framework = options_text(options, "framework"),
        .shell = options_flag(options, "shell"),
    };
}

static bool check_files(const struct options *options, GError **error)
{
    if (options->operand_count != 2)
        return fail(error, ERROR_INPUT, "name two files, or use --commands, --dirs or --revs; see --help");
    for (char **operand = options->operands; *operand; operand++) {
        if (g_file_test(*operand, G_FILE_TEST_IS_DIR) && !import_is_folder_of_results(*operand))
            return fail(error, ERROR_INPUT, "%s is a folder; add --dirs", *operand);
        if (!g_file_test(*operand, G_FILE_TEST_EXISTS))
            return fail(error, ERROR_INPUT, "there is no file '%s'; for commands add --commands, for revisions --revs",
                        *operand);
        if (options->output && !output_spares(options->output, *operand, error))
            return false;
    }
    interrupt_release();
    return true;
}

/* Commands that lost their quotes would each be a row. */
static bool check_quoted(const struct sides_request *request, GError **error)
{
    for (char **word = request->operands; !request->shell && *word; word++) {
        g_autofree char *program = g_find_program_in_path(*word);
        if (!program && !strpbrk(*word, " \t\n"))
            return fail(error, ERROR_INPUT, "there is no program '%s'; quote each command as one string", *word);
    }
    return true;
}

bool read_sides(const struct options *options, struct sides_request *request, GError **error)
{
    static const struct {
        const char *option, *usage;
        guint fewest_operands;
    } kinds[] = {
        [SIDES_COMMANDS] = {"commands", "two commands or more, each quoted as one string", 2},
        [SIDES_FOLDERS] = {"dirs", "two folders", 2},
        [SIDES_REVISIONS] = {"revs", "one revision, to compare with the work tree, or two", 1},
    };
    *request = operands_of(options);
    for (enum sides_kind kind = SIDES_COMMANDS; kind <= SIDES_REVISIONS; kind++) {
        if (!options_flag(options, kinds[kind].option))
            continue;
        if (request->kind != SIDES_FILES)
            return fail(error, ERROR_INPUT, "--%s does not go with --%s", kinds[kind].option,
                        kinds[request->kind].option);
        request->kind = kind;
    }
    if (request->kind == SIDES_FILES)
        return check_files(options, error);
    if (request->kind == SIDES_COMMANDS && options->operand_count > 2)
        return check_quoted(request, error);
    return (options->operand_count >= kinds[request->kind].fewest_operands && options->operand_count <= 2) ||
           fail(error, ERROR_INPUT, "--%s takes %s", kinds[request->kind].option, kinds[request->kind].usage);
}
