/* Ways of committing that lose records, or that cost a member its place. */
#include "scenario/work_estimate.h"
#include "study/check/internal.h"

static void check_early_commits(const Subject *subject)
{
    const bool in_background = subject->spec->behaviour.auto_commits_outside_poll;
    const bool has_workers = subject->spec->workers > 0;
    const Play *own = audit_play(subject->audit, AS_WRITTEN);
    if (!subject->settings->auto_commit || !subject->settings->auto_offset_store ||
        (!has_workers && !in_background))
        return;
    const bool is_seen = own != NULL && own->result->metrics[METRIC_LOST] > (double)own->result->passed_over;
    const Proof proof = {is_seen ? AS_WRITTEN : DRILL_BUSY_CRASH, .measure = MEASURE_LOST,
                         .demand = is_seen ? DEMAND_NO_HARM : DEMAND_CURE};
    const char *key = in_background ? "enable.auto.offset.store" : "enable.auto.commit";
    Case *item =
        has_workers
            ? case_open(subject, "auto-commit-with-workers", SEVERITY_ERROR, key, proof,
                        "Automatic commits cover all that was polled, also what still waits for a worker. A "
                        "crash loses those records for good.")
            : case_open(
                  subject, "offset-stored-early",
                  subject->settings->max_poll_records > 1 ? SEVERITY_WARNING : SEVERITY_NOTE, key, proof,
                  "librdkafka commits a record's offset in the background once poll has handed it over, "
                  "so a crash can lose what is being processed.");
    finding_rests_on(subject->audit, item->finding, "workers enable.auto.commit");
    case_edit_safe_commits(item, 0, subject);
    case_remark(item, 0,
                in_background ? "Your code must then store each offset once its record is done."
                              : "Your code must then commit up to the first record that is not finished.");
}

/* The records a second that reach a consumer of this entry, with the partitions shared out evenly. */
static double rate_of_consumer(const Subject *subject)
{
    const Scenario *calm = subject->audit->bench->calm;
    const int group = scenario_group_of(subject->scenario, subject->spec, subject->entry->first_consumer);
    int consumers = 0;
    for (int i = 0; i < calm->entry_count; i++) {
        const EntrySpec *entry = &subject->scenario->entries[i];
        if (scenario_group_of(subject->scenario, entry->spec, entry->first_consumer) == group &&
            topic_set_equal(&entry->spec->topics, &subject->spec->topics))
            consumers += calm->entries[i].count * entry->threads;
    }
    double rate = 0;
    for (int i = 0; i < subject->spec->topics.count; i++)
        rate += calm->topics[subject->spec->topics.topics[i]].traffic.rate;
    return rate / CLAMP(consumers, 1, MAX(spec_partitions(calm, subject->spec), 1));
}

static bool loses_sessions(const Play *play)
{
    return play != NULL && (play->result->errors[ERROR_SESSION_LAPSED] > 0 ||
                            play->result->metrics[METRIC_SESSION_EXPIRIES] > 0);
}

/* A broker serves one request of a connection at a time, so commits that come faster than it writes them
 * queue up, and heartbeats wait behind them. The Java client drops the connection and keeps its partitions;
 * librdkafka loses them. */
static void check_commit_flood(const Subject *subject)
{
    const Scenario *calm = subject->audit->bench->calm;
    const double write_us = (double)scenario_commit_write(calm);
    if (subject->spec->commit != COMMIT_ASYNC || estimate_full_batch_us(calm, subject->spec) >= write_us)
        return;
    const bool collapses = subject->spec->behaviour.has_main_thread;
    const double commits = rate_of_consumer(subject) / (double)estimate_full_batch(calm, subject->spec);
    const bool is_steady = commits * write_us >= SECOND;
    const Play *backlog = audit_play(subject->audit, DRILL_BACKLOG);
    if (!is_steady && !(collapses && (backlog == NULL || loses_sessions(backlog))))
        return;
    g_autofree char *pace =
        is_steady
            ? g_strdup_printf("A consumer sends about %s asynchronous commits a second",
                              units_count(commits).text)
            : g_strdup(
                  "Behind a backlog a consumer sends an asynchronous commit after each of its quick batches");
    const Proof proof = collapses
                            ? (Proof){DRILL_BACKLOG, .measure = MEASURE_LAPSES}
                            : (Proof){DRILL_CRASH, .measure = MEASURE_DUPLICATES, .demand = DEMAND_NO_HARM};
    Case *item =
        case_open(subject, "commits-pile-up",
                  collapses && (is_steady || backlog != NULL) ? SEVERITY_ERROR : SEVERITY_WARNING, "commit",
                  proof, "%s, and the coordinator writes at most %s a second. The commits queue up, %s.",
                  pace, units_count(SECOND / write_us).text,
                  collapses ? "heartbeats wait behind them until the session ends, and the member loses its "
                              "partitions again and again"
                            : "so they come late or fail, and a crash repeats all that they were to cover");
    finding_rests_on(subject->audit, item->finding, "rate processing count");
    case_edit(item, 0, subject, "commit", "auto");
    if (subject_states(subject, "enable.auto.commit"))
        case_edit(item, 0, subject, "enable.auto.commit", "true");
    if (collapses) {
        case_edit(item, 0, subject, "enable.auto.offset.store", "false");
        case_remark(item, 0,
                    "Your code then stores each offset once its record is done, and commits nothing itself.");
    }
    case_edit(item, 1, subject, batch_key(subject->spec), "500");
}

void rules_of_commits(const Subject *subject)
{
    check_early_commits(subject);
    check_commit_flood(subject);
}
