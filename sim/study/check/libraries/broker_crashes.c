/* What a library's own ways cost when its coordinator's broker crashes. Other clients keep their partitions
 * through that, so only the libraries that list such a habit are put to it. */
#include "study/check/fixes/remedies.h"
#include "study/check/rules/rules.h"

/* A wait for a shorter session adds no more than the failover itself takes. */
#define NOTABLE_SESSION (15 * SECOND)

enum { CRASH_MOMENTS = 4 };

static bool has_shown(const Subject *subject, HabitCost cost, const DrillRun *run)
{
    const double *metrics = run->result->metrics;
    if (cost == HABIT_RESTARTS)
        return run_result_logged_by(run->result, subject_family(subject))->errors[ERROR_RETRIES_EXCEEDED] > 0;
    if (cost == HABIT_FORGETS_ID)
        return subject_trouble(subject, run)->lost_session;
    return metrics[METRIC_REBALANCES] > 0 && metrics[METRIC_UNOWNED_PARTITION_S] > 0;
}

/* These spare the drill where the settings already rule the cost out. */
static bool may_show(const Subject *subject, HabitCost cost)
{
    const Micros session = subject->settings->session_timeout;
    if (cost == HABIT_LOSES_PARTITIONS)
        return subject->settings->group_protocol == PROTOCOL_CLASSIC && session < USUAL_SESSION;
    return cost == HABIT_RESTARTS || session > NOTABLE_SESSION;
}

/* The failover races the client's own timers, so the crash is tried at several moments. */
static const DrillRun *find_costly_crash(const Subject *subject, HabitCost cost)
{
    for (int moment = 0; moment < CRASH_MOMENTS; moment++) {
        const DrillRun *run = service_drill(subject->check->service, DRILL_BROKER_CRASH, moment * SECOND);
        if (!drill_was_run(run))
            return NULL;
        if (has_shown(subject, cost, run))
            return run;
    }
    return NULL;
}

static void rule_habit(const Subject *subject, HabitCost cost, const char *id)
{
    const KnownHabit *habit = &pitfalls_of(subject->spec->release)->habits[cost];
    /* Members that are expelled at rest have a graver cause, which would swamp this. */
    const DrillRun *rest = check_drill(subject->check, DRILL_REST);
    if (habit->text == NULL || !may_show(subject, cost) || rest == NULL || drill_run_expulsions(rest) > 0)
        return;
    const DrillRun *run = find_costly_crash(subject, cost);
    if (run == NULL)
        return;
    const FixTest test = {DRILL_BROKER_CRASH, run->amount, .measure = MEASURE_IDLE, .demand = DEMAND_GAIN,
                          .confirms_finding = cost == HABIT_LOSES_PARTITIONS};
    Proposals *fixes =
        raise_finding(subject, id, SEVERITY_NOTE, habit->key, test,
                      "%s If the coordinator's broker crashes, that can idle %s partition-seconds.",
                      habit->text, units_count(run->result->metrics[METRIC_UNOWNED_PARTITION_S]).text);
    if (habit->cure.changes[0].key != NULL)
        propose_cure(fixes, 0, subject, &habit->cure);
    else
        fixes->finding->advice = habit->cure.remark;
}

void rules_of_broker_crashes(const Subject *subject)
{
    rule_habit(subject, HABIT_FORGETS_ID, "broker-crash-stalls");
    rule_habit(subject, HABIT_LOSES_PARTITIONS, "broker-crash-stalls");
    rule_habit(subject, HABIT_RESTARTS, "client-restarts");
}
