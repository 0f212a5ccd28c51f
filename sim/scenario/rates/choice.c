#include "scenario/rates/choice.h"

#include "engine/failure.h"
#include "scenario/rates/layout.h"

#include <string.h>

enum { MOST_NAMES_SHOWN = 8 };

static const char *part_of(const RateTable *table, const RateSeries *series, guint column)
{
    const ColumnRole role = table->layout.roles[column];
    if (role == COLUMN_IDENTITY || role == COLUMN_LABEL)
        return rate_cell(series->row, column);
    return column == series->column ? table->layout.names->pdata[column] : NULL;
}

/* A series goes by its labels and its column's name, without those that all series share. */
static GPtrArray *names_of(const RateTable *table)
{
    const guint width = table->layout.names->len;
    g_autofree bool *varies = g_new0(bool, width);
    for (guint i = 1; i < table->series->len; i++)
        for (guint column = 0; column < width; column++)
            varies[column] |= g_strcmp0(part_of(table, table->series->pdata[i], column),
                                        part_of(table, table->series->pdata[0], column)) != 0;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < table->series->len; i++) {
        GString *name = g_string_new("");
        for (guint column = 0; column < width; column++) {
            const char *part = part_of(table, table->series->pdata[i], column);
            if (part != NULL && (varies[column] || table->series->len == 1))
                g_string_append_printf(name, "%s%s", name->len > 0 ? " " : "", part);
        }
        g_ptr_array_add(names, g_string_free(name, FALSE));
    }
    return names;
}

static bool is_wanted(const RateTable *table, const RateSeries *series, const char *name, const char *wanted)
{
    bool matches = wanted == NULL || g_pattern_match_simple(wanted, name);
    for (guint column = 0; column < table->layout.names->len && !matches; column++)
        matches = part_of(table, series, column) != NULL &&
                  g_pattern_match_simple(wanted, part_of(table, series, column));
    return matches;
}

static bool refuse_choice(const RateTable *table, const GPtrArray *names, const char *wanted, GError **error)
{
    g_autoptr(GString) list = g_string_new("");
    for (guint i = 0; i < MIN(names->len, MOST_NAMES_SHOWN); i++)
        g_string_append_printf(list, "%s\"%.100s\"", i > 0 ? ", " : "", (const char *)names->pdata[i]);
    if (names->len > MOST_NAMES_SHOWN)
        g_string_append_printf(list, " and %u more", names->len - MOST_NAMES_SHOWN);
    const int line = table->layout.body.line;
    if (wanted != NULL)
        return refuse(error, "line %d: no %s is named \"%.100s\"; it has %s", line,
                      table->layout.has_labels ? "series" : "column", wanted, list->str);
    return refuse(
        error,
        "line %d: it has several series: %s. Name one as \"column\", or add them up with \"column\": \"*\"",
        line, list->str);
}

bool rate_table_choose(RateTable *table, const char *wanted, GError **error)
{
    g_autoptr(GPtrArray) names = names_of(table);
    g_autofree bool *chosen = g_new0(bool, names->len);
    guint count = 0;
    for (guint i = 0; i < names->len; i++) {
        chosen[i] = is_wanted(table, table->series->pdata[i], names->pdata[i], wanted);
        count += chosen[i];
    }
    if (count == 0 || (count > 1 && wanted == NULL))
        return refuse_choice(table, names, wanted, error);
    if (count > 1 && strpbrk(wanted, "*?") == NULL)
        return refuse(error, "line %d: several %s are named \"%.100s\"; end the name with %s* to add them up",
                      table->layout.body.line, table->layout.has_labels ? "series" : "columns", wanted,
                      table->layout.has_labels ? "a space and " : "");
    for (guint i = names->len; i-- > 0;)
        if (!chosen[i])
            g_ptr_array_remove_index(table->series, i);
    return true;
}
