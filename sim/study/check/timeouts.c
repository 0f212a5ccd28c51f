/* Members that are expelled in a simulation, or soon would be. */
#include "scenario/assumed.h"
#include "study/check/internal.h"

#define TIGHT_RECORD_S 0.1 /* where the real time is not known */
#define RARE 0.99

static const char *batch_key(const ConsumerSpec *spec)
{
    return spec->behaviour.fetches_in_background ? "batch" : "max.poll.records";
}

/* 1, 2, 5, 10, ... */
static int64_t round_down(double number)
{
    const double grain = pow(10, floor(log10(fmax(number, 1))));
    return (int64_t)(grain * (number >= 5 * grain ? 5 : number >= 2 * grain ? 2 : 1));
}

static void offer_poll_limit(Case *item, int remedy, const Subject *subject, double length_us)
{
    const Micros limit = micros_round(fmin(ceil(length_us / (double)MINUTE) * (double)MINUTE, (double)DAY));
    if (subject->spec->behaviour.has_heartbeat_thread) {
        case_edit_number(item, remedy, subject, "max.poll.interval.ms", limit / MILLISECOND);
        if (subject->spec->behaviour.request_timeout_bounds_join &&
            subject->settings->request_timeout <= limit)
            case_edit_number(item, remedy, subject, "request.timeout.ms", (limit + 5 * SECOND) / MILLISECOND);
    } else {
        case_edit_session(item, remedy, subject, limit);
    }
}

/* So that a batch which takes `length_us` now would fit three times. */
static void offer_smaller_batch(Case *item, const Subject *subject, double length_us)
{
    const int64_t batch = drill_full_batch(subject->audit->bench->calm, subject->spec);
    const double fitting = (double)batch * (double)spec_poll_limit(subject->spec) / (3 * length_us);
    /* A limit under a second was meant in seconds. */
    if (batch > 1 && fitting >= 1 && spec_poll_limit(subject->spec) >= SECOND)
        case_edit_number(item, 0, subject, batch_key(subject->spec), round_down(fitting));
    offer_poll_limit(item, 1, subject, 2 * length_us);
}

static void rests_on_batch(const Subject *subject, Finding *finding)
{
    finding_rests_on(subject->audit, finding, "processing batch_cost workers");
    finding_rests_on(subject->audit, finding, spec_poll_limit_key(subject->spec));
    if (drill_full_batch(subject->audit->bench->calm, subject->spec) < subject->settings->max_poll_records)
        finding_rests_on(subject->audit, finding, "partitions count");
}

static void check_batch(const Subject *subject)
{
    const Audit *audit = subject->audit;
    const Play *backlog = audit_play(audit, DRILL_BACKLOG);
    const double length_us = drill_batch_time_us(subject->audit->bench->calm, subject->spec);
    const Micros limit = spec_poll_limit(subject->spec);
    const int64_t batch = drill_full_batch(audit->bench->calm, subject->spec);
    const char *key = batch > 1 ? batch_key(subject->spec) : spec_poll_limit_key(subject->spec);
    const Proof by_margin = {DRILL_REST, .measure = MEASURE_BATCH_MARGIN, .demand = DEMAND_GAIN};
    g_autofree char *sum =
        g_strdup_printf("A full batch of %s takes %s, and %s allows %s.", units_count((double)batch).text,
                        units_readable(micros_round(length_us)).text, spec_poll_limit_key(subject->spec),
                        units_readable(limit).text);
    g_autofree char *processing = subject_place(subject, "processing");
    Case *item = NULL;
    if (backlog == NULL || subject->spec->workers > 0)
        return;
    if (2 * length_us > (double)limit &&
        (play_expulsions(backlog) > 0 || backlog->status == STATUS_COMMITS_STALL)) {
        item = case_open(subject, "batch-outlasts-poll", SEVERITY_ERROR, key,
                         (Proof){DRILL_BACKLOG, .measure = MEASURE_EXPULSIONS},
                         "%s Behind a backlog members are expelled%s.", sum,
                         backlog->status == STATUS_COMMITS_STALL
                             ? ", their commits fail, and the same batch comes back for ever"
                             : " again and again");
    } else if (2 * length_us > (double)limit) {
        item = case_open(subject, "batch-near-limit", SEVERITY_WARNING, key, by_margin,
                         "%s If records get %.0f%% slower behind a backlog, members are expelled.", sum,
                         fmax(100 * ((double)limit / length_us - 1), 1));
    } else if (document_is_assumed(audit->given, processing) &&
               audit->batched_record.value < TIGHT_RECORD_S && !audit->batched_record.is_floor) {
        item = case_open(
            subject, "batch-near-limit", SEVERITY_WARNING, key, by_margin,
            "Behind a backlog, members are expelled unless records average under %s: %s of them must fit %s.",
            units_readable(micros_round(audit->batched_record.value * SECOND)).text,
            units_count((double)batch).text, units_readable(limit).text);
    }
    if (item != NULL) {
        rests_on_batch(subject, item->finding);
        offer_smaller_batch(item, subject, fmax(length_us, (double)limit));
    }
}

