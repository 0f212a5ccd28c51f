/* The drill and the probes in which records fail. */
#include "scenario/in_force.h"
#include "scenario/work_estimate.h"
#include "study/drills/draft.h"
#include "study/retries.h"

/* Each failed attempt is played by itself, so an outage is no longer than it must be. */
#define SHORTEST_OUTAGE (10 * SECOND)
#define LONGEST_OUTAGE (2 * HOUR)
#define AFTER_LAST_SLEEP (15 * SECOND)
#define JOIN_INTO_SLEEP (2 * SECOND)

enum { LIMITS_FOR_BATCHES_TO_FILL = 4, RECORDS_TO_MEET = 3 };

/* A stretch away from poll is followed until it is well past the limit. */
static RetryCourse course_past_limit(const ConsumerSpec *spec)
{
    return retries_course(spec, spec_poll_limit(spec) + MINUTE);
}

static bool next_retrying_entry(const DrillDraft *draft, const EntrySpec **entry)
{
    while (next_starting_entry(draft->scenario, entry))
        if (retries_are_known(draft->original, *entry))
            return true;
    return false;
}

/* It lasts through the longest sleep, and where back-offs add up over a batch, until batches have filled. */
static double outage_us(const Scenario *scenario, const ConsumerSpec *spec)
{
    const RetryCourse course = course_past_limit(spec);
    const double limit_us = (double)spec_poll_limit(spec);
    double length_us = (double)(course.away_begins + course.away);
    if (retries_add_up_over_batch(spec) && spec->retry.backoff > 0 &&
        (double)course.away * (double)estimate_full_batch(scenario, spec) > limit_us)
        length_us = fmax(length_us, LIMITS_FOR_BATCHES_TO_FILL * limit_us);
    double rate = 0;
    for (int i = 0; i < spec->topics.count; i++)
        rate += scenario->topics[spec->topics.topics[i]].traffic.rate;
    return length_us + (rate > 0 ? RECORDS_TO_MEET * (double)SECOND / rate : 0);
}

void draft_failing_dependency(DrillDraft *draft)
{
    double length_us = 0;
    for (const EntrySpec *entry = NULL; next_retrying_entry(draft, &entry);)
        length_us = fmax(length_us, outage_us(draft->scenario, entry->spec));
    draft->length = micros_align_up(micros_round(fmin(length_us, (double)LONGEST_OUTAGE)), SHORTEST_OUTAGE,
                                    SHORTEST_OUTAGE);
    for (const EntrySpec *entry = NULL; next_retrying_entry(draft, &entry);)
        draft_set_length(draft, draft_add_event(draft, EVENT_FAIL, entry->name, 0), "for", draft->length);
    g_string_printf(draft->description, "every record fails for %s", units_readable(draft->length).text);
}

/* One record of the first partition of the entry's first topic fails, that often or with 0 always. */
static void add_poison(DrillDraft *draft, const EntrySpec *entry, int64_t offset, int fails)
{
    derive_failing_record(draft->document, draft->scenario->topics[entry->spec->topics.topics[0]].name,
                          offset, fails);
    derive_unset(draft->document, in_entry(entry->name), "failure_share");
    draft_leave_callbacks_out(draft, entry);
}

void draft_failing_record(DrillDraft *draft)
{
    draft_begin_behind(draft, 1, false);
    for (const EntrySpec *entry = NULL; next_retrying_entry(draft, &entry);) {
        const RetryCourse course = course_past_limit(entry->spec);
        add_poison(draft, entry, 0, 0);
        /* The polls and fetches between attempts take time too. */
        draft->length = MAX(draft->length,
                            2 * course.away_begins + MIN(course.away, spec_poll_limit(entry->spec) + MINUTE));
    }
    draft->length += drill_time_to_join(draft->scenario) + AFTER_LAST_SLEEP;
}

void draft_late_failure(DrillDraft *draft)
{
    draft_begin_behind(draft, 2 * drill_largest_batch(draft->scenario), false);
    for (const EntrySpec *entry = NULL; next_retrying_entry(draft, &entry);) {
        const double batch_us = estimate_full_batch_us(draft->scenario, entry->spec);
        add_poison(draft, entry, estimate_full_batch(draft->scenario, entry->spec) - 1, 1);
        /* The partition's turn may come after that of the consumer's others. */
        const double turns =
            2 * ceil((double)spec_partitions(draft->scenario, entry->spec) / (entry->count * entry->threads));
        draft->length = MAX(draft->length, micros_round(fmin(turns * batch_us, (double)LONGEST_OUTAGE)) +
                                               spec_poll_limit(entry->spec));
    }
    draft->length += drill_time_to_join(draft->scenario) + AFTER_LAST_SLEEP;
}

void draft_failing_join(DrillDraft *draft)
{
    draft_failing_record(draft);
    for (const EntrySpec *entry = NULL; next_retrying_entry(draft, &entry);) {
        const Micros after = drill_time_to_join(draft->scenario) +
                             course_past_limit(entry->spec).away_begins + JOIN_INTO_SLEEP;
        const Scope event = draft_add_event(draft, EVENT_SCALE, entry->name, after);
        derive_set(draft->document, in_entry(entry->name), "count", value_of_number(entry->count));
        derive_set(draft->document, event, "count", value_of_number(entry->count + 1));
        draft_set_length(draft, event, "startup", 0);
    }
}
