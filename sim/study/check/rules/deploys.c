/* What goes wrong when pods come and go: they are killed, come back too late, or wait for one slow member. */
#include "engine/text_list.h"
#include "scenario/in_force.h"
#include "scenario/override/derive.h"
#include "scenario/override/value.h"
#include "study/check/fixes/remedies.h"
#include "study/check/retries/retrying.h"
#include "study/check/rules/rules.h"

#define SLOW_START 0.99 /* a quantile */
#define USUAL_GRACE (30 * SECOND)

/* Node drains and cluster autoscalers wait no longer than about this for a pod. */
#define LONGEST_SOUND_GRACE (10 * MINUTE)

static const char *activity_name(TraceCause cause)
{
    return cause == CAUSE_SLOW_RECORD ? "one slow record"
           : cause == CAUSE_CALLBACK  ? "a rebalance callback"
           : cause == CAUSE_BACKOFF   ? "a back-off"
           : cause == CAUSE_FLUSH     ? "a flush"
           : cause == CAUSE_IDLE      ? "a sleep between polls"
                                      : "a batch";
}

/* A member that is expelled for its work has a finding already, which then tells of the wait. */
static void rule_waiting(const Subject *subject, const DrillRun *own)
{
    const EntryTrouble *trouble = subject_trouble(subject, own);
    const TraceCause cause = trouble->awaited.cause;
    if (!subject_holds_up_group(subject, own) ||
        (cause == CAUSE_BACKOFF && check_finding(subject->check, "backoff-holds-up-join") != NULL))
        return;
    g_autofree char *wait = g_strdup_printf(
        "In the run as written a rebalance waits %s for %s, which is busy with %s. It may wait for as long "
        "as %s allows, which is %s.",
        units_readable(trouble->wait).text, own->scenario->consumers[trouble->awaited.consumer].name,
        activity_name(cause), spec_rejoin_limit_key(subject->spec),
        units_readable(spec_rejoin_limit(subject->spec)).text);
    Finding *expelled = check_finding(subject->check, cause == CAUSE_SLOW_RECORD ? "record-outlasts-poll"
                                                      : cause == CAUSE_CALLBACK  ? "callback-outlasts-poll"
                                                      : cause == CAUSE_FLUSH     ? "flush-outlasts-poll"
                                                      : cause == CAUSE_BACKOFF   ? "backoff-outlasts-poll"
                                                                                 : "batch-outlasts-poll");
    if (expelled == NULL)
        expelled = check_finding(subject->check, "work-outlasts-rebalance");
    if (expelled != NULL) {
        g_autofree char *brief =
            g_strdup_printf("In the run as written a rebalance waits %s for such a member.",
                            units_readable(trouble->wait).text);
        finding_explain_once(expelled, "wait", brief);
        return;
    }
    const bool is_batch = cause == CAUSE_BATCH && subject_full_batch(subject) > 1;
    Proposals *fixes =
        raise_finding(subject, "slow-member-stalls-group", SEVERITY_WARNING,
                      is_batch ? batch_key(subject->spec) : spec_poll_limit_key(subject->spec),
                      (FixTest){AS_WRITTEN, .measure = MEASURE_IDLE, .demand = DEMAND_GAIN}, "%s", wait);
    finding_rests_on(subject->check, fixes->finding, "processing");
    if (is_batch)
        propose_smaller_batch(fixes, 0, subject, (double)(20 * SECOND) / subject_full_batch_us(subject));
    if (cause == CAUSE_IDLE)
        propose_number(fixes, 0, subject, "spring.kafka.listener.idle-between-polls", 10000);
    propose_cooperative(fixes, 1, subject);
    propose_consumer_protocol(fixes, 2, subject);
    propose_worker(fixes, 3, subject);
}