static void report_pause(const Subject *subject, Micros length, const char *what, Proof proof)
{
    const Micros heartbeat = spec_heartbeat(subject->scenario, subject->spec);
    proof.tells_crash_cost = true;
    Case *item = case_open(
        subject, "pause-outlasts-session", SEVERITY_WARNING, session_key(subject->spec), proof,
        "%s of %s stops heartbeats for longer than the session of %s allows, and the member is expelled.",
        what, units_readable(length).text,
        units_readable(spec_session(subject->scenario, subject->spec)).text);
    case_edit_session(item, 0, subject, length + length / 4 + heartbeat);
    case_edit_session(item, 1, subject, 2 * length + heartbeat);
}

static void report_record(const Subject *subject, Micros length, bool is_stuck, Proof proof)
{
    Case *item = case_open(
        subject, "record-outlasts-poll", is_stuck ? SEVERITY_ERROR : SEVERITY_WARNING,
        spec_poll_limit_key(subject->spec), proof,
        "A record can take %s, and %s allows %s. Its consumer is expelled%s.", units_readable(length).text,
        spec_poll_limit_key(subject->spec), units_readable(spec_poll_limit(subject->spec)).text,
        is_stuck ? ", and so is each next owner: the partition is stuck" : ", and its batch is repeated");
    offer_poll_limit(item, 0, subject, 1.5 * (double)length);
    offer_poll_limit(item, 1, subject, 4 * (double)length);
}

/* The longest incidents that cost one of these consumers its place in the scenario's own run. */
static void check_own_run(const Subject *subject, const Play *own)
{
    Incident silence = {0};
    Incident work = {0};
    for (guint i = 0; i < own->result->episodes->len; i++) {
        const Episode *episode = &g_array_index(own->result->episodes, Episode, i);
        Incident root = episode->departure.root;
        const bool is_silence = root.kind == TRACE_PAUSED || root.kind == TRACE_NETWORK_CUT;
        if (!root.known || (!is_silence && root.kind != TRACE_BUSY) || root.length == NEVER ||
            (!episode->departure.poll_timeout && episode->departure.cause != CAUSE_SESSION_EXPIRED) ||
            scenario_process_of(own->scenario, episode->consumer)->entry->first_consumer !=
                subject->entry->first_consumer)
            continue;
        if (root.length > (is_silence ? silence : work).length)
            *(is_silence ? &silence : &work) = root;
    }
    const Proof proof = {AS_WRITTEN, .measure = MEASURE_EXPULSIONS, .demand = DEMAND_GAIN};
    const bool is_stuck = own->status == STATUS_COMMITS_STALL;
    if (silence.known)
        report_pause(subject, silence.length, silence.kind == TRACE_PAUSED ? "A pause" : "A network cut",
                     proof);
    if (work.known && work.cause == CAUSE_SLOW_RECORD)
        report_record(subject, work.length, is_stuck, proof);
    else if (work.known && audit_find(subject->audit, "batch-outlasts-poll") == NULL)
        offer_smaller_batch(
            case_open(subject, "batch-outlasts-poll", is_stuck ? SEVERITY_ERROR : SEVERITY_WARNING,
                      spec_poll_limit_key(subject->spec), proof,
                      "In the run as written a consumer is away from poll for %s, where %s allows %s.",
                      units_readable(work.length).text, spec_poll_limit_key(subject->spec),
                      units_readable(spec_poll_limit(subject->spec)).text),
            subject, (double)work.length);
}

