/* What a sealed run wrote, which lies in a mirror of the root in the stage's private folder until the next run. */
#pragma once

#include "harness/process/stage.h"

#define SEAL_FOLDER "seal"

/* Throws away what the last run wrote, so that the next starts with the real files and the stage's bytecode. */
bool sealed_files_reset(struct stage *stage, GError **error);

/* Whether the last run made or changed any file. */
bool sealed_files_exist(const struct stage *stage);

/* Gives the stage the Python bytecode that the last run compiled from real sources. Call it inside the checkout. */
bool sealed_files_keep_bytecode(struct stage *stage);

/* Our path to what the last run left at @path, as the benchmark names it: its private version if there is one. */
char *sealed_files_find(const struct stage *stage, const char *path);

/* Where the last sealed run has left the file that it knew by the canonical path @shown, if it wrote it. */
char *sealed_files_copy_of(const struct stage *stage, const char *shown);
