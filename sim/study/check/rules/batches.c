/* Work that keeps a consumer away from poll for too long: a batch, one record, or a rebalance callback. */
#include "scenario/assumed.h"
#include "scenario/work_estimate.h"
#include "study/check/internal.h"

#define TIGHT_RECORD_S 0.1 /* where the real time is not known */
#define RARE 0.99
#define VERY_RARE 0.99999
#define SLOWDOWN_ROOM (1.2 * DRILL_SLOWDOWN)

static double batch_time_us(const Subject *subject)
{
    return estimate_full_batch_us(subject->audit->bench->calm, subject->spec);
}

/* A batch that takes `length_us` now is to fit three times, and to outlast a slow dependency if the traffic
 * would then fill it. A smaller batch comes first, as it costs nothing when a member hangs. */
static void offer_room_for_batch(Case *item, const Subject *subject, double length_us)
{
    const double limit = (double)spec_poll_limit(subject->spec);
    const double slowed_us = SLOWDOWN_ROOM * batch_time_us(subject);
    const bool fills = SLOWDOWN_ROOM * margin_of_rate(subject->audit->bench).load > 1;
    /* A limit under a second was meant in seconds. */
    if (limit >= SECOND) {
        case_edit_batch(item, 0, subject, limit / fmax(3 * length_us, fills ? slowed_us : 0));
        case_edit_batch(item, 1, subject, limit / fmax(10 * length_us, 2 * slowed_us));
    }
    case_edit_poll_limit(item, 2, subject, 2.1 * length_us);
    case_edit_poll_limit(item, 3, subject, slowed_us);
    case_edit_worker(item, 4, subject);
}

static void rests_on_batch(const Subject *subject, Finding *finding)
{
    finding_rests_on(subject->audit, finding, "processing batch_cost workers");
    finding_rests_on(subject->audit, finding, spec_poll_limit_key(subject->spec));
    if (estimate_full_batch(subject->audit->bench->calm, subject->spec) < subject->settings->max_poll_records)
        finding_rests_on(subject->audit, finding, "partitions count");
}

static void check_batch(const Subject *subject)
{
    const Audit *audit = subject->audit;
    const Play *backlog = audit_play(audit, DRILL_BACKLOG);
    const double length_us = batch_time_us(subject);
    const Micros limit = spec_poll_limit(subject->spec);
    const int64_t batch = estimate_full_batch(audit->bench->calm, subject->spec);
    const char *key = batch > 1 ? batch_key(subject->spec) : spec_poll_limit_key(subject->spec);
    const Proof by_margin = {DRILL_REST, .measure = MEASURE_BATCH_MARGIN, .demand = DEMAND_GAIN};
    g_autofree char *sum =
        g_strdup_printf("A full batch of %s takes %s, and %s allows %s.", units_count((double)batch).text,
                        units_readable(micros_round(length_us)).text, spec_poll_limit_key(subject->spec),
                        units_readable(limit).text);
    g_autofree char *processing = subject_place(subject, "processing");
    const bool stalls = backlog != NULL && backlog->status == STATUS_COMMITS_STALL;
    const bool expels = backlog != NULL ? play_expulsions(backlog) > 0 || stalls : length_us > (double)limit;
    Case *item = NULL;
    if (2 * length_us > (double)limit && expels) {
        item = case_open(subject, "batch-outlasts-poll", SEVERITY_ERROR, key,
                         (Proof){DRILL_BACKLOG, .measure = MEASURE_EXPULSIONS},
                         "%s Behind a backlog members are expelled%s.", sum,
                         stalls ? ", their commits fail, and the same batch comes back for ever"
                                : " again and again");
    } else if (2 * length_us > (double)limit) {
        item = case_open(subject, "batch-near-limit", SEVERITY_WARNING, key, by_margin,
                         "%s If records get %.0f%% slower behind a backlog, members are expelled.", sum,
                         fmax(100 * ((double)limit / length_us - 1), 1));
    } else if (document_is_assumed(audit->given, processing) &&
               micros_to_seconds(limit) < 2 * TIGHT_RECORD_S * (double)batch) {
        const Margin margin = margin_of_batched_record(audit->bench);
        if (margin.value < TIGHT_RECORD_S && !margin.is_floor)
            item = case_open(subject, "batch-near-limit", SEVERITY_WARNING, key, by_margin,
                             "Behind a backlog, members are expelled unless records average under %s: %s of "
                             "them must fit %s.",
                             units_readable(micros_round(margin.value * SECOND)).text,
                             units_count((double)batch).text, units_readable(limit).text);
    }
    if (item != NULL) {
        rests_on_batch(subject, item->finding);
        offer_room_for_batch(item, subject, fmax(length_us, (double)limit));
    }
}

