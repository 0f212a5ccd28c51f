#include "study/outcome_counts.h"

#include "engine/units.h"

enum { MOST_TOLD_OUTCOMES = 5 };

void outcome_counts_add(OutcomeCounts *counts, VerdictCode verdict, const double *metrics)
{
    g_assert(verdict < VERDICT_COUNT);
    CountedOutcome added = {verdict, metrics[METRIC_REBALANCES],
                            metrics[METRIC_SESSION_EXPIRIES] + metrics[METRIC_POLL_TIMEOUTS], 1};
    CountedOutcome *place = counts->outcomes;
    while (place < counts->outcomes + counts->count &&
           (place->verdict != verdict || place->rebalances != added.rebalances ||
            place->expulsions != added.expulsions))
        place++;
    counts->runs++;
    if (place == counts->outcomes + MOST_COUNTED_OUTCOMES)
        return;
    if (place == counts->outcomes + counts->count)
        counts->count++;
    added.runs += place->runs;
    for (; place > counts->outcomes && place[-1].runs < added.runs; place--)
        *place = place[-1];
    *place = added;
}

char *outcome_counts_describe(const OutcomeCounts *counts)
{
    if (counts->count < 2 || counts->count > MOST_TOLD_OUTCOMES)
        return NULL;
    GString *text = g_string_new("");
    for (const CountedOutcome *one = counts->outcomes; one < counts->outcomes + counts->count; one++) {
        g_string_append_printf(text, "%s%s with %s rebalance%s", text->len > 0 ? "; " : "",
                               verdict_word(one->verdict), units_count(one->rebalances).text,
                               one->rebalances == 1 ? "" : "s");
        if (one->expulsions > 0)
            g_string_append_printf(text, " and %s expulsion%s", units_count(one->expulsions).text,
                                   one->expulsions == 1 ? "" : "s");
        g_string_append_printf(text, " in %s", units_count((double)one->runs).text);
        if (one == counts->outcomes)
            g_string_append_printf(text, " of %s runs", units_count((double)counts->runs).text);
    }
    return g_string_free(text, FALSE);
}

bool outcome_counts_differ_in_harm(const OutcomeCounts *counts)
{
    for (int i = 1; i < counts->count; i++)
        if (counts->outcomes[i].verdict != counts->outcomes[0].verdict ||
            counts->outcomes[i].expulsions != counts->outcomes[0].expulsions)
            return true;
    return false;
}
