/* The list of frameworks. A row with a narrow sign stands before one with a wide sign. */
#include "import/frameworks/framework.h"

const Framework *const FRAMEWORKS[] = {
    &SMALLRYE,
    NULL,
};
