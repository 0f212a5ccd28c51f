/* Looks a time up in a GArray of structs that is sorted by their member `at`. */
#pragma once

#include "engine/micros.h"

#include <glib.h>
#include <stddef.h>
#include <string.h>

static inline guint timed_array_count_before(const GArray *array, size_t item_size, size_t offset,
                                             Micros time)
{
    guint low = 0;
    for (guint high = array->len; low < high;) {
        const guint middle = low + (high - low) / 2;
        Micros at = 0;
        memcpy(&at, array->data + middle * item_size + offset, sizeof at);
        if (at < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The number of items that come before `time`, which is also the place of the first that does not. */
#define COUNT_BEFORE(array, type, time)                                                                      \
    timed_array_count_before(array, sizeof(type), offsetof(type, at), time)
