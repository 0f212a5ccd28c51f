#include "study/check/edits.h"

#include "engine/text_list.h"
#include "scenario/override/value.h"

#include <string.h>

enum { MOST_DESCRIBED = 6 };

Override *edit_new(const char *place, Value value)
{
    const bool is_in_set = g_str_has_prefix(place, "events/") && strstr(place, "/set/") != NULL;
    return override_new(place, value.kind == VALUE_UNSET && is_in_set ? value_null() : value);
}

Override *edit_of_suggestion(const char *place, const char *suggested)
{
    if (suggested == NULL)
        return edit_new(place, value_unset());
    g_autofree char *assignment = g_strconcat(place, "=", suggested, NULL);
    return override_parse(assignment, NULL);
}

static gboolean has_place(const void *edit, const void *place)
{
    return strcmp(((const Override *)edit)->key, place) == 0;
}

void edits_put(Overrides *edits, const Override *edit)
{
    guint earlier = 0;
    const bool replaces = g_ptr_array_find_with_equal_func(edits, edit->key, has_place, &earlier);
    overrides_share(edits, edit);
    if (replaces)
        g_ptr_array_remove_index(edits, earlier);
}

void edits_put_all(Overrides *edits, const Overrides *more)
{
    for (guint i = 0; i < more->len; i++)
        edits_put(edits, overrides_at(more, i));
}

bool edits_change(const Overrides *edits, const char *place)
{
    return g_ptr_array_find_with_equal_func((Overrides *)edits, place, has_place, NULL);
}

bool edits_equal(const Overrides *one, const Overrides *other)
{
    bool are_equal = one->len == other->len;
    for (guint i = 0; i < one->len && are_equal; i++)
        are_equal = strcmp(overrides_at(one, i)->text, overrides_at(other, i)->text) == 0;
    return are_equal;
}

bool edits_apply(const Overrides *edits, Document *document)
{
    for (guint i = 0; i < edits->len; i++)
        if (!override_apply(overrides_at(edits, i), document, NULL))
            return false;
    return true;
}

char *edits_describe(const Overrides *edits)
{
    g_assert(edits->len > 0);
    g_autoptr(GPtrArray) pairs = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    for (guint i = 0; i < edits->len && pairs->len < MOST_DESCRIBED; i++) {
        g_autofree char *key = g_path_get_basename(overrides_at(edits, i)->key);
        g_autofree char *value = value_format(overrides_at(edits, i)->value);
        g_autofree char *pair = g_strconcat(key, "=", value, NULL);
        text_list_add_once(pairs, pair);
    }
    return g_strjoinv(" and ", (char **)pairs->pdata);
}
