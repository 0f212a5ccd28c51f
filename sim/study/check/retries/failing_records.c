/* What becomes of the records that fail in the run as written: they block their partition, stop their
 * consumer, or are given up. */
#include "study/check/retries/retrying.h"
#include "study/check/rules/rules.h"

enum { USUAL_ATTEMPTS = 10 };

#define KEEP_THE_RECORD "The record is then given up, so have a dead-letter topic keep it."

/* The longest of the scenario's outages, as they are written or as its calls timed out. */
static Micros longest_outage(const DrillRun *own)
{
    Micros longest = 0;
    for (int i = 0; i < own->scenario->event_count; i++)
        if (own->scenario->events[i].kind == EVENT_FAIL)
            longest = MAX(longest, distribution_quantile(&own->scenario->events[i].length, 0.99));
    for (guint i = 0; i < own->result->failures->len; i++) {
        const FailureTotal *total = &g_array_index(own->result->failures, FailureTotal, i);
        if (total->cause == CAUSE_DEPENDENCY_TIMEOUT)
            longest = MAX(longest, total->last_at - total->first_at);
    }
    return MIN(longest, own->scenario->duration);
}

void report_stopping_record(const Subject *failed, const DrillRun *run)
{
    const bool is_task = failed->spec->framework.kind == FRAMEWORK_CONNECT;
    Proposals *fixes =
        raise_finding(failed, "failure-stops-consumer", SEVERITY_ERROR, "retry/attempts",
                      (FixTest){run->kind, .measure = MEASURE_FAILURES},
                      "In %s a record fails on its last attempt, number %s, and %s.",
                      drill_phrase(run->kind).text, units_count((double)failed->spec->retry.attempts).text,
                      is_task ? "the task is killed until somebody restarts it" : "that stops its consumer");
    propose_longer_retries(fixes, 0, failed, longest_outage(run));
    propose(fixes, 1, failed, "retry/exhausted", value_of_text("skip"));
    propose_remark(fixes, 1, KEEP_THE_RECORD);
}

static void rule_blocked(ServiceCheck *check, const DrillRun *own)
{
    const Blockage *blockage = &own->result->accounts.blockage;
    if (!blockage->known || blockage->stops)
        return;
    const Subject subject = subject_of(check, drill_run_entry_of(own, blockage->consumer));
    g_autofree char *partition = lineup_partition_name(own->result->lineup, blockage->partition);
    Proposals *fixes = raise_finding(
        &subject, "record-blocks-partition", SEVERITY_ERROR, "retry/attempts",
        (FixTest){AS_WRITTEN, .measure = MEASURE_BLOCKED},
        "In the run as written the record at offset %s of %s has failed %s times, and all behind it wait. %s",
        units_count((double)blockage->offset).text, partition, units_count((double)blockage->attempts).text,
        blockage->is_endless ? "It can never succeed, and is never given up."
                             : "It is still retried at the end.");
    if (blockage->cause != CAUSE_POISON) {
        fixes->finding->advice =
            "none needed if it is to wait until the failures end; a longer duration shows that";
        return;
    }
    propose_number(fixes, 0, &subject, "retry/attempts", CLAMP(blockage->attempts / 2, 1, USUAL_ATTEMPTS));
    propose_remark(fixes, 0, KEEP_THE_RECORD);
}

static int64_t count_failing_poison(const Scenario *scenario)
{
    int64_t count = 0;
    for (const TopicSpec *topic = scenario->topics; topic < scenario->topics + scenario->topic_count; topic++)
        for (int i = 0; i < topic->poison_count; i++)
            count += topic->poison[i].fails > 0;
    return count * scenario->group_count;
}

/* To give up a poison record is what retries are limited for. Any other record is a loss. */
static void rule_given_up(ServiceCheck *check, const DrillRun *own)
{
    const GArray *totals = own->result->failures;
    const FailureTotal *worst = NULL;
    int64_t on_poison = 0;
    for (guint i = 0; i < totals->len; i++) {
        const FailureTotal *total = &g_array_index(totals, FailureTotal, i);
        worst = total->given_up > (worst != NULL ? worst->given_up : 0) ? total : worst;
        on_poison += total->cause == CAUSE_POISON ? total->given_up : 0;
    }
    if (worst == NULL)
        return;
    const double given_up = own->result->metrics[METRIC_GIVEN_UP];
    const double poison = (double)MIN(on_poison, count_failing_poison(own->scenario));
    const bool is_meant = given_up <= poison;
    const Subject subject = subject_of(check, drill_run_entry_of(own, worst->consumer));
    Proposals *fixes = raise_finding(
        &subject, is_meant ? "poison-given-up" : "records-given-up",
        is_meant ? SEVERITY_NOTE : SEVERITY_ERROR, is_meant ? "retry" : "retry/attempts",
        (FixTest){AS_WRITTEN, .measure = MEASURE_GIVEN_UP, .goal = poison},
        "In the run as written %s %s given up at attempt %s, and %s committed.%s", units_count(given_up).text,
        given_up == 1 ? "record is" : "records are", units_count((double)subject.spec->retry.attempts).text,
        given_up == 1 ? "its offset is" : "their offsets are",
        is_meant || worst->cause != CAUSE_POISON ? "" : " A poison record takes its whole batch with it.");
    fixes->finding->drill = AS_WRITTEN;
    if (is_meant)
        return;
    if (worst->cause != CAUSE_POISON) {
        propose_longer_retries(fixes, 0, &subject, longest_outage(own));
    } else if (subject.spec->framework.kind == FRAMEWORK_SPRING) {
        propose(fixes, 0, &subject, "spring.kafka.listener.type", value_of_text("single"));
        propose_remark(fixes, 0,
                       "Your listener must then take one record. Or keep the batches, and name the record "
                       "that failed in a BatchListenerFailedException.");
    }
}

void rules_of_failing_records(ServiceCheck *check)
{
    const DrillRun *own = check_drill(check, AS_WRITTEN);
    if (own == NULL)
        return;
    rule_blocked(check, own);
    rule_given_up(check, own);
}
