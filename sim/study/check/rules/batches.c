/* Work that keeps a consumer away from poll for too long: a batch, one record, or a rebalance callback. */
#include "scenario/assumed.h"
#include "scenario/in_force.h"
#include "scenario/override/value.h"
#include "scenario/work_estimate.h"
#include "study/check/fixes/remedies.h"
#include "study/check/load.h"
#include "study/check/margins.h"
#include "study/check/rules/rules.h"

#define TIGHT_RECORD_S 0.1 /* less for a record is tight, where its real time is not known */
#define RARE_QUANTILE 0.99
#define VERY_RARE_QUANTILE 0.99999
#define SLOWDOWN_ROOM (1.2 * DRILL_SLOWDOWN)

static void explain_silence(const Subject *subject, Finding *finding)
{
    const char *sentence = pitfalls_of(subject->spec->release)->silent_work;
    if (sentence != NULL && !subject->spec->behaviour.has_heartbeat_thread)
        finding_explain_once(finding, "silence", sentence);
}

/* A batch that takes `length_us` now is to fit three times, and to outlast a slow dependency if the traffic
 * would then fill it. A smaller batch comes first, as it costs nothing when a member hangs. */
static void propose_room_for_batch(Proposals *fixes, const Subject *subject, double length_us)
{
    const double limit = (double)spec_poll_limit(subject->spec);
    const double slowed_us = SLOWDOWN_ROOM * subject_full_batch_us(subject);
    const bool fills = SLOWDOWN_ROOM * service_capacity(subject->check->service).load > 1;
    const int first = propose_awaiting(fixes, 0, subject) ? 1 : 0;
    explain_silence(subject, fixes->finding);
    /* A limit under a second was surely meant in seconds, and then the batch is not what is wrong. */
    if (limit >= SECOND) {
        propose_smaller_batch(fixes, first, subject, limit / fmax(3 * length_us, fills ? slowed_us : 0));
        propose_smaller_batch(fixes, first + 1, subject, limit / fmax(10 * length_us, 2 * slowed_us));
    }
    propose_poll_limit(fixes, first + 2, subject, 2.1 * length_us);
    propose_poll_limit(fixes, first + 3, subject, slowed_us);
    propose_worker(fixes, first + 4, subject);
}

static void rests_on_batch(const Subject *subject, Finding *finding)
{
    finding_rests_on(subject->check, finding, "processing batch_cost workers");
    finding_rests_on(subject->check, finding, spec_poll_limit_key(subject->spec));
    if (subject_full_batch(subject) < subject->settings->max_poll_records)
        finding_rests_on(subject->check, finding, "partitions count");
}

/* Says what else than a consumer's own processing goes into the time between two polls. */
static void explain_batch(const Subject *subject, Finding *finding)
{
    const ConsumerSpec *spec = subject->spec;
    const double alone_us = estimate_batch_us(spec, (double)subject_full_batch(subject));
    g_autofree char *sentence = NULL;
    if (spec->dependency != NULL && subject_full_batch_us(subject) > alone_us)
        sentence = g_strdup_printf("Without the queue for %s, which all pods share, a batch would take %s. "
                                   "More pods make it longer.",
                                   spec->dependency->name, units_readable(micros_round(alone_us)).text);
    else if (spec->framework.connect.on_commit.mean_us > 0)
        sentence =
            g_strdup_printf("A flush of %s may follow before the next poll.",
                            units_readable(micros_round(spec->framework.connect.on_commit.mean_us)).text);
    if (sentence != NULL)
        finding_explain_once(finding, "other work", sentence);
}

