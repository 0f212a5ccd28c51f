#include "report/diagnose/episode_words.h"

#include "report/page/prose.h"
#include "report/story/causes.h"
#include "report/story/passage.h"

/* An epoch is over only when every member has reached it, and a next one may come before that. */
static bool is_length_known(const GroupIncident *incident, const IncidentRound *round)
{
    const bool is_last = round == incident_round(incident, (int)incident->rounds->len - 1);
    return !round->is_inferred &&
           (!round->is_kip848 ||
            (incident->has_all_holdings && (is_last || round[1].began - round->stable > 5 * SECOND)));
}

/* A member whose silence is not explained seems to go on reading, so the idle time would come out too short.
 */
static bool is_cost_known(const GroupIncident *incident)
{
    for (guint i = 0; i < incident->faults->len; i++) {
        const IncidentCause cause = fault_cause(incident_fault(incident, i)->kind);
        if (cause == CAUSED_BY_SESSION_EXPIRY || cause == CAUSED_BY_UNKNOWN)
            return false;
    }
    return true;
}

/* The logs may lack a generation's number, its size or its end, all of which a simulation knows. */
static void append_logged_outcome(GString *text, const GroupIncident *incident, const Episode *episode,
                                  const IncidentRound *round)
{
    if (episode->joined_at == NEVER) {
        g_string_append(text, " The logs do not show the end of that join phase.");
        return;
    }
    if (round->generation != NOT_LOGGED)
        g_string_append_printf(text, " %s %d", round->is_kip848 ? "Epoch" : "Generation", round->generation);
    else
        g_string_append(text, " The rebalance");
    g_autofree char *size = g_strconcat(round->is_size_exact ? "" : "at least ",
                                        prose_count(round->members, "member").text, NULL);
    if (incident->evidence->clock == CLOCK_NONE || round->opening == round->closing ||
        (round->is_kip848 && round->stable == NEVER)) {
        g_string_append_printf(text, " had %s.", size);
        return;
    }
    g_autofree char *wait = round->is_kip848 && episode->awaited == TRACE_NOBODY
                                ? NULL
                                : story_wait(incident->result->lineup, episode);
    g_string_append_printf(text, " (%s) %s %s%s%s.", size,
                           episode->ended == NEVER            ? "was not yet stable after"
                           : is_length_known(incident, round) ? "took"
                                                              : "took at least",
                           units_readable(episode->rebalancing).text, wait != NULL ? ", waiting for " : "",
                           wait != NULL ? wait : "");
}

static bool is_guessed(const Incident *incident)
{
    return incident->known && (incident->kind == TRACE_CRASHED ||
                               (incident->kind == TRACE_PAUSED && incident->cause != CAUSE_GC));
}

ToldEpisode episode_tell(const GroupIncident *incident, guint number)
{
    const Episode *episode = &g_array_index(incident->result->episodes, Episode, number);
    const EpisodeSource *source = &g_array_index(incident->sources, EpisodeSource, number);
    const IncidentRound *round = source->round != NOT_LOGGED ? incident_round(incident, source->round) : NULL;
    g_autofree char *cause = episode->consumer == TRACE_NOBODY && episode->cause == CAUSE_NONE
                                 ? g_strdup("A rebalance began, and the logs do not say why")
                                 : story_cause(incident->result->lineup, episode);
    GString *text = g_string_append_c(g_string_new(cause), '.');
    if (round == NULL)
        g_string_append(text, " That needs no rebalance.");
    else if (episode->kind == EPISODE_EMPTIED)
        g_string_append(text, " The group was left empty.");
    else
        append_logged_outcome(text, incident, episode, round);
    if (incident->has_all_holdings && is_cost_known(incident))
        story_append_cost(text, (PassageCost){episode->idle_s, .moved = episode->moved}, 1);
    return (ToldEpisode){
        episode,
        round,
        g_string_free(text, FALSE),
        (round != NULL && round->is_trigger_inferred) || is_guessed(&episode->departure.root) ||
            is_guessed(&episode->awaited_for),
        {source->clue, round != NULL ? round->stimulus : NULL, round != NULL ? round->closing : NULL}};
}