/* With one record a poll, no setting is left that would make the batch safer. */
static void check_slow_dependency(const Subject *subject)
{
    const double length_us = DRILL_SLOWDOWN * batch_time_us(subject);
    const Micros limit = spec_poll_limit(subject->spec);
    const int64_t batch = estimate_full_batch(subject->audit->bench->calm, subject->spec);
    if (batch == 1 || 2 * length_us < (double)limit ||
        audit_find(subject->audit, "batch-outlasts-poll") != NULL ||
        audit_find(subject->audit, "batch-near-limit") != NULL)
        return;
    const Play *play = bench_play(subject->audit->bench, DRILL_SLOW_DEPENDENCY, 0);
    if (!play_ran(play) || subject_trouble(subject, play)->batch.length == 0)
        return;
    Case *item = case_open(
        subject, "slow-dependency-expels", SEVERITY_WARNING, batch_key(subject->spec),
        (Proof){DRILL_SLOW_DEPENDENCY, .measure = MEASURE_EXPULSIONS},
        "When a database or another dependency makes the work %d times slower, batches fill. One of %s then "
        "takes %s, and %s allows %s, so members are expelled and their batches repeated for as long as that "
        "lasts. It begins at %.1f times slower.",
        DRILL_SLOWDOWN, units_count((double)batch).text, units_readable(micros_round(length_us)).text,
        spec_poll_limit_key(subject->spec), units_readable(limit).text,
        (double)limit / batch_time_us(subject));
    rests_on_batch(subject, item->finding);
    offer_room_for_batch(item, subject, batch_time_us(subject));
}

static void offer_room_for_record(Case *item, const Subject *subject, Micros length)
{
    case_edit_poll_limit(item, 0, subject, 1.5 * (double)length);
    case_edit_poll_limit(item, 1, subject, 4 * (double)length);
    case_edit_worker(item, 2, subject);
}

static void check_own_record(const Subject *subject, const Play *own)
{
    const Absence *record = &subject_trouble(subject, own)->record;
    const bool is_stuck = own->status == STATUS_COMMITS_STALL;
    if (record->length == 0)
        return;
    Case *item = case_open(
        subject, "record-outlasts-poll", is_stuck ? SEVERITY_ERROR : SEVERITY_WARNING,
        spec_poll_limit_key(subject->spec),
        (Proof){AS_WRITTEN, .measure = MEASURE_EXPULSIONS, .demand = DEMAND_GAIN},
        "In the run as written %s %s one record for %s%s, and %s allows %s. It is expelled%s.",
        own->scenario->consumers[record->consumer].name, record->is_unfinished ? "hangs on" : "works on",
        units_readable(record->length).text, record->is_unfinished ? " without finishing it" : "",
        spec_poll_limit_key(subject->spec), units_readable(spec_poll_limit(subject->spec)).text,
        is_stuck ? ", and so is each next owner: the partition is stuck" : ", and its batch is repeated");
    /* No limit is long enough for a record that never ends, and a worker would only hide it. */
    if (!record->is_unfinished)
        offer_room_for_record(item, subject, record->length);
    else
        item->finding->advice =
            "put a time limit on every call that a record makes, so that it fails and does not hang";
}

