#include "compare/explain/flame_graph.h"

#include "compare/report/cells.h"
#include "compare/report/text.h"
#include "compare/wording.h"

#include <math.h>

enum { CAPTION_HEIGHT = 22, LABEL_WIDTH = 160 };
#define NARROWEST_PERCENT 0.01
#define FULL_COLOUR_FLOOR 0.01 /* of the total, so that a trifling change is never drawn in full colour */

/* A click stretches a frame to the full width. The picture is complete without it. */
const char flame_graph_script[] =
    "<script>for (const graph of document.querySelectorAll('g')) {\n"
    "  const frames = new Map([...graph.children].map(frame =>\n"
    "    [frame, ['x', 'width'].map(key => parseFloat(frame.getAttribute(key)))]));\n"
    "  graph.onclick = event => {\n"
    "    const chosen = event.target.closest('svg');\n"
    "    const [left, span] = chosen === graph.firstElementChild ? [0, 100] : frames.get(chosen);\n"
    "    for (const [frame, [x, width]] of frames) {\n"
    "      const start = Math.max(x, left), end = Math.min(x + width, left + span);\n"
    "      frame.setAttribute('x', 100 * (start - left) / span + '%');\n"
    "      frame.setAttribute('width', 100 * Math.max(end - start, 0) / span + '%');\n"
    "    }\n"
    "  };\n"
    "}</script>\n";

static char *markup(const char *text, int width)
{
    g_autofree char *harmless = text_harmless(text);
    g_autofree char *shortened = text_shorten(harmless, width);
    return g_markup_escape_text(shortened, -1);
}

void canvas_caption(struct canvas *canvas, const char *class, const char *lead, const char *text)
{
    g_autofree char *escaped = markup(text, LABEL_WIDTH);
    canvas->bottom += CAPTION_HEIGHT;
    g_string_append_printf(canvas->out, "<text class=\"%s\" x=\"4\" y=\"%d\">%s%s</text>\n", class, canvas->bottom - 6,
                           lead, escaped);
}

static bool is_visible(const struct canvas *canvas, const struct frame *frame)
{
    return frame->total[canvas->side] * canvas->percent_per_cost >= NARROWEST_PERCENT;
}

static int visible_depth(const struct canvas *canvas, const struct frame *frame)
{
    int depth = 0;
    array_foreach (const struct frame *child, frame->children) {
        int child_depth = visible_depth(canvas, child);
        depth = MAX(depth, child_depth);
    }
    return is_visible(canvas, frame) ? depth + 1 : 0;
}

static double largest_change(const struct frame *frame)
{
    double largest = fabs(rise(frame->self));
    array_foreach (const struct frame *child, frame->children)
        largest = fmax(largest, largest_change(child));
    return largest;
}

static char *frame_colour(const struct canvas *canvas, const struct frame *frame)
{
    static const int grey[] = {228, 228, 228}, red[] = {255, 96, 80}, blue[] = {88, 150, 255};
    const int *full = rise(frame->self) > 0 ? red : blue;
    double strength = sqrt(fabs(rise(frame->self)) / canvas->full_colour);
    GString *colour = g_string_new("#");
    for (int i = 0; i < 3; i++)
        g_string_append_printf(colour, "%02x", (int)lround(grey[i] + strength * (full[i] - grey[i])));
    return g_string_free(colour, false);
}

static char *whole_change(const double values[OLD_AND_NEW])
{
    return cell_change((double[]){round(values[OLD]), round(values[NEW])});
}

static void draw_frame(const struct canvas *canvas, const struct frame *frame, double start, int top)
{
    if (!is_visible(canvas, frame))
        return;
    g_autofree char *x = number_format("%.4f", start * canvas->percent_per_cost);
    g_autofree char *width = number_format("%.4f", frame->total[canvas->side] * canvas->percent_per_cost);
    g_autofree char *name = markup(frame->name, LABEL_WIDTH);
    g_autofree char *self = whole_change(frame->self);
    g_autofree char *total = whole_change(frame->total);
    g_autofree char *colour = frame_colour(canvas, frame);
    /* A nested svg element clips its label. */
    g_string_append_printf(
        canvas->out,
        "<svg x=\"%s%%\" y=\"%d\" width=\"%s%%\" height=\"%d\"><title>%s\nself: %s\ninclusive: %s"
        "</title><rect width=\"100%%\" height=\"100%%\" fill=\"%s\"/><text x=\"3\" y=\"13\">%s</text>"
        "</svg>\n",
        x, top, width, FRAME_HEIGHT, name, self, total, colour, name);
    array_foreach (const struct frame *child, frame->children) {
        draw_frame(canvas, child, start, top - FRAME_HEIGHT);
        start += child->total[canvas->side];
    }
}

void canvas_sides(struct canvas *canvas, const struct frame *root, char *const *labels)
{
    double widest = fmax(fmax(root->total[OLD], root->total[NEW]), 1);
    canvas->percent_per_cost = 100 / widest;
    canvas->full_colour = fmax(largest_change(root), FULL_COLOUR_FLOOR * widest);
    for (canvas->side = OLD; canvas->side <= NEW; canvas->side++) {
        canvas_caption(canvas, "", canvas->side == OLD ? "old: " : "new: ", labels[canvas->side]);
        canvas->bottom += visible_depth(canvas, root) * FRAME_HEIGHT;
        g_string_append(canvas->out, "<g>\n");
        draw_frame(canvas, root, 0, canvas->bottom - FRAME_HEIGHT);
        g_string_append(canvas->out, "</g>\n");
    }
}
