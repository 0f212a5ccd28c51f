/* What a library does by design, and what that costs in a deploy. Each family lists its own habits
 * (kafka/pitfalls.h). */
#include "study/check/fixes/remedies.h"
#include "study/check/rules/rules.h"

#define LONG_FETCH_WAIT (2 * SECOND)
#define SLOW_CALL 0.99 /* a quantile */

/* A record or two for each hand-over is the least that any client repeats. */
enum { NOTABLE_DUPLICATES = 10 };

static void report_habit(const Subject *subject, const KnownHabit *habit, const char *id, DrillKind drill,
                         Measure measure)
{
    const FixTest test = {drill, .measure = measure, .demand = DEMAND_GAIN, .confirms_finding = true,
                          .needs_other_seeds = true};
    if (habit->text == NULL)
        return;
    Proposals *fixes = raise_finding(subject, id, SEVERITY_NOTE, habit->key, test, "%s", habit->text);
    propose_cure(fixes, 0, subject, &habit->cure);
}

/* A commit of a member that was expelled fails with another error, and has another cause. */
static void rule_failed_commits(const Subject *subject, const KnownHabit *habit, const DrillRun *run)
{
    if (run == NULL || habit->text == NULL || subject->spec->commit == COMMIT_AUTO)
        return;
    const int64_t *failed = run_result_logged_by(run->result, subject_family(subject))->commit_failures;
    const int64_t crossed = failed[ERROR_ILLEGAL_GENERATION] + failed[ERROR_REBALANCE_IN_PROGRESS];
    if (crossed == 0)
        return;
    Proposals *fixes = raise_finding(subject, "rebalance-fails-commits", SEVERITY_NOTE, habit->key,
                                     (FixTest){run->kind, .measure = MEASURE_DUPLICATES},
                                     "%s Commits that fail so in %s: %s.", habit->text,
                                     drill_phrase(run->kind).text, units_count((double)crossed).text);
    fixes->finding->advice = habit->cure.remark;
}

/* The client gives a partition up at the second tick that finds its channel unmoved, so a record that takes
 * less than one tick never brings that about. */
static void rule_abandoned_subscription(const Subject *subject)
{
    const char *key = pitfalls_of(subject->spec->release)->patience_key;
    if (key == NULL)
        return;
    const size_t field = settings_find(subject_family(subject)->settings, key)->field;
    const Micros patience = *(const Micros *)(const void *)((const char *)subject->settings + field);
    const Micros call = MAX(micros_round(subject_full_batch_us(subject)),
                            distribution_quantile(&subject->spec->work.ordinary, SLOW_CALL));
    if (call <= patience)
        return;
    Proposals *fixes = raise_finding(
        subject, "abandoned-subscription", SEVERITY_NOTE, key,
        (FixTest){DRILL_BACKLOG, .measure = MEASURE_EXPULSIONS, .demand = DEMAND_NOTHING},
        "The handler can take %s, and %s allows %s. In a backlog %s then logs \"abandoned subscription\" and "
        "\"consuming was taking too long\". That only rests the partition's fetches, and causes no "
        "rebalance.",
        units_readable(call).text, key, units_readable(patience).text, subject_family(subject)->name);
    finding_rests_on(subject->check, fixes->finding, "processing");
    /* A longer patience would hold up the fetches of the other partitions for as long. */
    if (2 * call <= LONG_FETCH_WAIT)
        propose_number(fixes, 0, subject, key, micros_align_up(2 * call, 0, 100 * MILLISECOND) / MILLISECOND);
}

void rules_of_habits(const Subject *subject)
{
    rule_abandoned_subscription(subject);
    const KnownHabit *habits = pitfalls_of(subject->spec->release)->habits;
    const DrillRun *deploy = check_drill(subject->check, DRILL_DEPLOY);
    /* A deploy that loses members has a graver cause, which would swamp these. */
    if (deploy == NULL || drill_run_expulsions(deploy) > 0)
        return;
    const DrillRun *own = check_drill(subject->check, AS_WRITTEN);
    const DrillRun *dearer =
        own != NULL && drill_run_expulsions(own) == 0 &&
                own->result->metrics[METRIC_DUPLICATES] > deploy->result->metrics[METRIC_DUPLICATES]
            ? own
            : deploy;
    if (dearer->result->metrics[METRIC_DUPLICATES] >= NOTABLE_DUPLICATES)
        report_habit(subject, &habits[HABIT_REPEATS_RECORDS], "rebalance-repeats-work", dearer->kind,
                     MEASURE_DUPLICATES);
    if (subject->settings->fetch_max_wait > LONG_FETCH_WAIT)
        report_habit(subject, &habits[HABIT_DELAYS_REJOIN], "fetch-delays-rejoin", DRILL_DEPLOY,
                     MEASURE_REBALANCE);
    rule_failed_commits(subject, &habits[HABIT_FAILS_COMMITS], own);
    rule_failed_commits(subject, &habits[HABIT_FAILS_COMMITS], deploy);
}
