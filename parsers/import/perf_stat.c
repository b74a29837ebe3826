/* Sorts the lines of perf stat into runs. Whatever else is between them is passed over. */
#include "parsers/import/formats.h"
#include "parsers/import/perf_run.h"

#define MAX_CGROUPS 1000

struct reader {
    struct rows *rows;
    GPtrArray *runs;    /* struct perf_run: the one under way, for each of its cgroups */
    char *command;      /* NULL if the file does not say */
    char *next_command; /* of a heading that may yet turn out to start the summary of the intervals before it */
    bool in_table;
    double interval; /* when the last line's ended; 0 if it had none */
};

static bool finish_run(struct reader *reader, GError **error)
{
    array_foreach (struct perf_run *run, reader->runs)
        if (!perf_run_finish(run, reader->command, reader->rows, error))
            return false;
    g_ptr_array_set_size(reader->runs, 0);
    g_clear_pointer(&reader->command, g_free);
    reader->interval = 0;
    return true;
}

static struct perf_run *find_run(const struct reader *reader, const char *cgroup)
{
    array_foreach (struct perf_run *run, reader->runs)
        if (g_str_equal(run->cgroup, cgroup))
            return run;
    return NULL;
}

static bool starts_run(const struct reader *reader, const struct perf_line *line, double interval)
{
    const struct perf_run *run = find_run(reader, line->cgroup);
    if (*line->interval)
        return !reader->interval || interval < reader->interval;
    if (reader->interval)
        return !*line->summary && !(run && perf_run_is_summed_up_by(run, line));
    return reader->next_command || (line->kind == PERF_RECORD && run && perf_run_began_with(run, line->event));
}

static bool add_line(struct reader *reader, const struct perf_line *line, GError **error)
{
    /* The times are those of the whole run, whatever cgroups it watched. */
    if (line->kind == PERF_TIME && reader->runs->len) {
        array_foreach (struct perf_run *run, reader->runs)
            if (!perf_run_add(run, line, error))
                return false;
        return true;
    }
    struct perf_run *run = find_run(reader, line->cgroup);
    if (!run && reader->runs->len >= MAX_CGROUPS)
        return fail(error, ERROR_INPUT, "more cgroups than the limit of %d", MAX_CGROUPS);
    if (!run) {
        run = perf_run_new(line->cgroup);
        g_ptr_array_add(reader->runs, run);
    }
    return perf_run_add(run, line, error);
}

static bool read_counter(struct reader *reader, const struct perf_line *line, GError **error)
{
    /* JSON has a decimal comma where the locale does. */
    g_autofree char *stamp = g_strdelimit(g_strdup(line->interval), ",", '.');
    double interval = g_ascii_strtod(stamp, NULL);
    if (starts_run(reader, line, interval) && !finish_run(reader, error))
        return false;
    if (reader->next_command) {
        g_free(reader->command);
        reader->command = g_steal_pointer(&reader->next_command);
    }
    reader->interval = interval;
    /* Only intervals have a program's output among their lines, and the times come after all counters. */
    reader->in_table &= line->kind == PERF_TEXT && !*line->interval;
    return add_line(reader, line, error);
}

static bool read_line(struct reader *reader, struct perf_syntax *syntax, const char *text, GError **error)
{
    struct perf_line line;
    if (!perf_line_parse(syntax, text, reader->in_table, &line, error))
        return false;
    if (line.kind == PERF_FOREIGN)
        return true;
    if (line.kind != PERF_HEADING && line.kind != PERF_RESTART)
        return read_counter(reader, &line, error);

    reader->in_table = line.kind == PERF_HEADING;
    g_free(reader->next_command);
    reader->next_command = reader->in_table ? g_strdup(line.command) : NULL;
    return reader->in_table || finish_run(reader, error);
}

bool perf_stat_read(char **lines, struct rows *rows, GError **error)
{
    g_autoptr(perf_syntax) syntax = perf_syntax_new(lines);
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)perf_run_free);
    struct reader reader = {.rows = rows, .runs = runs};
    size_t number = 0;
    bool read = true;
    while (read && lines[number])
        read = read_line(&reader, syntax, lines[number++], error);
    read = read && finish_run(&reader, error);
    if (!read)
        g_prefix_error(error, "%zu: ", number);
    g_free(reader.command);
    g_free(reader.next_command);
    return read;
}