static void rule_batch(const Subject *subject)
{
    const ServiceCheck *check = subject->check;
    const DrillRun *backlog = check_drill(check, DRILL_BACKLOG);
    const double length_us = subject_full_batch_us(subject);
    const Micros limit = spec_poll_limit(subject->spec);
    const int64_t batch = subject_full_batch(subject);
    const char *key = batch > 1 ? batch_key(subject->spec) : spec_poll_limit_key(subject->spec);
    const FixTest by_margin = {DRILL_REST, .measure = MEASURE_BATCH_MARGIN, .demand = DEMAND_GAIN};
    g_autofree char *sum =
        g_strdup_printf("A full batch of %s takes %s, and %s allows %s.", units_count((double)batch).text,
                        units_readable(micros_round(length_us)).text, spec_poll_limit_key(subject->spec),
                        units_readable(limit).text);
    g_autofree char *processing = subject_place(subject, "processing");
    const bool stalls = backlog != NULL && backlog->status == STATUS_COMMITS_STALL;
    const bool expels =
        backlog != NULL ? drill_run_expulsions(backlog) > 0 || stalls : length_us > (double)limit;
    Proposals *fixes = NULL;
    if (2 * length_us > (double)limit && expels) {
        fixes = raise_finding(subject, "batch-outlasts-poll", SEVERITY_ERROR, key,
                              (FixTest){DRILL_BACKLOG, .measure = MEASURE_EXPULSIONS},
                              "%s Behind a backlog members are expelled%s.", sum,
                              stalls ? ", their commits fail, and the same batch comes back for ever"
                                     : " again and again");
    } else if (2 * length_us > (double)limit) {
        fixes = raise_finding(subject, "batch-near-limit", SEVERITY_WARNING, key, by_margin,
                              "%s If records get %.0f%% slower behind a backlog, members are expelled.", sum,
                              fmax(100 * ((double)limit / length_us - 1), 1));
    } else if (document_is_assumed(check->given, processing) &&
               micros_to_seconds(limit) < 2 * TIGHT_RECORD_S * (double)batch) {
        const Margin margin = margin_of_batched_record(check->service);
        if (margin.value < TIGHT_RECORD_S && !margin.is_floor)
            fixes = raise_finding(subject, "batch-near-limit", SEVERITY_WARNING, key, by_margin,
                                  "Behind a backlog, members are expelled unless records average under %s: "
                                  "%s of them must fit %s.",
                                  units_readable(micros_round(margin.value * SECOND)).text,
                                  units_count((double)batch).text, units_readable(limit).text);
    }
    if (fixes != NULL) {
        explain_batch(subject, fixes->finding);
        rests_on_batch(subject, fixes->finding);
        propose_room_for_batch(fixes, subject, fmax(length_us, (double)limit));
    }
}

/* With one record a poll, no setting is left that would make the batch safer. */
static void rule_slow_dependency(const Subject *subject)
{
    const double length_us = DRILL_SLOWDOWN * subject_full_batch_us(subject);
    const Micros limit = spec_poll_limit(subject->spec);
    const int64_t batch = subject_full_batch(subject);
    if (batch == 1 || 2 * length_us < (double)limit ||
        check_finding(subject->check, "batch-outlasts-poll") != NULL ||
        check_finding(subject->check, "batch-near-limit") != NULL)
        return;
    const DrillRun *run = service_drill(subject->check->service, DRILL_SLOW_DEPENDENCY, 0);
    if (!drill_was_run(run) || subject_trouble(subject, run)->batch.length == 0)
        return;
    Proposals *fixes =
        raise_finding(subject, "slow-dependency-expels", SEVERITY_WARNING, batch_key(subject->spec),
                      (FixTest){DRILL_SLOW_DEPENDENCY, .measure = MEASURE_EXPULSIONS},
                      "When a database or another dependency makes the work %d times slower, batches fill. "
                      "One of %s then takes %s, and %s allows %s, so members are expelled and their batches "
                      "repeated for as long as that lasts. It begins at %.1f times slower.",
                      DRILL_SLOWDOWN, units_count((double)batch).text,
                      units_readable(micros_round(length_us)).text, spec_poll_limit_key(subject->spec),
                      units_readable(limit).text, (double)limit / subject_full_batch_us(subject));
    rests_on_batch(subject, fixes->finding);
    propose_room_for_batch(fixes, subject, subject_full_batch_us(subject));
}

