#include "study/sweep/axis.h"

#include "engine/failure.h"
#include "study/flags/text.h"
#include "study/tables/key_columns.h"

#include <string.h>

static void unref_if_parsed(void *override)
{
    if (override != NULL)
        override_unref(override);
}

Axis *axis_new(const char *key)
{
    Axis *axis = g_new(Axis, 1);
    *axis = (Axis){g_strdup(key), g_ptr_array_new_with_free_func(g_free),
                   g_ptr_array_new_with_free_func(unref_if_parsed), QUANTITY_NUMBER};
    return axis;
}

void axis_free(Axis *axis)
{
    g_ptr_array_unref(axis->values);
    g_ptr_array_unref(axis->overrides);
    g_free(axis->key);
    g_free(axis);
}

const Override *axis_override(const Axis *axis, guint value, GError **error)
{
    g_assert(value < axis->values->len);
    g_ptr_array_set_size(axis->overrides, (int)axis->values->len);
    if (axis->overrides->pdata[value] == NULL) {
        g_autofree char *typed = g_strconcat(axis->key, "=", axis->values->pdata[value], NULL);
        axis->overrides->pdata[value] = override_parse(typed, error);
    }
    return axis->overrides->pdata[value];
}

char *axis_read_key(const char *text, const char **rest, GError **error)
{
    if (!check_plain_text(text, error))
        return NULL;
    const size_t length = strcspn(text, "=");
    g_autofree char *key = g_strstrip(g_strndup(text, length));
    if (text[length] == '\0' || key[0] == '\0') {
        refuse(error, "write the key, then = and its values");
        return NULL;
    }
    if (strcmp(key, "seed") == 0) {
        refuse(error, "every point gets the same seeds: --seed is the first, and --runs says how many");
        return NULL;
    }
    *rest = text + length + 1;
    return g_steal_pointer(&key);
}

static bool add_item(Axis *axis, const char *item, GError **error)
{
    if (item[0] == '\0')
        return refuse(error, "a value is empty");
    if (!range_is_meant(axis->key, item)) {
        g_ptr_array_add(axis->values, g_strdup(item));
        return true;
    }
    Range range;
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(double));
    if (!range_parse(axis->key, item, &range, error) || !range_expand(&range, numbers, error))
        return false;
    for (guint i = 0; i < numbers->len; i++)
        g_ptr_array_add(axis->values, g_strdup(range_format(&range, g_array_index(numbers, double, i)).text));
    return axis->values->len <= LIMIT_AXIS_VALUES ||
           refuse(error, "it has more than the limit of %s values", units_count(LIMIT_AXIS_VALUES).text);
}

/* Ranges that meet share an end. */
static void drop_repeats(GPtrArray *values)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < values->len;) {
        if (g_hash_table_contains(seen, values->pdata[i]))
            g_ptr_array_remove_index(values, i);
        else
            g_hash_table_add(seen, values->pdata[i++]);
    }
}

Axis *axis_parse(const char *text, GError **error)
{
    const char *list = NULL;
    g_autofree char *key = axis_read_key(text, &list, error);
    if (key == NULL)
        return NULL;
    Axis *axis = axis_new(key);
    g_auto(GStrv) items = split_outside_json(list, ",");
    for (char **item = items; *item != NULL; item++) {
        if (!add_item(axis, *item, error)) {
            axis_free(axis);
            return NULL;
        }
    }
    drop_repeats(axis->values);
    axis->column = key_column_kind(key, axis->values);
    return axis;
}
