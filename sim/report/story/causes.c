#include "report/story/causes.h"

#include "kafka/family.h"
#include "report/page/prose.h"
#include "report/story/incidents.h"

/* Gives " (45 s)", or nothing for a timeout that is not known. */
static Text in_brackets(Micros timeout)
{
    Text text = {""};
    if (timeout != NEVER)
        g_snprintf(text.text, sizeof text.text, " (%.60s)", units_readable(timeout).text);
    return text;
}

/* What a member failed to do in time, or NULL if that is not why it was removed. */
static const char *missed_step(TraceCause cause)
{
    switch (cause) {
    case CAUSE_REVOKE_TIMED_OUT:
        return "give up its partitions";
    case CAUSE_SYNC_TIMED_OUT:
        return "sync";
    case CAUSE_JOIN_TIMED_OUT:
        return "rejoin";
    case CAUSE_FIRST_JOIN_TIMED_OUT:
        return "get through its first join";
    default:
        return NULL;
    }
}

static const char *poll_interval_name(Release client)
{
    const ClientFamily *family = client.family != NULL ? client.family : family_default();
    return settings_name_of(family->settings, CLIENT_FIELD(max_poll_interval));
}

static void append_consequence(GString *text, const Departure *departure)
{
    const char *step = missed_step(departure->cause);
    if (departure->poll_timeout)
        g_string_append_printf(text, "passed %s%s and %s", poll_interval_name(departure->client),
                               in_brackets(departure->timeout).text,
                               departure->cause == CAUSE_LEFT ? "left the group"
                                                              : "fell silent until it was expelled");
    else if (departure->failed_as_leader)
        g_string_append(text, "led the group, could not read another library's subscription, and left");
    else if (departure->cause == CAUSE_LEFT)
        g_string_append(text, "left the group");
    else if (departure->cause == CAUSE_SESSION_EXPIRED)
        g_string_append_printf(text, "%s for its session timeout%s and was expelled",
                               departure->root.kind == TRACE_STOPPING ? "kept its place"
                                                                      : "missed its heartbeats",
                               in_brackets(departure->timeout).text);
    else if (departure->cause == CAUSE_GROUP_FULL)
        g_string_append(text, "lost its place to group.max.size");
    else if (step == NULL)
        g_string_append(text, "set off a rebalance");
    else if (departure->timeout == NEVER)
        g_string_append_printf(text, "did not %s in time and was expelled", step);
    else
        g_string_append_printf(text, "did not %s within %s and was expelled", step,
                               units_readable(departure->timeout).text);
}

static void append_departure(GString *text, const Lineup *lineup, const Departure *departure)
{
    if (departure->root.known) {
        g_autofree char *root = story_incident(lineup, &departure->root);
        g_string_append_printf(text, "%s%s", root,
                               departure->cause == CAUSE_LEFT && !departure->poll_timeout ? " and " : ", ");
    }
    append_consequence(text, departure);
}

static void append_return(GString *text, const Lineup *lineup, const Episode *episode)
{
    const Departure *departure = &episode->departure;
    if (departure->cause == CAUSE_NONE) {
        g_string_append(text, "lost its member id or generation, and joined anew");
        return;
    }
    if (departure->root.known) {
        g_autofree char *root = story_incident(lineup, &departure->root);
        g_string_append_printf(text, "%s, ", root);
    }
    if (departure->poll_timeout)
        g_string_append_printf(text, "%swent back to poll after a poll timeout%s, and rejoined",
                               departure->root.known ? "then " : "", in_brackets(departure->timeout).text);
    else
        g_string_append_printf(text, "%sfound itself expelled, and rejoined",
                               departure->root.known ? "then " : "");
}

static void append_lapse(GString *text, bool commits_async)
{
    g_string_append_printf(
        text,
        "had no answer to its heartbeats for a whole session%s, gave up its partitions and its "
        "member id, and joined as a new member",
        commits_async ? " (they wait behind any asynchronous commits)" : "");
}

