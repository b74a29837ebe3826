/* Commands as text: splitting, quoting and parameters. */
#pragma once

#include "parsers/model/error.h"
#include "parsers/model/fields.h"

/* Splits like a shell. Syntax that only a shell can run is an error, which ends by suggesting @shell_switch. */
char **command_split(const char *command, const char *shell_switch, GError **error);

/* The reverse, quoting only the words that need it. */
char *command_join(char **arguments);

/* Not a parameter: each run of a server fills it in. */
#define PORT_NAME "PORT"

enum expansion {
    EXPAND_TEXT,    /* values go in as they are */
    EXPAND_COMMAND, /* values act like a shell's variables: split at blanks outside quotes, but never run */
    EXPAND_SCRIPT,  /* the same, and ${NAME} is left to the shell if it is no parameter */
};

/* Replaces each ${NAME}. Without any parameters, the text stays as it is. */
char *params_expand(const char *text, GTree *params, enum expansion expansion, GError **error);

/* Stores NAME=VALUE. A NULL @value takes the caller's, if there is one. */
bool variables_set(GTree *variables, const char *name, const char *value, GError **error);
