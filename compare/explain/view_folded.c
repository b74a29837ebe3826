/* "benchmark;caller;callee OLD NEW", which flamegraph.pl and inferno read as a difference. */
#include "compare/explain/view.h"
#include "compare/report/text.h"

#include <math.h>

static void append_frame(GString *out, GString *stack, const struct frame *frame, double iterations)
{
    size_t length = stack->len;
    g_autofree char *name = text_harmless(frame->name);
    g_string_append_printf(stack, "%s%s", length ? ";" : "", g_strdelimit(name, ";", ','));
    double old = round(frame->self[OLD] * iterations), new = round(frame->self[NEW] * iterations);
    if (old || new)
        g_string_append_printf(out, "%s %.0f %.0f\n", stack->str, old, new);
    array_foreach (const struct frame *child, frame->children)
        append_frame(out, stack, child, iterations);
    g_string_truncate(stack, length);
}

void view_folded(GString *out, const GPtrArray *explanations, G_GNUC_UNUSED const struct view_options *options)
{
    g_autoptr(GString) stack = g_string_new(NULL);
    array_foreach (const struct explanation *explanation, explanations)
        if (explanation->stacks && explanation->events->len)
            append_frame(out, stack, explanation->stacks, explanation->iterations);
}
