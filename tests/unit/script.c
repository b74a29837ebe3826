#include "harness/process/script.h"

#include "harness/process/scratch.h"
#include "parsers/model/suite.h"
#include "parsers/shell.h"

#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

struct ran {
    int status;
    char *output, *errors;
};

static void ran_clear(struct ran *ran)
{
    g_free(ran->output);
    g_free(ran->errors);
}

typedef struct ran ran;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ran, ran_clear)

static void default_signals(void *unused G_GNUC_UNUSED)
{
    signal(SIGPIPE, SIG_DFL);
}

/* As a command that may exit with 0 or @good, or as a hook if @good is negative. */
static struct ran run(const char *script, int good)
{
    bool good_exits[EXIT_STATUSES] = {true};
    good_exits[MAX(good, 0)] = true;
    g_auto(GStrv) arguments = good < 0 ? script_of_hook(script) : script_of_command(script, good_exits);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, SCRIPT_SHELL);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) call = g_strv_builder_end(builder);

    g_autoptr(scratch) folder = scratch_new(false, NULL);
    struct ran result;
    cr_assert(g_spawn_sync(folder->path, call, NULL, G_SPAWN_FILE_AND_ARGV_ZERO, default_signals, NULL, &result.output,
                           &result.errors, &result.status, NULL));
    cr_assert(WIFEXITED(result.status), "%s", script);
    result.status = WEXITSTATUS(result.status);
    return result;
}

Test(script, stops_at_a_failure_that_is_not_tested)
{
    static const char *const scripts[] = {
        "bad",
        "bad && true",
        "true && bad && true",
        "[ -d . ] && bad && true",
        "[ -d . ] && bad",
        "false || bad && true",
        "bad &&\n  # why\n  true",
        "bad | cat",
        "true | bad | cat",
        "bad | cat && true",
        "bad | yes | head -1",
        "yes | { head -1; bad; } | cat",
        "yes | head -1 && bad",
        "bad | grep -q x && true",
        "{ bad; true; } | cat",
        "(bad; true)",
        "(bad && true; true) && true",
        "f() { bad; true; }; f && true",
        "function f { bad | cat; true; }; f",
        "f() { bad; [ -d . ]; }; f && true",
        "for i in 1 2; do bad && true; done",
        "echo x | while read -r x; do bad && true; true; done",
        "if true; then bad && true; fi",
        "if true; then bad; else echo $?; fi",
        "case x in (y|x) bad && true;; esac",
        "x=$(bad; true)",
        "x=$(bad && true; true)",
        "echo \"$(bad | cat)\"",
        "echo `bad && true; true`",
        "export x=$(bad)",
        "f() { local x=$(bad); }; f",
        "for i in $(bad); do :; done",
        "cat <(bad)",
        "cat <<END && bad && true\nit's (\nEND",
        "cat <<END\n$(bad)\nEND",
        "bad & true & wait",
        "bad | cat & wait",
        "bad & wait $!",
        "bad | cat & wait $!",
        "bad & id=$!; wait",
        "time bad | cat",
        "set +e; false; set -e; bad && true",
        "(false); s=$?; bad",
        "bad; f() { s=$?; }",
        "bad; echo '$?'",
        "[ -d absent ] && true; (bad)",
        "[ -d absent ] && true; (echo $(bad))",
        "set -o pipefail; yes | head -1; bad",
        "trap 'echo bye' EXIT; bad | cat",
        "echo 'true; bad; true' >part; . ./part",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++) {
        for (int good = -1; good <= 0; good++) {
            g_autofree char *script =
                g_strconcat("bad() { return 7; }\n", scripts[i], good ? "\necho after" : "", NULL);
            g_auto(ran) result = run(script, good);
            cr_expect(result.status && !strstr(result.output, "after"), "%s", script);
            cr_expect(strstr(result.errors, "exited with status 7"), "%s: %s", script, result.errors);
        }
    }
}

