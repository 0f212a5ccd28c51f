/* With thousands of consumers, a run mostly waits for memory. Asking for it early lets the waits overlap. */
#pragma once

#include <stddef.h>

enum { CACHE_LINE = 64 };

static inline void prefetch_object(const void *object, size_t size)
{
    for (size_t offset = 0; offset < size + CACHE_LINE - 1; offset += CACHE_LINE)
        __builtin_prefetch((const char *)object + offset);
}
