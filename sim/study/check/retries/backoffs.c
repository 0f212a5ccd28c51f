/* Back-offs that keep a consumer from poll: for longer than its limit, or while its group waits for it. */
#include "scenario/in_force.h"
#include "study/check/fixes/remedies.h"
#include "study/check/retries/retrying.h"
#include "study/check/rules/rules.h"
#include "study/retries.h"

#define OUTLASTS "backoff-outlasts-poll"
#define HOLDS_UP "backoff-holds-up-join"

/* No fix leaves one sleep, or all of a record's together, longer than these. A rebalance can wait for that.
 */
#define SOUND_SLEEP (20 * SECOND)
#define SOUND_SLEEPS (50 * SECOND)

static const char *backoff_key(const Subject *subject)
{
    const RetrySpec *retry = &subject->spec->retry;
    if (retries_add_up(subject->spec) && retry->backoff <= SOUND_SLEEP)
        return "retry/attempts";
    return retry->multiplier > 1 && retry->backoff <= SOUND_SLEEP ? "retry/max_backoff" : "retry/backoff";
}

static Micros sound_sleep(const Subject *subject)
{
    return MIN(spec_poll_limit(subject->spec) / 3,
               retries_add_up(subject->spec) ? SOUND_SLEEPS : SOUND_SLEEP);
}

/* What one record that keeps failing does to its thread, as a clause. */
static char *describe_sleep(const Subject *subject)
{
    const ConsumerSpec *spec = subject->spec;
    const Text away = units_readable(retries_course(spec, NEVER).away);
    const bool is_endless = spec->retry.attempts == ATTEMPTS_UNLIMITED;
    if (retries_add_up(spec) && is_endless)
        return g_strdup("A record is retried for as long as it fails, with no poll in between");
    if (retries_add_up(spec))
        return g_strdup_printf("The %s attempts at a failing record take %s, with no poll in between",
                               units_count((double)spec->retry.attempts).text, away.text);
    if (is_endless && spec->retry.multiplier > 1 && spec->retry.max_backoff == NEVER)
        return g_strdup(
            "The back-off for a failing record grows without limit, asleep on the consumer's thread");
    return g_strdup_printf("After a failure the error handler sleeps on the consumer's thread for %s%s",
                           spec->retry.multiplier > 1 ? "up to " : "", away.text);
}

static bool is_expelled_in(const Subject *subject, DrillKind kind)
{
    const DrillRun *run = service_drill(subject->check->service, kind, 0);
    if (!drill_was_run(run))
        return false;
    const EntryTrouble *trouble = subject_trouble(subject, run);
    return trouble->backoff.length + trouble->batch.length + trouble->record.length > 0;
}

static Proposals *raise_outlasting(const Subject *subject, Severity severity, FixTest test, const char *cause,
                                   const char *effect)
{
    Proposals *fixes = raise_finding(subject, OUTLASTS, severity, backoff_key(subject), test,
                                     "%s, and %s allows %s. %s", cause, spec_poll_limit_key(subject->spec),
                                     units_readable(spec_poll_limit(subject->spec)).text, effect);
    finding_rests_on(subject->check, fixes->finding, "attempts backoff multiplier max_backoff");
    finding_rests_on(subject->check, fixes->finding, spec_poll_limit_key(subject->spec));
    return fixes;
}

/* A setting comes before a change to the code, and the retries are a setting only where a file has them. */
static void propose_room_for_backoff(Proposals *fixes, const Subject *subject, double away_us)
{
    propose_shorter_sleep(fixes, subject_has_retries_in_file(subject) ? 2 : 5, subject, sound_sleep(subject));
    propose_poll_limit(fixes, 3, subject, 1.5 * away_us);
    propose_pause_in_backoff(fixes, 4, subject);
}

/* Where a batch's back-offs add up, room for one record is enough only if a batch is that one record. */
static void propose_single_records(Proposals *fixes, const Subject *subject, double away_us)
{
    if (!retries_add_up_over_batch(subject->spec) || subject_full_batch(subject) == 1 ||
        subject->spec->retry.attempts == ATTEMPTS_UNLIMITED)
        return;
    propose_smaller_batch(fixes, 6, subject, 1.5 / (double)subject_full_batch(subject));
    propose_poll_limit(fixes, 6, subject, 1.5 * away_us);
}

static bool rule_failing_record(const Subject *subject)
{
    const Micros away = retries_course(subject->spec, NEVER).away;
    if (away <= spec_poll_limit(subject->spec) || !is_expelled_in(subject, DRILL_FAILING_RECORD))
        return false;
    g_autofree char *cause = describe_sleep(subject);
    Proposals *fixes = raise_outlasting(
        subject, SEVERITY_ERROR, (FixTest){DRILL_FAILING_DEPENDENCY, .measure = MEASURE_EXPULSIONS}, cause,
        "When a dependency is down, members are expelled, and each next owner of a partition "
        "meets the same record.");
    propose_room_for_backoff(fixes, subject, (double)away);
    propose_single_records(fixes, subject, (double)away);
    return true;
}

