/*
 * Bash's ERR trap knows whether a status is tested, through functions and subshells too. It overlooks a command before
 * &&, a pipeline's early parts and background jobs, so the script is rewritten, line for line, to show them to it.
 * pipefail would not do: it makes "sort | head" false wherever the script looks at the status.
 */
#include "harness/process/script.h"

#include "harness/process/secrets.h"
#include "parsers/model/suite.h"
#include "parsers/shell.h"

#include <stdlib.h>
#include <string.h>

#define MARK "benchgrind: stopped at line "
#define QUOTED_CHARACTERS 200

/*
 * The traps come as arguments and are parsed only when they fire, which keeps a counted run cheap. Having a trap also
 * keeps the shell from replacing itself with its last command, which stock engines cannot count. "set -e" is the switch
 * that a script may turn off; to go on past a harmless status, it is off until the next command. A subshell tells the
 * main shell by SIGPWR, since "echo $(false)" drops its status. The main shell's id cannot be reused: it names our
 * process group.
 */
#define ON_ERROR                                                                                                       \
    "_bg_all=(\"${PIPESTATUS[@]}\" \"$?\") _bg_at=$LINENO _bg_what=$BASH_COMMAND _bg_bad=; "                           \
    "if [[ $- == *e* ]]; then "                                                                                        \
    "for _bg_one in \"${_bg_all[@]}\"; do "                                                                            \
    "[[ $_bg_bad$_bg_probe || \" 141$_bg_good\" == *\" $_bg_one \"* ]] || _bg_bad=$_bg_one; done; "                    \
    "[[ $_bg_bad || ${_bg_all[-2]} != 141 ]] || exit 141; "                                                            \
    "if [[ $_bg_bad ]]; then "                                                                                         \
    "[[ $_bg_what != *_bg_* && ${#_bg_all[@]} == 2 ]] || _bg_what=\"a part of the pipeline\"; "                        \
    "[[ ${BASH_SOURCE-} == */* && $BASH_SOURCE != \"$0\" ]] && _bg_at=${BASH_LINENO[-1]}; "                            \
    "printf \"" MARK "%s: %s exited with status %s\\n\" \"$_bg_at\" \"$_bg_what\" \"$_bg_bad\" >&2; "                  \
    "[[ $BASHPID == \"$$\" || $_bg_alone ]] || kill -PWR \"$$\" 2>&- || :; exit \"$_bg_bad\"; fi; "                    \
    "_bg_probe=; set +e; trap \"trap - DEBUG; set -e\" DEBUG; fi"
#define ON_SIGNAL                                                                                                      \
    "for _bg_one in \"${PIPESTATUS[@]}\" 1 2 125; do "                                                                 \
    "[[ $- != *e* || \" 141$_bg_good\" == *\" $_bg_one \"* ]] || exit \"$_bg_one\"; done"
#define PROLOGUE "trap \"$1\" ERR; trap \"$2\" PWR; set -eET --; shopt -s inherit_errexit; _bg_probe= _bg_alone=; "

/* Each is defined only in scripts that call it. */
static const char *const functions[][2] = {
    /* Keeps the status, for the && that follows. */
    {"_bg_same", "return"},
    /* The status of the pipeline before: that of its worst part, where SIGPIPE is no failure. */
    {"_bg_parts", "local all=(\"${PIPESTATUS[@]}\") last=$? one _bg_worst=0; _bg_last=${all[-1]}; "
                  "[[ $- == *e* ]] || return \"$last\"; for one in \"${all[@]:0:${#all[@]}-${1-0}}\"; do "
                  "((one == 0 || one == 141)) || [[ $_bg_good != *\" $_bg_worst \"* ]] || _bg_worst=$one; done; "
                  "return \"$_bg_worst\""},
    /* The status of that pipeline's last part. */
    {"_bg_answer", "return \"$_bg_last\""},
    /* Around a subshell whose status is read. Testing it with && would disable a "set -e" inside it. */
    {"_bg_relax", "local last=$?; _bg_options=$-; set +e; return \"$last\""},
    {"_bg_resume", "local last=$?; [[ $_bg_options != *e* ]] || set -e; return \"$last\""},
    /* Ends a job as /bin/sh does, so that after "cd x && ./server &", $! is the server. */
    {"_bg_become", "[[ $(type -t -- \"$1\" || :) != file ]] || exec \"$@\"; \"$@\""},
    /* A condition that was false leaves no failure behind, unless the caller tests it or the benchmark expects it. */
    {"_bg_settle", "local last=$?; [[ $_bg_good != *\" $last \"* && $- == *e* ]] || return \"$last\"; "
                   "_bg_probe=1; ((0)); [[ $_bg_probe ]] || return 0; _bg_probe=; return \"$last\""},
};

