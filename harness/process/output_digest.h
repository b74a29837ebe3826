#pragma once

/* The digest of a command's output in the file @path, less the timings that it prints. NULL if it cannot be read. */
char *output_digest(const char *path);
