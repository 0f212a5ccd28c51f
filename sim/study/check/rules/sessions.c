/* Sessions against what any service meets: a pause, or a cut in the network. */
#include "scenario/in_force.h"
#include "study/check/fixes/remedies.h"
#include "study/check/margins.h"
#include "study/check/rules/rules.h"

#define LONG_PAUSE_QUANTILE 0.99

static void report_pause(const Subject *subject, Micros length, const char *what, FixTest test)
{
    const Micros heartbeat = spec_heartbeat(subject->scenario, subject->spec);
    test.tells_crash_cost = true;
    Proposals *fixes = raise_finding(
        subject, "pause-outlasts-session", SEVERITY_WARNING, session_key(subject->spec), test,
        "%s of %s stops heartbeats for longer than the session of %s allows, and the member is expelled.",
        what, units_readable(length).text,
        units_readable(spec_session(subject->scenario, subject->spec)).text);
    propose_session(fixes, 0, subject, length + length / 4 + heartbeat);
    propose_session(fixes, 1, subject, 2 * length + heartbeat);
}

/* The longest silence that cost one of these consumers its place in the scenario's own run. */
static void rule_own_pauses(const Subject *subject, const DrillRun *own)
{
    Incident silence = {0};
    for (guint i = 0; i < own->result->episodes->len; i++) {
        const Episode *episode = &g_array_index(own->result->episodes, Episode, i);
        const Incident root = episode->departure.root;
        if (root.known && (root.kind == TRACE_PAUSED || root.kind == TRACE_NETWORK_CUT) &&
            root.length != NEVER &&
            (episode->departure.poll_timeout || episode->departure.cause == CAUSE_SESSION_EXPIRED) &&
            scenario_process_of(own->scenario, episode->consumer)->entry->first_consumer ==
                subject->entry->first_consumer &&
            root.length > silence.length)
            silence = root;
    }
    if (silence.known)
        report_pause(subject, silence.length, silence.kind == TRACE_PAUSED ? "A pause" : "A network cut",
                     (FixTest){AS_WRITTEN, .measure = MEASURE_EXPULSIONS, .demand = DEMAND_GAIN});
}

/* One run may be too short to meet the longest GC pauses and random pauses. */
static void rule_rare_pauses(const Subject *subject)
{
    const ConsumerSpec *spec = subject->spec;
    Micros pause =
        subject->entry->faults[FAULT_PAUSE].every > 0
            ? distribution_quantile(&subject->entry->faults[FAULT_PAUSE].length, LONG_PAUSE_QUANTILE)
            : 0;
    for (int i = 0; i < spec->gc_count; i++)
        pause = MAX(pause, distribution_quantile(&spec->gc[i].pause, LONG_PAUSE_QUANTILE));
    if (pause > spec_session(subject->scenario, spec) - spec_heartbeat(subject->scenario, spec) &&
        micros_to_seconds(pause) > margin_of_pause(subject->check->service).value)
        report_pause(subject, pause, "A pause",
                     (FixTest){DRILL_PAUSES, pause, .measure = MEASURE_EXPULSIONS, .confirms_finding = true});
}

static void rule_short_session(const Subject *subject)
{
    ServiceCheck *check = subject->check;
    if (spec_session(subject->scenario, subject->spec) >= SHORT_SESSION || subject->spec->gc_count > 0 ||
        check_finding(check, "pause-outlasts-session") != NULL ||
        check_finding(check, "restart-outlasts-session") != NULL ||
        !(margin_of_pause(check->service).value > 0))
        return;
    Proposals *fixes =
        raise_finding(subject, "short-session", SEVERITY_NOTE, session_key(subject->spec),
                      (FixTest){DRILL_REST, .measure = MEASURE_PAUSE_MARGIN, .demand = DEMAND_GAIN,
                                .confirms_finding = true, .tells_crash_cost = true},
                      "A GC pause or a frozen machine expels a member after %s. That is the price of "
                      "noticing crashes quickly.",
                      units_readable(micros_round(margin_of_pause(check->service).value * SECOND)).text);
    propose_session(fixes, 0, subject, USUAL_SESSION);
}

void rules_of_sessions(const Subject *subject)
{
    const DrillRun *own = check_drill(subject->check, AS_WRITTEN);
    if (own != NULL)
        rule_own_pauses(subject, own);
    rule_rare_pauses(subject);
    rule_short_session(subject);
}