static void check_own_batch(const Subject *subject, const Play *own)
{
    const Absence *batch = &subject_trouble(subject, own)->batch;
    const bool is_single = estimate_full_batch(subject->audit->bench->calm, subject->spec) == 1;
    if (batch->length == 0)
        return;
    Case *item = case_open(subject, "batch-outlasts-poll",
                           own->status == STATUS_COMMITS_STALL ? SEVERITY_ERROR : SEVERITY_WARNING,
                           is_single ? spec_poll_limit_key(subject->spec) : batch_key(subject->spec),
                           (Proof){AS_WRITTEN, .measure = MEASURE_EXPULSIONS, .demand = DEMAND_GAIN},
                           "In the run as written a consumer is away from poll for %s, where %s allows %s.",
                           units_readable(batch->length).text, spec_poll_limit_key(subject->spec),
                           units_readable(spec_poll_limit(subject->spec)).text);
    finding_rests_on(subject->audit, item->finding, "processing");
    offer_room_for_batch(item, subject, fmax((double)batch->length, batch_time_us(subject)));
}

/* One run may be too short to meet such a record. */
static void check_rare_record(const Subject *subject)
{
    const WorkModel *work = &subject->spec->work;
    const Micros length = MAX(distribution_quantile(&work->ordinary, VERY_RARE),
                              work->slow_share > 0 ? distribution_quantile(&work->slow, RARE) : 0);
    if (length <= spec_poll_limit(subject->spec))
        return;
    offer_room_for_record(
        case_open(
            subject, "record-outlasts-poll", SEVERITY_WARNING, spec_poll_limit_key(subject->spec),
            (Proof){DRILL_SLOW_RECORD, length, .measure = MEASURE_EXPULSIONS},
            "A record can take %s, and %s allows %s. Its consumer is expelled, and its batch is repeated.",
            units_readable(length).text, spec_poll_limit_key(subject->spec),
            units_readable(spec_poll_limit(subject->spec)).text),
        subject, length);
}

/* The Java client counts a callback against the poll interval. librdkafka does not, but the coordinator waits
 * no longer than that for a member to join again. */
static void check_callback(const Subject *subject, const char *key, const Distribution *callback)
{
    const Micros length = distribution_quantile(callback, RARE);
    const Micros limit = spec_poll_limit(subject->spec);
    if (length <= limit)
        return;
    Proof proof = {DRILL_CRASH, .measure = MEASURE_EXPULSIONS, .demand = DEMAND_NO_HARM};
    const Play *own = audit_play(subject->audit, AS_WRITTEN);
    if (own != NULL && play_expulsions(own) > 0)
        proof.drill = AS_WRITTEN;
    Case *item = case_open(
        subject, "callback-outlasts-poll",
        callback->mean_us > (double)limit ? SEVERITY_ERROR : SEVERITY_WARNING, key, proof,
        "The rebalance callback for %s partitions can take %s, and %s allows %s. A member that "
        "is in it for that long is expelled, which sets off the next rebalance.",
        callback == &subject->spec->on_revoked ? "revoked" : "assigned", units_readable(length).text,
        spec_poll_limit_key(subject->spec), units_readable(limit).text);
    finding_rests_on(subject->audit, item->finding, spec_poll_limit_key(subject->spec));
    case_edit_poll_limit(item, 0, subject, 1.5 * (double)length + batch_time_us(subject));
    case_edit(item, 1, subject, key,
              units_exact(round_down_plainly((double)MIN(limit / 6, 5 * SECOND))).text);
    case_remark(item, 1, "That is a change to your code: move the slow work out of the callback.");
}

void diagnose_batches(const Subject *subject)
{
    const Play *own = audit_play(subject->audit, AS_WRITTEN);
    check_callback(subject, "on_revoked", &subject->spec->on_revoked);
    check_callback(subject, "on_assigned", &subject->spec->on_assigned);
    if (subject->spec->workers > 0)
        return;
    check_batch(subject);
    if (own != NULL) {
        check_own_record(subject, own);
        check_own_batch(subject, own);
    }
    check_slow_dependency(subject);
    if (audit_find(subject->audit, "batch-outlasts-poll") == NULL)
        check_rare_record(subject);
}
