/* The kinds of value that a suite file holds. Each reader leaves its target alone when @node is NULL. */
#pragma once

#include "parsers/model/suite.h"
#include "parsers/suite/command_line.h"
#include "parsers/suite/document.h"

struct scope {
    struct document *document;
    GTree *params;
    bool stored; /* see suite_parse_stored() */
};

bool read_text(const struct scope *scope, yaml_node_t *node, const char *key, enum expansion expansion, char **text,
               GError **error);

/* @words alternate between those that mean false and those that mean true. */
bool read_switch(const struct scope *scope, yaml_node_t *node, const char *key, const char *const *words, bool *on,
                 GError **error);
bool read_flag(const struct scope *scope, yaml_node_t *node, const char *key, bool *flag, GError **error);

/* From 1 to @most. */
bool read_whole_number(const struct scope *scope, yaml_node_t *node, const char *key, unsigned most, unsigned *number,
                       GError **error);

bool read_duration(const struct scope *scope, yaml_node_t *node, const char *key, double *seconds, GError **error);
bool read_thresholds(const struct scope *scope, yaml_node_t *node, bool takes_globs, GTree *thresholds, GError **error);
bool read_limits(const struct scope *scope, yaml_node_t *node, GTree *limits, GError **error);
bool read_variables(const struct scope *scope, yaml_node_t *node, GTree *variables, GError **error);
bool read_exits(const struct scope *scope, yaml_node_t *node, bool *good_exits, GError **error);
bool read_shared(const struct scope *scope, yaml_node_t *node, GPtrArray *paths, GError **error);
bool read_variants(const struct scope *scope, yaml_node_t *node, struct suite *suite, GError **error);
