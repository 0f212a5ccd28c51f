#include "observe/excerpt.h"

#include "observe/parts.h"

struct Excerpt {
    Observer *observer;
};

Excerpt *excerpt_new(Lineup *lineup, Micros from, Micros until)
{
    lineup->is_excerpt = true;
    lineup->whole_duration = lineup->duration;
    lineup->warmup = from;
    lineup->duration = until;
    Excerpt *excerpt = g_new(Excerpt, 1);
    excerpt->observer = observer_new(lineup, false);
    return excerpt;
}

/* Returns whether the excerpt has not ended yet. */
static bool reach_time(Observer *observer, Micros now)
{
    if (observer->is_warming_up && now >= observer->result->lineup->warmup)
        observer_end_warmup(observer);
    return now <= observer->result->lineup->duration;
}

void excerpt_event(Excerpt *excerpt, const TraceEvent *event)
{
    if (reach_time(excerpt->observer, event->at))
        observer_event(excerpt->observer, event);
}

void excerpt_note_repeats(Excerpt *excerpt, int group, double repeats, Micros now)
{
    Episode *episode =
        reach_time(excerpt->observer, now) ? episodes_latest(&excerpt->observer->episodes, group) : NULL;
    if (episode != NULL)
        episode->repeats += repeats;
}

RunResult *excerpt_finish(Excerpt *excerpt)
{
    reach_time(excerpt->observer, NEVER);
    RunResult *result = observer_finish(excerpt->observer);
    g_free(excerpt);
    return result;
}
