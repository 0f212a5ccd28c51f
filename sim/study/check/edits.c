#include "study/check/edits.h"

#include "engine/text_list.h"

#include <string.h>

enum { MOST_DESCRIBED = 6 };

static void clear_edit(void *memory)
{
    Edit *edit = memory;
    g_free(edit->place);
    g_free(edit->value);
}

GArray *edits_new(void)
{
    GArray *edits = g_array_new(FALSE, FALSE, sizeof(Edit));
    g_array_set_clear_func(edits, clear_edit);
    return edits;
}

void edits_add(GArray *edits, const char *place, const char *value)
{
    const Edit edit = {g_strdup(place), g_strdup(value)};
    for (guint i = edits->len; i > 0; i--)
        if (strcmp(g_array_index(edits, Edit, i - 1).place, edit.place) == 0)
            g_array_remove_index(edits, i - 1);
    g_array_append_val(edits, edit);
}

void edits_add_all(GArray *edits, const GArray *more)
{
    for (guint i = 0; i < more->len; i++)
        edits_add(edits, g_array_index(more, Edit, i).place, g_array_index(more, Edit, i).value);
}

bool edits_change(const GArray *edits, const char *place)
{
    for (guint i = 0; i < edits->len; i++)
        if (strcmp(g_array_index(edits, Edit, i).place, place) == 0)
            return true;
    return false;
}

bool edits_equal(const GArray *one, const GArray *other)
{
    bool are_equal = one->len == other->len;
    for (guint i = 0; i < one->len && are_equal; i++) {
        const Edit *edit = &g_array_index(one, Edit, i);
        const Edit *twin = &g_array_index(other, Edit, i);
        are_equal = strcmp(edit->place, twin->place) == 0 && g_strcmp0(edit->value, twin->value) == 0;
    }
    return are_equal;
}

char *edits_describe(const GArray *edits)
{
    g_autoptr(GPtrArray) pairs = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    for (guint i = 0; i < edits->len && pairs->len < MOST_DESCRIBED; i++) {
        const Edit *edit = &g_array_index(edits, Edit, i);
        g_autofree char *key = g_path_get_basename(edit->place);
        g_autofree char *pair = g_strdup_printf("%s=%s", key, edit_value_text(edit));
        text_list_add_once(pairs, pair);
    }
    g_assert(pairs->len > 0);
    return g_strjoinv(" and ", (char **)pairs->pdata);
}
