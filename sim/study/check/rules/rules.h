/* The rules of `check`. A rule reads a service's settings and runs, raises a finding, and proposes fixes for
 * it (proposals.h). It never judges a fix itself. Those on records that fail are in ../retries/, and those on
 * what only some libraries do are in ../libraries/.
 *
 * To add one, write a function rule_NAME in the file of its topic, and call it from that file's function
 * below; a new file also gets a row in a table of rules.c. Its id gets a row in finding_kinds.c and in
 * docs/check.md. A rule is applied again to the service with each fix, so it keeps no state, and any drill
 * that it asks for may have no result. */
#pragma once

#include "study/check/proposals.h"

/* Applies every rule. The standard drills must have been run. */
void rules_apply(ServiceCheck *check);

/* These are applied to each entry, and to each event that has settings of its own. */
void rules_of_release(const Subject *subject);
void rules_of_timeouts(const Subject *subject);
void rules_of_assignors(const Subject *subject);
void rules_of_new_partitions(const Subject *subject);
void rules_of_static_ids(const Subject *subject);
void rules_of_commits(const Subject *subject);

/* These are applied to each entry. */
void rules_of_batches(const Subject *subject);
void rules_of_rejoins(const Subject *subject);
void rules_of_habits(const Subject *subject);
void rules_of_broker_crashes(const Subject *subject);
void rules_of_backoffs(const Subject *subject);
void rules_of_deploys(const Subject *subject);
void rules_of_sessions(const Subject *subject);

/* These are applied to the service as a whole. */
void rules_of_groups(ServiceCheck *check);
void rules_of_failures(ServiceCheck *check);
void rules_of_failing_records(ServiceCheck *check);
void rules_of_uneven_load(ServiceCheck *check);
void rules_of_capacity(ServiceCheck *check);
void rules_of_targets(ServiceCheck *check);
void rules_of_verdicts(ServiceCheck *check);
void rules_of_outages(ServiceCheck *check);

/* The time that one of its records takes at worst, but for the very rarest. */
Micros subject_slowest_record(const Subject *subject);

/* Raises the finding for a consumer that a record's last failure has stopped in that run. */
void report_stopping_record(const Subject *failed, const DrillRun *run);
