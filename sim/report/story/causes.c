#include "report/page/prose.h"
#include "report/story/story.h"

static const char *name_of(const Scenario *scenario, int consumer)
{
    return consumer != TRACE_NOBODY ? scenario->consumers[consumer].name : "a member";
}

static char *describe_busy(const Incident *incident, const char *at)
{
    g_autofree char *what =
        incident->cause == CAUSE_CALLBACK ? g_strdup("a rebalance callback")
        : incident->cause == CAUSE_SLOW_RECORD
            ? g_strdup("a slow record")
            : g_strdup_printf("a batch of %s", prose_count((double)incident->records, "record").text);
    if (incident->length == NEVER)
        return g_strdup_printf("was busy with %s from %s", what, at);
    return g_strdup_printf("spent %s on %s", units_readable(incident->length).text, what);
}

/* What follows the consumer's name. */
static char *describe_incident(const Scenario *scenario, const Incident *incident)
{
    const Text at = prose_moment(incident->at, scenario->duration);
    const Text length = units_readable(incident->length);
    switch (incident->kind) {
    case TRACE_PAUSED:
        return g_strdup_printf("%s at %s for %s", incident->cause == CAUSE_GC ? "paused for GC" : "paused",
                               at.text, length.text);
    case TRACE_SLOWED:
        return g_strdup_printf("took %g times as long over each record from %s%s%s", incident->factor,
                               at.text, incident->length < NEVER ? " for " : "",
                               incident->length < NEVER ? length.text : "");
    case TRACE_BUSY_ENDED: {
        g_autofree char *busy = describe_busy(incident, at.text);
        return g_strdup_printf("%s from %s", busy, at.text);
    }
    case TRACE_STALLED:
        return g_strdup_printf("stalled at %s for %s", at.text, length.text);
    case TRACE_NETWORK_CUT:
        return g_strdup_printf("was cut off at %s for %s", at.text, length.text);
    case TRACE_NETWORK_SLOW:
        return g_strdup_printf("had a slow network from %s", at.text);
    case TRACE_CRASHED:
        return g_strdup_printf("%s at %s", incident->cause == CAUSE_KILLED ? "was killed" : "crashed",
                               at.text);
    case TRACE_STOPPING:
        return g_strdup_printf("was stopped at %s", at.text);
    case TRACE_FATAL:
        return g_strdup_printf("failed with %s at %s", error_name_for(incident->error, incident->client),
                               at.text);
    default:
        return describe_busy(incident, at.text);
    }
}

char *story_mishap(const Scenario *scenario, const Mishap *mishap)
{
    const Incident *incident = &mishap->incident;
    const Text at = prose_moment(incident->at, scenario->duration);
    if (incident->kind == TRACE_PARTITIONS_ADDED)
        return g_strdup_printf("partitions were added at %s", at.text);
    if (mishap->consumer == TRACE_NOBODY)
        return g_strdup_printf("broker %d %s at %s", mishap->broker,
                               incident->kind == TRACE_BROKER_CRASHED ? "crashed" : "was stopped", at.text);
    g_autofree char *what = describe_incident(scenario, incident);
    if (mishap->consumers == 1)
        return g_strdup_printf("%s %s", name_of(scenario, mishap->consumer), what);
    const bool needs_plural = g_str_has_prefix(what, "was ");
    return g_strdup_printf("%s %s%s", prose_count(mishap->consumers, "consumer").text,
                           needs_plural ? "were" : "", what + (needs_plural ? 3 : 0));
}

/* The mean rate of all topics between two times. */
static double mean_rate(const Scenario *scenario, Micros from, Micros until)
{
    double records = 0;
    for (const TopicSpec *topic = scenario->topics; topic < scenario->topics + scenario->topic_count; topic++)
        records += traffic_mass(&topic->traffic, until) - traffic_mass(&topic->traffic, from);
    return records / micros_to_seconds(MAX(until - from, 1));
}

/* The highest mean rate in any hundredth of the time between two moments. */
static double peak_rate(const Scenario *scenario, Micros from, Micros until)
{
    enum { PARTS = 100 };
    double peak = 0;
    for (int part = 0; part < PARTS; part++)
        peak = MAX(peak, mean_rate(scenario, from + (until - from) * part / PARTS,
                                   from + (until - from) * (part + 1) / PARTS));
    return peak;
}

