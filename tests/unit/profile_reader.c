#include "tests/unit/profile_text.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <string.h>

#define CALLGRIND "# callgrind format\nversion: 1\ncreator: callgrind-3.19.0\n"

static struct profile_function *function_at(struct profile *read, const char *object, const char *file,
                                            const char *name)
{
    return profile_function(read, profile_intern(read, object), profile_intern(read, file), profile_intern(read, name));
}

static int64_t sum_over_functions(const struct profile *read, int column)
{
    int64_t sum = 0;
    array_foreach (struct profile_function *profile_function, read->functions)
        sum += profile_function->self[column];
    return sum;
}

Test(profile_reader, finds_the_expected_sums_in_other_tools_files)
{
    g_autofree char *corpus = g_build_filename(g_getenv("SHARED_DIR") ?: "../shared", "corpus", NULL);
    g_autofree char *table = g_build_filename(corpus, "expected.tsv", NULL);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(table, &text, NULL, NULL))
        cr_skip_test("%s is absent", table);

    int checked = 0;
    g_auto(GStrv) rows = g_strsplit(text, "\n", -1);
    for (char **row = rows; *row; row++) {
        if (!g_pattern_match_simple("ca*grind/*", *row))
            continue;
        g_auto(GStrv) cells = g_strsplit(*row, "\t", -1);
        g_autofree char *path = g_build_filename(corpus, cells[0], NULL);
        g_autoptr(GError) error = NULL;
        g_autoptr(profile) read = profile_read(path, PROFILE_LINES, &error);
        checked++;
        if (g_str_has_suffix(path, "gungraun-summary_and_totals.out")) {
            cr_assert(!read && strstr(error->message, ":23: 'totals:' gives 11 for Ir"));
            continue;
        }
        cr_assert(read, "%s", error->message);
        int column = profile_event(read, cells[2]);
        cr_assert_geq(column, 0, "%s", *row);
        int64_t expected = g_ascii_strtoll(cells[3], NULL, 10);
        cr_assert_eq(sum_over_functions(read, column), expected, "%s", *row);
        const char *summary = strstr(*row, "summary line says ");
        cr_assert_eq(read->totals[column],
                     summary ? g_ascii_strtoll(summary + strlen("summary line says "), NULL, 10) : expected, "%s",
                     *row);
    }
    cr_assert_gt(checked, 40);
}

Test(profile_reader, takes_columns_by_name_with_short_lines_and_dots)
{
    g_autoptr(profile) read = profile_from_text("desc: I1 cache: 32768 B\ncmd: ./zip -6\nevents: Dw Ir Dr \n"
                                                "fl=a.c\nfn=f\n1 . 5\n\n# remark\n2\n1 2 3 -4\nsummary: 2 8 -4\n");
    cr_assert_eq(read->totals[profile_event(read, "Ir")], 8);
    cr_assert_eq(read->totals[profile_event(read, "Dr")], -4);
    cr_assert_eq(profile_event(read, "Bc"), -1);
    cr_assert_eq(read->lines->len, 1);
    cr_assert_str_eq(read->command, "./zip -6");
    cr_assert_str_eq(read->descriptions->pdata[0], "I1 cache: 32768 B");
}

Test(profile_reader, keeps_a_command_that_spans_lines)
{
    g_autoptr(profile) read =
        profile_from_text("cmd: sh -c x=1\n12 34\n\nsummary: 5\nfn=no\nevents: Ir\nfl=a\nfn=f\n1 7\nsummary: 7\n");
    cr_assert_str_eq(read->command, "sh -c x=1\n12 34\n\nsummary: 5\nfn=no");
    cr_assert_eq(read->totals[0], 7);
}

Test(profile_reader, accepts_a_byte_order_mark_crlf_and_trailing_blanks)
{
    g_autoptr(profile) read = profile_from_text("\xef\xbb\xbf"
                                                "cmd: x\r\nevents: Ir\r\nfl=a\r\nfn=f \r\n1 7\r\nsummary: 7\r\n\r\n");
    cr_assert_eq(function_at(read, "???", "a", "f")->self[0], 7);
}

