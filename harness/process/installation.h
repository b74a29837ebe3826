#pragma once

/* The path of one of our helper programs: beside this program if it was moved or not yet installed. */
char *installation_helper(const char *name);
