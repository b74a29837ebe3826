/* Private copies of real files, made when a sealed run is about to change them. None of this shows in the view. Where
 * a copy cannot be had, the run stops. */
#pragma once

#include "harness/tally/world/view.h"

/* Makes the folders of the mirror that are to hold the canonical @path. */
void copies_make_room(const HChar *path);

/* Moves a real @entry to the private layer, a folder with all that is in it. Without @content a new copy is empty. */
void copies_make(struct entry *entry, Bool content);

/* Whether the real file with @status has a copy, under whatever name. */
Bool copies_exist(const struct stat *status);

/* Moves this process's descriptors over to the copies that any process has made of their files since the last call. */
void copies_refresh_descriptors(void);
