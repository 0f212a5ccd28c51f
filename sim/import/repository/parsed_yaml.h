/* A YAML file that is read for its own sake and not for an import, within the same limits. */
#pragma once

#include "import/yaml/tree.h"

typedef struct ParsedYaml {
    GPtrArray *roots; /* of its documents */
    Import *owner;    /* of its texts */
    GPtrArray *nodes;
} ParsedYaml;

/* An error begins with `name`, and with the line where there is one. */
ParsedYaml *parsed_yaml_new(const char *name, const char *text, size_t length, GError **error);
void parsed_yaml_free(ParsedYaml *parsed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ParsedYaml, parsed_yaml_free)
