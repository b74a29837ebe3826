/* The kernel's reasons for a failed exec mislead: a script saved on Windows is "No such file or directory". */
#pragma once

#include <stdbool.h>

/* Why @program could not be run, given the errno of the attempt. */
char *exec_failure_explain(const char *program, int cause);

/* Whether its #! line ends in a carriage return, which then becomes part of the interpreter's name. */
bool exec_failure_has_crlf(const char *program);
