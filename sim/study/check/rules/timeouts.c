/* A heartbeat interval or a session that Kafka accepts, and that does harm whatever the service meets. */
#include "scenario/in_force.h"
#include "study/check/fixes/remedies.h"
#include "study/check/rules/rules.h"

#define LONG_SESSION (2 * MINUTE)

static void rule_heartbeat(const Subject *subject)
{
    const Micros session = subject->settings->session_timeout;
    const Micros heartbeat = subject->settings->heartbeat_interval;
    /* Kafka advises at most a third of the session. Users often round that up, so this allows 5/14. */
    if (14 * heartbeat <= 5 * session)
        return;
    const bool never_arrives = heartbeat >= session;
    Proposals *fixes = raise_finding(
        subject, "heartbeat-too-slow", never_arrives ? SEVERITY_ERROR : SEVERITY_WARNING,
        "heartbeat.interval.ms",
        (FixTest){DRILL_REST,
                  .measure =
                      subject->check->service->runs_at_rest ? MEASURE_PAUSE_MARGIN : MEASURE_EXPULSIONS,
                  .demand = DEMAND_NOTHING},
        "A heartbeat every %s %s the session of %s, so %s.", units_readable(heartbeat).text,
        never_arrives ? "cannot keep up" : "is more than a third of", units_readable(session).text,
        never_arrives ? "healthy members are expelled"
                      : "a late one can expel a healthy member, and rebalances start slowly");
    finding_rests_on(subject->check, fixes->finding, "session.timeout.ms");
    propose_number(fixes, 0, subject, "heartbeat.interval.ms", MIN(session / 3, 3 * SECOND) / MILLISECOND);
}

static void rule_long_session(const Subject *subject)
{
    const Micros session = subject->settings->session_timeout;
    if (session <= LONG_SESSION || !subject->spec->behaviour.has_heartbeat_thread)
        return;
    /* A static member needs it to outlast a restart. */
    g_autofree char *reason =
        subject->spec->behaviour.has_no_poll_timeout
            ? g_strdup("heartbeats go on meanwhile")
            : g_strdup_printf("that is what %s is for", spec_poll_limit_key(subject->spec));
    const bool is_static = subject->settings->instance_id != NULL;
    Proposals *fixes = raise_finding(
        subject, "long-session", is_static ? SEVERITY_NOTE : SEVERITY_WARNING, "session.timeout.ms",
        (FixTest){DRILL_CRASH, .measure = MEASURE_IDLE, .demand = DEMAND_GAIN, .confirms_finding = true},
        "After a crash nobody reads that pod's partitions for up to %s. Slow processing needs no long "
        "session: %s.",
        units_readable(session).text, reason);
    propose_session(fixes, 0, subject, is_static ? 2 * USUAL_SESSION : USUAL_SESSION);
}

void rules_of_timeouts(const Subject *subject)
{
    if (subject->settings->group_protocol != PROTOCOL_CLASSIC)
        return;
    rule_heartbeat(subject);
    rule_long_session(subject);
}
