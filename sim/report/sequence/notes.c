#include "report/sequence/notes.h"

#include "engine/units.h"

enum { MOST_PARTITIONS_NAMED = 3 };

char *sequence_partitions(const Lineup *lineup, const PartitionList *partitions)
{
    const int count = partition_list_count(partitions);
    const int named = count <= MOST_PARTITIONS_NAMED ? count : MOST_PARTITIONS_NAMED - 1;
    GString *text = g_string_new(count == 0 ? "nothing" : "");
    for (int i = 0; i < named; i++) {
        g_autofree char *name = lineup_partition_name(lineup, partitions->ids[i]);
        g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", name);
    }
    if (named < count)
        g_string_append_printf(text, " and %d more", count - named);
    return g_string_free(text, FALSE);
}

static char *lasting(const char *what, Micros length)
{
    return length != NEVER ? g_strdup_printf("%s for %s", what, units_readable(length).text) : g_strdup(what);
}

static char *describe_removal(const char *member, const TraceEvent *event)
{
    const char *missed = event->cause == CAUSE_SESSION_EXPIRED    ? "no heartbeat"
                         : event->cause == CAUSE_JOIN_TIMED_OUT   ? "no JoinGroup"
                         : event->cause == CAUSE_SYNC_TIMED_OUT   ? "no SyncGroup"
                         : event->cause == CAUSE_REVOKE_TIMED_OUT ? "it kept revoked partitions"
                                                                  : NULL;
    if (missed == NULL) {
        g_autofree char *cause = g_strdelimit(g_strdup(trace_cause_name(event->cause)), "_", ' ');
        return g_strdup_printf("removes %s: %s", member, cause);
    }
    g_autofree char *reason = lasting(missed, event->timeout);
    return g_strdup_printf("expels %s: %s", member, reason);
}

static char *describe_trouble(const Lineup *lineup, const TraceEvent *event, const char *member)
{
    g_autofree char *partitions =
        event->kind == TRACE_LOST ? sequence_partitions(lineup, event->partitions) : NULL;
    switch (event->kind) {
    case TRACE_PAUSED:
        /* A young GC is routine. */
        return event->cause == CAUSE_GC && event->length < SECOND
                   ? NULL
                   : lasting(event->cause == CAUSE_GC ? "GC pause" : "pause", event->length);
    case TRACE_STALLED:
        return lasting("stall", event->length);
    case TRACE_SLOWED:
        return lasting("slow", event->length);
    case TRACE_FAILING:
        return lasting("records fail", event->length);
    case TRACE_NETWORK_CUT:
        return lasting("network cut", event->length);
    case TRACE_NETWORK_SLOW:
        return lasting("slow network", event->length);
    case TRACE_CRASHED:
        return g_strdup(event->cause == CAUSE_KILLED ? "killed after its grace period" : "crash");
    case TRACE_FATAL:
        return g_strdup_printf("fatal error: %s", error_code_name(event->error));
    case TRACE_POLL_TIMEOUT:
        return lasting("no poll", event->timeout);
    case TRACE_LOST:
        return partition_list_count(event->partitions) > 0 ? g_strdup_printf("has lost %s", partitions)
                                                           : NULL;
    case TRACE_COMMIT_FAILED:
        return g_strdup("its commit fails");
    case TRACE_MEMBER_REMOVED:
        return event->cause != CAUSE_LEFT ? describe_removal(member, event) : NULL;
    case TRACE_BROKER_CRASHED:
        return g_strdup_printf("broker %d crashes", event->broker);
    case TRACE_BROKER_STOPPED:
        return g_strdup_printf("broker %d stops", event->broker);
    default:
        return NULL;
    }
}

static char *describe_hand_over(const Lineup *lineup, const TraceEvent *event)
{
    g_autofree char *partitions = sequence_partitions(lineup, event->partitions);
    return partition_list_count(event->partitions) == 0
               ? NULL
               : g_strdup_printf("%s %s", event->kind == TRACE_ASSIGNED ? "starts on" : "gives up",
                                 partitions);
}

static char *describe_routine(const Lineup *lineup, const TraceEvent *event, const char *member)
{
    switch (event->kind) {
    case TRACE_STARTED:
        return g_strdup("starts");
    case TRACE_STOPPING:
        return g_strdup("is told to stop");
    case TRACE_CLOSED:
        return g_strdup("has closed");
    case TRACE_BUSY:
        return event->cause == CAUSE_BATCH && event->records > 0
                   ? g_strdup_printf("busy with %s record%s", units_count((double)event->records).text,
                                     event->records > 1 ? "s" : "")
                   : g_strdup("away from poll");
    case TRACE_BUSY_ENDED:
        return g_strdup_printf("is done, after %s", units_readable(event->length).text);
    case TRACE_ASSIGNED:
    case TRACE_REVOKED:
        return describe_hand_over(lineup, event);
    case TRACE_REBALANCE_BEGAN:
        return g_strdup("a rebalance begins");
    case TRACE_MEMBER_REPLACED:
        return g_strdup_printf("%s takes its static id's place", member);
    case TRACE_GROUP_LOADED:
        return g_strdup_printf("broker %d is now the coordinator", event->broker);
    case TRACE_BROKER_STARTED:
        return g_strdup_printf("broker %d starts", event->broker);
    case TRACE_PARTITIONS_ADDED:
    case TRACE_TOPIC_CREATED:
        return g_strdup_printf("%s now has %d partitions", lineup->topics[event->topic].name,
                               event->topic_size);
    default:
        return NULL;
    }
}

char *sequence_note(const Lineup *lineup, const TraceEvent *event, StepKind *kind)
{
    const char *member = event->consumer >= 0 ? lineup->consumers[event->consumer].name : "a member";
    char *trouble = describe_trouble(lineup, event, member);
    *kind = trouble != NULL ? STEP_TROUBLE : STEP_NOTE;
    return trouble != NULL ? trouble : describe_routine(lineup, event, member);
}
