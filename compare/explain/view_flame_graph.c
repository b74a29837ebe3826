#include "compare/explain/cells.h"
#include "compare/explain/flame_graph.h"

static const char style[] = "<style>text{font:12px monospace;fill:#111;pointer-events:none}"
                            ".title{font-weight:bold;font-size:14px}"
                            "g>svg{cursor:pointer}g rect{stroke:#fff}"
                            "g>svg:hover rect{stroke:#111;stroke-width:2}</style>\n";

static void draw_explanation(struct canvas *canvas, const struct explanation *explanation)
{
    canvas->bottom += FRAME_HEIGHT;
    canvas_caption(canvas, "title", "", explanation->title);
    if (explanation->error)
        canvas_caption(canvas, "", "Failed: ", explanation->error);
    if (explanation->events->len == 0)
        return;
    g_autofree char *change = cell_change(explanation->totals[explanation->metric]);
    g_autofree char *totals = g_strconcat(explanation->events->pdata[explanation->metric], ": ", change, NULL);
    canvas_caption(canvas, "", "", totals);

    canvas_sides(canvas, explanation->stacks, explanation->labels);
}

void view_flame_graph(GString *out, const GPtrArray *explanations, G_GNUC_UNUSED const struct view_options *options)
{
    g_autoptr(GString) body = g_string_new(NULL);
    struct canvas canvas = {.out = body};
    canvas_caption(
        &canvas, "", "",
        "Red: its own cost rose. Blue: it fell. Point at a frame for numbers, click it to zoom, and click the "
        "bottom one to return.");
    array_foreach (const struct explanation *explanation, explanations)
        draw_explanation(&canvas, explanation);
    g_string_append_printf(out,
                           "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                           "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"100%%\" height=\"%d\">\n"
                           "<title>Differential flame graph</title>\n%s"
                           "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n%s%s</svg>\n",
                           canvas.bottom + FRAME_HEIGHT, style, body->str, flame_graph_script);
}
