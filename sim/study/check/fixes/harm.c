/* A fix that ends its finding may still make a run worse, and is then turned down. */
#include "study/check/internal.h"

#define CLEARLY_LONGER 1.25
#define NOTABLE_IDLE_S 10.0

static char *compare_waits(const Play *before, const Play *after, bool counts_idle_time)
{
    const Micros outage = after->result->outages.worst.worst;
    const double idle_before = before->result->metrics[METRIC_UNOWNED_PARTITION_S];
    const double idle = after->result->metrics[METRIC_UNOWNED_PARTITION_S];
    if ((double)outage > CLEARLY_LONGER * (double)before->result->outages.worst.worst)
        return g_strdup_printf("brings an outage of %s to %s", units_readable(outage).text,
                               drill_phrase(after->kind).text);
    if (counts_idle_time && idle > CLEARLY_LONGER * idle_before + NOTABLE_IDLE_S)
        return g_strdup_printf("idles %s partition-seconds instead of %s in %s", units_count(idle).text,
                               units_count(idle_before).text, drill_phrase(after->kind).text);
    return NULL;
}

static char *harm_to_play(const Proof *proof, const Play *before, const Play *after)
{
    if (before == NULL || after == NULL)
        return NULL;
    const VerdictCode code = after->result->verdict.code;
    const bool was_grave = verdict_is_grave(before->result->verdict.code);
    const bool is_graver = was_grave ? play_is_catching_up(before) && !play_is_catching_up(after) : true;
    if (after->kind == AS_WRITTEN && verdict_is_grave(code) && is_graver)
        return g_strdup_printf("makes the run as written end %s", verdict_word(code));
    /* To spare a slow member is no gain if all wait for it instead. More pods or a longer session have a
     * price in idle time that is worth paying. */
    return was_grave ? NULL
                     : compare_waits(before, after,
                                     proof->measure == MEASURE_EXPULSIONS && !proof->tells_crash_cost);
}

char *proof_find_harm(const Proof *proof, const Audit *audit, const Audit *fixed)
{
    char *harm = harm_to_play(proof, audit_play(audit, AS_WRITTEN), audit_play(fixed, AS_WRITTEN));
    if (harm == NULL && (proof->drill == DRILL_CRASH || proof->drill == DRILL_DEPLOY))
        harm = harm_to_play(proof, audit_play(audit, proof->drill), audit_play(fixed, proof->drill));
    return harm;
}
