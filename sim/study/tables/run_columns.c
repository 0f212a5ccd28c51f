#include "study/tables/run_columns.h"

#include "study/tables/csv.h"

#define JUDGED_PREFIX "judged_"

/* Metrics added after this one follow the status columns, so that no column ever moves. */
#define LAST_METRIC_BEFORE_STATUS METRIC_IMBALANCE

/* Metrics added after this one follow the verdict's column. */
#define LAST_METRIC_BEFORE_VERDICT METRIC_COMMIT_STALL_END_S

RunColumn run_column_at(int place)
{
    g_assert(place >= 0 && place < RUN_COLUMN_COUNT);
    const int past = place - LAST_METRIC_BEFORE_STATUS - 1;
    if (past < 0)
        return (RunColumn){COLUMN_METRIC, (Metric)place};
    if (past < 2)
        return (RunColumn){past == 0 ? COLUMN_STATUS : COLUMN_REFUSAL, 0};
    if (past < STATUS_COLUMNS)
        return (RunColumn){COLUMN_JUDGED, (Metric)(METRIC_LATENCY_P50_S + past - 2)};
    const int beyond = place - STATUS_COLUMNS - LAST_METRIC_BEFORE_VERDICT - 1;
    if (beyond >= 0 && beyond < VERDICT_COLUMNS)
        return (RunColumn){(RunColumnKind)(COLUMN_FULLEST_BATCH + beyond), 0};
    return (RunColumn){COLUMN_METRIC, (Metric)(place - STATUS_COLUMNS - (beyond < 0 ? 0 : VERDICT_COLUMNS))};
}

char *run_column_name(RunColumn column)
{
    static const char *const names[] = {[COLUMN_STATUS] = "status",
                                        [COLUMN_REFUSAL] = "refusal",
                                        [COLUMN_FULLEST_BATCH] = "fullest_batch",
                                        [COLUMN_CAVEATS] = "caveats",
                                        [COLUMN_VERDICT] = "verdict_code"};
    if (names[column.kind] != NULL)
        return g_strdup(names[column.kind]);
    return g_strconcat(column.kind == COLUMN_JUDGED ? JUDGED_PREFIX : "", metric_name(column.metric), NULL);
}

void csv_outcome_header(GString *row)
{
    for (int place = 0; place < RUN_COLUMN_COUNT; place++) {
        g_autofree char *name = run_column_name(run_column_at(place));
        csv_text(row, name);
    }
}

/* A caveat may quote a name with a line break, and a row is read back as one line. */
static void csv_line_of_text(GString *row, const char *text)
{
    g_autofree char *line = g_strdelimit(g_strdup(text), "\r\n", ' ');
    csv_text(row, line);
}

void csv_outcome(GString *row, const Outcome *outcome)
{
    for (int place = 0; place < RUN_COLUMN_COUNT; place++) {
        const RunColumn column = run_column_at(place);
        if (column.kind == COLUMN_STATUS)
            csv_text(row, run_status_name(outcome->status));
        else if (column.kind == COLUMN_REFUSAL)
            csv_text(row, outcome->refusal != NULL ? outcome->refusal : "");
        else if (column.kind == COLUMN_FULLEST_BATCH)
            csv_number(row, outcome->fullest_batch);
        else if (column.kind == COLUMN_CAVEATS)
            csv_line_of_text(row, outcome->caveats != NULL ? outcome->caveats : "");
        else if (column.kind == COLUMN_VERDICT)
            csv_text(row, outcome->verdict < VERDICT_COUNT ? verdict_code_name(outcome->verdict) : "");
        else
            csv_number(row,
                       (column.kind == COLUMN_JUDGED ? outcome->judged : outcome->metrics)[column.metric]);
    }
}
