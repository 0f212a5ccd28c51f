#include "import/spring/code_fixes.h"

#include "engine/micros.h"
#include "engine/units.h"

#include <glib.h>
#include <string.h>

#define IN_HANDLER "in your code, give the container's DefaultErrorHandler "

char *spring_fix_in_code(const char *key, const char *value)
{
    double length_us = 0;
    const bool is_time = units_parse_duration(value, &length_us);
    if (strcmp(key, "retry/backoff") == 0 && is_time)
        return g_strdup_printf(IN_HANDLER "a BackOff whose first interval is %.0f ms",
                               length_us / MILLISECOND);
    if (strcmp(key, "retry/max_backoff") == 0 && is_time)
        return g_strdup_printf(IN_HANDLER "an ExponentialBackOff with `setMaxInterval(%.0f)`",
                               length_us / MILLISECOND);
    if (strcmp(key, "retry/multiplier") == 0)
        return g_strdup_printf(IN_HANDLER "an ExponentialBackOff with `setMultiplier(%s)`", value);
    if (strcmp(key, "retry/attempts") == 0)
        return g_strdup_printf(IN_HANDLER "a BackOff that allows %s attempts, the first included", value);
    if (strcmp(key, "retry/wait") == 0 && strcmp(value, "pause") == 0)
        return g_strdup(IN_HANDLER "a ContainerPausingBackOffHandler, and retry nowhere else");
    return NULL;
}
