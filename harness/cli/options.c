#include "harness/cli/options.h"

#include "harness/cli/command.h"
#include "parsers/model/quantity.h"
#include "parsers/model/spelling.h"
#include "parsers/model/thresholds.h"

#include <string.h>

static const struct {
    enum option_set set;
    struct option option;
} shared_options[] = {
    {OPTIONS_SIDES, {"commands", 0, NULL, "Compare each command, as one string, with the first"}},
    {OPTIONS_SIDES, {"dirs", 0, NULL, "The sides are two checkouts"}},
    {OPTIONS_SIDES, {"revs", 0, NULL, "The sides are git revisions; without NEW, the work tree"}},
    {OPTIONS_SIDES, {"allow-different", 0, "FIELD", "Compare files although this fingerprint field differs"}},
    {OPTIONS_SUITE, {"suite", 's', "FILE", "The suite file (default " DEFAULT_SUITE ")"}},
    {OPTIONS_SUITE, {"bench", 'b', "GLOB", "Only these benchmarks; repeatable"}},
    {OPTIONS_COMMANDS, {"name", 'n', "NAME", "Name a command; once for each"}},
    {OPTIONS_COMMANDS, {"framework", 0, "NAME", "Give each benchmark in a command a row: go, pytest and so on"}},
    {OPTIONS_COMMANDS, {"shell", 0, NULL, "Run commands through a shell"}},
    {OPTIONS_COMMANDS, {"stdin", 0, "FILE", "Give commands this file as input"}},
    {OPTIONS_COMMANDS, {"prepare", 0, "SCRIPT", "Run this before each run of a command"}},
    {OPTIONS_COMMANDS, {"exit", 0, "STATUS", "The commands' expected exit status; repeatable"}},
    {OPTIONS_MEASURE, {"measure", 0, "counts|time|both", "What to measure"}},
    {OPTIONS_MEASURE, {"engine", 0, "NAME", "tally (default), cachegrind or callgrind"}},
    {OPTIONS_MEASURE, {"sim", 0, "none|cache|branch|all", "What to simulate (default all)"}},
    {OPTIONS_MEASURE, {"I1", 0, "SIZE,WAYS,LINE", "The instruction cache (default 32K,8,64)"}},
    {OPTIONS_MEASURE, {"D1", 0, "SIZE,WAYS,LINE", "The data cache (default 32K,8,64)"}},
    {OPTIONS_MEASURE, {"LL", 0, "SIZE,WAYS,LINE", "The last-level cache (default 8M,16,64)"}},
    {OPTIONS_MEASURE, {"jobs", 'j', "N", "Simulations at a time (default: all cores)"}},
    {OPTIONS_MEASURE, {"runs", 0, "N", "A fixed number of timed runs a side"}},
    {OPTIONS_MEASURE, {"warmup", 0, "N", "Untimed runs first (default 1)"}},
    {OPTIONS_MEASURE, {"pin", 0, "CPU", "Keep timed runs on this CPU"}},
    {OPTIONS_MEASURE, {"timeout", 0, "DURATION", "The limit for one native run (default 10m)"}},
    {OPTIONS_MEASURE, {"env", 0, "NAME[=VALUE]", "Pass or set a variable; repeatable"}},
    {OPTIONS_MEASURE, {"no-cache", 0, NULL, "Count everything, and reuse no earlier row or build"}},
    {OPTIONS_MEASURE, {"no-namespaces", 0, NULL, "Run at the real path, as sudo and the like need"}},
    {OPTIONS_VERDICT, {"threshold", 0, "METRIC=PERCENT", "Such as Ir=2%, time=10% or est_cycles=off; repeatable"}},
    {OPTIONS_VERDICT, {"confidence", 0, "LEVEL", "Against a false alarm in time, per suite (default 99.9%)"}},
    {OPTIONS_VERDICT, {"strict", 0, NULL, "Fail on inconclusive benchmarks too"}},
    {OPTIONS_VERDICT, {"two-sided", 0, NULL, "Fail on improvements past a threshold too"}},
    {OPTIONS_VERDICT, {"gate-stored-times", 0, NULL, "Let samples from separate runs gate"}},
    {OPTIONS_OUTPUT, {"format", 0, "FORMAT", "For stdout: table (default), json, markdown, html and others"}},
    {OPTIONS_OUTPUT, {"output", 'o', "[FORMAT:]FILE", "Also write this file, by its extension; repeatable"}},
    {OPTIONS_OUTPUT, {"columns", 0, "METRICS", "The table's columns, such as Ir,D1mr,wall_ns"}},
    {OPTIONS_OUTPUT, {"detail", 0, NULL, "Also show absolute values and intervals"}},
};

