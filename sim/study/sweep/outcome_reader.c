#include "study/sweep/outcome_reader.h"

#include "engine/csv_cell.h"
#include "engine/failure.h"
#include "study/tables/key_columns.h"
#include "study/tables/run_columns.h"

#include <math.h>
#include <string.h>

struct OutcomeReader {
    GArray *columns;
    GString *cell;
    GString *refusal;
    GString *caveats;
    bool is_own;
};

const char *csv_read_trimmed(const char *text, GString *cell)
{
    const char *rest = csv_read_cell(text, ',', cell);
    g_string_truncate(cell, strlen(g_strstrip(cell->str)));
    return rest;
}

/* Returns -1 for a name that this release does not know. */
static int place_of_column(const char *name)
{
    for (int place = 0; place < RUN_COLUMN_COUNT; place++) {
        g_autofree char *known = run_column_name(run_column_at(place));
        if (strcmp(known, name) == 0)
            return place;
    }
    return -1;
}

/* Another release may lack some columns and have others. In a file of our own, that is a renamed column. */
static bool check_columns(const bool *found, const char *unknown, bool is_own, GError **error)
{
    for (int place = 0; place < RUN_COLUMN_COUNT; place++) {
        g_autofree char *name = run_column_name(run_column_at(place));
        if (!found[place] && is_own && unknown != NULL)
            return refuse(error, "the column \"%s\" is missing, and \"%.40s\" is unknown", name, unknown);
        if (!found[place] && run_column_at(place).kind == COLUMN_STATUS)
            return refuse(error, "the column \"%s\" is missing", name);
    }
    return true;
}

OutcomeReader *outcome_reader_new(const char *header, bool is_own, GError **error)
{
    OutcomeReader *reader = g_new(OutcomeReader, 1);
    *reader = (OutcomeReader){g_array_new(FALSE, FALSE, sizeof(RunColumn)), g_string_new(""),
                              g_string_new(""), g_string_new(""), is_own};
    bool found[RUN_COLUMN_COUNT] = {0};
    g_autofree char *unknown = NULL;
    while (header != NULL) {
        header = csv_read_trimmed(header, reader->cell);
        const int place = place_of_column(reader->cell->str);
        const RunColumn column = place >= 0 ? run_column_at(place) : (RunColumn){COLUMN_UNKNOWN, 0};
        g_array_append_val(reader->columns, column);
        if (place >= 0)
            found[place] = true;
        else if (unknown == NULL && !is_key_number_header(reader->cell->str))
            unknown = g_strdup(reader->cell->str);
    }
    if (!check_columns(found, unknown, is_own, error))
        g_clear_pointer(&reader, outcome_reader_free);
    return reader;
}

void outcome_reader_free(OutcomeReader *reader)
{
    g_array_unref(reader->columns);
    g_string_free(reader->cell, TRUE);
    g_string_free(reader->refusal, TRUE);
    g_string_free(reader->caveats, TRUE);
    g_free(reader);
}

static bool parse_cell(OutcomeReader *reader, RunColumn column, Outcome *outcome)
{
    const char *text = reader->cell->str;
    if (column.kind == COLUMN_STATUS) {
        for (outcome->status = 0; outcome->status < STATUS_COUNT; outcome->status++)
            if (strcmp(run_status_name(outcome->status), text) == 0)
                return true;
        return false;
    }
    if (column.kind == COLUMN_UNKNOWN || text[0] == '\0')
        return true;
    if (column.kind == COLUMN_REFUSAL) {
        outcome->refusal = g_string_assign(reader->refusal, text)->str;
        return true;
    }
    if (column.kind == COLUMN_CAVEATS) {
        outcome->caveats = g_string_assign(reader->caveats, text)->str;
        return true;
    }
    if (column.kind == COLUMN_VERDICT)
        return verdict_code_parse(text, &outcome->verdict) ||
               !reader->is_own; /* a later release may have more */
    char *end = NULL;
    if (column.kind == COLUMN_FULLEST_BATCH) {
        outcome->fullest_batch = g_ascii_strtod(text, &end);
        return *end == '\0' && isfinite(outcome->fullest_batch);
    }
    outcome->judged[column.metric] = g_ascii_strtod(text, &end);
    if (column.kind == COLUMN_METRIC)
        outcome->metrics[column.metric] = outcome->judged[column.metric];
    return *end == '\0' && isfinite(outcome->judged[column.metric]);
}

bool outcome_reader_parse(OutcomeReader *reader, const char *cells, Outcome *outcome, GError **error)
{
    *outcome = outcome_of_refusal(NULL);
    for (guint i = 0; i < reader->columns->len; i++) {
        const RunColumn column = g_array_index(reader->columns, RunColumn, i);
        if (cells == NULL)
            return refuse(error, "it has fewer cells than the header");
        cells = csv_read_trimmed(cells, reader->cell);
        if (!parse_cell(reader, column, outcome)) {
            g_autofree char *name = run_column_name(column);
            return refuse(error, "%s: \"%.40s\" is not a %s", name, reader->cell->str,
                          column.kind == COLUMN_STATUS    ? "status"
                          : column.kind == COLUMN_VERDICT ? "verdict"
                                                          : "number");
        }
    }
    return cells == NULL || refuse(error, "it has more cells than the header");
}
