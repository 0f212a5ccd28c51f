/* Ways of committing that lose records, or that cost a member its place. */
#include "kafka/pitfalls.h"
#include "scenario/in_force.h"
#include "scenario/override/value.h"
#include "study/check/fixes/remedies.h"
#include "study/check/rules/rules.h"

static void rule_early_commits(const Subject *subject)
{
    const bool has_workers = spec_polls_while_working(subject->spec);
    const DrillRun *own = check_drill(subject->check, AS_WRITTEN);
    if (!spec_commits_early(subject->spec))
        return;
    const bool is_seen =
        own != NULL && own->result->metrics[METRIC_LOST] > (double)own->result->accounts.passed_over;
    const FixTest test = {is_seen ? AS_WRITTEN : DRILL_BUSY_CRASH, .measure = MEASURE_LOST,
                          .demand = is_seen ? DEMAND_NOTHING : DEMAND_CURE};
    const char *store_key = offset_store_key(subject->spec);
    const Cure *cure = &pitfalls_of(subject->spec->release)->early_commit_cure;
    const char *key = store_key != NULL              ? store_key
                      : cure->changes[0].key != NULL ? cure->changes[0].key
                                                     : "enable.auto.commit";
    Proposals *fixes =
        has_workers
            ? raise_finding(subject, "auto-commit-with-workers", SEVERITY_ERROR, key, test,
                            "Automatic commits cover all that was polled, also what still waits for a "
                            "worker. A crash loses those records for good.")
            : raise_finding(subject, "offset-stored-early",
                            subject->settings->max_poll_records > 1 ? SEVERITY_WARNING : SEVERITY_NOTE, key,
                            test,
                            "%s commits a record's offset %s, so a crash can lose what is being processed.",
                            subject_family(subject)->name,
                            subject->spec->auto_commit_time == AUTO_COMMIT_BEFORE_WORK
                                ? "before it hands the record over"
                                : "in the background once poll has handed it over");
    finding_rests_on(subject->check, fixes->finding, "workers enable.auto.commit");
    propose_safe_commits(fixes, 0, subject);
    propose_remark(fixes, 0,
                   cure->remark != NULL ? cure->remark
                   : store_key != NULL
                       ? "Your code must then store each offset once its record is done."
                       : "Your code must then commit up to the first record that is not finished.");
}

/* The records a second that reach a consumer of this entry, with the partitions shared out evenly. */
static double rate_of_consumer(const Subject *subject)
{
    const Scenario *calm = subject->check->service->calm;
    const int group = scenario_group_of(subject->scenario, subject->spec, subject->entry->first_consumer);
    int consumers = 0;
    for (int i = 0; i < calm->entry_count; i++) {
        const EntrySpec *entry = &subject->scenario->entries[i];
        if (scenario_group_of(subject->scenario, entry->spec, entry->first_consumer) == group &&
            topic_set_equal(&entry->spec->topics, &subject->spec->topics))
            consumers += calm->entries[i].count * entry->threads;
    }
    return subject_peak_rate(subject) / CLAMP(consumers, 1, MAX(spec_partitions(calm, subject->spec), 1));
}

static bool loses_sessions(const DrillRun *run)
{
    return run != NULL && (run->result->errors[ERROR_SESSION_LAPSED] > 0 ||
                           run->result->metrics[METRIC_SESSION_EXPIRIES] > 0);
}

static double records_for_each_commit(const Subject *subject)
{
    const SpringSpec *spring = &subject->spec->framework.spring;
    return (double)(spring->ack_mode == ACK_COUNT ? spring->ack_count : subject_full_batch(subject));
}