GPtrArray *options_of_command(const struct command *command)
{
    static const struct option help = {"help", 'h', NULL, "Show this"};
    GPtrArray *all = g_ptr_array_new();
    for (const struct option *own = command->own_options; own && own->name; own++)
        g_ptr_array_add(all, (void *)own);
    for (size_t i = 0; i < G_N_ELEMENTS(shared_options); i++)
        if (shared_options[i].set & command->option_sets)
            g_ptr_array_add(all, (void *)&shared_options[i].option);
    g_ptr_array_add(all, (void *)&help);
    return all;
}

/* GLib's own has characters that the C locale cannot show. */
char *options_help(const struct command *command)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Usage: " PACKAGE " %s [OPTION...]%s%s\n\n%s\n\nOptions:\n", command->name,
                    command->operands ? " " : "", command->operands ? command->operands : "", command->summary);
    g_autoptr(GPtrArray) known = options_of_command(command);
    array_foreach (const struct option *option, known) {
        const char letter[] = {option->letter ? '-' : 0, option->letter, ',', ' ', 0};
        g_autofree char *form =
            g_strconcat(letter, "--", option->name, option->value ? "=" : NULL, option->value, NULL);
        g_string_append_printf(text, "  %-28s %s\n", form, option->help);
    }
    g_string_append_printf(text, "\n%s", command->help ? command->help : "");
    return g_string_free(text, FALSE);
}

static void explain_unknown(GPtrArray *known, char **arguments, const GError *problem, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    array_foreach (struct option *option, known) {
        g_autofree char *name = g_strconcat("--", option->name, NULL);
        g_strv_builder_add(builder, name);
    }
    g_auto(GStrv) names = g_strv_builder_end(builder);
    const char *word = strchr(problem->message, '-');
    if (problem->code != G_OPTION_ERROR_UNKNOWN_OPTION || !word)
        fail(error, ERROR_INPUT, "%s", problem->message);
    else if (word[1] == '-')
        fail_unknown(error, "option", word, (const char *const *)names);
    else
        fail(error, ERROR_INPUT, "unknown option '%s'; quote a command as one string, or see 'benchgrind %s --help'",
             word, arguments[0]);
}

/* GLib does not take a value that is joined to its letter, as in -j4. */
static char **detach_values(GPtrArray *known, char **arguments)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    while (*arguments && !g_str_equal(*arguments, "--")) {
        const char *word = *arguments++;
        const struct option *taker = NULL;
        array_foreach (const struct option *option, known)
            if (word[0] == '-' && word[1] && option->value &&
                (word[1] == '-' ? g_str_equal(word + 2, option->name) : word[1] == option->letter))
                taker = option;
        if (taker && word[1] != '-' && word[2]) {
            g_strv_builder_add_many(builder, (char[]){'-', taker->letter, 0}, word + 2, NULL);
            continue;
        }
        g_strv_builder_add(builder, word);
        if (taker && *arguments)
            g_strv_builder_add(builder, *arguments++);
    }
    g_strv_builder_addv(builder, (const char **)arguments);
    return g_strv_builder_end(builder);
}

/* Values are taken as file names, since GLib refuses other text that the locale cannot spell. */
static bool collect(struct options *options, char **arguments, GError **error)
{
    const struct command *command = options->command;
    g_autoptr(GPtrArray) known = options_of_command(command);
    g_autofree GOptionEntry *entries = g_new0(GOptionEntry, known->len + 2);
    g_autofree char ***values = g_new0(char **, known->len + 1);
    g_autofree gboolean *flags = g_new0(gboolean, known->len + 1);
    for (guint i = 0; i < known->len; i++) {
        const struct option *option = known->pdata[i];
        entries[i] = (GOptionEntry){option->name,
                                    option->letter,
                                    0,
                                    option->value ? G_OPTION_ARG_FILENAME_ARRAY : G_OPTION_ARG_NONE,
                                    option->value ? (void *)&values[i] : &flags[i],
                                    option->help,
                                    option->value};
    }
    entries[known->len] = (GOptionEntry){
        G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->operands, NULL, command->operands};

    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_add_main_entries(context, entries, NULL);
    g_auto(GStrv) remaining = detach_values(known, arguments);
    g_autoptr(GError) problem = NULL;
    if (!g_option_context_parse_strv(context, &remaining, &problem)) {
        explain_unknown(known, arguments, problem, error);
        return false;
    }

    for (guint i = 0; i < known->len; i++)
        if (values[i] || flags[i])
            g_hash_table_insert(options->given, (char *)entries[i].long_name, values[i]);
    if (!options->operands)
        options->operands = g_new0(char *, 1);
    options->operand_count = g_strv_length(options->operands);
    if (options->operand_count && !command->operands)
        return fail(error, ERROR_INPUT, "'%s' takes only options, not '%s'", command->name, options->operands[0]);
    return true;
}