static void rule_restart(const Subject *subject, const DrillRun *deploy)
{
    if (subject->settings->instance_id == NULL || !subject_trouble(subject, deploy)->lost_session ||
        check_finding(subject->check, "static-id-changes") != NULL ||
        check_finding(subject->check, "batch-outlasts-poll") != NULL ||
        !subject->check->service->runs_at_rest)
        return;
    const PodTimes times = drill_pod_times(subject->scenario, subject->entry);
    const Micros startup = distribution_quantile(&times.startup, SLOW_START);
    const bool is_known = drill_first_deploy(subject->scenario, subject->entry) != NULL;
    Proposals *fixes = raise_finding(subject, "restart-outlasts-session",
                                     is_known ? SEVERITY_WARNING : SEVERITY_NOTE, session_key(subject->spec),
                                     (FixTest){DRILL_DEPLOY, .measure = MEASURE_EXPULSIONS,
                                               .confirms_finding = true, .tells_crash_cost = true},
                                     "A pod that takes %s to start is not back within the session of %s, so "
                                     "its static id saves no rebalance.",
                                     units_readable(startup).text,
                                     units_readable(spec_session(subject->scenario, subject->spec)).text);
    finding_rests_on(subject->check, fixes->finding, "startup");
    propose_session(fixes, 0, subject, startup + 15 * SECOND);
}

static bool kills_at_once(const Subject *subject, const char *removal)
{
    g_autofree char *place = g_strconcat(removal, "/shutdown", NULL);
    return g_strcmp0(document_value_at(subject->check->given, place).text, "kill") == 0;
}

/* A pod has the shorter of two times to close in: Kubernetes' grace, and its framework's own timeout. */
static void propose_closing_time(Proposals *fixes, int rank, const Subject *subject,
                                 const GPtrArray *removals, Micros wanted)
{
    const bool gives_up = subject->entry->shutdown_timeout < wanted;
    const Micros grace = wanted + (gives_up ? EXIT_TIME : 0);
    const bool is_short = drill_pod_times(subject->scenario, subject->entry).grace < grace;
    if (wanted > LONGEST_SOUND_GRACE || (is_short && removals->len == 0))
        return;
    for (guint i = 0; i < removals->len; i++) {
        g_autofree char *grace_place = g_strconcat(removals->pdata[i], "/grace", NULL);
        g_autofree char *shutdown_place = g_strconcat(removals->pdata[i], "/shutdown", NULL);
        if (kills_at_once(subject, removals->pdata[i]))
            propose_at(fixes, rank, shutdown_place, value_of_text("graceful"));
        if (is_short && wanted > 0)
            propose_at(fixes, rank, grace_place, value_of_duration(grace));
    }
    if (gives_up)
        propose(fixes, rank, subject, "shutdown_timeout", value_of_duration(wanted));
}

static const char *shutdown_key(const Subject *subject)
{
    return subject->spec->framework.kind == FRAMEWORK_CONNECT ? "task.shutdown.graceful.timeout.ms"
                                                              : "spring.lifecycle.timeout-per-shutdown-phase";
}

/* Boot's keys for the listener do not reach the containers of Spring Cloud Stream, whose files give the
 * retries. */
static bool can_stop_immediately(const Subject *subject)
{
    const FrameworkSpec *framework = &subject->spec->framework;
    return framework->kind == FRAMEWORK_SPRING && framework->spring.listener_type == LISTENER_SINGLE &&
           !framework->spring.immediate_stop && !subject_has_retries_in_file(subject);
}

static char *explain_kills(const Subject *subject, const DrillRun *run, bool is_at_once)
{
    const EntryTrouble *trouble = subject_trouble(subject, run);
    const Micros grace = drill_pod_times(subject->scenario, subject->entry).grace;
    const bool is_task = subject->spec->framework.kind == FRAMEWORK_CONNECT;
    GString *text = g_string_new("");
    g_string_printf(
        text, "In %s %d %s killed before closing, so work is repeated and partitions wait out the session.",
        drill_phrase(run->kind).text, trouble->killed, trouble->killed == 1 ? "pod is" : "pods are");
    if (is_at_once)
        return g_string_free(text, FALSE);
    g_string_append_printf(text, " The grace period is %s", units_readable(grace).text);
    if (subject->entry->shutdown_timeout != NEVER)
        g_string_append_printf(text, ", and %s gives up after %s, %s; the shorter counts",
                               is_task ? "the worker" : "Spring", shutdown_key(subject),
                               units_readable(subject->entry->shutdown_timeout).text);
    g_string_append_c(text, '.');
    if (trouble->wait > grace)
        g_string_append_printf(text,
                               " A rebalance was waiting for %s, which was busy with %s, and a pod may be "
                               "unable to close meanwhile.",
                               run->scenario->consumers[trouble->awaited.consumer].name,
                               activity_name(trouble->awaited.cause));
    return g_string_free(text, FALSE);
}

