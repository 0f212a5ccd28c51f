/* The list of frameworks. A row with a narrow sign stands before one with a wide sign. */
#include "import/frameworks/framework.h"

extern const Framework CLOUD_STREAM;
extern const Framework SMALLRYE;
extern const Framework MICRONAUT;
extern const Framework OWN_PREFIX;

const Framework *const FRAMEWORKS[] = {
    &CLOUD_STREAM, &SMALLRYE, &MICRONAUT, &OWN_PREFIX, NULL,
};
