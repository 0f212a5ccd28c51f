#include "study/tables/summary_columns.h"

#include "study/tables/csv.h"

#include <math.h>

void csv_summary_header(GString *row)
{
    static const char *const figures[] = {"runs", "mean", "low", "high", "min", "p5", "p50", "p95", "max"};
    g_string_append(row, "verdict,refusal,runs,share_passing,share_with_rebalance,share_with_expulsion,"
                         "share_lag_grows,share_commits_stall,");
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
            g_string_append_printf(row, "%s_%s,", metric_name(metric), figures[i]);
    g_string_append(row, "share_behind,verdict_code,");
}

/* Digits past the ninth would only show the order of the additions. */
static void csv_rounded(GString *row, double number)
{
    if (isnan(number) || number == floor(number))
        csv_number(row, number);
    else
        g_string_append_printf(row, "%.9g,", number);
}

void csv_summary(GString *row, const Summary *summary, const char *refusal)
{
    const int64_t counts[] = {summary->passed, summary->with_rebalance, summary->with_expulsion,
                              summary->by_status[STATUS_LAG_GROWS], summary->by_status[STATUS_COMMITS_STALL]};
    const bool refused = summary_is_refused(summary);
    csv_text(row, summary_verdict(summary));
    csv_text(row, refusal != NULL ? refusal : "");
    csv_number(row, refused ? 0 : (double)summary->runs);
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        csv_rounded(row, refused ? (double)NAN : (double)counts[i] / (double)summary->runs);
    for (const Estimate *e = summary->metrics; e < summary->metrics + METRIC_COUNT; e++) {
        const double figures[] = {(double)e->count, e->mean, e->low,     e->high, e->least, e->p5,
                                  e->p50,           e->p95,  e->greatest};
        for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
            csv_rounded(row, figures[i]);
    }
    const VerdictCode gravest = summary_gravest(summary);
    csv_rounded(row,
                refused ? (double)NAN : (double)summary->by_status[STATUS_BEHIND] / (double)summary->runs);
    csv_text(row, gravest < VERDICT_COUNT ? verdict_code_name(gravest) : "");
}