char *story_spell_cause(const Scenario *scenario, const Spell *spell)
{
    if (!spell->known)
        return NULL;
    GString *text = g_string_new("");
    double backlog = 0;
    for (const TopicSpec *topic = scenario->topics; topic < scenario->topics + scenario->topic_count; topic++)
        backlog += (double)topic->traffic.backlog;
    if (spell->from == 0 && backlog > 0) {
        g_string_printf(text, "It began with a backlog of %s.", prose_count(backlog, "record").text);
    } else if (spell->cause.incident.known) {
        g_autofree char *mishap = story_mishap(scenario, &spell->cause);
        g_string_printf(text, "%s %s.",
                        spell->cause.incident.at <= spell->from + 5 * SECOND ? "It began after"
                                                                             : "It grew after",
                        mishap);
    }
    const double before = mean_rate(scenario, 0, spell->from);
    const double peak = peak_rate(scenario, spell->from, spell->until);
    if (!spell->cause.incident.known && before > 0 && peak > 1.25 * before)
        g_string_append_printf(text, " Traffic rose to %s records a second, against %s on average before.",
                               prose_amount(peak).text, prose_amount(before).text);
    return g_string_free(text, text->len == 0);
}

static void append_consequence(GString *text, const Departure *departure)
{
    const Text timeout = units_readable(departure->timeout);
    if (departure->poll_timeout)
        g_string_append_printf(text, "passed max.poll.interval.ms (%s) and %s", timeout.text,
                               departure->cause == CAUSE_LEFT ? "left the group"
                                                              : "fell silent until it was expelled");
    else if (departure->cause == CAUSE_LEFT)
        g_string_append(text, "left the group");
    else if (departure->cause == CAUSE_SESSION_EXPIRED)
        g_string_append_printf(text, "%s for its session timeout (%s) and was expelled",
                               departure->root.kind == TRACE_STOPPING ? "kept its place"
                                                                      : "missed its heartbeats",
                               timeout.text);
    else if (departure->cause == CAUSE_GROUP_FULL)
        g_string_append(text, "lost its place to group.max.size");
    else
        g_string_append_printf(text, "did not %s within %s and was expelled",
                               departure->cause == CAUSE_REVOKE_TIMED_OUT ? "give up its partitions"
                               : departure->cause == CAUSE_SYNC_TIMED_OUT ? "sync"
                               : departure->cause == CAUSE_JOIN_TIMED_OUT ? "rejoin"
                                                                          : "get through its first join",
                               timeout.text);
}

static void append_departure(GString *text, const Scenario *scenario, const Departure *departure)
{
    if (departure->root.known) {
        g_autofree char *root = describe_incident(scenario, &departure->root);
        g_string_append_printf(text, "%s%s", root,
                               departure->cause == CAUSE_LEFT && !departure->poll_timeout ? " and " : ", ");
    }
    append_consequence(text, departure);
}

static void append_return(GString *text, const Scenario *scenario, const Episode *episode)
{
    const Departure *departure = &episode->departure;
    if (departure->cause == CAUSE_NONE) {
        g_string_append(text, "lost its member id or generation, and joined anew");
        return;
    }
    if (departure->root.known) {
        g_autofree char *root = describe_incident(scenario, &departure->root);
        g_string_append_printf(text, "%s, ", root);
    }
    if (departure->poll_timeout)
        g_string_append_printf(text, "%swent back to poll after a poll timeout (%s), and rejoined",
                               departure->root.known ? "then " : "", units_readable(departure->timeout).text);
    else
        g_string_append_printf(text, "%sfound itself expelled, and rejoined",
                               departure->root.known ? "then " : "");
}

static void append_lapse(GString *text, const ConsumerSpec *spec)
{
    g_string_append_printf(
        text,
        "had no answer to its heartbeats for a whole session%s, gave up its partitions and its "
        "member id, and joined as a new member",
        spec->commit == COMMIT_ASYNC ? " (they wait behind any asynchronous commits)" : "");
}

static void append_join(GString *text, const Scenario *scenario, const Episode *episode)
{
    switch (episode->reason) {
    case JOIN_SUBSCRIBED:
        g_string_append(text, episode->restarted ? "restarted and joined" : "started and joined");
        break;
    case JOIN_IDENTITY_LOST:
    case JOIN_AFTER_POLL_TIMEOUT:
        append_return(text, scenario, episode);
        break;
    case JOIN_PARTITIONS_REVOKED:
        g_string_append(text, "gave up the partitions that move, and asked for the second cooperative round");
        break;
    case JOIN_METADATA_CHANGED:
        g_string_append(text, "saw new partitions or topics at a metadata refresh");
        break;
    case JOIN_SESSION_LAPSED:
        if (episode->departure.cause != CAUSE_NONE)
            append_return(text, scenario, episode);
        else
            append_lapse(text, scenario_process_of(scenario, episode->consumer)->entry->spec);
        break;
    case JOIN_RETRY:
        g_string_append(text, "joined again, as its last join had lost its coordinator or timed out");
        break;
    default:
        g_string_append(text, "was told of a rebalance that had ended without it, and rejoined");
    }
}

