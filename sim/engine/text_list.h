/* A list of distinct texts, kept in a GPtrArray that owns its strings. */
#pragma once

#include <glib.h>

/* Appends a copy, unless an equal text is there already. */
static inline void text_list_add_once(GPtrArray *list, const char *text)
{
    if (!g_ptr_array_find_with_equal_func(list, text, g_str_equal, NULL))
        g_ptr_array_add(list, g_strdup(text));
}
