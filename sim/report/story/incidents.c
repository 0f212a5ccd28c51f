#include "report/story/incidents.h"

#include "kafka/client_log.h"
#include "kafka/family.h"
#include "report/page/prose.h"

const char *story_name(const Lineup *lineup, int consumer)
{
    return consumer >= 0 ? lineup->consumers[consumer].name : "a member";
}

static const char *dependency_name(const Lineup *lineup, int dependency)
{
    return dependency < lineup->dependency_count ? lineup->dependencies[dependency].name : "a dependency";
}

/* A consumer that sleeps or flushes may have processed records first, since the same poll. */
static char *describe_wait(const Incident *incident, const char *was, const char *at)
{
    const char *what = incident->cause == CAUSE_FLUSH  ? "in a flush"
                       : incident->cause == CAUSE_IDLE ? "in a sleep between polls"
                       : incident->backoffs > 1        ? "asleep in back-offs"
                                                       : "asleep in a back-off";
    g_autofree char *length = incident->waited > 0
                                  ? g_strconcat(incident->backoffs > 1 ? " of up to " : " of ",
                                                units_readable(incident->waited).text, NULL)
                                  : g_strdup("");
    const ClientFamily *family = incident->client.family;
    const char *where = family != NULL && family->log->has_no_poll ? "in its handler" : "away from poll";
    if (incident->length == NEVER)
        return g_strdup_printf("%s %s from %s, %s%s", was, where, at, what, length);
    return g_strdup_printf("spent %s %s, %s%s", units_readable(incident->length).text, where, what, length);
}

static char *describe_work(const Incident *incident, const char *was, const char *at)
{
    g_autofree char *what =
        incident->cause == CAUSE_CALLBACK      ? g_strdup("a rebalance callback")
        : incident->cause == CAUSE_SLOW_RECORD ? g_strdup("a slow record")
        : incident->cause != CAUSE_BATCH       ? g_strdup("work outside poll")
        : incident->records < 0
            ? g_strdup("a batch")
            : g_strdup_printf("a batch of %s", prose_count((double)incident->records, "record").text);
    if (incident->length == NEVER)
        return g_strdup_printf("%s busy with %s from %s", was, what, at);
    return g_strdup_printf("spent %s on %s", units_readable(incident->length).text, what);
}

/* A dependency is named if its delays took a fifth of the time. */
static char *describe_busy(const Lineup *lineup, const Incident *incident, const char *was, const char *at)
{
    const bool is_wait =
        incident->cause == CAUSE_BACKOFF || incident->cause == CAUSE_FLUSH || incident->cause == CAUSE_IDLE;
    g_autofree char *what = is_wait ? describe_wait(incident, was, at) : describe_work(incident, was, at);
    if (incident->delayed_share < 0.2)
        return g_steal_pointer(&what);
    return g_strdup_printf("%s (%s that time held up by %s)", what,
                           incident->delayed_share > 0.5 ? "most of" : "part of",
                           dependency_name(lineup, incident->dependency));
}

char *story_fatal_outcome(FrameworkKind framework)
{
    if (framework == FRAMEWORK_NONE)
        return g_strdup("its process ended");
    return g_strdup_printf("its %s stopped while the process stayed up", framework_facts(framework)->unit);
}

