#include "harness/app/init/init.h"

#include "harness/app/init/survey.h"
#include "parsers/model/json_values.h"

#include <string.h>

static void (*const finders[])(struct survey *survey) = {find_in_cmake, find_in_cargo, find_in_go, find_in_python,
                                                         find_in_npm};

/* For a project without benchmarks. The first marker that the folder has decides. */
static const struct {
    const char *marker;
    const char *build;
} build_systems[] = {
    {"Cargo.toml", "cargo build --release"},
    {"go.mod", "go build -o bin/ ./..."},
    {"CMakeLists.txt", "cmake -B build -DCMAKE_BUILD_TYPE=RelWithDebInfo && cmake --build build -j"},
    {"meson.build", "meson setup build --buildtype=debugoptimized && meson compile -C build"},
    {"configure.ac", "autoreconf -i && ./configure && make -j\"$(nproc)\""},
    {"configure", "./configure && make -j\"$(nproc)\""},
    {"Makefile", "make -j\"$(nproc)\""},
    {"makefile", "make -j\"$(nproc)\""},
};

static const char heading[] =
    "# 'benchgrind run' measures these, and 'benchgrind compare --revs HEAD' judges your changes by them.\n";
static const char thresholds[] = "\n"
                                 "# How much worse a benchmark may get.\n"
                                 "thresholds: {Ir: 1%, time: 5%}\n"
                                 "\n"
                                 "benchmarks:\n";
static const char example[] =
    "  # Put your own command here. It runs in this folder, without a shell unless you add 'shell: true'.\n"
    "  # Name the program itself: the work of a wrapper, such as 'cargo run' or a pyenv shim, would count too.\n"
    "  - name: example-${count}\n"
    "    command: seq -f %g ${count}\n"
    "    params: {count: [1000, 10000]}\n"
    "    # Also: framework, stdin, env, dir, setup, prepare, cleanup, timeout, exit, thresholds, artifact, gate\n";

static void guess_build(struct survey *survey)
{
    for (size_t i = 0; i < G_N_ELEMENTS(build_systems) && !survey->builds->len; i++)
        if (survey_has(survey, ".", build_systems[i].marker))
            survey_add_build(survey, ".", build_systems[i].build);
}

/* A string of JSON's is one of YAML's too. */
static void append_pair(GString *text, const char *lead, const char *key, const char *value)
{
    g_autoptr(json_t) list = json_pack("[o]", json_from_text(value));
    g_autofree char *quoted = json_to_text(list, false);
    if (g_regex_match_simple("^(?!null\\z)[\\w.][-\\w ./=,+]*\\z", value, G_REGEX_RAW | G_REGEX_CASELESS, 0))
        g_string_append_printf(text, "%s%s: %s\n", lead, key, value);
    else
        g_string_append_printf(text, "%s%s: %.*s\n", lead, key, (int)(strrchr(quoted, '"') - strchr(quoted, '"') + 1),
                               strchr(quoted, '"'));
}

static void append_entry(GString *text, const struct entry *entry)
{
    append_pair(text, "  - ", "name", entry->name);
    append_pair(text, "    ", "framework", entry->framework);
    append_pair(text, "    ", "command", entry->command);
    if (!g_str_equal(entry->folder, "."))
        append_pair(text, "    ", "dir", entry->folder);
    if (g_tree_nnodes(entry->variables))
        g_string_append(text, "    env:\n");
    fields_foreach (node, entry->variables)
        append_pair(text, "      ", field_key(node), field_value(node));
}

static char *suite_text(const struct survey *survey)
{
    GString *text = g_string_new(heading);
    if (survey->builds->len || !survey->entries->len)
        g_string_append_printf(text, "\n# A shell runs this once in each checkout.\n%s\n",
                               survey->builds->len ? "build: |" : "# build: make");
    array_foreach (const char *line, survey->builds)
        g_string_append_printf(text, "  %s\n", line);
    g_string_append(text, thresholds);
    array_foreach (const struct entry *entry, survey->entries)
        append_entry(text, entry);
    if (!survey->entries->len)
        g_string_append(text, example);
    return g_string_free(text, FALSE);
}

struct proposal app_init(const char *folder)
{
    g_auto(survey) survey = survey_start(folder);
    for (size_t i = 0; i < G_N_ELEMENTS(finders); i++)
        finders[i](&survey);
    if (!survey.entries->len)
        guess_build(&survey);
    struct proposal proposal = {suite_text(&survey), g_ptr_array_new_with_free_func(g_free),
                                g_ptr_array_ref(survey.remarks)};
    array_foreach (const struct entry *entry, survey.entries)
        g_ptr_array_add(proposal.found, g_strdup_printf("%s: %s", entry->framework, entry->command));
    return proposal;
}

void proposal_clear(struct proposal *proposal)
{
    g_free(proposal->suite);
    g_ptr_array_unref(proposal->found);
    g_ptr_array_unref(proposal->remarks);
}
