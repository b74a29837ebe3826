#include "harness/cli/command.h"
#include "harness/cli/console.h"
#include "harness/process/interrupt.h"
#include "harness/process/scratch.h"
#include "parsers/model/spelling.h"

#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#define COMMAND_ADDRESS(name) &name##_command,
#define COMMAND_NAME(name) #name,
static const struct command *const commands[] = {COMMANDS(COMMAND_ADDRESS)};
static const char *const command_names[] = {COMMANDS(COMMAND_NAME) NULL};

static char *usage(void)
{
    GString *text = g_string_new("Usage: benchgrind COMMAND [OPTION...]\n\n"
                                 "Did this change make the program slower, and where?\n\nCommands:\n");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        g_string_append_printf(text, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    g_string_append(text, "\nExamples:\n"
                          "  benchgrind compare --commands 'gzip -6 -c FILE' 'gzip -9 -c FILE'\n"
                          "  benchgrind init && benchgrind compare --revs HEAD\n"
                          "  benchgrind compare --help\n\n"
                          "Exit status: 0 pass, 1 regression, 2 bad usage or input, 3 not measured.\n");
    return g_string_free(text, FALSE);
}

static int dispatch(char **arguments, GError **error)
{
    const char *word = arguments[0];
    if (word && !strcmp(word, "--version"))
        return !output_write(NULL, PACKAGE_STRING "\n", error);
    if (word && !strcmp(word, "help") && arguments[1])
        return dispatch((char *[]){arguments[1], "--help", NULL}, error);
    if (!word || g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, word)) {
        g_autofree char *text = usage();
        if (word)
            return !output_write(NULL, text, error);
        fputs(text, stderr);
        return EXIT_BAD_INPUT;
    }

    int index = word_choose("command", word, command_names, error);
    g_autoptr(options) options = index < 0 ? NULL : options_parse(commands[index], arguments, error);
    if (!options)
        return EXIT_BAD_INPUT;
    g_autofree char *help = options_flag(options, "help") ? options_help(commands[index]) : NULL;
    return help ? !output_write(NULL, help, error) : commands[index]->run(options, error);
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    setlocale(LC_CTYPE, "");
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    interrupt_catch();
    scratch_choose_parent();

    g_autoptr(GError) error = NULL;
    int status = dispatch(argv + 1, &error);
    console_clear();
    if (interrupt_signal()) {
        /* Dying of the signal tells a calling script to stop too. */
        console_say("interrupted");
        signal(interrupt_signal(), SIG_DFL);
        raise(interrupt_signal());
    }
    if (!error)
        return status;
    console_say("%s", error->message);
    return error->domain != BENCHGRIND_ERROR || error->code == ERROR_INPUT ? EXIT_BAD_INPUT : EXIT_NOT_MEASURED;
}
