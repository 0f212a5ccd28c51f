/* Where a manifest or a Compose file has a value of the scenario, or would have it, so that a fix can be
 * given in that file's own spelling. */
#pragma once

#include "import/core/origin.h"
#include "import/core/types.h"

/* How a scenario's value is written in the file. */
typedef enum FieldSpelling {
    SPELT_AS_IS,
    SPELT_QUOTED,
    SPELT_IN_SECONDS, /* a bare number */
    SPELT_WITH_UNIT,  /* seconds, with an "s" after them */
} FieldSpelling;

/* Its texts last as long as the import. */
typedef struct FieldHome {
    Origin origin;    /* where the field is left out, its `leaf` is NULL and its line is the parent's */
    const char *path; /* with dots; where the field is to be added */
    FieldSpelling spelling;
    const char *advice; /* if it is not NULL, it says what to do instead, whatever the value is */
    const char *also;   /* what else the change needs, or NULL */
} FieldHome;

/* A later home of a key replaces an earlier one. */
void field_home_set(Import *import, const char *key, FieldHome home);

/* NULL if the key has no home. */
const FieldHome *field_home(const Import *import, const char *key);

/* Returns a new text as import_fix does, or NULL if the key has no home. */
char *field_fix(const Import *import, const char *key, const char *value);