static void propose_room_for_record(Proposals *fixes, const Subject *subject, Micros length)
{
    const int first = propose_awaiting(fixes, 0, subject) ? 1 : 0;
    explain_silence(subject, fixes->finding);
    propose_poll_limit(fixes, first, subject, 1.5 * (double)length);
    propose_poll_limit(fixes, first + 1, subject, 4 * (double)length);
    propose_worker(fixes, first + 2, subject);
}

static void rule_own_record(const Subject *subject, const DrillRun *own)
{
    const Absence *record = &subject_trouble(subject, own)->record;
    const bool is_stuck = own->status == STATUS_COMMITS_STALL;
    if (record->length == 0)
        return;
    Proposals *fixes = raise_finding(
        subject, "record-outlasts-poll", is_stuck ? SEVERITY_ERROR : SEVERITY_WARNING,
        spec_poll_limit_key(subject->spec),
        (FixTest){AS_WRITTEN, .measure = MEASURE_EXPULSIONS, .demand = DEMAND_GAIN},
        "In the run as written %s %s one record for %s%s, and %s allows %s. It is expelled%s.",
        own->scenario->consumers[record->consumer].name, record->is_unfinished ? "hangs on" : "works on",
        units_readable(record->length).text, record->is_unfinished ? " without finishing it" : "",
        spec_poll_limit_key(subject->spec), units_readable(spec_poll_limit(subject->spec)).text,
        is_stuck ? ", and so is each next owner: the partition is stuck" : ", and its batch is repeated");
    /* No limit is long enough for a record that never ends, and a worker would only hide it. */
    if (!record->is_unfinished)
        propose_room_for_record(fixes, subject, record->length);
    else
        fixes->finding->advice =
            "put a time limit on every call that a record makes, so that it fails and does not hang";
}

static void rule_own_batch(const Subject *subject, const DrillRun *own)
{
    const Absence *batch = &subject_trouble(subject, own)->batch;
    const bool is_single = subject_full_batch(subject) == 1;
    if (batch->length == 0)
        return;
    Proposals *fixes =
        raise_finding(subject, "batch-outlasts-poll",
                      own->status == STATUS_COMMITS_STALL ? SEVERITY_ERROR : SEVERITY_WARNING,
                      is_single ? spec_poll_limit_key(subject->spec) : batch_key(subject->spec),
                      (FixTest){AS_WRITTEN, .measure = MEASURE_EXPULSIONS, .demand = DEMAND_GAIN},
                      "In the run as written a consumer is away from poll for %s, where %s allows %s.",
                      units_readable(batch->length).text, spec_poll_limit_key(subject->spec),
                      units_readable(spec_poll_limit(subject->spec)).text);
    finding_rests_on(subject->check, fixes->finding, "processing");
    propose_room_for_batch(fixes, subject, fmax((double)batch->length, subject_full_batch_us(subject)));
}

Micros subject_slowest_record(const Subject *subject)
{
    const WorkModel *work = &subject->spec->work;
    return MAX(distribution_quantile(&work->ordinary, VERY_RARE_QUANTILE),
               work->slow_share > 0 ? distribution_quantile(&work->slow, RARE_QUANTILE) : 0);
}

/* One run may be too short to meet the slowest records. */
static void rule_rare_record(const Subject *subject)
{
    const Micros length = subject_slowest_record(subject);
    if (length <= spec_poll_limit(subject->spec))
        return;
    propose_room_for_record(
        raise_finding(
            subject, "record-outlasts-poll", SEVERITY_WARNING, spec_poll_limit_key(subject->spec),
            (FixTest){DRILL_SLOW_RECORD, length, .measure = MEASURE_EXPULSIONS},
            "A record can take %s, and %s allows %s. Its consumer is expelled, and its batch is repeated.",
            units_readable(length).text, spec_poll_limit_key(subject->spec),
            units_readable(spec_poll_limit(subject->spec)).text),
        subject, length);
}

/* Some clients count a callback against the poll interval. Where one does not, the coordinator still waits no
 * longer than that for a member to join again. */
