/* Costs as text. Each function returns new text, and "-" for what is unknown. */
#pragma once

#include "compare/verdict/flames.h"

char *cell_exact(double number);
char *cell_brief(double number);

/* "+1,200" */
char *cell_rise(const double values[OLD_AND_NEW]);

/* "1,000 -> 1,100 (+10.0%)" */
char *cell_change(const double values[OLD_AND_NEW]);