static void append_join(GString *text, const Lineup *lineup, const Episode *episode)
{
    switch (episode->reason) {
    case JOIN_SUBSCRIBED:
        g_string_append(text, episode->restarted ? "restarted and joined" : "started and joined");
        break;
    case JOIN_IDENTITY_LOST:
    case JOIN_AFTER_POLL_TIMEOUT:
        append_return(text, lineup, episode);
        break;
    case JOIN_PARTITIONS_REVOKED:
        g_string_append(text, "gave up the partitions that move, and asked for the second cooperative round");
        break;
    case JOIN_METADATA_CHANGED:
        g_string_append(text, "saw new partitions or topics at a metadata refresh");
        break;
    case JOIN_SESSION_LAPSED:
        if (episode->departure.cause != CAUSE_NONE)
            append_return(text, lineup, episode);
        else
            append_lapse(text, episode->consumer != TRACE_NOBODY &&
                                   lineup_entry_of(lineup, episode->consumer)->commits_async);
        break;
    case JOIN_RETRY:
        g_string_append(text, "joined again, as its last join had lost its coordinator or timed out");
        break;
    case JOIN_COORDINATOR_LOST:
        g_string_append(text, "lost touch with its coordinator, and joined again");
        break;
    case JOIN_LEADER_MOVED:
        g_string_append(text, "found that a partition had a new leader, for which its client joins again");
        break;
    case JOIN_COMMIT_REFUSED:
        g_string_append(text, "had a commit refused that it sent during its last join, and so joined again");
        break;
    case JOIN_CLIENT_RESTARTED:
        g_string_append(text,
                        "ran out of retries at its lost coordinator, so its client crashed, and came back "
                        "as a new member");
        break;
    case TRACE_UNKNOWN_REASON:
        g_string_append(text, episode->cause == CAUSE_JOINED ? "joined" : "rejoined");
        break;
    default:
        g_string_append(text, "was told of a rebalance that had ended without it, and rejoined");
    }
}

static char *describe_failover(const Lineup *lineup, const Episode *episode)
{
    const Incident *fault = &episode->awaited_for;
    GString *text = g_string_new("");
    g_string_printf(text, "Broker %d, the coordinator, %s", episode->broker,
                    !fault->known                         ? "handed the group back"
                    : fault->kind == TRACE_BROKER_CRASHED ? "crashed"
                                                          : "was stopped");
    if (episode->ended == NEVER)
        g_string_append(text, lineup->is_excerpt ? ", and no broker had the group when the window ended"
                                                 : ", and no broker took the group over");
    else
        g_string_append_printf(text, "; broker %d had the group loaded%s %s later, with %s",
                               episode->new_broker, episode->new_broker == episode->broker ? " again" : "",
                               units_readable(episode->ended - episode->began).text,
                               prose_count(episode->members, "member").text);
    return g_string_free(text, FALSE);
}

char *story_cause(const Lineup *lineup, const Episode *episode)
{
    if (episode->kind == EPISODE_FAILOVER)
        return describe_failover(lineup, episode);
    if (episode->cause == CAUSE_TOPIC_GREW)
        return g_strdup("The coordinator saw new partitions");
    if (episode->cause == CAUSE_PATTERN_MATCHED)
        return g_strdup("The coordinator found topics that match the members' pattern");
    if (episode->cause == CAUSE_WRITE_FAILED)
        return g_strdup("The coordinator could not write the assignment, as a replica had crashed");
    if (episode->kind != EPISODE_FATAL && episode->consumer == TRACE_NOBODY && episode->cause == CAUSE_NONE)
        return g_strdup("A rebalance began, and the trace does not say why");
    GString *text = g_string_new(story_name(lineup, episode->consumer));
    g_string_append_c(text, ' ');
    g_autofree char *outcome = story_fatal_outcome(episode->framework);
    if (episode->kind == EPISODE_FATAL)
        g_string_append_printf(text, "failed with %s, and %s",
                               error_name_for(episode->error, episode->client), outcome);
    else if (episode->kind == EPISODE_STATIC_RETURN && episode->departure.poll_timeout)
        append_return(text, lineup, episode);
    else if (episode->kind == EPISODE_STATIC_RETURN)
        g_string_append(text, "took over the place of its static id, partitions and all");
    else if (episode->cause == CAUSE_REPLACED)
        g_string_append(text,
                        "came back under its static id while the assignment or the assignor was unsettled");
    else if (episode->cause == CAUSE_JOINED && episode->departure.failed_as_leader)
        g_string_append(text, "joined again, after failing as leader");
    else if (episode->cause == CAUSE_JOINED || episode->cause == CAUSE_REJOINED)
        append_join(text, lineup, episode);
    else if (episode->departure.cause == CAUSE_NONE)
        append_consequence(text, &(Departure){.cause = episode->cause, .timeout = NEVER});
    else
        append_departure(text, lineup, &episode->departure);
    return g_string_free(text, FALSE);
}