static void rule_kills(const Subject *subject, const DrillRun *run)
{
    /* A rebalance that waits for an id which never comes back keeps pods from closing, and is told already.
     */
    if (run == NULL || subject_trouble(subject, run)->killed == 0 ||
        check_finding(subject->check, "static-id-changes") != NULL)
        return;
    g_autoptr(GPtrArray) removals = subject_removals(subject);
    const bool is_at_once = removals->len > 0 && kills_at_once(subject, removals->pdata[0]);
    const Micros grace = drill_pod_times(subject->scenario, subject->entry).grace;
    g_autofree char *place =
        subject->entry->shutdown_timeout < grace ? subject_place(subject, "shutdown_timeout")
        : removals->len > 0
            ? g_strconcat(removals->pdata[0], is_at_once ? "/shutdown" : "/grace", NULL)
            : subject_place(subject, subject->spec->on_revoked.mean_us > 0 ? "on_revoked" : "processing");
    g_autofree char *evidence = explain_kills(subject, run, is_at_once);
    Proposals *fixes = raise_finding_at(subject->check, "deploy-kills-consumers", SEVERITY_WARNING, place,
                                        (FixTest){run->kind, .measure = MEASURE_KILLED}, evidence);
    finding_rests_on(subject->check, fixes->finding, is_at_once ? "" : "processing");
    const double batch_us = subject_full_batch_us(subject);
    const Micros closing = micros_round(2 * (batch_us + subject->spec->on_revoked.mean_us +
                                             subject->spec->framework.connect.on_commit.mean_us));
    const Micros wanted =
        MAX((closing / MINUTE + 1) * MINUTE, 2 * MIN(grace, subject->entry->shutdown_timeout));
    if (is_at_once)
        propose_closing_time(fixes, 0, subject, removals, 0);
    else if (can_stop_immediately(subject))
        propose(fixes, 0, subject, "spring.kafka.listener.immediate-stop", value_of_flag(true));
    else if (subject->spec->framework.kind == FRAMEWORK_CONNECT &&
             subject->entry->shutdown_timeout < grace - EXIT_TIME)
        propose_closing_time(fixes, 0, subject, removals, grace - EXIT_TIME);
    propose_closing_time(fixes, 1, subject, removals, wanted);
    if (!is_at_once)
        propose_smaller_batch(fixes, 2, subject, (double)USUAL_GRACE / 3 / batch_us);
    propose_closing_time(fixes, 3, subject, removals, MAX(5 * MINUTE, 2 * wanted));
    if (subject->spec->on_revoked.mean_us > (double)grace / 2) {
        propose(fixes, 4, subject, "on_revoked", value_of_duration(USUAL_GRACE / 6));
        propose_remark(fixes, 4, "That is a change to your code: move the slow work out of the callback.");
    }
    if (subject_trouble(subject, run)->wait > grace)
        fixes->finding->advice = "put a time limit on what keeps that member from polling, so that a "
                                 "rebalance ends within the grace";
    else if (removals->len == 0)
        fixes->finding->advice =
            "raise terminationGracePeriodSeconds or Compose's stop_grace_period, and your "
            "framework's own time to shut down; give check the manifest, or a "
            "deploy event, to have that played";
}

static void rule_readiness(const Subject *subject)
{
    const EventSpec *deploy = drill_first_deploy(subject->scenario, subject->entry);
    if (deploy == NULL || !deploy->times->lacks_probe)
        return;
    g_autofree char *place = g_strdup_printf("events/%d/readiness_probe", deploy->number);
    Proposals *fixes =
        raise_finding_at(subject->check, "no-readiness-probe", SEVERITY_WARNING, place,
                         (FixTest){DRILL_DEPLOY, .measure = MEASURE_IDLE, .demand = DEMAND_GAIN,
                                   .confirms_finding = true, .needs_other_seeds = true},
                         "Without a readiness probe a pod is Ready as soon as its container starts, so a "
                         "deploy stops old consumers before new ones have subscribed.");
    propose_at(fixes, 0, place, value_of_flag(true));
}

void rules_of_deploys(const Subject *subject)
{
    const DrillRun *own = check_drill(subject->check, AS_WRITTEN);
    const DrillRun *deploy = check_drill(subject->check, DRILL_DEPLOY);
    if (own != NULL)
        rule_waiting(subject, own);
    if (deploy != NULL)
        rule_restart(subject, deploy);
    rule_readiness(subject);
    rule_kills(subject, deploy);
    rule_kills(subject, own);
}
