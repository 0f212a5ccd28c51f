/* Every id that a finding can have, with what holds for all findings of that id. The ids are promises, since
 * pipelines name them in --ignore. docs/check.md describes each. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Whether a graver trouble can keep such a finding from showing (fixes/masked.h). */
typedef enum Masking {
    MASKING_NONE,
    MASKING_OF_COST, /* it is about one setting, and is told only where a run shows what that setting costs */
    MASKING_OF_VERDICT, /* it tells the verdict of a run, and only if no other finding explains that */
} Masking;

typedef struct FindingKind {
    const char *id;
    const char *advice; /* what to do where no fix holds up in simulation */
    Masking masking;
} FindingKind;

/* It ends with a row whose id is NULL. */
extern const FindingKind FINDING_KINDS[];

/* NULL for an unknown id. */
const FindingKind *finding_kind(const char *id);

/* Refuses an unknown id, and names the nearest. */
bool finding_kind_require(const char *id, GError **error);
