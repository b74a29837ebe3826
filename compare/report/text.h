/* Users' text, made safe to show. Widths are terminal columns of UTF-8, whatever the locale. */
#pragma once

#include <glib.h>

#define PAGE_WIDTH 100

/* Valid UTF-8 on one line, with control and direction characters spelled out: \n, \x1b, \u202e. */
char *text_harmless(const char *text);

/* The same for text of several lines, each of which gets @prefix and a line end. */
char *text_harmless_lines(const char *text, const char *prefix);

/* The functions below take harmless text. */
int text_width(const char *text);

/* At most @width columns, with "..." for the middle. */
char *text_shorten(const char *text, int width);

/* The same, with "..." for the end. */
char *text_cut(const char *text, int width);

/* Appends @lead and @text, broken at spaces to fit the page, with later lines indented as far as @lead reaches. */
void text_append_wrapped(GString *out, const char *lead, const char *text);

/* Appends @text, which need not be harmless, and a line end. */
void text_append_line(GString *out, const char *text);

/* Appends it as a line, unless it is a glob that several rows share and is there already. */
void text_append_trailer(GString *out, const char *trailer);
