/* Each side's flame graph on one scale, so that code which vanished shows as well as code which appeared. */
#pragma once

#include "compare/verdict/flames.h"

#define FRAME_HEIGHT 17

/* SVG elements, drawn from the top down. The caller sets only @out. */
struct canvas {
    GString *out;
    int bottom; /* of what is drawn so far */
    int side;
    double percent_per_cost;
    double full_colour; /* the change in self cost that gets it */
};

void canvas_caption(struct canvas *canvas, const char *class, const char *lead, const char *text);
void canvas_sides(struct canvas *canvas, const struct frame *root, char *const *labels);

/* Ends the picture. */
extern const char flame_graph_script[];
