/* The releases of Spring that the logs show. The logs must not have been cut up yet. */
#pragma once

#include "import/core/types.h"

/* A release of Boot is held as a hundred times its major number, plus the minor. */
enum { BOOT_UNKNOWN = 0 };

int spring_boot_release(const Import *import);

/* States that the consumer runs in Spring's container, of the release that the logs show. */
void spring_state_framework(Import *import, Origin origin);
