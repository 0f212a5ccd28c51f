/* A key and its value, as a file or the environment has them. */
#pragma once

#include "import/core/origin.h"
#include "import/core/types.h"

typedef struct Property {
    const char *key;
    const char *value;     /* NULL if only the cluster knows it, as with a Secret */
    Origin origin;         /* its `key` is not yet known to be safe to show */
    const char *canonical; /* what key_canonical makes of the key */
    const char *dotted;  /* the key with dots for brackets; a variable's is in lower case, with dots for _ */
    const char *pair;    /* `dotted`, an equals sign and the beginning of the value, for patterns */
    const char *letters; /* what key_letters makes of the key */
    int rank;            /* its place in the lookup that it was last put into; a higher one hides a lower */
    bool is_referred_to; /* something has read it, so it is not ignored */
    bool is_unquoted_yaml;
    bool is_single_quoted; /* a variable of a file, in which Compose fills in nothing */
} Property;

/* Returns an empty list, which owns its properties. */
GPtrArray *properties_new(void);

/* Appends a property with the key of `origin`, which is copied. `value` must last as long as the import. The
 * property counts towards LIMIT_IMPORT_KEYS. */
bool properties_add(Import *import, GPtrArray *properties, const char *value, Origin origin, GError **error);

/* Has the property read under another key, which must last as long as the import. Its origin keeps the
 * written one. */
void property_rename(Import *import, Property *property, const char *key);

bool property_is_variable(const Property *property);

/* Returns a new copy in Spring's relaxed form: in lower case, without dashes and underscores, and with dots
 * for brackets. */
char *key_canonical(const char *key);

/* Returns a new copy with only the letters, in lower case, and the digits: "sessiontimeoutms". */
char *key_letters(const char *key);
