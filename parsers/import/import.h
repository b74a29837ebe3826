/* Any file with measurements in it, ours or another tool's, as results. Formats are told by content. */
#pragma once

#include "parsers/model/error.h"
#include "parsers/model/results.h"

/* A row whose file names no command is named after the file. @path may be criterion's folder. */
struct results *import_file(const char *path, GError **error);

/* Joins the files, and adds up the parts of each process. @names is NULL, or has one for all files or one for each. */
struct results *import_files(char **paths, char **names, GError **error);

/* Like import_file(), for all formats but profiles, which are streamed. @text has a NUL after its @length bytes. */
struct results *import_text(const char *name, const char *text, size_t length, GError **error);

/* What a benchmark framework says of one sample of wall_ns. */
struct timing {
    struct result *row;
    double iterations;  /* in each round; 0 if the report does not tell */
    double nanoseconds; /* for one iteration */
};

/* Like import_text(). With the results come @timings (struct timing), in the order of the report. */
struct results *import_report(const char *name, const char *text, size_t length, GArray **timings, GError **error);

bool import_is_profile(const char *path);
bool import_is_folder_of_results(const char *path);

/* Gives the row a name that the user chose. */
void import_rename(struct result *row, const char *name);

/* Moves the rows of @part to @all. Rows that are the same benchmark become one, unless both have the same count. */
bool import_join(struct results *all, struct results *part, GError **error);
