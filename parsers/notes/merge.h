#pragma once

#include "parsers/model/results.h"

/*
 * Folds the entries of two notes on @commit into one for each fingerprint and build. Where two have the same row, the
 * later one's counts win, and so do its samples from the same machine, pair and pass; all else is kept, and a failure
 * never replaces a measurement. Unknown keys, other text, and entries that cannot be read are all kept.
 */
GString *note_merge(const GString *earlier, const GString *later, const char *commit);
