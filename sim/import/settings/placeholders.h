/* Fills in ${NAME} and ${NAME:default}, which may nest in either part. rebalsim's own environment is never
 * read. */
#pragma once

#include "import/core/types.h"
#include "import/settings/lookup.h"
#include "import/settings/property.h"

/* A value with its placeholders filled. */
typedef struct Resolved {
    const char *text;      /* NULL if it is not known or may not be shown. The pod's name is {pod} */
    const char *missing;   /* the first placeholder that nothing fills, if its name is safe to show */
    bool is_secret;        /* it draws on a password or a host */
    bool is_random;        /* it draws on one of Spring's ${random.*}, or on ${quarkus.uuid} */
    bool took_default;     /* it has the default of a placeholder that nothing sets */
    bool guessed_pod_name; /* it has the pod's name for a ${POD_NAME:default}, with no container to show that
                              this is set */
} Resolved;

/* Fails only on a circle of placeholders, or past a limit. The properties that it draws on are marked as
 * referred to. */
bool lookup_resolve(Import *import, PropertyLookup *lookup, const Property *property, Resolved *resolved,
                    GError **error);