static char *describe_failover(const Episode *episode)
{
    const Incident *fault = &episode->awaited_for;
    GString *text = g_string_new("");
    g_string_printf(text, "Broker %d, the coordinator, %s", episode->broker,
                    !fault->known                         ? "handed the group back"
                    : fault->kind == TRACE_BROKER_CRASHED ? "crashed"
                                                          : "was stopped");
    if (episode->ended == NEVER)
        g_string_append(text, ", and no broker took the group over");
    else
        g_string_append_printf(text, "; broker %d had the group loaded%s %s later, with %s",
                               episode->new_broker, episode->new_broker == episode->broker ? " again" : "",
                               units_readable(episode->ended - episode->began).text,
                               prose_count(episode->members, "member").text);
    return g_string_free(text, FALSE);
}

char *story_cause(const Scenario *scenario, const Episode *episode)
{
    if (episode->kind == EPISODE_FAILOVER)
        return describe_failover(episode);
    if (episode->cause == CAUSE_TOPIC_GREW)
        return g_strdup("The coordinator saw new partitions");
    if (episode->cause == CAUSE_WRITE_FAILED)
        return g_strdup("The coordinator could not write the assignment, as a replica had crashed");
    GString *text = g_string_new(name_of(scenario, episode->consumer));
    g_string_append_c(text, ' ');
    if (episode->kind == EPISODE_FATAL)
        g_string_append_printf(text, "failed with %s, and its process ended",
                               error_name_for(episode->error, episode->client));
    else if (episode->kind == EPISODE_STATIC_RETURN && episode->departure.poll_timeout)
        append_return(text, scenario, episode);
    else if (episode->kind == EPISODE_STATIC_RETURN)
        g_string_append(text, "took over the place of its static id, partitions and all");
    else if (episode->cause == CAUSE_REPLACED)
        g_string_append(text,
                        "came back under its static id while the assignment or the assignor was unsettled");
    else if (episode->cause == CAUSE_JOINED || episode->cause == CAUSE_REJOINED)
        append_join(text, scenario, episode);
    else
        append_departure(text, scenario, &episode->departure);
    return g_string_free(text, FALSE);
}

char *story_wait(const Scenario *scenario, const Episode *episode)
{
    const char *name = name_of(scenario, episode->awaited);
    if (episode->leader == TRACE_NOBODY)
        return episode->ended != NEVER && episode->ended - episode->began > SECOND / 2
                   ? g_strdup_printf("each member's heartbeats, %s's last", name)
                   : NULL;
    if (episode->joined_at - episode->began < 50 * MILLISECOND)
        return NULL;
    if (episode->end_cause == CAUSE_INITIAL_DELAY)
        return g_strdup("the initial delay");
    if (episode->end_cause == CAUSE_PENDING_EXPIRED)
        return g_strdup_printf("an id issued to %s and never used", name);
    const char *until = episode->end_cause == CAUSE_SESSION_EXPIRED  ? ", until its session ended"
                        : episode->end_cause == CAUSE_JOIN_TIMED_OUT ? ", until the rebalance timeout"
                        : episode->end_cause == CAUSE_LEFT           ? ", until it left"
                                                                     : "";
    if (!episode->awaited_for.known && episode->reason == JOIN_SESSION_LAPSED &&
        episode->end_cause == CAUSE_SESSION_EXPIRED)
        return g_strdup_printf("the old member id of %s%s", name, until);
    const bool needs_poll = episode->awaited == TRACE_NOBODY ||
                            scenario_process_of(scenario, episode->awaited)->entry->spec->rebalance_callback;
    if (!episode->awaited_for.known ||
        (episode->awaited_for.kind == TRACE_BUSY && !needs_poll && *until == '\0'))
        return *until == '\0' ? g_strdup_printf("%s to hear of it%s", name, needs_poll ? " and poll" : "")
                              : g_strconcat(name, until, NULL);
    g_autofree char *incident = describe_incident(scenario, &episode->awaited_for);
    const bool waits_for_itself = episode->awaited == episode->consumer && episode->restarted &&
                                  episode->awaited_for.at < episode->began &&
                                  incident_ends_process(&episode->awaited_for);
    return g_strdup_printf("%s%s, which %s%s", waits_for_itself ? "the last process of " : "", name, incident,
                           until);
}
