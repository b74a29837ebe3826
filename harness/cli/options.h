/* The command line: options that commands share, and their text parsed. */
#pragma once

#include "compare/verdict/comparison.h"
#include "harness/cli/output.h"

#define DEFAULT_SUITE "benchgrind.yaml"

enum option_set {
    OPTIONS_SIDES = 1 << 0,    /* --commands, --dirs, --revs */
    OPTIONS_SUITE = 1 << 1,    /* --suite, --bench */
    OPTIONS_COMMANDS = 1 << 2, /* what a suite would say about commands given on the command line */
    OPTIONS_MEASURE = 1 << 3,
    OPTIONS_VERDICT = 1 << 4,
    OPTIONS_OUTPUT = 1 << 5,
};

struct command;

struct option {
    const char *name;
    char letter;       /* or 0 */
    const char *value; /* what --help calls its value; NULL for a flag */
    const char *help;
};

struct options {
    const struct command *command;
    char **operands; /* never NULL */
    guint operand_count;
    GHashTable *given; /* an option's long name to its values, as a char ** */

    struct rules rules;    /* with OPTIONS_VERDICT */
    struct output *output; /* with OPTIONS_OUTPUT */
};

/* @arguments start with the command's name. With --help, no other option is looked at. */
struct options *options_parse(const struct command *command, char **arguments, GError **error);
void options_free(struct options *options);
DEFINE_AUTOPTR(options)

/* Every option that @command takes, as struct option items. */
GPtrArray *options_of_command(const struct command *command);

char *options_help(const struct command *command);

/* By long name: whether it was given; all its values, or NULL; its last value, or NULL. */
bool options_flag(const struct options *options, const char *name);
char **options_list(const struct options *options, const char *name);
char *options_text(const struct options *options, const char *name);

/* These leave the target alone if the option was not given. */
bool options_number(const struct options *options, const char *name, unsigned least, unsigned most, unsigned *number,
                    GError **error);
bool options_duration(const struct options *options, const char *name, double *seconds, GError **error);