Test(script, goes_on_after_a_test_or_a_closed_pipe)
{
    static const char *const cases[][2] = {
        {"[ -d absent ] && echo no", ""},
        {"test -d absent && echo no && echo no", ""},
        {"true && [[ a == b || (a < b && x =~ ^(y|z)$) ]] && echo no", ""},
        {"((1 > 2)) && echo no", ""},
        {"echo a | grep -q b && echo no", ""},
        {"yes | grep -q y && echo yes", "yes"},
        {"LC_ALL=C grep a /dev/null >/dev/null && echo no", ""},
        {"command -v absent >/dev/null && echo no", ""},
        {"have() { command -v \"$1\"; }; have absent && echo no", ""},
        {"{ [ -d a ] || [ -d b ]; } && echo no", ""},
        {"! true && echo no", ""},
        {"f() { [ -d absent ] && echo no; }; f; (f); x=$(f); f || echo false", "false"},
        {"for i in 1 2; do [ $i = 1 ] && echo $i; done", "1"},
        {"if false && true; then echo no; elif [ -d absent ] && true; then echo no; fi", ""},
        {"if (exit 1) | cat; then echo no; fi; while false; do :; done; until true; do :; done", ""},
        {"if { echo musl; false; } | grep -q musl; then echo yes; fi", "yes"},
        {"false && echo no || echo yes", "yes"},
        {"false | cat || echo yes", "yes"},
        {"true || false && echo yes", "yes"},
        {"x=$(false) || echo yes; [ -n \"$(false)\" ] && echo no; if x=$(false); then :; fi", "yes"},
        {"echo $(false || echo yes)", "yes"},
        {"yes | head -1 && echo yes", "y\nyes"},
        {"f() { yes | head -1; }; x=$(f) || echo no; if f; then echo yes; fi", "y\nyes"},
        {"while :; do /bin/echo y; done | head -1", "y"},
        {"set -euo pipefail; yes | head -1; true && echo yes", "y\nyes"},
        {"set +e; false; false | true; echo $(false); false && true; echo $?", "\n1"},
        {"set +e; (set -e; false; echo no); echo $?", "1"},
        {"sh -c 'exit 3'; status=$?; echo $status", "3"},
        {"sh -c 'exit 3' && true\nif [ $? -ne 0 ]; then echo yes; fi", "yes"},
        {"(exit 3) | cat; echo \"$?\"", "3"},
        {"(exit 3) | (exit 4); echo ${PIPESTATUS[@]}", "3 4"},
        {"i=0; ((i++)); echo $i", "1"},
        {"(false; true) & wait $! || echo yes; sleep 60 & kill $!; wait", "yes"},
        {"true & true & wait", ""},
        {"cd . && X=1 sh -c 'echo $$ >id' & wait; [ $! = $(cat id) ] || kill -0 absent", ""},
        {"(cd . && sh -c 'echo $$ >id') & wait; [ $! = $(cat id) ] || kill -0 absent", ""},
        {"(false; true) & wait $! || echo yes", "yes"},
        {"echo 'a && b' \"c | $(echo \")\") it's\" \\&\\& ${x:-d && e} # f && g", "a && b c | ) it's && d && e"},
        {"cat <<-'END' | cat && echo c\n\ta && b\n\tEND", "a && b\nc"},
        {"a=(1 2); for ((i = 0; i < 1; i++)); do echo $((a[1] | 1 << 2)) 2>&1 | cat; done", "6"},
        {"echo $(case a in a) echo yes | cat;; esac)", "yes"},
        {"true \\\n && echo yes \\\n | cat \\\n", "yes"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GPtrArray) outline = shell_outline(cases[i][0]);
        cr_expect(outline, "%s", cases[i][0]);
        for (int good = -1; good <= 0; good++) {
            g_auto(ran) result = run(cases[i][0], good);
            cr_expect(!result.status, "%s: %s", cases[i][0], result.errors);
            cr_expect_str_eq(g_strchomp(result.output), cases[i][1], "%s: %s", cases[i][0], result.output);
        }
    }
}

Test(script, an_expected_status_is_no_failure_and_cuts_nothing_short)
{
    static const struct {
        const char *script, *output;
        int status;
    } cases[] = {
        {"false; echo work; false", "work\n", 1},  {"false | cat", "", 1},
        {"false; (exit 2); echo no", "", 2},       {"false | (exit 2) | cat; echo no", "", 2},
        {"false; set +e; (exit 2); true", "", 0},  {"[ -d absent ] && echo no", "", 1},
        {": $(exit 2; true) $(ls absent)", "", 2},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(ran) result = run(cases[i].script, 1);
        cr_expect_eq(result.status, cases[i].status, "%s: %d", cases[i].script, result.status);
        cr_expect_str_eq(result.output, cases[i].output, "%s", cases[i].script);
    }
}

Test(script, a_hook_prints_what_the_system_shell_would)
{
    char *script = "echo 'a\\tb' {c,d}; echo -n e";
    g_autofree char *expected = NULL;
    cr_assert(g_spawn_sync(NULL, (char *[]){"/bin/sh", "-c", script, NULL}, NULL, 0, NULL, NULL, &expected, NULL, NULL,
                           NULL));
    g_auto(ran) result = run(script, -1);
    cr_expect_str_eq(result.output, expected);
}

Test(script, a_failure_is_traced_to_its_line)
{
    static const char *const cases[][2] = {
        {"true\n  false && true\ntrue", " at line 2: false && true"},
        {"true\nfalse | cat\ntrue", " at line 2: false | cat"},
        {"f() {\n  false\n}\nf", " at line 2: false"},
        {"true\ntrue\necho $(false)\ntrue", " at line 3: echo $(false)"},
        {"echo false >part\n. ./part", " at line 2: . ./part"},
        {"exit 1", ""},
        {"if true; then", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        for (int good = -1; good <= 0; good++) {
            g_auto(ran) result = run(cases[i][0], good);
            g_autofree char *place = script_failure_place(cases[i][0], result.errors);
            cr_expect(result.status);
            cr_expect_str_eq(place, cases[i][1], "%s: %s", cases[i][0], result.errors);
        }
    }
}
