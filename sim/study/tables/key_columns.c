#include "study/tables/key_columns.h"

#include "study/tables/csv.h"

#include <math.h>

static const char *const header_endings[QUANTITY_PERCENT + 1] = {
    [QUANTITY_DURATION] = " (ms)", [QUANTITY_FACTOR] = " (factor)"};

void csv_key_number_header(GString *row, const char *key, QuantityKind kind)
{
    if (header_endings[kind] == NULL)
        return;
    g_autofree char *name = g_strconcat(key, header_endings[kind], NULL);
    csv_text(row, name);
}

void csv_key_number(GString *row, const char *key, QuantityKind kind, const char *value)
{
    Quantity quantity;
    if (header_endings[kind] != NULL)
        csv_number(row, quantity_parse(key, value, &quantity) && quantity.kind == kind ? quantity.number
                                                                                       : (double)NAN);
}

QuantityKind key_column_kind(const char *key, const GPtrArray *values)
{
    QuantityKind kind = QUANTITY_NUMBER;
    for (guint i = 0; i < values->len && kind != QUANTITY_DURATION; i++) {
        Quantity quantity;
        if (quantity_parse(key, values->pdata[i], &quantity) && header_endings[quantity.kind] != NULL)
            kind = quantity.kind;
    }
    return kind;
}

bool is_key_number_header(const char *name)
{
    return g_str_has_suffix(name, header_endings[QUANTITY_DURATION]) ||
           g_str_has_suffix(name, header_endings[QUANTITY_FACTOR]);
}
