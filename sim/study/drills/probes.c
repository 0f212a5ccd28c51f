/* The probes: drills that are set up to answer one question, such as how slow a record may be. */
#include "kafka/pitfalls.h"
#include "scenario/in_force.h"
#include "scenario/work_estimate.h"
#include "study/drills/draft.h"

#define QUICKEST_RECORD 10 /* microseconds, in a flood */
#define SETTLING (15 * SECOND)

enum { PAUSE_PHASES = 4, FLOOD_BATCHES = 10, FLOOD_RECORDS = 500, FLOOD_FLUSHES = 4, FEW_PODS = 8 };

/* A queue for a dependency forms only when all consumers are behind, so it is no part of one's own speed. */
static void leave_queue_out(DrillDraft *draft, const EntrySpec *entry)
{
    if (entry->spec->dependency == NULL)
        return;
    derive_unset(draft->document, in_entry(entry->name), "calls");
    draft_set_length(draft, in_entry(entry->name), "processing",
                     micros_round(estimate_attempt_us(entry->spec)));
}

/* Where batches do not set its length, a flood is too short to average rare slow records and back-offs out.
 * One of them would pass for the time of fetches and commits, so each record gets the mean instead. */
static void even_rare_work_out(DrillDraft *draft, const EntrySpec *entry)
{
    const ConsumerSpec *spec = entry->spec;
    const bool has_rare_work = spec->failure_share > 0 || spec->work.slow_share > 0;
    if (!has_rare_work || spec->framework.kind != FRAMEWORK_NONE || spec_polls_while_working(spec) ||
        (spec_has_poll_limit(spec) && spec->settings.max_poll_records > 1))
        return;
    derive_unset(draft->document, in_entry(entry->name), "failure_share");
    derive_unset(draft->document, in_entry(entry->name), "slow_records");
    draft_set_length(draft, in_entry(entry->name), "processing", micros_round(estimate_record_work_us(spec)));
}

/* These probes time the work that they set, and no other. */
static void leave_other_work_out(DrillDraft *draft, const EntrySpec *entry)
{
    draft_leave_callbacks_out(draft, entry);
    derive_unset(draft->document, in_entry(entry->name), "calls");
    derive_unset(draft->document, in_entry(entry->name), "failure_share");
    derive_unset(draft->document, in_entry(entry->name), "on_commit");
}

/* The run lasts for some batches, behind more records than can be read in that time. */
void draft_flood(DrillDraft *draft)
{
    const Scenario *scenario = draft->scenario;
    double length_us = (double)SECOND;
    double quickest_us = HUGE_VAL;
    for (const EntrySpec *entry = NULL; next_starting_entry(scenario, &entry);) {
        const double batch_us =
            estimate_batch_us(entry->spec, (double)estimate_full_batch(scenario, entry->spec)) /
            estimate_slowest_factor(entry->spec);
        const double record_us = batch_us / (double)estimate_full_batch(scenario, entry->spec);
        length_us = fmax(length_us, fmax(FLOOD_BATCHES * batch_us, FLOOD_RECORDS * record_us));
        if (entry->spec->framework.connect.on_commit.mean_us > 0)
            length_us =
                fmax(length_us, FLOOD_FLUSHES * (double)entry->spec->framework.connect.flush_interval);
        quickest_us = fmin(quickest_us, fmax(record_us, QUICKEST_RECORD));
        draft_leave_callbacks_out(draft, entry);
        /* Every topic has the same backlog, so a flood would not show their records in the traffic's mix. */
        if (entry->spec->work_by_topic != NULL)
            draft_set_length(draft, in_entry(entry->name), "processing",
                             micros_round(entry->spec->work.ordinary.mean_us));
        leave_queue_out(draft, entry);
        even_rare_work_out(draft, entry);
        if (record_us < QUICKEST_RECORD)
            draft_set_length(draft, in_entry(entry->name), "processing",
                             (Micros)QUICKEST_RECORD * estimate_working_threads(entry->spec));
    }
    const Micros length = micros_round(fmin(length_us, (double)(2 * HOUR)));
    const Micros warmup = drill_time_to_join(scenario) + length / 4;
    draft_begin_behind(
        draft, (int64_t)(1.5 * (double)(warmup + length) / quickest_us) + 2 * drill_largest_batch(scenario),
        false);
    draft->warmup = draft->at = warmup;
    draft->length = length;
}

/* A member's timers do not depend on how many others there are, so a few pods show a margin as well as all.
 */
static void keep_few_pods(DrillDraft *draft, const EntrySpec *entry)
{
    if (entry->count > FEW_PODS)
        derive_set(draft->document, in_entry(entry->name), "count", value_of_number(FEW_PODS));
}

static void add_pod(DrillDraft *draft, const EntrySpec *entry, Micros after)
{
    const int count = MIN(entry->count, FEW_PODS);
    const Scope event = draft_add_event(draft, EVENT_SCALE, entry->name, after);
    derive_set(draft->document, in_entry(entry->name), "count", value_of_number(count));
    derive_set(draft->document, event, "count", value_of_number(count + 1));
    draft_set_length(draft, event, "startup", 0);
}

/* Some libraries meet a limit only if a rebalance waits for their work, so for them one begins once the group
 * has surely formed. */
static void rebalance_if_limited_there(DrillDraft *draft, const EntrySpec *entry)
{
    if (spec_is_limited_in_rebalance(entry->spec))
        add_pod(draft, entry, drill_time_to_join(draft->scenario));
}

