/* YAML as a tree, with aliases and merge keys followed. */
#pragma once

#include "import/core/files.h"
#include "import/core/types.h"

typedef enum YamlKind { YAML_TEXT, YAML_LIST, YAML_MAP } YamlKind;

/* With these tags a Compose file removes or replaces what the files before it have. */
typedef enum YamlTag { YAML_UNTAGGED, YAML_RESET, YAML_OVERRIDE } YamlTag;

typedef struct Yaml {
    YamlKind kind;
    YamlTag tag;
    const InputFile *file;
    int line;
    const char *text; /* as YAML 1.1 reads it: 0x10 is "16", yes is "true", and null is "" */
    bool is_unquoted;
    bool is_block;     /* text that begins on the next line, after | or > */
    Form made_from;    /* for a value that kustomize has generated; otherwise FORM_ASSUMED */
    GArray *members;   /* of YamlMember; NULL for text */
    int repeated_line; /* of a key that a map has twice; the later one counts */
    int size;          /* the number of nodes in it, with aliases expanded */
    int height;        /* the number of levels below it */
} Yaml;

typedef struct YamlMember {
    const char *key; /* NULL in a list */
    int line;
    const Yaml *value;
} YamlMember;

/* A node may be NULL in all of these but yaml_item, and then has nothing in it. A path is keys with slashes
 * between them. Along a path, YAML's null counts as absent. */
const Yaml *yaml_at(const Yaml *node, const char *path);
const Yaml *yaml_member(const Yaml *map, const char *key);
const char *yaml_text(const Yaml *node, const char *path);
bool yaml_is(const Yaml *node, const char *path, const char *text);
guint yaml_count(const Yaml *node);
const YamlMember *yaml_item(const Yaml *node, guint index);

/* The line of the last key along the path that is there, or else of the node, which must not be NULL. */
int yaml_nearest_line(const Yaml *node, const char *path);

/* The place of a node in a manifest or a Compose file. */
static inline Origin yaml_place(const Yaml *node)
{
    return (Origin){.form = FORM_MANIFEST, .file = node->file->name, .line = node->line};
}

/* Adds a property for each leaf, under the dotted key that Spring gives it. */
bool yaml_flatten(Import *import, const Yaml *root, GPtrArray *properties, GError **error);
