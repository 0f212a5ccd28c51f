#include "study/check/retries/retrying.h"

#include "scenario/in_force.h"
#include "scenario/work_estimate.h"
#include "study/check/fixes/remedies.h"
#include "study/check/places.h"
#include "study/retries.h"

#define PATIENT_BACKOFF (5 * SECOND)

enum { MOST_ATTEMPTS_PROPOSED = 1 << 16 };

bool subject_has_retries_in_file(const Subject *subject)
{
    g_autofree char *place = subject_place(subject, "retry/attempts");
    const Origin *origin = place_origin(subject->check, place);
    return origin != NULL && form_traits(origin->form)->holds_settings;
}

/* Retries inside a listener's call or a converter are out of the framework's reach. */
static bool can_pause(const ConsumerSpec *spec)
{
    return !spec->retry.pauses && framework_can_pause_in_backoff(&spec->framework) &&
           spec->framework.spring.listener_type != LISTENER_BATCH &&
           !(spec->retry.is_inline && spec->framework.kind != FRAMEWORK_NONE);
}

void propose_pause_in_backoff(Proposals *fixes, int rank, const Subject *subject)
{
    static const char *const remarks[FRAMEWORK_KIND_COUNT] = {
        [FRAMEWORK_NONE] =
            "That is a change to your code: seek back to the record, pause the partitions, and "
            "poll on until the back-off is over.",
        [FRAMEWORK_SPRING] = "That is `new DefaultErrorHandler(recoverer, backOff, new "
                             "ContainerPausingBackOffHandler(pauseService))`.",
        [FRAMEWORK_CONNECT] = "That is a change to the connector: call `context.timeout(ms)` and throw "
                              "RetriableException, instead of sleeping in put."};
    if (!can_pause(subject->spec))
        return;
    propose(fixes, rank, subject, "retry/wait", value_of_text("pause"));
    propose_remark(fixes, rank, remarks[subject->spec->framework.kind]);
}

static Micros length_with(const Subject *subject, RetrySpec retry)
{
    ConsumerSpec spec = *subject->spec;
    spec.retry = retry;
    return retries_course(&spec, NEVER).length;
}

/* The fewest attempts that take longer than `length`. */
static int64_t attempts_beyond(const Subject *subject, RetrySpec retry, Micros length)
{
    int64_t too_few = 0;
    int64_t enough = MOST_ATTEMPTS_PROPOSED;
    while (enough - too_few > 1) {
        retry.attempts = (too_few + enough) / 2;
        *(length_with(subject, retry) > length ? &enough : &too_few) = retry.attempts;
    }
    return enough;
}

static void propose_retry(Proposals *fixes, int rank, const Subject *subject, RetrySpec retry)
{
    const ConsumerSpec *spec = subject->spec;
    if (retry.backoff != spec->retry.backoff)
        propose(fixes, rank, subject, "retry/backoff", value_of_duration(retry.backoff));
    if (retry.max_backoff != spec->retry.max_backoff)
        propose(fixes, rank, subject, "retry/max_backoff", value_of_duration(retry.max_backoff));
    if (retry.attempts != spec->retry.attempts)
        propose_number(fixes, rank, subject, "retry/attempts", retry.attempts);
    if (spec->framework.kind != FRAMEWORK_SPRING || retry.is_inline || retry.multiplier > 1)
        return;
    /* FixedBackOff counts the attempts after the first. */
    g_autofree char *retries = retry.attempts == ATTEMPTS_UNLIMITED
                                   ? g_strdup("FixedBackOff.UNLIMITED_ATTEMPTS")
                                   : g_strdup_printf("%" G_GINT64_FORMAT "L", retry.attempts - 1);
    g_autofree char *remark =
        g_strdup_printf("That is an error handler with `new FixedBackOff(%" G_GINT64_FORMAT "L, %s)`.",
                        retry.backoff / MILLISECOND, retries);
    propose_remark(fixes, rank, remark);
}

void propose_shorter_sleep(Proposals *fixes, int rank, const Subject *subject, Micros longest)
{
    RetrySpec retry = subject->spec->retry;
    const bool adds_up = retries_add_up(subject->spec);
    const Micros plain = round_down_plainly((double)(adds_up ? longest / 4 : longest));
    if (retry.backoff > (adds_up ? longest / 2 : longest))
        retry.backoff = plain;
    if (!adds_up && retry.multiplier > 1)
        retry.max_backoff = MIN(retry.max_backoff, MAX(plain, retry.backoff));
    if (adds_up)
        retry.attempts = CLAMP(attempts_beyond(subject, retry, longest) - 1, 1, retry.attempts);
    else if (retry.attempts != ATTEMPTS_UNLIMITED)
        retry.attempts = attempts_beyond(subject, retry, length_with(subject, subject->spec->retry) - 1);
    propose_retry(fixes, rank, subject, retry);
    if (!adds_up)
        return;
    g_autofree char *remark = g_strdup_printf(
        "A failing record %s after %s.%s", retry.stops ? "then stops its consumer" : "is then given up",
        units_readable(length_with(subject, retry)).text,
        retry.stops ? "" : " Make sure that a dead-letter topic keeps it.");
    propose_remark(fixes, rank, remark);
}

void propose_longer_retries(Proposals *fixes, int rank, const Subject *subject, Micros outage)
{
    RetrySpec retry = subject->spec->retry;
    if (retry.attempts == ATTEMPTS_UNLIMITED)
        return;
    if (retry.backoff < SECOND && retry.multiplier == 1 && outage > 0)
        retry.backoff = MIN(PATIENT_BACKOFF, round_down_plainly((double)spec_poll_limit(subject->spec) / 3));
    if (retry.multiplier > 1)
        retry.max_backoff = MIN(retry.max_backoff, MAX(2 * PATIENT_BACKOFF, retry.backoff));
    retry.attempts = MAX(attempts_beyond(subject, retry, outage + outage / 2), 3 * retry.attempts);
    propose_retry(fixes, rank, subject, retry);
    if (retries_add_up(subject->spec))
        propose_pause_in_backoff(fixes, rank, subject);
}