/* `count` is of those whom it befell. */
static char *describe_incident(const Lineup *lineup, const Incident *incident, int count)
{
    const char *was = count == 1 ? "was" : "were";
    const Text at = prose_time(lineup, incident->at);
    g_autofree char *span = incident->length < NEVER
                                ? g_strconcat(at.text, " for ", units_readable(incident->length).text, NULL)
                                : g_strdup(at.text);
    if (incident->kind == TRACE_CRASHED &&
        (incident->cause == CAUSE_NODE_LOST || incident->cause == CAUSE_ZONE_LOST))
        return g_strdup_printf("went down with the %s at %s",
                               incident->cause == CAUSE_NODE_LOST ? "node" : "zone", at.text);
    switch (incident->kind) {
    case TRACE_PAUSED:
        return g_strdup_printf("%s at %s", incident->cause == CAUSE_GC ? "paused for GC" : "paused", span);
    case TRACE_SLOWED:
        return incident->factor > 0
                   ? g_strdup_printf("took %g times as long over each record from %s", incident->factor, span)
                   : g_strdup_printf("took longer over each record from %s", span);
    case TRACE_BUSY_ENDED: {
        g_autofree char *busy = describe_busy(lineup, incident, was, at.text);
        return g_strdup_printf("%s from %s", busy, at.text);
    }
    case TRACE_ATTEMPT_FAILED:
        return g_strdup_printf("backed off after a failure at %s", span);
    case TRACE_FAILING:
        return g_strdup_printf("failed every record from %s", span);
    case TRACE_DEPENDENCY_FAILING:
        return g_strdup_printf("failed every call from %s", span);
    case TRACE_DEPENDENCY_SLOWED:
        return g_strdup_printf("%s slowed from %s", was, span);
    case TRACE_STALLED:
        return g_strdup_printf("stalled at %s", span);
    case TRACE_NETWORK_CUT:
        return g_strdup_printf("%s cut off at %s", was, span);
    case TRACE_NETWORK_SLOW:
        return g_strdup_printf("had a slow network from %s", at.text);
    case TRACE_CRASHED:
        return incident->cause == CAUSE_KILLED ? g_strdup_printf("%s killed at %s", was, at.text)
                                               : g_strdup_printf("crashed at %s", at.text);
    case TRACE_STOPPING:
        return g_strdup_printf("%s stopped at %s", was, at.text);
    case TRACE_FATAL:
        return g_strdup_printf("failed with %s at %s", error_name_for(incident->error, incident->client),
                               at.text);
    default:
        return describe_busy(lineup, incident, was, at.text);
    }
}

char *story_incident(const Lineup *lineup, const Incident *incident)
{
    return describe_incident(lineup, incident, 1);
}

char *story_mishap(const Lineup *lineup, const Mishap *mishap)
{
    const Incident *incident = &mishap->incident;
    const Text at = prose_time(lineup, incident->at);
    if (incident->kind == TRACE_TOPIC_CREATED)
        return g_strdup_printf("a topic was created at %s", at.text);
    if (incident->kind == TRACE_PARTITIONS_ADDED)
        return g_strdup_printf("partitions were added at %s", at.text);
    if (incident->kind == TRACE_DEPENDENCY_FAILING || incident->kind == TRACE_DEPENDENCY_SLOWED) {
        g_autofree char *fault = story_incident(lineup, incident);
        return g_strdup_printf("%s %s", dependency_name(lineup, incident->dependency), fault);
    }
    if (mishap->consumer == TRACE_NOBODY)
        return g_strdup_printf("broker %d %s at %s", mishap->broker,
                               incident->kind == TRACE_BROKER_CRASHED ? "crashed" : "was stopped", at.text);
    g_autofree char *what = describe_incident(lineup, incident, mishap->consumers);
    if (mishap->consumers == 1)
        return g_strdup_printf("%s %s", story_name(lineup, mishap->consumer), what);
    return g_strdup_printf("%s %s", prose_count(mishap->consumers, "consumer").text, what);
}

char *story_spell_cause(const Lineup *lineup, const Spell *spell)
{
    if (!spell->known)
        return NULL;
    GString *text = g_string_new("");
    const Incident *fault = &spell->cause.incident;
    if (spell->backlog > 0) {
        g_string_printf(text, "It began with a backlog of %s.", prose_count(spell->backlog, "record").text);
    } else if (fault->known) {
        g_autofree char *mishap = story_mishap(lineup, &spell->cause);
        g_string_printf(text, "It %s after %s.", fault->at <= spell->from + 5 * SECOND ? "began" : "grew",
                        mishap);
    }
    if (spell->rate_before > 0 && spell->peak_rate > 1.25 * spell->rate_before)
        g_string_append_printf(text, " Traffic rose to %s records a second, against %s on average before.",
                               prose_amount(spell->peak_rate).text, prose_amount(spell->rate_before).text);
    return g_string_free(text, text->len == 0);
}