bool options_flag(const struct options *options, const char *name)
{
    return g_hash_table_contains(options->given, name);
}

char **options_list(const struct options *options, const char *name)
{
    return g_hash_table_lookup(options->given, name);
}

char *options_text(const struct options *options, const char *name)
{
    char **values = options_list(options, name);
    return values ? values[g_strv_length(values) - 1] : NULL;
}

static bool blame(const char *name, GError **error)
{
    g_prefix_error(error, "--%s: ", name);
    return false;
}

bool options_number(const struct options *options, const char *name, unsigned least, unsigned most, unsigned *number,
                    GError **error)
{
    const char *text = options_text(options, name);
    guint64 value = *number;
    if (text && !g_ascii_string_to_unsigned(text, 10, least, most, &value, NULL))
        return fail(error, ERROR_INPUT, "--%s takes a whole number from %u to %u, not '%s'", name, least, most, text);
    *number = value;
    return true;
}

bool options_duration(const struct options *options, const char *name, double *seconds, GError **error)
{
    const char *text = options_text(options, name);
    return !text || duration_parse(text, seconds, error) || blame(name, error);
}

/* 99.9%, 0.999 and 0.001 all say the same, and none of them could mean anything else. */
static bool read_confidence(const char *text, double *false_alarm_rate, GError **error)
{
    double level;
    if (!percent_parse(text, &level, error))
        return blame("confidence", error);
    if (!strchr(text, '%') && level < 0.01)
        level *= 100;
    *false_alarm_rate = MIN(level, 1 - level);
    if (*false_alarm_rate < 1e-12 || *false_alarm_rate > 0.2)
        return fail(error, ERROR_INPUT, "--confidence takes a level from 80%% to below 100%%, not '%s'", text);
    return true;
}

static bool read_rules(struct options *options, GError **error)
{
    struct rules *rules = &options->rules;
    *rules = (struct rules){
        .thresholds = fields_new(),
        .false_alarm_rate = DEFAULT_FALSE_ALARM_RATE,
        .strict = options_flag(options, "strict"),
        .two_sided = options_flag(options, "two-sided"),
        .gate_stored_times = options_flag(options, "gate-stored-times"),
    };
    for (char **threshold = options_list(options, "threshold"); threshold && *threshold; threshold++) {
        g_auto(GStrv) parts = g_strsplit_set(*threshold, "=:", 2);
        if (g_strv_length(parts) != 2)
            return fail(error, ERROR_INPUT, "--threshold takes METRIC=PERCENT, such as Ir=2%%, not '%s'", *threshold);
        if (!thresholds_set(rules->thresholds, g_strstrip(parts[0]), g_strstrip(parts[1]), error))
            return blame("threshold", error);
    }
    const char *confidence = options_text(options, "confidence");
    return !confidence || read_confidence(confidence, &rules->false_alarm_rate, error);
}

struct options *options_parse(const struct command *command, char **arguments, GError **error)
{
    g_autoptr(options) options = g_new0(struct options, 1);
    options->command = command;
    options->given = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_strfreev);
    if (!collect(options, arguments, error))
        return NULL;
    if (options_flag(options, "help"))
        return g_steal_pointer(&options);
    if (!read_rules(options, error))
        return NULL;
    if (!(command->option_sets & OPTIONS_OUTPUT))
        return g_steal_pointer(&options);
    options->output = output_new(options, error);
    return options->output ? g_steal_pointer(&options) : NULL;
}

void options_free(struct options *options)
{
    g_strfreev(options->operands);
    g_hash_table_unref(options->given);
    g_clear_pointer(&options->rules.thresholds, g_tree_unref);
    g_clear_pointer(&options->output, output_free);
    g_free(options);
}
