#include "compare/report/html_page.h"

#include "compare/report/text.h"
#include "compare/wording.h"

const char *const tone_classes[] = {
    [TONE_PLAIN] = "", [TONE_GOOD] = "good", [TONE_DOUBTFUL] = "doubtful", [TONE_BAD] = "bad"};

static void append_escaped(GString *out, const char *harmless)
{
    g_autofree char *escaped = g_markup_escape_text(harmless, -1);
    g_string_append(out, escaped);
}

void html_text(GString *out, const char *text)
{
    g_autofree char *harmless = text_harmless(text);
    append_escaped(out, harmless);
}

void html_element(GString *out, const char *tag, const char *text)
{
    g_string_append_printf(out, "<%s>", tag);
    html_text(out, text);
    g_string_append_printf(out, "</%s>", tag);
}

void html_paragraph(GString *out, const char *text)
{
    g_autofree char *lines = g_strchomp(text_harmless_lines(text, ""));
    append_escaped(g_string_append(out, "<p>"), lines);
    g_string_append(out, "</p>\n");
}

void html_block(GString *out, const char *harmless)
{
    if (!*harmless)
        return;
    append_escaped(g_string_append(out, "<pre>"), harmless);
    g_string_append(out, "</pre>\n");
}

GString *html_open(const char *conclusion, enum tone tone)
{
    GString *out = g_string_new("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                                "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                                "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
                                "<meta name=\"viewport\" content=\"width=device-width\">\n<title>benchgrind: ");
    html_text(out, conclusion);
    g_string_append_printf(out, "</title>\n<style>\n%s</style>\n<h1 class=\"%s\">", html_style, tone_classes[tone]);
    html_text(out, conclusion);
    return g_string_append(out, "</h1>\n");
}

char *html_close(GString *out)
{
    g_string_append_printf(out, "<script>\n%s</script>\n</html>\n", html_script);
    return g_string_free(out, FALSE);
}

void html_open_table(GString *out, const char *const *headings, const char *alignments)
{
    g_string_append(out, "<div class=\"table\"><table>\n<thead><tr>");
    for (size_t i = 0; alignments[i]; i++) {
        html_text(g_string_append(out, alignments[i] == 'r' ? "<th class=\"r\">" : "<th>"), headings[i]);
        g_string_append(out, "</th>");
    }
    g_string_append(out, "<tbody>\n");
}

void html_close_table(GString *out)
{
    g_string_append(out, "</table></div>\n");
}

void html_open_cell(GString *out, char alignment, enum tone tone, double order)
{
    g_string_append(out, "<td");
    const char *layout = alignment == 'r' ? "r " : alignment == 'p' ? "prose " : "";
    if (*layout || tone)
        g_string_append_printf(out, " class=\"%s%s\"", layout, tone_classes[tone]);
    g_autofree char *number = isnan(order) ? NULL : number_plain(CLAMP(order, -DBL_MAX / 2, DBL_MAX / 2));
    if (number)
        g_string_append_printf(out, " data-order=\"%s\"", number);
    g_string_append_c(out, '>');
}

void html_open_plots(GString *out)
{
    g_string_append(out, "<div class=\"plots\">");
}

void html_close_plots(GString *out)
{
    g_string_append(out, "</div>\n");
}

void html_fold_link(GString *out, unsigned number, const char *text)
{
    g_string_append_printf(out, "<a href=\"#benchmark-%u\">", number);
    html_text(out, text);
    g_string_append(out, "</a>");
}

void html_open_fold(GString *out, unsigned number, const char *title, const char *remark, enum tone tone, bool open)
{
    html_text(g_string_append(out, open ? "<details open><summary>" : "<details><summary>"), title);
    g_string_append_printf(out, "<span class=\"%s\">", tone ? tone_classes[tone] : "faint");
    html_text(out, remark ? remark : "");
    g_string_append_printf(out, "</span></summary><div id=\"benchmark-%u\">\n", number);
}

void html_close_fold(GString *out)
{
    g_string_append(out, "</div></details>\n");
}
