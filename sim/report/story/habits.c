#include "report/story/habits.h"

#include "kafka/family.h"
#include "report/story/incidents.h"

/* The words of the family whose work on records that incident is, or NULL if it is something else. */
static const ClientLog *words_for_work(const Incident *incident)
{
    const bool is_work = incident->known && incident->kind == TRACE_BUSY && incident->cause != CAUSE_CALLBACK;
    return is_work && incident->client.family != NULL ? incident->client.family->log : NULL;
}

static const char *why_silent(const Lineup *lineup, int consumer, const Incident *incident)
{
    const ClientLog *words = words_for_work(incident);
    if (words == NULL)
        return NULL;
    return lineup_entry_of(lineup, consumer)->blocks_event_loop
               ? "Its handler blocks the event loop, on which the heartbeats run too."
               : words->silent_when_busy;
}

static const char *why_awaited(const Lineup *lineup, const Episode *episode)
{
    const ClientLog *words = words_for_work(&episode->awaited_for);
    if (words == NULL || episode->kind != EPISODE_REBALANCE || episode->awaited == TRACE_NOBODY)
        return NULL;
    const LineupEntry *entry = lineup_entry_of(lineup, episode->awaited);
    if (episode->end_cause == CAUSE_SESSION_EXPIRED || entry->blocks_event_loop)
        return why_silent(lineup, episode->awaited, &episode->awaited_for);
    return entry->rejoins_without_poll ? NULL : words->awaited_when_busy;
}

void story_append_habits(GString *text, const Lineup *lineup, const Episode *episode)
{
    const Departure *departure = &episode->departure;
    const Mishap *passed = &episode->passed_work;
    const ClientLog *words = words_for_work(&passed->incident);
    const char *why = episode->cause == CAUSE_SESSION_EXPIRED && !departure->poll_timeout
                          ? why_silent(lineup, episode->consumer, &departure->root)
                          : NULL;
    why = why != NULL ? why : why_awaited(lineup, episode);
    if (why != NULL)
        g_string_append_printf(text, " %s", why);
    if (words == NULL || words->passed_when_busy == NULL ||
        !lineup_entry_of(lineup, passed->consumer)->rejoins_without_poll)
        return;
    g_autofree char *work = story_incident(lineup, &passed->incident);
    g_string_append_printf(text, " %s got its assignment while it %s. %s",
                           story_name(lineup, passed->consumer), work, words->passed_when_busy);
}
