/* Statistics that rest on order alone, and so assume nothing about the shape of the noise. */
#pragma once

#include "parsers/model/median.h"

#include <stdbool.h>

/* The chance that an interval misses the truth. */
#define INTERVAL_RISK 0.05

/* A value and its interval. What is unknown is NAN. */
struct estimate {
    double value, low, high;
};

#define NO_ESTIMATE ((struct estimate){NAN, NAN, NAN})

/*
 * Whether @votes of @total show a true majority, wrongly with a chance of at most @risk. This is Robbins' confidence
 * sequence: the bound holds however often it is asked and however early the sampling stops.
 */
bool majority_is_sure(size_t votes, size_t total, double risk);

/* The fewest votes that can be sure, if they are unanimous. */
unsigned fewest_sure_votes(double risk);

/* median() with the interval that majority_is_sure() gives; fewer than 8 values have none. */
struct estimate median_with_interval(double *values, size_t count);