static bool has_poll(Release client)
{
    return client.family == NULL || !client.family->log->has_no_poll;
}

char *story_wait(const Lineup *lineup, const Episode *episode)
{
    const char *name = story_name(lineup, episode->awaited);
    if (episode->leader == TRACE_NOBODY)
        return episode->ended != NEVER && episode->ended - episode->began > SECOND / 2
                   ? g_strdup_printf("each member's heartbeats, %s's last", name)
                   : NULL;
    if (episode->joined_at - episode->began < 50 * MILLISECOND ||
        (episode->awaited == TRACE_NOBODY && episode->end_cause == CAUSE_NONE))
        return NULL;
    if (episode->end_cause == CAUSE_INITIAL_DELAY)
        return g_strdup("the initial delay");
    if (episode->end_cause == CAUSE_PENDING_EXPIRED)
        return g_strdup_printf("an id issued to %s and never used", name);
    const char *until = episode->end_cause == CAUSE_SESSION_EXPIRED  ? ", until its session ended"
                        : episode->end_cause == CAUSE_JOIN_TIMED_OUT ? ", until the rebalance timeout"
                        : episode->end_cause == CAUSE_LEFT           ? ", until it left"
                                                                     : "";
    if (!episode->awaited_for.known &&
        (episode->reason == JOIN_SESSION_LAPSED || episode->reason == JOIN_CLIENT_RESTARTED) &&
        episode->end_cause == CAUSE_SESSION_EXPIRED)
        return g_strdup_printf("the old member id of %s%s", name, until);
    if (episode->awaited_fetch > 0 && episode->awaited_client.family != NULL)
        return g_strdup_printf(
            "%s, which waited %s for a fetch from a quiet partition (%s)", name,
            units_readable(episode->awaited_fetch).text,
            settings_name_of(episode->awaited_client.family->settings, CLIENT_FIELD(fetch_max_wait)));
    const bool needs_poll =
        episode->awaited == TRACE_NOBODY || !lineup_entry_of(lineup, episode->awaited)->rejoins_without_poll;
    if (!episode->awaited_for.known ||
        (episode->awaited_for.kind == TRACE_BUSY && !needs_poll &&
         !lineup_entry_of(lineup, episode->awaited)->blocks_event_loop && *until == '\0'))
        return *until == '\0'
                   ? g_strdup_printf("%s to hear of it%s", name,
                                     needs_poll && has_poll(episode->awaited_client) ? " and poll" : "")
                   : g_strconcat(name, until, NULL);
    g_autofree char *incident = story_incident(lineup, &episode->awaited_for);
    const bool waits_for_itself = episode->awaited == episode->consumer && episode->restarted &&
                                  episode->awaited_for.at < episode->began &&
                                  incident_ends_process(&episode->awaited_for);
    return g_strdup_printf("%s%s, which %s%s", waits_for_itself ? "the last process of " : "", name, incident,
                           until);
}
