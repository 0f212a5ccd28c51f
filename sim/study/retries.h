/* What a consumer's retries come to when a record keeps failing. These figures size drills and fixes. Whether
 * a member is expelled is for a run to say, since that differs between releases of a framework. */
#pragma once

#include "scenario/document.h"

/* Whether the scenario gives the consumer a framework, retries, or something that can fail. Of any other
 * consumer, a failing dependency would show only rebalsim's own defaults. */
bool retries_are_known(const Document *document, const EntrySpec *entry);

/* Whether a back-off keeps the polling thread from poll. */
bool retries_sleep(const ConsumerSpec *spec);

/* Whether no poll comes between the attempts at a record, so that its back-offs add up. */
bool retries_add_up(const ConsumerSpec *spec);

/* Whether the records of a batch are retried one after the other, with no poll between them either. */
bool retries_add_up_over_batch(const ConsumerSpec *spec);

/* The course of one record that always fails. It is followed until its last attempt, or for a day. */
typedef struct RetryCourse {
    Micros length;      /* of all its attempts and back-offs */
    Micros away;        /* the longest that the thread then stays away from poll */
    Micros away_begins; /* counted from the first attempt */
} RetryCourse;

/* The course also ends with the first stretch away from poll that reaches `enough`. */
RetryCourse retries_course(const ConsumerSpec *spec, Micros enough);
