/* The text of files in /proc/self, as it would be without Valgrind in the process. */
#pragma once

#include "pub_tool_basics.h"
#include "pub_tool_xarray.h"

void process_files_write_maps(XArray *text);
void process_files_write_stat(XArray *text);
void process_files_write_memory(XArray *text);
void process_files_write_status(XArray *text);
void process_files_write_name(XArray *text);
void process_files_write_arguments(XArray *text);
void process_files_write_environment(XArray *text);
void process_files_write_auxiliary_vector(XArray *text);
