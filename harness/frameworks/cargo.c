/*
 * Cargo is given a runner that only describes each program. So Cargo itself reads the user's options, and tells the
 * arguments, the folder and the variables that each would have had.
 */
#include "harness/frameworks/cargo.h"

#include <string.h>

#define MARK "benchgrind-program:"

/* One line, of texts that each end in a NUL: the folder, the number of arguments, those, and the variables. */
#define DESCRIBE "printf " MARK "; { printf \"%s\\0\" \"$PWD\" $# \"$@\"; env -0; } | base64 -w 0; echo"
#define RUNNER "target.'cfg(all())'.runner = ['sh', '-c', '" DESCRIBE "', 'sh']"

/*
 * What tells of the machine and not of the project. With CARGO, criterion would start `cargo metadata` in each run.
 * The texts that describe a package would move the stack whenever they were edited.
 */
static const char *const withheld[] = {"CARGO", "CARGO_HOME", "CARGO_PKG_[ADHLR]*",   "OLDPWD", "PATH",
                                       "PWD",   "RUSTUP_*",   "RUST_RECURSION_COUNT", "SHLVL",  "SSL_CERT_*",
                                       "_",     NULL};

/* Takes the next description out of *@text. Returns its texts, or NULL if there is none. */
static GPtrArray *next_description(char **text)
{
    char *start = *text ? strstr(*text, MARK) : NULL;
    if (!start)
        return NULL;
    *text = start + strlen(MARK);
    gsize size;
    g_autofree char *bytes = (char *)g_base64_decode(strsep(text, "\n"), &size);
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    for (gsize at = 0; at < size; at += strnlen(bytes + at, size - at) + 1)
        g_ptr_array_add(texts, g_strndup(bytes + at, strnlen(bytes + at, size - at)));
    return texts;
}

static void add_program(struct compilation *compilation, const GPtrArray *description, GPtrArray *callers)
{
    char **texts = (char **)description->pdata;
    guint64 count;
    if (description->len < 3 || !g_ascii_string_to_unsigned(texts[1], 10, 1, description->len - 2, &count, NULL))
        return;
    g_autofree char **arguments = g_new0(char *, count + 1);
    memcpy(arguments, texts + 2, count * sizeof *arguments);
    struct program *program = compilation_add(compilation, NULL, arguments, texts[0]);
    for (guint64 i = 2 + count; i < description->len; i++) {
        g_auto(GStrv) parts = g_strsplit(texts[i], "=", 2);
        if (parts[0] && parts[1] && !name_selected(parts[0], (char **)withheld) &&
            !g_ptr_array_find_with_equal_func(callers, texts[i], g_str_equal, NULL))
            fields_set(program->variables, parts[0], parts[1]);
    }
}

/* The place of "cargo", which may follow `env` or `rustup run`, or else of the end. */
static char **find_cargo(char **command)
{
    while (*command && !g_str_equal(*command, "cargo") && !g_str_has_suffix(*command, "/cargo"))
        command++;
    return command;
}

/*
 * The command with @option and our settings after "bench", where the user's own override them. NULL if it has no such
 * word. The harness is told by its symbols, and `explain` needs them too. With more than one unit, an edit anywhere in
 * a crate deals its functions out anew, and what is then inlined moves unrelated benchmarks by several per cent.
 */
static char **configured(char **command, const char *option)
{
    char **bench = find_cargo(command);
    while (*bench && !g_str_equal(*bench, "bench"))
        bench++;
    if (!*bench)
        return NULL;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (char **word = command; word <= bench; word++)
        g_strv_builder_add(builder, *word);
    g_strv_builder_add_many(builder, option, "--config=profile.bench.strip=false", "--config=profile.bench.debug=1",
                            "--config=profile.bench.codegen-units=1", NULL);
    g_strv_builder_addv(builder, (const char **)bench + 1);
    return g_strv_builder_end(builder);
}

char **cargo_prebuild(char **command)
{
    return configured(command, "--no-run");
}

bool cargo_build(struct compilation *compilation, GError **error)
{
    if (!*find_cargo(compilation->command))
        return compilation_add(compilation, NULL, compilation->command, NULL);
    g_auto(GStrv) arguments = configured(compilation->command, "--config=" RUNNER);
    if (!arguments)
        return fail(error, ERROR_MEASUREMENT, "the command must be 'cargo bench', or a program that it has built");

    g_autofree char *output = compilation->run(compilation, arguments, error);
    g_autofree char *plain =
        output ? compilation->run(compilation, (char *[]){"sh", "-c", DESCRIBE, NULL}, error) : NULL;
    char *rest = plain;
    g_autoptr(GPtrArray) callers = next_description(&rest);
    rest = output;
    for (GPtrArray *description; callers && (description = next_description(&rest)); g_ptr_array_unref(description))
        add_program(compilation, description, callers);
    return plain && (compilation->programs->len ||
                     fail(error, ERROR_MEASUREMENT,
                          "cargo gave no program to run; has the command --no-run, or is a runner configured?"));
}

char *cargo_target_of(const struct program *program)
{
    char *name = g_path_get_basename(program->arguments[0]), *hash = strrchr(name, '-');
    if (hash)
        *hash = 0;
    return name;
}
