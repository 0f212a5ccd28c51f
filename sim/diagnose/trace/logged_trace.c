#include "diagnose/trace/logged_trace.h"

#include "diagnose/trace/drafts.h"
#include "diagnose/trace/logged_lineup.h"
#include "observe/observer.h"

/* Within one moment, a cause comes before its effect, and a process ends last. The coordinator's steps keep
 * the order in which they were added. */
static int rank_in_moment(TraceKind kind)
{
    switch (kind) {
    case TRACE_STARTED:
    case TRACE_RESUMED:
    case TRACE_PARTITIONS_ADDED:
    case TRACE_TOPIC_CREATED:
        return 0;
    case TRACE_MEMBER_REMOVED:
    case TRACE_MEMBER_REPLACED:
        return 2;
    case TRACE_REBALANCE_BEGAN:
    case TRACE_GENERATION:
    case TRACE_SHARE:
    case TRACE_STABLE:
        return 3;
    case TRACE_ASSIGNED:
        return 4;
    case TRACE_PAUSED:
    case TRACE_CRASHED:
    case TRACE_CLOSED:
        return 5;
    default:
        return 1;
    }
}

static int compare_drafts(const void *a, const void *b)
{
    const TraceEvent *left = &((const EventDraft *)a)->event;
    const TraceEvent *right = &((const EventDraft *)b)->event;
    if (left->at != right->at)
        return left->at > right->at ? 1 : -1;
    return rank_in_moment(left->kind) - rank_in_moment(right->kind);
}

/* Whether it leaves a state behind, so that it still matters when it came before the stretch that is told. */
static bool lasts(TraceKind kind)
{
    return kind == TRACE_STARTED || kind == TRACE_CRASHED || kind == TRACE_CLOSED || kind == TRACE_ASSIGNED ||
           kind == TRACE_REVOKED || kind == TRACE_LOST || kind == TRACE_PARTITIONS_ADDED ||
           kind == TRACE_TOPIC_CREATED;
}

static bool needs_consumer(TraceKind kind)
{
    return kind != TRACE_REBALANCE_BEGAN && kind != TRACE_GENERATION && kind != TRACE_STABLE &&
           kind != TRACE_PARTITIONS_ADDED && kind != TRACE_TOPIC_CREATED;
}

/* Logs may contradict themselves, as when lines are missing. An event that cannot follow is left out. */
static void observe_draft(GroupIncident *incident, Observer *observer, const EventDraft *draft)
{
    TraceEvent event = draft->event;
    event.at = MAX(event.at - incident->start, 0);
    if ((draft->event.at >= incident->start || lasts(event.kind)) &&
        (event.consumer != TRACE_NOBODY || !needs_consumer(event.kind)) &&
        observer_admits(observer, &event, NULL)) {
        observer_event(observer, &event);
        g_array_append_val(incident->events, event);
    } else if (event.partitions != NULL) {
        partition_list_unref((PartitionList *)event.partitions);
    }
    while (incident->sources->len < observer_result(observer)->episodes->len)
        g_array_append_vals(incident->sources, &draft->source, 1);
}

static bool has_all_holdings(const GroupIncident *incident)
{
    int pods = 0;
    for (int i = 0; i < (int)incident->lives->len; i++) {
        const MemberLife *life = incident_life(incident, i);
        if (life_is_shown(incident, life) && (life->was_running || !life_logs_holdings(life)))
            return false;
        pods++;
    }
    return pods > 0 && incident->has_coordinator_log;
}

void logged_trace_observe(GroupIncident *incident, bool with_timeline)
{
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(EventDraft));
    Lineup *lineup = logged_lineup_new(incident);
    const EventDrafts drafts = {incident, lineup, list};
    drafts_add_lives(&drafts);
    drafts_add_rounds(&drafts);
    drafts_add_faults(&drafts);
    g_array_sort(list, compare_drafts);
    Observer *observer = observer_new(lineup, with_timeline);
    for (guint i = 0; i < list->len; i++)
        observe_draft(incident, observer, &g_array_index(list, EventDraft, i));
    incident->result = observer_finish(observer);
    incident->has_all_holdings = has_all_holdings(incident);
}

RunResult *logged_trace_of_stretch(const GroupIncident *incident, Micros start, Micros end)
{
    GroupIncident *blank = incident_new(incident->evidence, incident->name, incident->clues);
    g_autoptr(GArray) members = g_array_copy(incident->members);
    GroupIncident other = *incident;
    other.start = start;
    other.end = end;
    other.members = members;
    other.events = blank->events;
    other.sources = blank->sources;
    for (int i = 0; i < (int)members->len; i++)
        incident_member(&other, i)->consumer = NOT_LOGGED;
    logged_trace_observe(&other, true);
    incident_free(blank);
    return other.result;
}
