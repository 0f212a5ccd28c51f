#include "study/check/fixes/side_effects.h"

#include "study/check/recovery.h"

#define CLEARLY_LONGER 1.25
#define NOTABLE_IDLE_S 10.0

static char *compare_waits(const DrillRun *before, const DrillRun *after, bool counts_idle_time)
{
    const Micros outage = after->result->accounts.outages.worst.worst;
    const double idle_before = before->result->metrics[METRIC_UNOWNED_PARTITION_S];
    const double idle = after->result->metrics[METRIC_UNOWNED_PARTITION_S];
    if ((double)outage > CLEARLY_LONGER * (double)before->result->accounts.outages.worst.worst)
        return g_strdup_printf("brings an outage of %s to %s", units_readable(outage).text,
                               drill_phrase(after->kind).text);
    if (counts_idle_time && idle > CLEARLY_LONGER * idle_before + NOTABLE_IDLE_S)
        return g_strdup_printf("idles %s partition-seconds instead of %s in %s", units_count(idle).text,
                               units_count(idle_before).text, drill_phrase(after->kind).text);
    return NULL;
}

static char *side_effect_on(const FixTest *test, const DrillRun *before, const DrillRun *after)
{
    if (before == NULL || after == NULL)
        return NULL;
    const VerdictCode code = after->result->verdict.code;
    const bool was_grave = verdict_is_grave(before->result->verdict.code);
    const bool is_graver =
        was_grave ? drill_run_is_catching_up(before) && !drill_run_is_catching_up(after) : true;
    if (after->kind == AS_WRITTEN && verdict_is_grave(code) && is_graver)
        return g_strdup_printf("makes the run as written end %s", verdict_word(code));
    /* To spare a slow member is no gain if all wait for it instead. More pods or a longer session have a
     * price in idle time that is worth paying. */
    return was_grave
               ? NULL
               : compare_waits(before, after, test->measure == MEASURE_EXPULSIONS && !test->tells_crash_cost);
}

char *fix_side_effect(const FixTest *test, const ServiceCheck *check, const ServiceCheck *fixed)
{
    char *side_effect = side_effect_on(test, check_drill(check, AS_WRITTEN), check_drill(fixed, AS_WRITTEN));
    if (side_effect == NULL && (test->drill == DRILL_CRASH || test->drill == DRILL_DEPLOY))
        side_effect = side_effect_on(test, check_drill(check, test->drill), check_drill(fixed, test->drill));
    return side_effect;
}