static void propose_fewer_commits(Proposals *fixes, const Subject *subject)
{
    propose_number(fixes, 1, subject, batch_key(subject->spec), 500);
    if (subject->spec->framework.kind == FRAMEWORK_SPRING) {
        /* A listener that acknowledges by itself needs a manual mode. */
        const int mode = subject->spec->framework.spring.ack_mode;
        if (mode != ACK_MANUAL)
            propose_ack_mode(fixes, 0, subject, mode == ACK_MANUAL_IMMEDIATE ? "manual" : "time");
        fixes->finding->advice = "leave the container's syncCommits at true";
        return;
    }
    propose(fixes, 0, subject, "commit", value_of_text("auto"));
    if (subject_states(subject, "enable.auto.commit"))
        propose(fixes, 0, subject, "enable.auto.commit", value_of_flag(true));
    if (offset_store_key(subject->spec) != NULL) {
        propose(fixes, 0, subject, offset_store_key(subject->spec), value_of_flag(false));
        propose_remark(
            fixes, 0,
            "Your code then stores each offset once its record is done, and commits nothing itself.");
    }
}

/* A broker serves one request of a connection at a time, so commits that come faster than it writes them
 * queue up, and heartbeats wait behind them. That costs some clients their partitions. */
static void rule_commit_flood(const Subject *subject)
{
    const Scenario *calm = subject->check->service->calm;
    const double write_us = (double)scenario_commit_write(calm);
    if (subject->spec->commit != COMMIT_ASYNC || spec_commit_interval(subject->spec) > 0 ||
        subject_full_batch_us(subject) >= write_us)
        return;
    const bool collapses = pitfalls_of(subject->spec->release)->commit_queue_ends_session;
    const double commits = rate_of_consumer(subject) / records_for_each_commit(subject);
    const bool is_steady = commits * write_us >= SECOND;
    const DrillRun *backlog = check_drill(subject->check, DRILL_BACKLOG);
    if (!is_steady && !(collapses && (backlog == NULL || loses_sessions(backlog))))
        return;
    g_autofree char *pace =
        is_steady
            ? g_strdup_printf("A consumer sends about %s asynchronous commits a second",
                              units_count(commits).text)
            : g_strdup(
                  "Behind a backlog a consumer sends an asynchronous commit after each of its quick batches");
    const FixTest test =
        collapses ? (FixTest){DRILL_BACKLOG, .measure = MEASURE_LAPSES}
                  : (FixTest){DRILL_CRASH, .measure = MEASURE_DUPLICATES, .demand = DEMAND_NOTHING};
    Proposals *fixes = raise_finding(
        subject, "commits-pile-up",
        collapses && (is_steady || backlog != NULL) ? SEVERITY_ERROR : SEVERITY_WARNING, "commit", test,
        "%s, and the coordinator writes at most %s a second. The commits queue up, %s.", pace,
        units_count(SECOND / write_us).text,
        collapses ? "heartbeats wait behind them until the session ends, and the member loses its partitions "
                    "again and again"
                  : "so they come late or fail, and a crash repeats all that they were to cover");
    finding_rests_on(subject->check, fixes->finding, "rate processing count");
    propose_fewer_commits(fixes, subject);
}

/* No clock bounds the wait for a commit under Spring's ack mode COUNT. */
static void rule_rare_commits(const Subject *subject)
{
    const SpringSpec *spring = &subject->spec->framework.spring;
    const DrillRun *own = check_drill(subject->check, AS_WRITTEN);
    if (spring->ack_mode != ACK_COUNT || own == NULL || !verdict_has(&own->result->verdict, VERDICT_STALLED))
        return;
    const FixTest test = {AS_WRITTEN, .measure = MEASURE_FINAL_LAG, .demand = DEMAND_GAIN,
                          .confirms_finding = true};
    propose_ack_mode(
        raise_finding(subject, "commits-too-rare", SEVERITY_WARNING, ACK_MODE_KEY, test,
                      "The container commits once %s records are acknowledged, however long that takes. A "
                      "crash repeats all of them.",
                      units_count((double)spring->ack_count).text),
        0, subject, "batch");
}

void rules_of_commits(const Subject *subject)
{
    rule_early_commits(subject);
    rule_commit_flood(subject);
    rule_rare_commits(subject);
}
