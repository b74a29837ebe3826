#include "harness/app/init/survey.h"

#include "parsers/model/text_file.h"

#include <string.h>

#define MAX_SOURCE_BYTES (4 << 20)
#define MAX_DEPTH 32
#define PATTERN_FLAGS (G_REGEX_MULTILINE | G_REGEX_RAW)

/* Folders with others' code or with what a build made: by their names, and by a file that they have. */
static const char *const foreign_names[] = {"3rdparty",      "dist",        "extern",   "external",    "node_modules",
                                            "site-packages", "subprojects", "testdata", "third-party", "third_party",
                                            "thirdparty",    "vendor",      NULL};
static const char *const foreign_marks[] = {".git", "CACHEDIR.TAG", "CMakeCache.txt", "conda-meta", "pyvenv.cfg"};

bool survey_has(const struct survey *survey, const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(survey->root, folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool is_foreign(const struct survey *survey, const char *folder, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(foreign_marks); i++)
        if (survey_has(survey, folder, foreign_marks[i]))
            return true;
    return g_strv_contains(foreign_names, name);
}

static void walk(struct survey *survey, const char *folder, unsigned depth)
{
    g_autofree char *whole = g_build_filename(survey->root, folder, NULL);
    g_autoptr(GDir) listing = g_dir_open(whole, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL), *real = g_build_filename(whole, name, NULL);
        if (*name == '.' || !g_utf8_validate(name, -1, NULL) || g_file_test(real, G_FILE_TEST_IS_SYMLINK))
            continue;
        if (g_file_test(real, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(survey->files, g_steal_pointer(&path));
        else if (depth < MAX_DEPTH && !is_foreign(survey, path, name))
            walk(survey, path, depth + 1);
    }
}

static void entry_free(void *data)
{
    struct entry *entry = data;
    g_free(entry->name);
    g_free(entry->folder);
    g_free(entry->command);
    g_tree_unref(entry->variables);
    g_free(entry);
}

struct survey survey_start(const char *folder)
{
    struct survey survey = {g_canonicalize_filename(folder, NULL), g_ptr_array_new_with_free_func(g_free),
                            g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(entry_free),
                            g_ptr_array_new_with_free_func(g_free)};
    walk(&survey, "", 0);
    g_ptr_array_sort(survey.files, texts_compare);
    return survey;
}

void survey_clear(struct survey *survey)
{
    g_free(survey->root);
    g_ptr_array_unref(survey->files);
    g_ptr_array_unref(survey->builds);
    g_ptr_array_unref(survey->entries);
    g_ptr_array_unref(survey->remarks);
}

char *survey_read(const struct survey *survey, const char *path)
{
    g_autofree char *whole = g_build_filename(survey->root, path, NULL);
    size_t length;
    char *text = text_file_read(whole, MAX_SOURCE_BYTES, &length, NULL);
    return text ? text : g_strdup("");
}

bool survey_file_matches(const struct survey *survey, const char *path, const char *pattern)
{
    g_autofree char *text = survey_read(survey, path);
    return g_regex_match_simple(pattern, text, PATTERN_FLAGS, 0);
}

GPtrArray *survey_search(const struct survey *survey, const char *path_pattern, const char *text_pattern)
{
    GPtrArray *found = g_ptr_array_new();
    g_autoptr(GRegex) paths = g_regex_new(path_pattern, G_REGEX_RAW, 0, NULL);
    array_foreach (char *path, survey->files)
        if (g_regex_match(paths, path, 0, NULL) && survey_file_matches(survey, path, text_pattern))
            g_ptr_array_add(found, path);
    return found;
}

void survey_collect(const struct survey *survey, const char *path, const char *pattern, GPtrArray *found)
{
    g_autofree char *text = survey_read(survey, path);
    g_autoptr(GRegex) regex = g_regex_new(pattern, PATTERN_FLAGS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (bool matched = g_regex_match(regex, text, 0, &match); matched; matched = g_match_info_next(match, NULL)) {
        g_autofree char *group = g_match_info_fetch(match, 1);
        texts_add_once(found, group);
    }
}

char *survey_folder_above(const struct survey *survey, const char *path, const char *name, const char *pattern)
{
    g_autofree char *folder = g_path_get_dirname(path), *file = g_build_filename(folder, name, NULL);
    if (survey_has(survey, folder, name) && survey_file_matches(survey, file, pattern))
        return g_steal_pointer(&folder);
    return g_str_equal(folder, ".") ? NULL : survey_folder_above(survey, folder, name, pattern);
}

static bool is_taken(const struct survey *survey, const char *name)
{
    array_foreach (const struct entry *entry, survey->entries)
        if (g_str_equal(entry->name, name))
            return true;
    return false;
}

struct entry *survey_add(struct survey *survey, const char *name, const char *framework, const char *folder,
                         const char *command)
{
    array_foreach (struct entry *entry, survey->entries)
        if (g_str_equal(entry->framework, framework) && g_str_equal(entry->folder, folder) &&
            g_str_equal(entry->command, command))
            return entry;
    g_autofree char *wanted = g_path_get_basename(name ? name : g_str_equal(folder, ".") ? framework : folder);
    char *unique = g_strdup(wanted);
    for (unsigned number = 2; is_taken(survey, unique); number++) {
        g_free(unique);
        unique = g_strdup_printf("%s-%u", wanted, number);
    }
    struct entry *entry = g_new(struct entry, 1);
    *entry = (struct entry){unique, g_strdup(folder), g_strdup(command), framework, fields_new()};
    g_ptr_array_add(survey->entries, entry);
    return entry;
}

void survey_add_build(struct survey *survey, const char *folder, const char *command)
{
    g_autoptr(GString) line = g_string_new("(cd");
    command_append(line, folder);
    g_string_append_printf(line, " && %s)", command);
    texts_add_once(survey->builds, g_str_equal(folder, ".") ? command : line->str);
}

const char *path_from(const char *folder, const char *path)
{
    return g_str_equal(folder, ".") ? path : path + strlen(folder) + 1;
}

void command_append(GString *command, const char *word)
{
    g_autofree char *quoted =
        g_regex_match_simple("^[-\\w./=,@+:]+\\z", word, G_REGEX_RAW, 0) ? NULL : g_shell_quote(word);
    g_string_append_printf(command, "%s%s", command->len ? " " : "", quoted ? quoted : word);
}