static void check_waiting(const Subject *subject, const Play *own)
{
    const Episode *longest = NULL;
    for (guint i = 0; i < own->result->episodes->len; i++) {
        const Episode *episode = &g_array_index(own->result->episodes, Episode, i);
        if (episode->awaited_for.known && episode->awaited_for.kind == TRACE_BUSY &&
            episode->rebalancing > (longest != NULL ? longest->rebalancing : MINUTE))
            longest = episode;
    }
    if (longest == NULL || audit_find(subject->audit, "batch-outlasts-poll") != NULL ||
        audit_find(subject->audit, "record-outlasts-poll") != NULL)
        return;
    const bool is_classic = subject->settings->group_protocol == PROTOCOL_CLASSIC;
    const int64_t batch = drill_full_batch(subject->audit->bench->calm, subject->spec);
    const bool is_batch = longest->awaited_for.cause == CAUSE_BATCH && batch > 1;
    Case *item = case_open(subject, "slow-member-stalls-group", SEVERITY_WARNING,
                           is_batch ? batch_key(subject->spec) : STRATEGY,
                           (Proof){AS_WRITTEN, .measure = MEASURE_IDLE, .demand = DEMAND_GAIN},
                           "In the run as written a rebalance waits %s for one member to come back to poll.",
                           units_readable(longest->rebalancing).text);
    finding_rests_on(subject->audit, item->finding, "processing");
    if (is_batch)
        case_edit_number(item, 0, subject, batch_key(subject->spec), round_down((double)batch / 5));
    if (is_classic)
        case_edit_cooperative(item, 1, subject);
}

/* One run may be too short to meet them. */
static void check_rare_incidents(const Subject *subject)
{
    const Audit *audit = subject->audit;
    const ConsumerSpec *spec = subject->spec;
    Micros pause = subject->entry->faults[FAULT_PAUSE].every > 0
                       ? distribution_quantile(&subject->entry->faults[FAULT_PAUSE].length, RARE)
                       : 0;
    for (int i = 0; i < spec->gc_count; i++)
        pause = MAX(pause, distribution_quantile(&spec->gc[i].pause, RARE));
    if (pause > spec_session(subject->scenario, spec) - spec_heartbeat(subject->scenario, spec) &&
        micros_to_seconds(pause) > audit->pause.value)
        report_pause(subject, pause, "A pause",
                     (Proof){DRILL_PAUSES, pause, .measure = MEASURE_EXPULSIONS, .or_drop = true});
    const Micros record = MAX(distribution_quantile(&spec->work.ordinary, 0.99999),
                              spec->work.slow_share > 0 ? distribution_quantile(&spec->work.slow, RARE) : 0);
    if (record > spec_poll_limit(spec) && spec->workers == 0 &&
        audit_find(audit, "batch-outlasts-poll") == NULL)
        report_record(subject, record, false,
                      (Proof){DRILL_SLOW_RECORD, record, .measure = MEASURE_EXPULSIONS});
}

void diagnose_timeouts(Audit *audit)
{
    const Scenario *scenario = audit->bench->scenario;
    const Play *own = audit_play(audit, AS_WRITTEN);
    for (int i = 0; i < scenario->entry_count; i++) {
        const Subject subject = subject_of(audit, &scenario->entries[i]);
        check_batch(&subject);
        if (own != NULL) {
            check_own_run(&subject, own);
            check_waiting(&subject, own);
        }
        check_rare_incidents(&subject);
    }
}
