/* What a sealed run would learn from a file now. */
#pragma once

#include "parsers/model/error.h"

#include <sys/stat.h>

/* What the facts of one manifest share, which have to be taken in the order of its paths. */
typedef struct survey survey;

struct survey *survey_new(void);
void survey_free(struct survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(survey, survey_free)

/* The facts for each letter of @uses, on the file that the manifest calls @name and that is at @path for us. */
char *survey_facts(struct survey *survey, const char *name, const char *path, const char *uses);

/* The latest ctime, in nanoseconds, of the files whose content or entries were among those facts. */
gint64 survey_last_change(const struct survey *survey);

/* Remembered by the file's number and times, for a large file from one command to the next. NULL if it is unreadable.
 */
char *content_digest(const char *path);

gint64 change_time(const struct stat *status);
