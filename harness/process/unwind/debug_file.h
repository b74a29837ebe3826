#pragma once

#include <elfutils/libdwfl.h>

/*
 * libdw's find_debuginfo callback, for local files alone: by build id, then by debug link. Its own would also ask
 * the servers in DEBUGINFOD_URLS, and wait for them.
 */
int debug_file_find(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base, const char *file,
                    const char *link, GElf_Word checksum, char **found);
