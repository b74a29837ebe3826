/* What init learns of a project. Paths are from its folder, which is ".". */
#pragma once

#include "parsers/model/error.h"
#include "parsers/model/fields.h"

struct entry {
    char *name, *folder, *command;
    const char *framework;
    GTree *variables;
};

struct survey {
    char *root;
    GPtrArray *files;   /* char *: the project's own, sorted */
    GPtrArray *builds;  /* char *: lines of the build script */
    GPtrArray *entries; /* struct entry */
    GPtrArray *remarks; /* char * */
};

struct survey survey_start(const char *folder);
void survey_clear(struct survey *survey);
DEFINE_AUTO(survey)

bool survey_has(const struct survey *survey, const char *folder, const char *name);

/* Empty if the file cannot be read. */
char *survey_read(const struct survey *survey, const char *path);

/* Patterns are regular expressions, in which ^ and $ are the ends of a line. */
bool survey_file_matches(const struct survey *survey, const char *path, const char *pattern);

/* The files whose path and text match. They stay the survey's. */
GPtrArray *survey_search(const struct survey *survey, const char *path_pattern, const char *text_pattern);

/* Adds to @found, once each, what the first group of @pattern matches in the file. */
void survey_collect(const struct survey *survey, const char *path, const char *pattern, GPtrArray *found);

/* The nearest folder above @path with a file @name that matches @pattern; NULL if there is none. */
char *survey_folder_above(const struct survey *survey, const char *path, const char *name, const char *pattern);

/* An entry that is there already is returned as it is. A NULL @name is that of @folder, or else of @framework. */
struct entry *survey_add(struct survey *survey, const char *name, const char *framework, const char *folder,
                         const char *command);

/* Has the build script run @command in @folder. */
void survey_add_build(struct survey *survey, const char *folder, const char *command);

/* @path as seen from @folder, which is above it. */
const char *path_from(const char *folder, const char *path);

/* Appends a blank and @word, in quotes if a shell needs them. */
void command_append(GString *command, const char *word);

/* One for each kind of project. */
void find_in_cargo(struct survey *survey);
void find_in_cmake(struct survey *survey);
void find_in_go(struct survey *survey);
void find_in_npm(struct survey *survey);
void find_in_python(struct survey *survey);