struct insertion {
    size_t position;
    const char *text;
};

static void insert(GArray *insertions, size_t position, const char *text)
{
    g_array_append_val(insertions, ((struct insertion){position, text}));
}

static int by_position(const void *first, const void *second)
{
    const struct insertion *left = first, *right = second;
    return (left->position > right->position) - (left->position < right->position);
}

/* @leads says that && follows and no || does. Returns whether the pipeline can now reach the trap. */
static bool expose_parts(GArray *insertions, const struct shell_pipeline *pipeline, bool leads)
{
    bool answers = pipeline->asks && leads && !pipeline->negated;
    if (pipeline->parts > 1) {
        insert(insertions, pipeline->start, answers ? "{ ! " : "{ ");
        insert(insertions, pipeline->end, pipeline->asks ? "; _bg_parts 1; _bg_answer" : "; _bg_parts");
        insert(insertions, pipeline->end, answers ? " && :; }" : "; }");
    }
    return !pipeline->negated && (pipeline->parts > 1 || !pipeline->asks);
}

static void expose_list(GArray *insertions, const struct shell_list *list)
{
    const struct shell_pipeline *pipelines = (struct shell_pipeline *)list->pipelines->data;
    guint last = list->pipelines->len - 1, untested = last;
    while (untested && pipelines[untested - 1].link == LINK_AND)
        untested--;

    bool grouped = last > 0, conditional = false;
    insert(insertions, list->start, grouped ? "{ " : "");
    for (guint i = 0; i <= last; i++) {
        bool leads = i >= untested && i < last;
        if (expose_parts(insertions, &pipelines[i], leads) && leads)
            insert(insertions, pipelines[i].end, "; _bg_same ");
        conditional |= leads && (pipelines[i].asks || pipelines[i].negated);
    }
    if (conditional && !pipelines[last].asks && !pipelines[last].negated)
        insert(insertions, list->end, "; _bg_settle");
    insert(insertions, list->end, grouped ? "; }" : "");
}

static bool mentions(const char *script, const char *pattern)
{
    return g_regex_match_simple(pattern, script, G_REGEX_RAW, 0);
}

/* A job that may be killed keeps its id, and is then no failure. One that is waited for by id is judged by wait. */
static void expose_job(GArray *insertions, const struct shell_list *list, const char *script)
{
    if (mentions(script, "\\b(p?kill|killall)\\b") ||
        (mentions(script, "\\$\\{?!") && !mentions(script, "\\bwait\\b"))) {
        g_autofree char *text = g_strndup(script + list->start, list->end - list->start);
        insert(insertions, list->start, "_bg_alone+=1; ");
        insert(insertions, list->final, list->final && !strstr(text, "trap") ? "_bg_become " : "");
        insert(insertions, list->ampersand, " _bg_alone=${_bg_alone%1}; ");
        return;
    }
    insert(insertions, list->start, mentions(script, "\\bwait[ \\t]+[-%$\"`]") ? "{ _bg_alone=1; " : "{ ");
    expose_list(insertions, list);
    insert(insertions, list->end, "; }");
}

