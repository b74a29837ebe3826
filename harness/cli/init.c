#include "harness/cli/console.h"
#include "harness/cli/init_ci.h"
#include "harness/cli/requests.h"

/* The first marker that the folder has decides. */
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

#define STARTER                                                                                                        \
    "# 'benchgrind run' measures these, and 'benchgrind compare --revs HEAD' judges your changes by them.\n"           \
    "\n"                                                                                                               \
    "# A shell runs this once in each checkout.\n"                                                                     \
    "%sbuild: %s\n"                                                                                                    \
    "\n"                                                                                                               \
    "# How much worse a benchmark may get.\n"                                                                          \
    "thresholds: {Ir: 1%%, time: 5%%}\n"                                                                               \
    "\n"                                                                                                               \
    "benchmarks:\n"                                                                                                    \
    "  # Put your own command here. It runs in this folder, without a shell unless you add 'shell: true'.\n"           \
    "  # Name the program itself: the work of a wrapper, such as 'cargo run' or a pyenv shim, would count too.\n"      \
    "  - name: example-${count}\n"                                                                                     \
    "    command: seq -f %%g ${count}\n"                                                                               \
    "    params: {count: [1000, 10000]}\n"                                                                             \
    "    # Also: stdin, env, dir, setup, prepare, cleanup, timeout, exit, thresholds, artifact, gate\n"

static const char *guess_build(const char *folder)
{
    for (size_t i = 0; i < G_N_ELEMENTS(build_systems); i++) {
        g_autofree char *marker = g_build_filename(folder, build_systems[i].marker, NULL);
        if (g_file_test(marker, G_FILE_TEST_EXISTS))
            return build_systems[i].build;
    }
    return NULL;
}

static int init(struct options *options, GError **error)
{
    const char *path = suite_path(options);
    if (options_flag(options, "ci") && (!init_ci(options, path, error) || g_file_test(path, G_FILE_TEST_EXISTS)))
        return EXIT_PASS;
    if (options_flag(options, "ci-from") && !options_flag(options, "ci"))
        return fail(error, ERROR_INPUT, "--ci-from goes with --ci");
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return fail(error, ERROR_INPUT, "%s is there already, and was left as it is", path);

    g_autofree char *folder = g_path_get_dirname(path);
    const char *build = guess_build(folder);
    g_autofree char *text = g_strdup_printf(STARTER, build ? "" : "# ", build ? build : "make");
    if (output_check_path(path, error) && output_write(path, text, error))
        console_say("wrote %s; put your commands in it, then try 'benchgrind run'", path);
    return EXIT_PASS;
}

const struct command init_command = {
    .name = "init",
    .summary = "Write a starter " DEFAULT_SUITE,
    .help = "Examples:\n"
            "  benchgrind init\n"
            "  benchgrind init -s bench/nightly.yaml\n"
            "  benchgrind init --ci github\n",
    .own_options = (const struct option[]){{"suite", 's', "FILE", "The file to write"}, INIT_CI_OPTIONS, {0}},
    .run = init,
};
