#include "harness/frameworks/plugin.h"

#include "parsers/import/values.h"

#define IDLE_REGION "idle-%u"

static bool write_plan(struct invocation *invocation, guint index, GError **error)
{
    const struct attempt *attempt = &g_array_index(invocation->attempts, struct attempt, index);
    const char *selector = attempt->bench_case->selector;
    g_autoptr(json_t) plan = json_pack("{s:i, s:s, s:f, s:I}", "attempt", index, "selector", selector, "seconds",
                                       attempt->seconds, "wanted", (json_int_t)attempt->wanted);
    g_autofree char *text = json_dumps(plan, 0), *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA1, selector, -1);
    g_autofree char *name = g_build_filename("plan", hash, NULL);
    return invocation_write(invocation, name, text, error);
}

bool plugin_prepare(struct invocation *invocation, const char *const *files, GError **error)
{
    static const char *const purposes[] = {
        [PURPOSE_DISCOVER] = "discover", [PURPOSE_COUNT] = "count", [PURPOSE_TIME] = "time"};
    fields_set(invocation->variables, "BENCHGRIND_PURPOSE", purposes[invocation->purpose]);
    for (; *files; files++) {
        g_autofree char *name = g_build_filename("plugins", *files, NULL);
        if (!invocation_install(invocation, name, error))
            return false;
    }
    for (guint i = 0; i < invocation->attempts->len; i++)
        if (!write_plan(invocation, i, error))
            return false;
    return true;
}

void plugin_append(struct invocation *invocation, const char *name, const char *separator, const char *item)
{
    const char *own = invocation_getenv(invocation, name);
    g_autofree char *list = own && *own ? g_strconcat(own, separator, item, NULL) : g_strdup(item);
    fields_set(invocation->variables, name, list);
}

/* Its first line: an assertion's goes on with values and addresses. */
static char *message_of(const json_t *line)
{
    const char *message = text_of(line, "message");
    return message ? g_strndup(message, strcspn(message, "\n")) : NULL;
}

static enum status status_of(const json_t *line)
{
    return g_strcmp0(text_of(line, "status"), "skipped") ? STATUS_FAILED : STATUS_SKIPPED;
}

/* A line that a dying process has cut short is left out, and its attempt then has no result. */
static json_t *read_lines(const struct invocation *invocation, GError **error)
{
    g_autofree char *report = invocation_read(invocation, "report");
    g_auto(GStrv) texts = g_strsplit(report ? report : "", "\n", -1);
    g_autoptr(json_t) lines = json_array();
    for (char **text = texts; *text; text++) {
        json_t *line = json_loads(*text, 0, NULL);
        if (line)
            json_array_append_new(lines, line);
        if (text_of(line, "error")) {
            fail(error, ERROR_MEASUREMENT, "%s", text_of(line, "error"));
            return NULL;
        }
    }
    return g_steal_pointer(&lines);
}

bool plugin_discover(struct invocation *invocation, GPtrArray *cases, GError **error)
{
    g_autoptr(json_t) lines = invocation_run(invocation, error) ? read_lines(invocation, error) : NULL;
    if (!lines)
        return false;
    bool listed = false;
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const json_t *line = json_array_get(lines, i);
        listed |= json_is_true(json_object_get(line, "listed"));
        if (text_of(line, "context"))
            fields_set(invocation->program->variables, "BENCHGRIND_CONTEXT", text_of(line, "context"));
        if (!text_of(line, "name"))
            continue;
        struct bench_case *found =
            cases_add(cases, invocation->program, text_of(line, "name"), text_of(line, "selector"));
        found->message = message_of(line);
        found->status = found->message ? status_of(line) : STATUS_OK;
    }
    return invocation_check_exit(invocation, error) &&
           (listed || fail(error, ERROR_MEASUREMENT,
                           "the command never reached the framework, or did not pass our variables on to it"));
}

static void subtract_idling(const struct invocation *invocation, guint index, struct attempt *attempt)
{
    g_autofree char *name = g_strdup_printf(IDLE_REGION, index);
    array_foreach (const struct result *idle, invocation->regions) {
        if (g_strcmp0(idle->region, name) != 0)
            continue;
        array_foreach (struct count *count, attempt->counts->counts) {
            const struct count *overhead = result_count(idle, count->name);
            int64_t least = g_str_equal(count->name, "Ir") ? (int64_t)attempt->iterations : 0;
            count->value = count->min = count->max = MAX(count->value - (overhead ? overhead->value : 0), least);
        }
    }
}

static void take_line(const struct invocation *invocation, const json_t *line)
{
    const json_t *index = json_object_get(line, "attempt");
    if (!json_is_integer(index) || (guint64)json_integer_value(index) >= invocation->attempts->len)
        return;
    struct attempt *attempt = &g_array_index(invocation->attempts, struct attempt, json_integer_value(index));
    g_autofree char *message = message_of(line);
    if (message && !attempt->message)
        attempt_fail(attempt, status_of(line), "%s", message);
    if (attempt->message || attempt->iterations)
        return;
    attempt->iterations = json_integer_value(json_object_get(line, "iterations"));
    attempt->wall_ns = json_number_value(json_object_get(line, "wall_ns"));
    attempt->cpu_ns = json_number_value(json_object_get(line, "cpu_ns"));
    if (attempt->counts)
        subtract_idling(invocation, json_integer_value(index), attempt);
}

bool plugin_read(struct invocation *invocation, GError **error)
{
    g_autoptr(json_t) lines = read_lines(invocation, error);
    for (size_t i = 0; i < json_array_size(lines); i++)
        take_line(invocation, json_array_get(lines, i));
    return lines;
}