Test(profile_reader, adds_up_parts_each_by_its_true_total)
{
    g_autoptr(profile) read = profile_from_text(
        CALLGRIND "part: 1\nevents: Ir\nsummary: 13\nfn=(1) f\n1 10\ncfn=(2) g\ncalls=0 1\n1 500\ntotals: 10\n"
                  "part: 2\nevents: Ir\nsummary: 0\nfn=(2)\n1 20\ntotals: 20\n");
    cr_assert_eq(read->totals[0], 33);
    cr_assert_eq(sum_over_functions(read, 0), 30);
}

Test(profile_reader, takes_a_leading_summary_for_callgrind_format)
{
    g_autoptr(profile) read = profile_from_text("events: Ir\nsummary: 9\nfn=f\n1 7\n");
    cr_assert_eq(read->totals[0], 9);
}

Test(profile_reader, follows_inlined_files_and_names_defined_by_jumps)
{
    g_autoptr(profile) read =
        profile_from_text("positions: instr line\nevents: Ir\nob=(1) app\nfl=(1) a.c\n"
                          "fn=(below main)\n0x10 7 1\njfi=(2) b.h\njfn=(1) g\njcnd=1/2 +9 +50\n* *\n"
                          "fi=(2)\n+2 +3 4\ncfn=(1)\ncalls=3 +9 +70\n* * 99\nfe=(1)\n+1 -3 2\n");
    struct profile_function *caller = function_at(read, "app", "a.c", "(below main)");
    cr_assert_eq(caller->self[0], 7);
    cr_assert_eq(profile_line(read, caller, profile_intern(read, "b.h"), 10)->self[0], 4);
    cr_assert_eq(profile_line(read, caller, caller->file, 7)->self[0], 3);
    cr_assert_eq(profile_call(read, caller, function_at(read, "app", "b.h", "g"))->count, 3);
}

static void assert_refused(const char *text, gssize length, const char *message)
{
    g_autoptr(GError) error = NULL;
    cr_assert_null(profile_from_bytes(text, length, PROFILE_LINES, &error), "accepted: %.200s", text);
    cr_assert(strstr(error->message, message), "'%s' lacks '%s'", error->message, message);
}

