/* Finds a property by its name among those of several sources. */
#pragma once

#include "import/settings/property.h"

enum { LIMIT_PLACEHOLDER_STEPS = 20000 };

/* A property hides those that were put in before it. The lookup owns none of them. */
typedef struct PropertyLookup {
    GPtrArray *properties;
    GHashTable *by_key;
    GHashTable *by_canonical;
    GHashTable *by_letters; /* each value is a GSList */
    GHashTable
        *matches; /* what lookup_match has found for each pattern, since every consumer asks the same */
    bool has_shell_defaults; /* a placeholder's default is written ${NAME:-default} in every form */
    int steps_left;          /* for all placeholders together */
} PropertyLookup;

PropertyLookup *lookup_new(void);
void lookup_free(PropertyLookup *lookup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PropertyLookup, lookup_free)

/* Puts the list's properties over those that the lookup has, and sets their `rank`. */
void lookup_put(PropertyLookup *lookup, const GPtrArray *properties);

/* Finds a property as Spring does: in any relaxed spelling if `name` is canonical, and as a variable. NULL if
 * there is none. */
Property *lookup_find(const PropertyLookup *lookup, const char *name);

/* The properties whose keys have the same letters and digits as `key`, from the highest. */
const GSList *lookup_alike(const PropertyLookup *lookup, const char *key);

/* The lowest property whose `pair` matches the pattern without regard to case, or NULL. */
const Property *lookup_match(const PropertyLookup *lookup, const char *pattern);