static void rule_callback(const Subject *subject, const char *key, const Distribution *callback)
{
    const Micros length = distribution_quantile(callback, RARE_QUANTILE);
    const Micros limit = spec_rejoin_limit(subject->spec);
    const char *limit_key = spec_rejoin_limit_key(subject->spec);
    if (length <= limit)
        return;
    FixTest test = {DRILL_CRASH, .measure = MEASURE_EXPULSIONS, .demand = DEMAND_NOTHING};
    const DrillRun *own = check_drill(subject->check, AS_WRITTEN);
    if (own != NULL && drill_run_expulsions(own) > 0)
        test.drill = AS_WRITTEN;
    Proposals *fixes = raise_finding(
        subject, "callback-outlasts-poll",
        callback->mean_us > (double)limit ? SEVERITY_ERROR : SEVERITY_WARNING, key, test,
        "The rebalance callback for %s partitions can take %s, and %s allows %s. A member that is in it for "
        "that long is expelled, which sets off the next rebalance.",
        callback == &subject->spec->on_revoked ? "revoked" : "assigned", units_readable(length).text,
        limit_key, units_readable(limit).text);
    finding_rests_on(subject->check, fixes->finding, limit_key);
    propose_poll_limit(fixes, 0, subject, 1.5 * (double)length + subject_full_batch_us(subject));
    if (subject->settings->rebalance_timeout > 0)
        propose_rejoin_limit(fixes, 0, subject, 1.5 * (double)length + subject_full_batch_us(subject));
    propose(fixes, 1, subject, key,
            value_of_duration(round_down_plainly((double)MIN(limit / 6, 5 * SECOND))));
    propose_remark(fixes, 1, "That is a change to your code: move the slow work out of the callback.");
}

/* A sink task flushes between a put and the next poll, so the two must fit together. */
static void rule_flush(const Subject *subject)
{
    const ConsumerSpec *spec = subject->spec;
    if (spec->framework.kind != FRAMEWORK_CONNECT)
        return;
    const Distribution *flush = &spec->framework.connect.on_commit;
    const Micros length = distribution_quantile(flush, RARE_QUANTILE);
    const Micros limit = spec_poll_limit(spec);
    const double batch_us = subject_full_batch_us(subject);
    if ((double)length + batch_us <= (double)limit || (length <= limit && batch_us > (double)length))
        return;
    Proposals *fixes = raise_finding(
        subject, "flush-outlasts-poll", flush->mean_us > (double)limit ? SEVERITY_ERROR : SEVERITY_WARNING,
        "on_commit", (FixTest){DRILL_BACKLOG, .measure = MEASURE_EXPULSIONS},
        "A flush can take %s after a put of up to %s, and %s allows %s. The task is then expelled, and its "
        "commit fails. offset.flush.timeout.ms does not interrupt a flush.",
        units_readable(length).text, units_readable(micros_round(batch_us)).text, spec_poll_limit_key(spec),
        units_readable(limit).text);
    finding_rests_on(subject->check, fixes->finding, spec_poll_limit_key(spec));
    /* A task whose flush outlasts its interval does little else, however long it is allowed. */
    propose_poll_limit(fixes, length < spec->framework.connect.flush_interval ? 0 : 2, subject,
                       1.5 * ((double)length + batch_us));
    propose(fixes, 1, subject, "on_commit",
            value_of_duration(round_down_plainly((double)MIN(limit / 6, 2 * SECOND))));
    propose_remark(
        fixes, 1,
        "That is a change to the connector or its settings: write less at once, with a time limit.");
}

void rules_of_batches(const Subject *subject)
{
    const DrillRun *own = check_drill(subject->check, AS_WRITTEN);
    rule_callback(subject, "on_revoked", &subject->spec->on_revoked);
    rule_callback(subject, "on_assigned", &subject->spec->on_assigned);
    rule_flush(subject);
    if (!spec_has_poll_limit(subject->spec))
        return;
    rule_batch(subject);
    if (own != NULL) {
        rule_own_record(subject, own);
        rule_own_batch(subject, own);
    }
    rule_slow_dependency(subject);
    if (check_finding(subject->check, "batch-outlasts-poll") == NULL)
        rule_rare_record(subject);
}
