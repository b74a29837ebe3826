#pragma once

/* The C library of this machine's programs, such as "glibc 2.36 6196744a". It need not be the one that we run on. */
char *libc_identity(void);
