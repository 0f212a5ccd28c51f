#include "observe/parts/counts.h"

#include <string.h>

static void warn_of_skipped_event(RunResult *result, const TraceEvent *event)
{
    if (result->warnings->len >= MOST_EPISODES)
        return;
    const Lineup *lineup = result->lineup;
    const bool running = event->cause == CAUSE_RUNNING;
    g_autofree char *place = event->event_number >= 0 ? g_strdup_printf("events/%d", event->event_number)
                                                      : g_strdup("a consumer's start");
    g_autofree char *who = event->consumer != TRACE_NOBODY
                               ? g_strdup(lineup->processes[lineup->consumers[event->consumer].process].name)
                           : event->broker >= 0 ? g_strdup_printf("broker %d", event->broker)
                                                : g_strdup(running ? "every broker" : "the coordinator");
    const char *state = running                        ? "running"
                        : event->cause == CAUSE_NO_POD ? "without a started pod"
                                                       : "not running";
    char *warning =
        g_strdup_printf("%s: skipped: %s is %s at %s", place, who, state, units_exact(event->at).text);
    g_ptr_array_add(result->warnings, warning);
    g_array_append_vals(result->skipped_events, &(SkippedEvent){event->event_number, warning}, 1);
}

/* The log of the family that reported the event, which is added if it is not there. */
static LoggedErrors *log_of(RunResult *result, const TraceEvent *event)
{
    const ClientFamily *family = event->release.family;
    GArray *logs = result->logged;
    guint place = 0;
    while (place < logs->len && g_array_index(logs, LoggedErrors, place).client.family != family)
        place++;
    if (place == logs->len)
        g_array_append_vals(logs, &(LoggedErrors){.client = event->release}, 1);
    return &g_array_index(logs, LoggedErrors, place);
}

void counts_event(RunResult *result, const TraceEvent *event)
{
    double *metrics = result->metrics;
    switch (event->kind) {
    case TRACE_GENERATION:
        metrics[METRIC_REBALANCES] += event->members > 0;
        break;
    case TRACE_MEMBER_REMOVED:
        metrics[METRIC_SESSION_EXPIRIES] += event->cause == CAUSE_SESSION_EXPIRED;
        break;
    case TRACE_FATAL:
        metrics[METRIC_FATAL_ERRORS]++;
        break;
    case TRACE_POLL_TIMEOUT:
        metrics[METRIC_POLL_TIMEOUTS]++;
        log_of(result, event)->poll_timeouts++;
        break;
    case TRACE_COMMIT_FAILED:
        metrics[METRIC_COMMIT_FAILURES] += (double)(1 + event->repeats);
        log_of(result, event)->commit_failures[event->error] += 1 + event->repeats;
        break;
    case TRACE_CLIENT_ERROR:
        result->errors[event->error] += 1 + event->repeats;
        log_of(result, event)->errors[event->error] += 1 + event->repeats;
        break;
    case TRACE_EVENT_SKIPPED:
        warn_of_skipped_event(result, event);
        break;
    default:
        break;
    }
}

void counts_end_warmup(RunResult *result)
{
    memset(result->errors, 0, sizeof result->errors);
    g_array_set_size(result->logged, 0);
}
