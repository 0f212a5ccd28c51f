/* Sessions against what any service meets: a pause, and a deploy. */
#include "study/check/internal.h"

#define SHORT_SESSION (20 * SECOND)
#define SLOW_START 0.99 /* a quantile */

static void check_short_session(const Subject *subject)
{
    Audit *audit = subject->audit;
    if (spec_session(subject->scenario, subject->spec) >= SHORT_SESSION || subject->spec->gc_count > 0 ||
        !(audit->pause.value > 0) || audit_find(audit, "pause-outlasts-session") != NULL ||
        audit_find(audit, "restart-outlasts-session") != NULL || audit_find(audit, "broker-refuses") != NULL)
        return;
    Case *item = case_open(subject, "short-session", SEVERITY_NOTE, session_key(subject->spec),
                           (Proof){DRILL_REST, .measure = MEASURE_PAUSE_MARGIN, .demand = DEMAND_GAIN,
                                   .or_drop = true, .tells_crash_cost = true},
                           "A GC pause or a frozen machine expels a member after %s. That is the price of "
                           "noticing crashes quickly.",
                           units_readable(micros_round(audit->pause.value * SECOND)).text);
    case_edit_session(item, 0, subject, USUAL_SESSION);
}

static void check_deploy(const Subject *subject, const Play *deploy)
{
    const PodTimes times = drill_pod_times(subject->scenario, subject->entry);
    const bool is_static = subject->settings->instance_id != NULL;
    const EventSpec *own = drill_first_deploy(subject->scenario, subject->entry);
    if (!deploy->lost_session[subject->entry - subject->scenario->entries] ||
        audit_find(subject->audit, "static-id-changes") != NULL ||
        audit_find(subject->audit, "batch-outlasts-poll") != NULL || !subject->audit->bench->runs_at_rest)
        return;
    if (is_static) {
        const Micros startup = distribution_quantile(&times.startup, SLOW_START);
        Case *item = case_open(
            subject, "restart-outlasts-session", own != NULL ? SEVERITY_WARNING : SEVERITY_NOTE,
            session_key(subject->spec),
            (Proof){DRILL_DEPLOY, .measure = MEASURE_EXPULSIONS, .or_drop = true, .tells_crash_cost = true},
            "A pod that takes %s to start is not back within the session of %s, so its static id saves no "
            "rebalance.",
            units_readable(startup).text,
            units_readable(spec_session(subject->scenario, subject->spec)).text);
        finding_rests_on(subject->audit, item->finding, "startup");
        case_edit_session(item, 0, subject, startup + 15 * SECOND);
    } else if (own != NULL) {
        g_autofree char *grace = g_strdup_printf("events/%d/grace", own->number);
        g_autofree char *shutdown = g_strdup_printf("events/%d/shutdown", own->number);
        const bool kills =
            g_strcmp0(cJSON_GetStringValue(place_value(subject->audit->given->json, shutdown)), "kill") == 0;
        Finding *finding =
            audit_add(subject->audit, "deploy-kills-consumers", SEVERITY_WARNING, kills ? shutdown : grace,
                      g_strdup("In a deploy pods are killed before they leave the group, and their "
                               "partitions wait out the session."));
        Case *item =
            case_new(subject->audit, finding,
                     (Proof){DRILL_DEPLOY, .measure = MEASURE_IDLE, .demand = DEMAND_GAIN, .or_drop = true});
        const Micros wanted = MAX(
            2 * times.grace,
            (micros_round(2 * drill_batch_time_us(subject->audit->bench->calm, subject->spec) / MINUTE) + 1) *
                MINUTE);
        case_edit_place(item, 0, kills ? shutdown : grace, kills ? "graceful" : units_exact(wanted).text);
    } else if (audit_find(subject->audit, "deploy-kills-consumers") == NULL) {
        g_autofree char *place =
            subject_place(subject, subject->spec->on_revoked.mean_us > 0 ? "on_revoked" : "processing");
        audit_add(
            subject->audit, "deploy-kills-consumers", SEVERITY_WARNING, place,
            g_strdup(
                "In a deploy with Kubernetes' grace of 30 s, pods are killed before they leave the group."));
    }
}

void diagnose_sessions(Audit *audit)
{
    const Scenario *scenario = audit->bench->scenario;
    const Play *deploy = audit_play(audit, DRILL_DEPLOY);
    for (int i = 0; i < scenario->entry_count; i++) {
        const Subject subject = subject_of(audit, &scenario->entries[i]);
        if (deploy != NULL)
            check_deploy(&subject, deploy);
        check_short_session(&subject);
    }
}
