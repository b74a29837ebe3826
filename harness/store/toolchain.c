#include "harness/store/toolchain.h"

#include "parsers/model/digest.h"

#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

/* A wrapper script or a compiler's driver is smaller. For the rest, the version and the size must do. */
#define MAX_HASHED_BYTES (4 << 20)

#define C_SOURCES ".c .cc .cpp .cxx .s .S"

/* A runner has many compilers and updates them often, so only those count whose language the project has. */
static const struct {
    const char *program;
    const char *version_option;
    const char *suffixes; /* NULL for any project */
} compilers[] = {
    {"cc", "--version", NULL},
    {"as", "--version", NULL},
    {"ld", "--version", NULL},
    {"gcc", "--version", C_SOURCES},
    {"clang", "--version", C_SOURCES},
    {"c++", "--version", ".cc .cpp .cxx"},
    {"g++", "--version", ".cc .cpp .cxx"},
    {"gfortran", "--version", ".f .f90 .F90"},
    {"rustc", "--version", ".rs"},
    {"go", "version", ".go"},
    {"zig", "version", ".zig"},
    {"ghc", "--version", ".hs"},
    {"ocamlopt", "-version", ".ml"},
    {"javac", "--version", ".java"},
};

static const char *const program_variables[] = {"CC", "CXX", "FC", "LD", "RUSTC"};
static const char *const flag_variables[] = {
    "CFLAGS",       "CXXFLAGS",        "CPPFLAGS",         "FFLAGS",    "LDFLAGS", "LDLIBS",  "LIBS",        "CPATH",
    "LIBRARY_PATH", "PKG_CONFIG_PATH", "CMAKE_BUILD_TYPE", "RUSTFLAGS", "GOFLAGS", "GOAMD64", "CGO_ENABLED",
};

static void add_file(GChecksum *digest, const char *path)
{
    struct stat file;
    if (stat(path, &file))
        return;
    g_autofree char *identity =
        file.st_size <= MAX_HASHED_BYTES ? digest_of_file(path) : g_strdup_printf("%jd", (intmax_t)file.st_size);
    digest_add(digest, identity);
}

/* It is asked in the suite's folder, since a version manager may choose the compiler by a file there. */
static void add_compiler(GChecksum *digest, const char *program, const char *version_option, const char *directory)
{
    g_autofree char *path = g_find_program_in_path(program), *version = NULL;
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", TRUE);
    if (!path)
        return;
    g_spawn_sync(directory, (char *[]){path, (char *)version_option, NULL}, environment, G_SPAWN_STDERR_TO_DEV_NULL,
                 NULL, NULL, &version, NULL, NULL, NULL);
    digest_add(digest, version);
    add_file(digest, path);
}

/* Programs that a word of @text names. They are not run, as any word may be one. The project's own do not count. */
static void add_named_programs(GChecksum *digest, const char *text, const char *root)
{
    g_auto(GStrv) words = g_strsplit_set(text ? text : "", " \t\n|&;<>()'\"`=", -1);
    g_autofree char *inside = g_build_filename(root, "/", NULL);
    for (char **word = words; *word; word++) {
        bool relative = strchr(*word, '/') && !g_path_is_absolute(*word);
        g_autofree char *path = **word && !relative ? g_find_program_in_path(*word) : NULL;
        if (path && g_path_is_absolute(path) && !g_str_has_prefix(path, inside))
            add_file(digest, path);
    }
}

static void add_variables(GChecksum *digest, const char *command, const char *root)
{
    for (size_t i = 0; i < G_N_ELEMENTS(program_variables); i++) {
        digest_add(digest, g_getenv(program_variables[i]));
        add_named_programs(digest, g_getenv(program_variables[i]), root);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(flag_variables); i++)
        digest_add(digest, g_getenv(flag_variables[i]));
    for (const char *name = command; (name = strchr(name, '$'));) {
        name += strspn(name, "${");
        g_autofree char *variable = g_strndup(name, strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"));
        /* The build's own PWD is the fixed path, whatever ours is. */
        const char *value = *variable && !g_str_equal(variable, "PWD") ? g_getenv(variable) : NULL;
        digest_add(digest, value);
        add_named_programs(digest, value, root);
    }
}

static GHashTable *suffixes_in(const struct repository *repository)
{
    GHashTable *suffixes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) files = output_to_records(repository_git(repository, NULL, "ls-files", "-z"), 0);
    array_foreach (const char *file, files) {
        const char *suffix = strrchr(file, '.');
        if (suffix)
            g_hash_table_add(suffixes, g_strdup(suffix));
    }
    return suffixes;
}

static bool has_any(GHashTable *suffixes, const char *wanted)
{
    g_auto(GStrv) list = g_strsplit(wanted, " ", -1);
    for (char **suffix = list; *suffix; suffix++)
        if (g_hash_table_contains(suffixes, *suffix))
            return true;
    return false;
}

static char *digest_of_toolchain(const struct repository *repository, const char *folder, const char *command)
{
    g_autoptr(GChecksum) digest = digest_new();
    g_autoptr(GHashTable) suffixes = suffixes_in(repository);
    g_autofree char *directory = g_build_filename(repository->root, folder, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(compilers); i++)
        if (!compilers[i].suffixes || has_any(suffixes, compilers[i].suffixes))
            add_compiler(digest, compilers[i].program, compilers[i].version_option, directory);
    add_named_programs(digest, command, repository->root);
    add_variables(digest, command, repository->root);
    return digest_finish(digest);
}

void toolchain_describe(const struct repository *repository, const char *folder, const char *command, GTree *build)
{
    g_autofree char *of_folder = digest_of_text(folder), *of_command = digest_of_text(command);
    g_autofree char *of_toolchain = command ? digest_of_toolchain(repository, folder, command) : NULL;
    fields_set(build, "folder", of_folder);
    fields_set(build, "command", of_command);
    fields_set(build, "toolchain", of_toolchain);
}
