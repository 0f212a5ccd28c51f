#include "observe/parts/failures.h"

typedef struct OpenBackoff {
    TraceCause cause;
    Micros ends;
} OpenBackoff;

void failures_init(Failures *failures, RunResult *result)
{
    *failures = (Failures){result, g_new0(GArray *, (size_t)result->lineup->consumer_count)};
}

static PartitionOffset failed_record(const TraceEvent *event)
{
    return event->offset_count > 0 ? event->offsets[0] : (PartitionOffset){-1, 0};
}

/* The total of the event's group and cause, which is added if it is not there. */
static FailureTotal *total_of(RunResult *result, const TraceEvent *event)
{
    GArray *totals = result->failures;
    for (guint i = 0; i < totals->len; i++) {
        FailureTotal *total = &g_array_index(totals, FailureTotal, i);
        if (total->group == event->group && total->cause == event->cause)
            return total;
    }
    g_array_append_vals(totals,
                        &(FailureTotal){.group = event->group,
                                        .cause = event->cause,
                                        .first_at = event->at,
                                        .last_at = event->at,
                                        .consumer = event->consumer,
                                        .record = failed_record(event)},
                        1);
    return &g_array_index(totals, FailureTotal, totals->len - 1);
}

static void note_failed_attempt(RunResult *result, const TraceEvent *event)
{
    FailureTotal *total = total_of(result, event);
    const PartitionOffset record = failed_record(event);
    total->attempts++;
    total->last_at = event->at;
    total->has_other_consumers |= event->consumer != total->consumer;
    total->has_other_records |=
        record.partition != total->record.partition || record.offset != total->record.offset;
    total->backoff = MIN(total->backoff + event->length, NEVER / 4);
    total->longest_backoff = MAX(total->longest_backoff, event->length);
}

/* A back-off that began in the warm-up may have no total. */
static void note_cut_backoff(RunResult *result, const TraceEvent *event)
{
    for (guint i = 0; i < result->failures->len; i++) {
        FailureTotal *total = &g_array_index(result->failures, FailureTotal, i);
        if (total->group == event->group && total->cause == event->cause)
            total->backoff_cut = MIN(total->backoff_cut + event->length, total->backoff);
    }
}

static void note_dependency_delay(RunResult *result, const TraceEvent *event)
{
    DependencyTotal *total = &result->dependencies[event->dependency];
    const Micros each = event->length / MAX(event->records, 1);
    total->delay = MIN(total->delay + event->length, NEVER / 4);
    if (2 * each < result->lineup->dependencies[event->dependency].takes)
        return;
    total->first_at = MIN(total->first_at, event->at);
    total->last_at = event->at;
    total->worst_delay = MAX(total->worst_delay, each);
}

static void open_backoff(Failures *failures, const TraceEvent *event)
{
    GArray **open = &failures->backoffs[event->consumer];
    if (event->length <= 0 || event->length == NEVER)
        return;
    if (*open == NULL)
        *open = g_array_new(FALSE, FALSE, sizeof(OpenBackoff));
    for (guint i = (*open)->len; i > 0; i--)
        if (g_array_index(*open, OpenBackoff, i - 1).ends <= event->at)
            g_array_remove_index_fast(*open, i - 1);
    g_array_append_vals(*open, &(OpenBackoff){event->cause, event->at + event->length}, 1);
}

static void forget_backoffs(Failures *failures, int consumer)
{
    g_clear_pointer(&failures->backoffs[consumer], g_array_unref);
}

/* A process that ends reports no back-off as cut. */
static void cut_open_backoffs(Failures *failures, const TraceEvent *event)
{
    const GArray *open = failures->backoffs[event->consumer];
    for (guint i = 0; open != NULL && i < open->len; i++) {
        const OpenBackoff *backoff = &g_array_index(open, OpenBackoff, i);
        note_cut_backoff(failures->result, &(TraceEvent){.group = event->group,
                                                         .cause = backoff->cause,
                                                         .length = MAX(backoff->ends - event->at, 0)});
    }
    forget_backoffs(failures, event->consumer);
}

void failures_event(Failures *failures, const TraceEvent *event)
{
    RunResult *result = failures->result;
    const bool fails = event->kind == TRACE_DEPENDENCY_FAILING;
    if (event->kind == TRACE_ATTEMPT_FAILED) {
        note_failed_attempt(result, event);
        open_backoff(failures, event);
    } else if (event->kind == TRACE_BACKOFF_CUT) {
        note_cut_backoff(result, event);
        forget_backoffs(failures, event->consumer);
    } else if (event->kind == TRACE_CRASHED || event->kind == TRACE_CLOSED) {
        cut_open_backoffs(failures, event);
    } else if (event->kind == TRACE_GIVEN_UP) {
        result->metrics[METRIC_GIVEN_UP] += (double)event->records;
        total_of(result, event)->given_up += event->records;
    } else if (event->kind == TRACE_DEPENDENCY_DELAYED) {
        note_dependency_delay(result, event);
    } else if ((fails || event->kind == TRACE_DEPENDENCY_SLOWED) &&
               result->dependency_faults->len < MOST_EPISODES) {
        g_array_append_vals(
            result->dependency_faults,
            &(DependencyFault){event->dependency, event->at, event->length, event->factor, fails}, 1);
    }
}

/* A dependency's faults stay, since they may outlast the warm-up. */
void failures_end_warmup(Failures *failures)
{
    RunResult *result = failures->result;
    for (int consumer = 0; consumer < result->lineup->consumer_count; consumer++)
        forget_backoffs(failures, consumer);
    result->warmup_harm.given_up = (int64_t)result->metrics[METRIC_GIVEN_UP];
    g_array_set_size(result->failures, 0);
    for (int i = 0; i < result->lineup->dependency_count; i++)
        result->dependencies[i] = (DependencyTotal){.first_at = NEVER};
}

void failures_finish(Failures *failures)
{
    for (int consumer = 0; consumer < failures->result->lineup->consumer_count; consumer++)
        forget_backoffs(failures, consumer);
    g_free((void *)failures->backoffs);
}
