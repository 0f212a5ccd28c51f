/* Keys and values from files and the environment, and the placeholders that refer to them. */
#pragma once

#include "import/internal.h"

enum { LIMIT_PLACEHOLDER_STEPS = 20000 };

typedef struct Entry {
    const char *key;
    const char *value; /* NULL if only the cluster knows it, as with a Secret */
    Origin origin;     /* its `key` is not yet known to be safe to show */
    const char *canonical;
    int rank;
    bool is_referred_to;
    bool is_unquoted_yaml;
} Entry;

/* Appends an Entry to `sheet`, which owns it. It counts towards LIMIT_IMPORT_KEYS. */
bool sheet_add(Import *import, GPtrArray *sheet, const char *value, Origin origin, GError **error);
GPtrArray *sheet_new(void);

bool entry_is_variable(const Entry *entry);

/* Spring's relaxed form: lower case, without dashes and underscores, and with dots for brackets. */
char *key_canonical(const char *key);

/* An entry hides those that were put in before it. The lookup owns none of them. */
typedef struct Lookup {
    GPtrArray *entries;
    GHashTable *by_key;
    GHashTable *by_canonical;
    int steps_left; /* for all placeholders together */
} Lookup;

Lookup *lookup_new(void);
void lookup_free(Lookup *lookup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lookup, lookup_free)
void lookup_put(Lookup *lookup, const GPtrArray *sheet);

/* As Spring finds a property: in any relaxed spelling if `name` is canonical, and as a variable. */
Entry *lookup_find(const Lookup *lookup, const char *name);

typedef struct Resolved {
    const char *text;    /* NULL if it is not known. The pod's name is {pod} */
    const char *missing; /* then the placeholder that is to blame, if that is safe to show */
    bool is_secret;      /* then whether it draws on a password or a host */
    bool is_random;
    bool took_default;     /* of a placeholder that nothing sets */
    bool guessed_pod_name; /* in place of a default, with no container to show whether POD_NAME is set */
} Resolved;

/* Fails only on a circle of placeholders, or past a limit. */
bool lookup_resolve(Import *import, Lookup *lookup, const Entry *entry, Resolved *resolved, GError **error);
