#ifndef PARSERS_NOTES_MERGE_H
#define PARSERS_NOTES_MERGE_H

#include "parsers/model/results.h"

/*
 * Folds the entries of @note, which is on @commit and is cut up in the process, into one for each fingerprint and
 * build. Where two have the same row, the later one's counts win, and so do its samples from the same machine, pair
 * and pass; all else is kept, and a failure never replaces a measurement. Damaged entries are dropped.
 */
GString *note_merge(char *note, const char *commit);

#endif