void draft_slow_join(DrillDraft *draft)
{
    for (const EntrySpec *entry = NULL; next_starting_entry(draft->scenario, &entry);) {
        if (!entry->spec->behaviour.request_timeout_bounds_join)
            continue;
        draft_set_length(draft, in_entry(entry->name), "on_revoked", draft->options->amount);
        add_pod(draft, entry, 0);
    }
    draft->length = 2 * draft->options->amount;
    draft->aftermath = SETTLING;
}

void draft_slow_record(DrillDraft *draft)
{
    draft_begin_behind(draft, 1, false);
    for (const EntrySpec *entry = NULL; next_starting_entry(draft->scenario, &entry);) {
        keep_few_pods(draft, entry);
        leave_other_work_out(draft, entry);
        draft_set_length(draft, in_entry(entry->name), "processing", 0);
        draft_set_length(draft, draft_add_event(draft, EVENT_STALL, entry->name, 1), "for",
                         draft->options->amount);
        rebalance_if_limited_there(draft, entry);
    }
    draft->length = drill_time_to_join(draft->scenario) + draft->options->amount + SETTLING;
}

void draft_slow_batch(DrillDraft *draft)
{
    const int64_t batch = drill_largest_batch(draft->scenario);
    draft_begin_behind(draft, 2 * batch, false);
    for (const EntrySpec *entry = NULL; next_starting_entry(draft->scenario, &entry);) {
        /* With more partitions each, a batch that the fetches limit would grow. */
        if (estimate_full_batch(draft->scenario, entry->spec) == entry->spec->settings.max_poll_records)
            keep_few_pods(draft, entry);
        leave_other_work_out(draft, entry);
        draft_set_length(draft, in_entry(entry->name), "processing", draft->options->amount);
        rebalance_if_limited_there(draft, entry);
    }
    draft->length = drill_time_to_join(draft->scenario) + 2 * batch * draft->options->amount + SETTLING;
}

/* A member sends a heartbeat as it wakes, so the gaps put each next pause at another point between two. A
 * quiet time is the worst, as commits renew the session too. */
void draft_pauses(DrillDraft *draft)
{
    for (int i = 0; i < draft->scenario->topic_count; i++)
        derive_unset(draft->document, in_topic(draft->scenario->topics[i].name), "rate");
    for (const EntrySpec *entry = NULL; next_starting_entry(draft->scenario, &entry);) {
        const Micros heartbeat = spec_heartbeat(draft->scenario, entry->spec);
        Micros after = 0;
        keep_few_pods(draft, entry);
        for (int phase = PAUSE_PHASES; phase >= 0; phase--) {
            draft_set_length(draft, draft_add_event(draft, EVENT_PAUSE, entry->name, after), "for",
                             draft->options->amount);
            after += draft->options->amount + heartbeat + heartbeat * phase / PAUSE_PHASES - heartbeat / 50;
        }
        draft->length = MAX(draft->length, after);
    }
    draft->aftermath = SETTLING;
}

/* In a pod of every entry a record holds its thread up, and the kill comes after an automatic commit. */
void draft_busy_crash(DrillDraft *draft)
{
    Micros interval = 0;
    for (const EntrySpec *entry = NULL; next_starting_entry(draft->scenario, &entry);)
        interval = MAX(interval, entry->spec->settings.auto_commit_interval);
    draft->length = 2 * MIN(interval, MINUTE) + SECOND;
    const char *victim = draft_victim(draft);
    for (const EntrySpec *entry = NULL; next_starting_entry(draft->scenario, &entry);) {
        const char *name = scenario_replica(draft->scenario, entry, 0)->name;
        for (int replica = 0; replica < entry->count; replica++)
            if (g_str_equal(scenario_replica(draft->scenario, entry, replica)->name, victim))
                name = victim;
        draft_set_length(draft, draft_add_event(draft, EVENT_STALL, name, 0), "for", 2 * draft->length);
        draft_add_event(draft, EVENT_CRASH, name, draft->length);
    }
}

void draft_restart_and_failover(DrillDraft *draft)
{
    draft_restart(draft);
    draft->at += draft->length + SETTLING;
    draft_coordinator(draft);
}

void draft_growth(DrillDraft *draft)
{
    const Scenario *scenario = draft->scenario;
    int number = 0;
    for (const EntrySpec *entry = NULL; next_starting_entry(scenario, &entry);) {
        const Micros refresh = spec_topic_refresh(entry->spec) *
                               (pitfalls_of(entry->spec->release)->watches_in_two_steps ? 2 : 1);
        draft->length = CLAMP(refresh, draft->length, MAX(draft->length, HOUR));
        if (entry->spec->settings.offset_reset == RESET_LATEST)
            number = entry->spec->topics.topics[0];
    }
    derive_unset(draft->document, in_topic(draft->scenario->topics[number].name), "weights");
    const Scope event = draft_add_event(draft, EVENT_ADD_PARTITIONS, NULL, 0);
    derive_set(draft->document, event, "topic", value_of_text(scenario->topics[number].name));
    derive_set(draft->document, event, "partitions",
               value_of_number(traffic_most_partitions(&scenario->topics[number].traffic) + 1));
}

/* The group's forming counts, as that is when Kafka turns consumers away. */
void draft_rest(DrillDraft *draft)
{
    draft->length = 2 * draft->warmup + drill_patience(draft->scenario);
    draft->warmup = draft->at = draft->aftermath = 0;
}
