#include "import/containers/field_homes.h"

#include "engine/micros.h"
#include "engine/units.h"
#include "import/core/state.h"

#include <math.h>
#include <string.h>

void field_home_set(Import *import, const char *key, FieldHome home)
{
    g_assert(home.origin.file != NULL);
    g_assert(home.advice != NULL || home.origin.leaf != NULL || home.path != NULL);
    g_hash_table_insert(import->field_homes, (void *)import_keep(import, key), g_memdup2(&home, sizeof home));
}

const FieldHome *field_home(const Import *import, const char *key)
{
    return g_hash_table_lookup(import->field_homes, key);
}

static char *spell_value(FieldSpelling spelling, const char *value)
{
    double length_us = 0;
    if (spelling == SPELT_QUOTED)
        return g_strdup_printf("\"%s\"", value);
    if (spelling == SPELT_AS_IS || !units_parse_duration(value, &length_us))
        return g_strdup(value);
    return g_strdup_printf("%.0f%s", ceil(length_us / SECOND), spelling == SPELT_WITH_UNIT ? "s" : "");
}

char *field_fix(const Import *import, const char *key, const char *value)
{
    const FieldHome *home = field_home(import, key);
    if (home == NULL)
        return NULL;
    g_autofree char *place = origin_place(&home->origin);
    const char *leaf = home->origin.leaf;
    if (home->advice != NULL)
        return g_strdup_printf("%s: %s", place, home->advice);
    if (value == NULL)
        return leaf != NULL ? g_strdup_printf("%s: remove `%s`", place, leaf)
                            : g_strdup_printf("%s: leave `%s` unset", place, home->path);
    g_autofree char *written = spell_value(home->spelling, value);
    const char *also = home->also != NULL ? home->also : "";
    if (leaf != NULL)
        return g_strdup_printf("%s: write `%s: %s`%s", place, leaf, written, also);
    const char *dot = strrchr(home->path, '.');
    g_assert(dot != NULL);
    return g_strdup_printf("%s: add `%s: %s` under %.*s%s", place, dot + 1, written, (int)(dot - home->path),
                           home->path, also);
}
