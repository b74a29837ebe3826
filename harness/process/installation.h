#ifndef HARNESS_PROCESS_INSTALLATION_H
#define HARNESS_PROCESS_INSTALLATION_H

/* The path of one of our helper programs: beside this program if it was moved or not yet installed. */
char *installation_helper(const char *name);

#endif