Test(profile_reader, names_the_line_and_the_cause_of_a_refusal)
{
    static const char *const cases[][2] = {
        {"", ":1: the file is empty"},
        {"{\"format\": 1}\n", ":1: this is not a line of a Cachegrind"},
        {"cmd: x\n", ":1: no 'events:' line"},
        {"1 2\n", ":1: counts come before any 'events:'"},
        {"events: Ir Ir\n", ":1: the event 'Ir' is named twice"},
        {"events: Ir\nfn=f\n1 2\n", ":3: the profile is cut short: its 'summary:' line is missing"},
        {"events: Ir\nfn=f\n1 2 3\n", ":3: more counts than the 1"},
        {"events: Ir\nfn=f\n1 2,000\n", ":3: expected a whole number below 2^63, found '2,000'"},
        {"events: Ir\nfn=f\n1 2\nsummary: 3\n", ":4: 'summary:' gives 3 for Ir, but the lines above add up to 2"},
        {"events: Ir\n1 9223372036854775808\n", ":2: expected a whole number below 2^63"},
        {"events: Ir\n1 18446744073709551617\n", ":2: expected a whole number below 2^63"},
        {"events: Ir\n1 9223372036854775807\n2 1\n", ":3: the counts add up to more than 64 bits"},
        {"events: Ir\nfn=(4)\n", ":2: the name (4) is used before it is defined"},
        {"events: Ir\nfunction=f\n", ":2: 'function=' is not part of"},
        {"events: Ir\nfn=f\ncalls=1 0\n", ":3: 'calls=' has no 'cfn='"},
        {"events: Ir\ncfn=g\ncalls=1 0\nfn=h\n", ":4: expected the cost of the call above"},
        {"events: Ir\ncfn=g\ncalls=1 0\n", ":3: the profile is cut short: a call has no cost"},
        {"version: 2\n", ":1: only version 1"},
        {CALLGRIND "events: Ir\ntotals: 0\nevents: Dr\n", ":6: this part counts other events"},
        {CALLGRIND "events: Ir\ntotals: 0\npart: 2\n", ":6: the profile is cut short: its 'totals:' line"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(cases[i][0], -1, cases[i][1]);
    assert_refused("events: Ir\nf\0n\n", 15, ":2: a zero byte");
}

Test(profile_reader, holds_to_its_limits)
{
    g_autofree char *name = g_strnfill(PROFILE_LINE_LIMIT - strlen("fn="), 'x');
    g_autofree char *longest = g_strdup_printf("events: Ir\nfn=%s\n1 1\nsummary: 1\n", name);
    profile_free(profile_from_text(longest));
    g_autofree char *too_long = g_strdup_printf("events: Ir\nfn=%sx\n1 1\nsummary: 1\n", name);
    assert_refused(too_long, -1, ":2: the line is longer than the limit of 8 MiB");

    g_autoptr(GString) events = g_string_new("version: 1\nevents:");
    for (int i = 0; i < PROFILE_EVENT_LIMIT; i++)
        g_string_append_printf(events, " e%d", i);
    profile_free(profile_from_text(events->str));
    assert_refused(g_string_append(events, " more\n")->str, -1, "from 1 to 64 events");
}

Test(profile_reader, sums_of_profiles_refuse_overflow_and_other_events)
{
    g_autoptr(profile) huge = profile_from_text("events: Ir\n1 5000000000000000000\nsummary: 5000000000000000000\n");
    g_autoptr(profile) other = profile_from_text("events: Dr\nsummary: 0\n");
    g_autoptr(profile) sum = profile_new();
    cr_assert(profile_add(sum, huge, NULL));
    cr_assert_not(profile_add(sum, other, NULL));
    cr_assert_not(profile_add(sum, huge, NULL));
}

enum { FUNCTIONS = 6, LINES = 20, EVENTS = 3 };

/* A random profile, spelled in random ways, and what it means. */
struct sample {
    GRand *random;
    GString *text;
    bool defined[FUNCTIONS];
    int line;
    int64_t self[FUNCTIONS][LINES][EVENTS], calls[FUNCTIONS][FUNCTIONS], totals[EVENTS];
};

static int pick(struct sample *sample, int count)
{
    return g_rand_int_range(sample->random, 0, count);
}

static void write_name(struct sample *sample, const char *key, int function)
{
    if (pick(sample, 4) == 0) {
        g_string_append_printf(sample->text, "%s=f%d\n", key, function);
    } else if (sample->defined[function]) {
        g_string_append_printf(sample->text, "%s=(%d)\n", key, function * 1000);
    } else {
        g_string_append_printf(sample->text, "%s=(%d) f%d\n", key, function * 1000, function);
        sample->defined[function] = true;
    }
}

/* With a negative @function, the costs are those of a call. */
static void write_costs(struct sample *sample, int function)
{
    int line = pick(sample, LINES), style = pick(sample, 3);
    if (style == 0)
        g_string_append_printf(sample->text, line == sample->line ? "*" : "%+d", line - sample->line);
    else
        g_string_append_printf(sample->text, style == 1 ? "%d" : "0x%x", line);
    sample->line = line;
    for (int event = 0, given = 1 + pick(sample, EVENTS); event < given; event++) {
        int64_t cost = (int64_t)(1 + pick(sample, 1000)) << pick(sample, 40);
        g_string_append_printf(sample->text, pick(sample, 2) ? " %" PRId64 : "\t 0x%" PRIx64, cost);
        if (function >= 0) {
            sample->self[function][line][event] += cost;
            sample->totals[event] += cost;
        }
    }
    g_string_append_c(sample->text, '\n');
}

static void sample_fill(struct sample *sample, guint32 seed, int blocks)
{
    *sample = (struct sample){.random = g_rand_new_with_seed(seed), .text = g_string_new(CALLGRIND "events: A B C\n")};
    while (blocks--) {
        int function = pick(sample, FUNCTIONS), callee = pick(sample, FUNCTIONS), calls = pick(sample, 3);
        write_name(sample, "fn", function);
        write_costs(sample, function);
        write_name(sample, "cfn", callee);
        g_string_append_printf(sample->text, "calls=%d +%d\n", calls, pick(sample, 9));
        sample->calls[function][callee] += calls;
        write_costs(sample, -1);
        write_costs(sample, function);
    }
    g_string_append_printf(sample->text, "totals: %" PRId64 " %" PRId64 " %" PRId64, sample->totals[0],
                           sample->totals[1], sample->totals[2]);
    g_rand_free(sample->random);
}

static struct profile_function *numbered(struct profile *read, int function)
{
    return function_at(read, "???", "???", (char[]){'f', '0' + function, '\0'});
}

static void assert_means(struct profile *read, const struct sample *sample, int times)
{
    for (int event = 0; event < EVENTS; event++) {
        cr_assert_eq(read->totals[event], times * sample->totals[event]);
        cr_assert_eq(sum_over_functions(read, event), read->totals[event]);
    }
    bool same = true;
    for (int i = 0; i < FUNCTIONS; i++) {
        struct profile_function *function = numbered(read, i);
        for (int callee = 0; callee < FUNCTIONS; callee++)
            same &= profile_call(read, function, numbered(read, callee))->count == times * sample->calls[i][callee];
        for (int line = 0; line < LINES; line++)
            for (int event = 0; event < EVENTS; event++)
                same &= profile_line(read, function, function->file, line)->self[event] ==
                        times * sample->self[i][line][event];
    }
    cr_assert(same, "misread:\n%.2000s", sample->text->str);
}

Test(profile_reader, every_spelling_of_a_profile_means_the_same)
{
    for (guint32 seed = 1; seed <= 60; seed++) {
        struct sample sample;
        /* Some are several times the size of one read. */
        sample_fill(&sample, seed, seed % 10 ? seed : 3000);
        g_autoptr(profile) read = profile_from_text(sample.text->str);
        g_autoptr(profile) twice = profile_new();
        cr_assert(profile_add(twice, read, NULL) && profile_add(twice, read, NULL));
        assert_means(read, &sample, 1);
        assert_means(twice, &sample, 2);

        g_autoptr(profile) totals = profile_from_bytes(sample.text->str, -1, PROFILE_TOTALS, NULL);
        cr_assert_arr_eq(totals->totals, sample.totals, sizeof sample.totals);
        cr_assert_eq(totals->functions->len, 0);
        g_string_free(sample.text, true);
    }
}

Test(profile_reader, a_file_cut_at_any_byte_is_refused)
{
    struct sample sample;
    sample_fill(&sample, 7, 6);
    const char *texts[] = {sample.text->str,
                           "cmd: x\nevents: Ir Dr\nfl=a.c\nfn=f\n1 20 3\nfn=g\n2 5 10\nsummary: 25 13"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        for (size_t length = 0; length < strlen(texts[i]); length++)
            assert_refused(texts[i], length, "/proc/self/fd/");
    g_string_free(sample.text, true);
}

Test(profile_reader, damage_is_refused_or_leaves_the_sums_consistent)
{
    static const char replacements[] = "\n\n  0919-+*()=:.x#\xff";
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (guint32 seed = 1; seed <= 500; seed++) {
        struct sample sample;
        sample_fill(&sample, seed, 5);
        sample.text->str[g_rand_int_range(random, strlen(CALLGRIND), sample.text->len)] =
            replacements[g_rand_int_range(random, 0, sizeof replacements)];
        g_autoptr(GError) error = NULL;
        g_autoptr(profile) read = profile_from_bytes(sample.text->str, sample.text->len, PROFILE_LINES, &error);
        cr_assert(read ? read->totals[0] == sum_over_functions(read, 0) : error != NULL, "%s", sample.text->str);
        g_string_free(sample.text, true);
    }
}
