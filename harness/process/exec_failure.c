#include "harness/process/exec_failure.h"

#include <elf.h>
#include <errno.h>
#include <glib.h>
#include <stdio.h>

/* As much as the kernel reads of a #! line. */
#define LINE_SIZE 257

static bool read_first_line(const char *program, char line[LINE_SIZE])
{
    FILE *file = g_file_test(program, G_FILE_TEST_IS_REGULAR) ? fopen(program, "re") : NULL;
    if (!file)
        return false;
    if (!fgets(line, LINE_SIZE, file))
        line[0] = '\0';
    fclose(file);
    return true;
}

bool exec_failure_has_crlf(const char *program)
{
    char line[LINE_SIZE];
    return read_first_line(program, line) && g_str_has_prefix(line, "#!") && g_str_has_suffix(line, "\r\n");
}

static const char *explain_format(const char *line)
{
    if (g_str_has_prefix(line, ELFMAG))
        return "it is damaged, not a program, or built for another architecture";
    if (g_str_has_prefix(line, "\xef\xbb\xbf#!"))
        return "a byte order mark comes before its #! line; save it without one";
    if (g_str_has_prefix(line, "#!"))
        return "its #! line names nothing that can be run";
    return "the script lacks a #! line, such as #!/bin/sh";
}

char *exec_failure_explain(const char *program, int cause)
{
    char line[LINE_SIZE];
    if (g_file_test(program, G_FILE_TEST_IS_DIR))
        return g_strdup("it is a folder");
    if (!read_first_line(program, line))
        return g_strdup(g_strerror(cause));
    if (cause == EACCES && !g_file_test(program, G_FILE_TEST_IS_EXECUTABLE))
        return g_strdup_printf("%s; it is not executable (chmod +x)", g_strerror(cause));
    if (cause == ENOEXEC)
        return g_strdup(explain_format(line));
    if (cause != ENOENT)
        return g_strdup(g_strerror(cause));
    if (exec_failure_has_crlf(program))
        return g_strdup("its #! line ends in CRLF; save it with Unix line endings");
    if (!g_str_has_prefix(line, "#!"))
        return g_strdup("the dynamic loader that it was linked for is missing");

    char *name = g_strchug(line + 2);
    name[strcspn(name, " \t\n")] = '\0';
    g_autofree char *interpreter = g_strescape(name, NULL);
    return g_strdup_printf("its interpreter %s is missing", interpreter);
}
