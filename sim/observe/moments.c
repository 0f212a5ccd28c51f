#include "observe/moments.h"

enum { MOST_MOMENTS = 100000 };

static const bool IS_MOMENT[TRACE_KIND_COUNT] = {
    [TRACE_STARTED] = true,         [TRACE_RESUMED] = true,
    [TRACE_BUSY_ENDED] = true,      [TRACE_CLOSED] = true,
    [TRACE_JOINING] = true,         [TRACE_ASSIGNED] = true,
    [TRACE_REVOKED] = true,         [TRACE_LOST] = true,
    [TRACE_POLL_TIMEOUT] = true,    [TRACE_CLIENT_ERROR] = true,
    [TRACE_REBALANCE_BEGAN] = true, [TRACE_MEMBER_REMOVED] = true,
    [TRACE_GENERATION] = true,      [TRACE_MEMBER_REPLACED] = true,
    [TRACE_STABLE] = true,          [TRACE_GROUP_UNLOADED] = true,
    [TRACE_GROUP_LOADED] = true,
};

GArray *moments_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Moment));
}

void moments_note(GArray *moments, const TraceEvent *event)
{
    if (!IS_MOMENT[event->kind] || moments->len == MOST_MOMENTS)
        return;
    const bool is_generation = event->kind == TRACE_GENERATION;
    const Moment moment = {event->at, event->kind, event->group,
                           is_generation ? event->leader : event->consumer,
                           is_generation && event->members == 0};
    g_array_append_val(moments, moment);
}

Phase moments_phase(const GArray *moments, int group, Micros time)
{
    Phase phase = PHASE_STEADY;
    for (guint i = 0; i < moments->len && g_array_index(moments, Moment, i).at < time; i++) {
        const Moment *moment = &g_array_index(moments, Moment, i);
        if (moment->group != group)
            continue;
        if (moment->kind == TRACE_REBALANCE_BEGAN)
            phase = PHASE_JOIN;
        else if (moment->kind == TRACE_GENERATION)
            phase = moment->emptied ? PHASE_STEADY : PHASE_SYNC;
        else if (moment->kind == TRACE_GROUP_UNLOADED)
            phase = PHASE_FAILOVER;
        else if (moment->kind == TRACE_STABLE || moment->kind == TRACE_GROUP_LOADED)
            phase = PHASE_STEADY;
    }
    return phase;
}