static GArray *insertions_for(const char *script, const GPtrArray *lists)
{
    GArray *insertions = g_array_new(false, false, sizeof(struct insertion));
    array_foreach (const struct shell_list *list, lists) {
        const struct shell_pipeline *first = &g_array_index(list->pipelines, struct shell_pipeline, 0);
        if (list->ampersand) {
            expose_job(insertions, list, script);
        } else if (list->parts_read) {
            bool plain = list->pipelines->len == 1 && !first->negated && !list->status_read;
            insert(insertions, first->start, plain ? "! " : "");
        } else if (list->status_read && script[list->start] == '(' && first->parts == 1 && first->link == LINK_NONE) {
            insert(insertions, list->start, "{ _bg_relax && :; ");
            expose_list(insertions, list);
            insert(insertions, list->end, "; _bg_resume && :; }");
        } else {
            expose_list(insertions, list);
            insert(insertions, list->end, list->status_read ? " && :" : "");
        }
    }
    g_array_sort(insertions, by_position);
    return insertions;
}

static char *rewrite(const char *script, const char *settings)
{
    g_autoptr(GPtrArray) lists = shell_outline(script);
    /* Bash has the better words for a syntax error. */
    if (!lists)
        return g_strconcat("set -eo pipefail --; trap : ERR; ", script, NULL);

    g_autoptr(GArray) insertions = insertions_for(script, lists);
    g_autoptr(GString) body = g_string_new(NULL);
    size_t copied = 0;
    for (guint i = 0; i < insertions->len; i++) {
        const struct insertion *insertion = &g_array_index(insertions, struct insertion, i);
        g_string_append_len(body, script + copied, (gssize)(insertion->position - copied));
        g_string_append(body, insertion->text);
        copied = insertion->position;
    }
    g_string_append(body, script + copied);

    GString *text = g_string_new(settings);
    g_string_append(text, PROLOGUE);
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
        if (strstr(body->str, functions[i][0]))
            g_string_append_printf(text, "%s() { %s; }; ", functions[i][0], functions[i][1]);
    return g_string_free(g_string_append(text, body->str), false);
}

char **script_of_command(const char *script, const bool *good_exits)
{
    g_autoptr(GString) settings = g_string_new("_bg_good=' 0 ");
    for (int status = 1; status < EXIT_STATUSES; status++)
        if (good_exits[status])
            g_string_append_printf(settings, "%d ", status);
    g_autofree char *text = rewrite(script, g_string_append(settings, "'; ")->str);
    return g_strdupv((char *[]){SCRIPT_SHELL, "--norc", "-c", text, SCRIPT_SHELL, ON_ERROR, ON_SIGNAL, NULL});
}

char **script_of_hook(const char *script)
{
    g_autofree char *system_shell = realpath("/bin/sh", NULL);
    bool is_bash = system_shell && g_str_has_suffix(system_shell, "/bash");
    g_autofree char *settings = g_strconcat("set +o posix; shopt -s expand_aliases; _bg_good=' 0 '; ",
                                            is_bash ? "" : "set +B; shopt -s xpg_echo; ", NULL);
    g_autofree char *text = rewrite(script, settings);
    /* Under this name, Bash reads no start-up file. */
    return g_strdupv((char *[]){"sh", "-c", text, "sh", ON_ERROR, ON_SIGNAL, NULL});
}

char *script_failure_place(const char *script, const char *stderr_tail)
{
    const char *mark = script && stderr_tail ? strstr(stderr_tail, MARK) : NULL;
    guint64 number = mark ? g_ascii_strtoull(mark + strlen(MARK), NULL, 10) : 0;
    g_auto(GStrv) lines = number ? g_strsplit(script, "\n", -1) : NULL;
    if (!number || number > g_strv_length(lines))
        return g_strdup("");
    g_autofree char *line = secrets_mask(g_strstrip(lines[number - 1]), NULL);
    g_autofree char *start = g_utf8_substring(line, 0, MIN(g_utf8_strlen(line, -1), QUOTED_CHARACTERS));
    return g_strdup_printf(" at line %" G_GUINT64_FORMAT ": %s", number, start);
}
