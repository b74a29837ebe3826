/* The parts of a page that needs no other file. Every @text is escaped here. */
#pragma once

#include "compare/report/table.h"

/* html.css and html.js, which the build embeds. */
extern const char html_style[], html_script[];

/* The class of each tone. */
extern const char *const tone_classes[];

GString *html_open(const char *conclusion, enum tone tone);
char *html_close(GString *out);

/* Fit for an attribute too. */
void html_text(GString *out, const char *text);

void html_element(GString *out, const char *tag, const char *text);

/* A paragraph that keeps its line ends. */
void html_paragraph(GString *out, const char *text);

/* Preformatted lines that are harmless already; nothing if there are none. */
void html_block(GString *out, const char *harmless);

/* Starts a table and its body. @alignments has an 'l' or an 'r' for each of @headings. */
void html_open_table(GString *out, const char *const *headings, const char *alignments);
void html_close_table(GString *out);

/* An @alignment of 'p' is for prose, which may wrap. @order is what the cell sorts by; NAN for its text. */
void html_open_cell(GString *out, char alignment, enum tone tone, double order);

/* The plots between these two stand side by side, as far as the page is wide. */
void html_open_plots(GString *out);
void html_close_plots(GString *out);

/* A link to the fold of that @number. */
void html_fold_link(GString *out, unsigned number, const char *text);

/* A benchmark's own part of the page. @remark may be NULL. */
void html_open_fold(GString *out, unsigned number, const char *title, const char *remark, enum tone tone, bool open);
void html_close_fold(GString *out);
