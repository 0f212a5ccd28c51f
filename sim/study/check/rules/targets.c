/* The targets of --slo, which must be met in the run as written and in the drills. */
#include "scenario/in_force.h"
#include "study/check/fixes/remedies.h"
#include "study/check/fixes/sizing.h"
#include "study/check/rules/rules.h"

static void propose_for_target(Proposals *fixes, const Subject *subject)
{
    const Micros session = spec_session(subject->scenario, subject->spec);
    const bool is_classic = subject->settings->group_protocol == PROTOCOL_CLASSIC;
    if (is_classic && session > SHORT_SESSION)
        propose_session(fixes, 0, subject, SHORT_SESSION);
    if (is_classic && session > SHORT_SESSION / 2)
        propose_session(fixes, 1, subject, SHORT_SESSION / 2);
    if (is_classic && session < USUAL_SESSION)
        propose_session(fixes, 2, subject, USUAL_SESSION);
    propose_cooperative(fixes, 3, subject);
    if (subject->settings->auto_commit)
        propose_number(fixes, 4, subject, "auto.commit.interval.ms", 500);
    else if (subject->spec->framework.kind == FRAMEWORK_CONNECT)
        propose_number(fixes, 4, subject, "offset.flush.interval.ms", 1000);
    else if (spec_commit_interval(subject->spec) > 0 || subject->spec->framework.spring.ack_mode == ACK_COUNT)
        propose_ack_mode(fixes, 4, subject, "batch");
    if (!propose_pods(fixes, 5, subject, 0.5))
        propose_partitions(fixes, 6, subject, 0.5);
}

static void rule_target(ServiceCheck *check, const Bound *target)
{
    const Scenario *scenario = check->service->scenario;
    g_autoptr(GString) misses = g_string_new("");
    const DrillRun *worst = NULL;
    for (guint i = 0; i < check->runs->len; i++) {
        const DrillRun *run = check->runs->pdata[i];
        const double value = drill_was_run(run) ? run->result->judged[target->metric] : (double)NAN;
        if (!drill_has_targets(run->kind) || bound_holds(target, value))
            continue;
        g_autofree char *shown = isnan(value)        ? g_strdup("without a value")
                                 : fabs(value) < 100 ? g_strdup_printf("%.3g", value)
                                                     : g_strdup(units_count(value).text);
        g_string_append_printf(misses, "%s%s in %s", misses->len > 0 ? ", " : "", shown,
                               drill_phrase(run->kind).text);
        if (worst == NULL || (drill_was_run(worst) && value > worst->result->judged[target->metric]))
            worst = run;
    }
    if (worst == NULL)
        return;
    g_autofree char *bound = bound_describe(target);
    Finding *finding = check_add_finding(
        check, "slo-missed", SEVERITY_ERROR, NULL,
        g_strdup_printf("%s must be %s. It is %s.", metric_name(target->metric), bound, misses->str));
    finding->setting = g_strdup(metric_name(target->metric));
    finding->file = g_strdup("--slo");
    finding->is_one_of_many = true;
    finding_rests_on(check, finding,
                     "rate processing partitions count threads client startup session.timeout.ms "
                     "max.poll.interval.ms max.poll.records");
    Proposals *fixes =
        proposals_new(check, finding, (FixTest){worst->kind, .measure = MEASURE_TARGET, .target = target});
    for (int i = 0; i < scenario->entry_count; i++) {
        const Subject subject = subject_of(check, i);
        propose_for_target(fixes, &subject);
    }
}

void rules_of_targets(ServiceCheck *check)
{
    for (guint i = 0; i < check->options->slos->len; i++)
        rule_target(check, &g_array_index(check->options->slos, Bound, i));
}
