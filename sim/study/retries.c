#include "study/retries.h"

#include "scenario/in_force.h"
#include "scenario/override/derive.h"
#include "scenario/work_estimate.h"

bool retries_are_known(const Document *document, const EntrySpec *entry)
{
    return entry->spec->framework.kind != FRAMEWORK_NONE || entry->spec->dependency != NULL ||
           entry->spec->failure_share > 0 ||
           !value_is_absent(document_value(document, in_entry(entry->name), "retry"));
}

/* Spring's handler for a whole batch has a sleep of its own, and asks no BackOffHandler. */
bool retries_sleep(const ConsumerSpec *spec)
{
    return !spec_polls_while_working(spec) &&
           (!spec->retry.pauses || spec->framework.spring.listener_type == LISTENER_BATCH);
}

bool retries_add_up(const ConsumerSpec *spec)
{
    return retries_sleep(spec) && (spec->retry.is_inline || spec->framework.kind != FRAMEWORK_SPRING);
}

bool retries_add_up_over_batch(const ConsumerSpec *spec)
{
    return retries_add_up(spec) && !spec->retry.rethrows && !spec->retry.stops &&
           spec->framework.kind != FRAMEWORK_CONNECT &&
           spec->framework.spring.listener_type != LISTENER_BATCH;
}

RetryCourse retries_course(const ConsumerSpec *spec, Micros enough)
{
    const RetrySpec *retry = &spec->retry;
    const Micros attempt = micros_round(fmin(fmax(estimate_attempt_us(spec), MILLISECOND), (double)DAY));
    RetryCourse course = {.length = attempt, .away = attempt};
    for (int64_t failed = 1; failed < retry->attempts && course.length < DAY && course.away < enough;) {
        const Micros backoff = MIN(retry_backoff(retry, failed), DAY);
        const Micros step = backoff + attempt;
        /* Once the back-off has stopped growing, the rest is one sum. */
        const bool is_level = backoff == MIN(retry_backoff(retry, failed + 1), DAY);
        const Micros left = retries_add_up(spec) ? MIN(enough, DAY) - course.length : DAY - course.length;
        const int64_t steps = is_level ? MIN(retry->attempts - failed, MAX(left, 0) / step + 1) : 1;
        if (retries_add_up(spec))
            course.away += steps * step;
        else if (retries_sleep(spec) && step > course.away)
            course = (RetryCourse){course.length, step, course.length - attempt};
        course.length += steps * step;
        failed += steps;
    }
    return course;
}
