/* Each code of a verdict in words: the rest of a headline that begins with the code's word, and an
 * explanation. */
#pragma once

#include "observe/result.h"
#include "report/page/prose.h"

typedef struct Telling {
    const RunResult *result;
    GString *headline; /* it already holds the code's word */
    GString *detail;   /* it may stay empty */
} Telling;

/* group_findings.c has those about the group and its members. */
void tell_double_ownership(const Telling *telling);
void tell_fatal_error(const Telling *telling);
void tell_shut_out(const Telling *telling);
void tell_stuck(const Telling *telling);
void tell_unsettled(const Telling *telling);
void tell_flapping(const Telling *telling);
void tell_unfinished(const Telling *telling);
void tell_no_harm(const Telling *telling);

/* record_findings.c has those that apply only to a result with accounts. */
void tell_lost(const Telling *telling);
void tell_livelock(const Telling *telling);
void tell_nothing_processed(const Telling *telling);
void tell_behind(const Telling *telling);
void tell_stalled(const Telling *telling);
void tell_skipped(const Telling *telling);
void tell_outage(const Telling *telling);
void tell_recovered(const Telling *telling);
void tell_skipped_at_start(const Telling *telling);

/* failure_findings.c has those about records that fail. */
void tell_blocked(const Telling *telling);
void tell_given_up(const Telling *telling);

static inline Text telling_moment(const Telling *telling, Micros time)
{
    return prose_time(telling->result->lineup, time);
}

/* Adds to the explanation what came just before the spell, if anything did. */
void telling_add_cause(const Telling *telling, const Spell *spell);

/* Adds the consumer that has been away from poll for most of the last `trouble_s`, since it is what the
 * others wait for. Returns whether there is one. */
bool telling_add_hung_consumer(const Telling *telling, double trouble_s);

/* Whether the delay is that of the records that waited through the worst outage, and so is told with it. */
static inline bool delay_is_of_outage(const RunResult *result, const Spell *delay)
{
    return spells_overlap(delay, &result->accounts.outages.worst);
}
