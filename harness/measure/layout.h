/* Keeps one side from being steadily slower by where its code and its stack happen to lie. */
#pragma once

#include "harness/measure/trial.h"

/*
 * Gives an open trial's next native runs an environment that is larger by @share of a page, or the usual one if that is
 * NAN. With @afresh, its code also moves to other pages of memory, as a new copy of the files would.
 */
void layout_vary(struct trial *trial, double share, bool afresh);