static bool rule_failing_batch(const Subject *subject)
{
    const int64_t batch = subject_full_batch(subject);
    const Micros each = retries_course(subject->spec, NEVER).away;
    const double away_us = (double)each * (double)batch;
    const double limit_us = (double)spec_poll_limit(subject->spec);
    if (!retries_add_up_over_batch(subject->spec) || away_us <= limit_us ||
        !is_expelled_in(subject, DRILL_FAILING_DEPENDENCY))
        return false;
    g_autofree char *cause = g_strdup_printf(
        "The attempts at a failing record take %s, with no poll until the end of a batch of up to %s",
        units_readable(each).text, units_count((double)batch).text);
    Proposals *fixes = raise_outlasting(
        subject, SEVERITY_WARNING, (FixTest){DRILL_FAILING_DEPENDENCY, .measure = MEASURE_EXPULSIONS}, cause,
        "When a dependency is down, batches fill and members are expelled.");
    finding_rests_on(subject->check, fixes->finding, "rate");
    propose_smaller_batch(fixes, 0, subject, limit_us / 2 / away_us);
    propose_pause_in_backoff(fixes, 4, subject);
    return true;
}

static bool rule_late_failure(const Subject *subject)
{
    const double batch_us = subject_full_batch_us(subject);
    const double backoff_us = (double)retry_backoff(&subject->spec->retry, 1);
    const double limit_us = (double)spec_poll_limit(subject->spec);
    if (batch_us + backoff_us <= limit_us || !is_expelled_in(subject, DRILL_LATE_FAILURE))
        return false;
    g_autofree char *cause = g_strdup_printf(
        "A full batch takes %s, a back-off of %s may follow before the next poll",
        units_readable(micros_round(batch_us)).text, units_readable(micros_round(backoff_us)).text);
    Proposals *fixes = raise_outlasting(subject, SEVERITY_WARNING,
                                        (FixTest){DRILL_LATE_FAILURE, .measure = MEASURE_EXPULSIONS}, cause,
                                        "Behind a backlog, a single failure gets a member expelled.");
    finding_rests_on(subject->check, fixes->finding, "processing");
    propose_smaller_batch(fixes, 0, subject, (limit_us - backoff_us) / 2 / batch_us);
    propose_room_for_backoff(fixes, subject, batch_us + backoff_us);
    return true;
}

static void rule_own_backoff(const Subject *subject, const DrillRun *own)
{
    const Micros away = subject_trouble(subject, own)->backoff.length;
    if (away == 0)
        return;
    g_autofree char *cause = g_strdup_printf(
        "In the run as written back-offs keep a consumer from poll for %s", units_readable(away).text);
    Proposals *fixes =
        raise_outlasting(subject, SEVERITY_WARNING, (FixTest){AS_WRITTEN, .measure = MEASURE_EXPULSIONS},
                         cause, "It is expelled.");
    if (retries_add_up_over_batch(subject->spec))
        propose_smaller_batch(fixes, 0, subject, (double)spec_poll_limit(subject->spec) / 3 / (double)away);
    propose_room_for_backoff(fixes, subject, (double)away);
}

static bool waits_for_backoff(const Subject *subject, const DrillRun *run)
{
    return drill_was_run(run) && subject_trouble(subject, run)->awaited.cause == CAUSE_BACKOFF &&
           subject_holds_up_group(subject, run);
}

/* Cooperative members read on while a rebalance waits, so there only the run as written can show harm. */
static void rule_join(const Subject *subject, const DrillRun *own)
{
    const bool may_wait = retries_course(subject->spec, NEVER).away > MINUTE &&
                          subject->settings->group_protocol == PROTOCOL_CLASSIC &&
                          !assignor_list_is_cooperative(&subject->settings->assignors);
    const DrillRun *run = waits_for_backoff(subject, own) ? own
                          : may_wait ? service_drill(subject->check->service, DRILL_FAILING_JOIN, 0)
                                     : NULL;
    if (!waits_for_backoff(subject, run))
        return;
    g_autofree char *cause = describe_sleep(subject);
    Proposals *fixes = raise_finding(
        subject, HOLDS_UP, SEVERITY_WARNING, backoff_key(subject),
        (FixTest){run->kind, .measure = MEASURE_WAIT, .goal = micros_to_seconds(MINUTE)},
        "%s. If a pod comes or goes meanwhile, the whole group waits for that member: %s in %s.", cause,
        units_readable(subject_trouble(subject, run)->wait).text, drill_phrase(run->kind).text);
    finding_rests_on(subject->check, fixes->finding, "attempts backoff multiplier max_backoff");
    propose_shorter_sleep(fixes, subject_has_retries_in_file(subject) ? 0 : 2, subject, sound_sleep(subject));
    propose_pause_in_backoff(fixes, 1, subject);
}

void rules_of_backoffs(const Subject *subject)
{
    const ServiceCheck *check = subject->check;
    const DrillRun *own = check_drill(check, AS_WRITTEN);
    if (!retries_sleep(subject->spec) || subject->entry->start >= subject->scenario->duration)
        return;
    /* Where a batch is too slow by itself, or the group fails at rest, no drill can blame the retries. */
    const bool can_drill = retries_are_known(check->service->document, subject->entry) &&
                           check->service->runs_at_rest &&
                           subject_full_batch_us(subject) < (double)spec_poll_limit(subject->spec);
    const bool backs_off = subject->spec->retry.backoff > 0 && subject->spec->retry.attempts > 1;
    const bool is_found =
        can_drill && (rule_failing_record(subject) ||
                      (backs_off && (rule_failing_batch(subject) || rule_late_failure(subject))));
    if (!is_found && own != NULL)
        rule_own_backoff(subject, own);
    if (can_drill)
        rule_join(subject, own);
}
