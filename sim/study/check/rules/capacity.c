/* Whether the group keeps up with its traffic, and whether its autoscaler settles. */
#include "observe/judge/judge.h"
#include "scenario/override/value.h"
#include "study/check/even_share.h"
#include "study/check/fixes/remedies.h"
#include "study/check/fixes/sizing.h"
#include "study/check/load.h"
#include "study/check/rules/rules.h"

/* What lag a peak leaves is drained after it, so a peak may come this close to the limit. */
#define TIGHT_PEAK_LOAD 0.95
#define NOTABLE_PART 0.25

static bool is_mostly_batch_cost(const EntryLoad *busiest)
{
    return busiest->batch_load > NOTABLE_PART * busiest->load && busiest->work_load < GOOD_LOAD;
}

static bool is_mostly_flushing(const Subject *subject, const EntryLoad *busiest)
{
    const ConnectSpec *connect = &subject->spec->framework.connect;
    return connect->on_commit.mean_us > NOTABLE_PART * (double)connect->flush_interval &&
           busiest->work_load < GOOD_LOAD;
}

static void propose_less_overhead(Proposals *fixes, const Subject *subject, const EntryLoad *busiest)
{
    const int64_t batch = subject_full_batch(subject);
    if (is_mostly_batch_cost(busiest) && batch == subject->settings->max_poll_records) {
        const double needed = (double)batch * busiest->batch_load / (GOOD_LOAD - busiest->work_load);
        /* The steps of 1, 2 and 5 are at most two and a half times apart. */
        propose_number(fixes, 0, subject, batch_key(subject->spec), round_down_plainly(2.5 * needed));
        propose_number(fixes, 1, subject, batch_key(subject->spec), (int64_t)ceil(needed));
    } else if (is_mostly_flushing(subject, busiest)) {
        const Micros interval = micros_round(subject->spec->framework.connect.on_commit.mean_us /
                                             (GOOD_LOAD - busiest->work_load));
        propose_number(fixes, 0, subject, "offset.flush.interval.ms",
                       micros_align_up(MIN(2 * interval, DAY), 0, MINUTE) / MILLISECOND);
        propose_remark(fixes, 0, "A crash then repeats more records.");
    } else if (busiest->work_load < GOOD_LOAD && subject->spec->commit == COMMIT_RECORD) {
        const bool is_manual = subject->spec->framework.spring.ack_mode == ACK_MANUAL_IMMEDIATE;
        if (subject_states(subject, ACK_MODE_KEY))
            propose_ack_mode(fixes, 0, subject, is_manual ? "manual" : "batch");
        else
            propose(fixes, 0, subject, "commit", value_of_text("sync"));
    } else if (busiest->work_load < GOOD_LOAD) {
        propose_number(fixes, 0, subject, "max.partition.fetch.bytes",
                       10 * subject->settings->partition_fetch_bytes);
    }
}

/* Where each partition has a handler, only more partitions bring more handlers. */
static void propose_more_handlers(Proposals *fixes, int rank, const Subject *subject, double factor)
{
    for (int i = 0; i < subject->spec->topics.count; i++) {
        const TopicSpec *topic = &subject->check->service->calm->topics[subject->spec->topics.topics[i]];
        g_autofree char *place = g_strdup_printf("topics/%s/partitions", topic->name);
        propose_at(fixes, rank, place,
                   value_of_number(ceil(factor * traffic_most_partitions(&topic->traffic))));
    }
    propose_remark(fixes, rank, "More pods do not help. More partitions change which one a key goes to.");
}

/* Partitions come last, as they cannot be taken back, and then with room to grow. */
static void propose_capacity(Proposals *fixes, const Subject *subject, const EntryLoad *busiest, double tight)
{
    const char *handlers_key = pitfalls_of(subject->spec->release)->handlers_key;
    propose_less_overhead(fixes, subject, busiest);
    if (subject->spec->handlers == HANDLER_FOR_EACH_PARTITION) {
        propose_more_handlers(fixes, 5, subject, busiest->load / GOOD_LOAD);
        propose_more_handlers(fixes, 6, subject, 2 * busiest->load / GOOD_LOAD);
        return;
    }
    if (handlers_key != NULL && !subject->spec->handler_blocks &&
        subject->spec->handlers < busiest->partitions) {
        propose_number(fixes, 1, subject, handlers_key, busiest->partitions);
        propose_remark(fixes, 1, "That helps only if the handler spends its time awaiting other services.");
    }
    if (subject->spec->topics.count > 1 && subject->scenario->entry_count == 1)
        propose_spreading_assignor(fixes, 2, subject);
    if (check_finding(subject->check, "uneven-load") != NULL && subject->scenario->entry_count == 1)
        propose_per_topic_assignor(fixes, 2, subject);
    propose_pods(fixes, 3, subject, tight / busiest->load);
    propose_pods(fixes, 4, subject, GOOD_LOAD / busiest->load);
    propose_partitions(fixes, 5, subject, GOOD_LOAD / busiest->load);
    propose_partitions(fixes, 6, subject, GOOD_LOAD / 2 / busiest->load);
}

static char *explain_load(const Subject *subject, const EntryLoad *busiest)
{
    const bool varies = subject_has_varying_traffic(subject);
    const bool is_named = subject->scenario->entry_count > 1;
    Text rate = units_count(subject_peak_rate(subject));
    if (subject_peak_rate(subject) < 10)
        g_snprintf(rate.text, sizeof rate.text, "%.2g", subject_peak_rate(subject));
    GString *text = g_string_new("");
    g_string_printf(
        text,
        "At %s%s a second the busiest consumer%s%s, with %d of the partitions, needs %.0f%% of its time. %s",
        varies ? "the peak rate of " : "a rate of ", rate.text, is_named ? " of " : "",
        is_named ? subject->entry->name : "", busiest->partitions, 100 * busiest->load,
        busiest->load < 1 ? "Any lag drains slowly."
        : varies          ? "Lag grows until the peak is over."
                          : "Its lag grows without end.");
    if (subject->spec->handlers > 1)
        g_string_append(text, " That is the load of the busiest of its handlers.");
    if (busiest->batch_load > NOTABLE_PART * busiest->load)
        g_string_append_printf(text, " A batch_cost for every %s records takes %.0f%% by itself.",
                               units_count((double)subject_full_batch(subject)).text,
                               100 * busiest->batch_load);
    else if (is_mostly_flushing(subject, busiest))
        g_string_append(text, " Much of that is its flushes.");
    else if (busiest->work_load < GOOD_LOAD)
        g_string_append(text, " Much of that is waiting for fetches and commits.");
    else if (busiest->partitions == 1)
        g_string_append(text, " More consumers alone cannot help, as a partition has one reader.");
    return g_string_free(text, FALSE);
}

/* Entries that share their work have one finding, which is that of the busiest. */
static void rule_load(ServiceCheck *check, int number)
{
    const Scenario *scenario = check->service->scenario;
    const EntryLoad *loads = service_loads(check->service);
    const EntryLoad *busiest = &loads[number];
    const Subject subject = subject_of(check, number);
    const double tight = fmin(TIGHT_LOAD * subject_peak_ratio(&subject), TIGHT_PEAK_LOAD);
    if (busiest->load <= tight ||
        (is_mostly_flushing(&subject, busiest) && check_finding(check, "flush-outlasts-poll") != NULL))
        return;
    for (int i = 0; i < scenario->entry_count; i++)
        if ((i < number ? loads[i].load >= busiest->load : loads[i].load > busiest->load) &&
            entries_share_work(scenario, subject.entry, &scenario->entries[i]))
            return;
    const bool is_over = busiest->load >= 1;
    g_autofree char *place =
        subject_place(&subject, is_mostly_batch_cost(busiest) ? batch_key(subject.spec) : size_key(&subject));
    Finding *finding = check_add_finding(check, is_over ? "over-capacity" : "little-headroom",
                                         is_over && !subject_has_varying_traffic(&subject) ? SEVERITY_ERROR
                                                                                           : SEVERITY_WARNING,
                                         place, explain_load(&subject, busiest));
    finding_rests_on(check, finding, "rate processing partitions count threads");
    if (subject.spec->framework.kind != FRAMEWORK_NONE)
        finding->advice = "make records quicker, or spread their keys more evenly";
    propose_capacity(
        proposals_new(check, finding,
                      (FixTest){DRILL_REST, .measure = MEASURE_LOAD, .goal = tight, .entry = number}),
        &subject, busiest, tight);
}

static void rule_dependency(ServiceCheck *check, int number)
{
    const DependencySpec *dependency = &check->service->calm->dependencies[number];
    const double load = dependency_load(check->service->calm, number);
    if (load <= TIGHT_LOAD)
        return;
    g_autofree char *place = g_strdup_printf("dependencies/%s/concurrency", dependency->name);
    Finding *finding = check_add_finding(
        check, load >= 1 ? "dependency-over-capacity" : "little-headroom", SEVERITY_WARNING, place,
        g_strdup_printf(
            "At the peak rate the calls of %s need %.0f%% of what it can serve, %d at once and %s "
            "each. %s More pods cannot help, as they all queue for it.",
            dependency->name, 100 * load, dependency->concurrency,
            units_readable(micros_round(dependency->takes.mean_us)).text,
            load >= 1 ? "Lag grows for as long as that lasts." : "Any lag drains slowly."));
    finding->advice = "make the calls fewer or quicker";
    finding_rests_on(check, finding, "rate");
    const FixTest test = {DRILL_REST, .measure = MEASURE_DEPENDENCY_LOAD, .goal = TIGHT_LOAD,
                          .dependency = number};
    propose_at(proposals_new(check, finding, test), 0, place,
               value_of_number(ceil(dependency->concurrency * load / GOOD_LOAD)));
}

static void rule_flapping(ServiceCheck *check, const DrillRun *own)
{
    int number = 0;
    const int turns = judge_flapping_turns(own->result, &number);
    if (turns == 0)
        return;
    const Subject subject = subject_of(check, number);
    const AutoscaleSpec *autoscale = subject.entry->autoscale;
    const int largest = check->service->calm->entries[number].count;
    Proposals *fixes =
        raise_finding(&subject, "autoscaler-flaps", SEVERITY_WARNING, "autoscale/min",
                      (FixTest){AS_WRITTEN, .measure = MEASURE_FLAPS},
                      "The autoscaler shrinks the group and grows it again %d times in %s: without lag it "
                      "asks for fewer pods than the traffic needs.",
                      turns, units_readable(own->scenario->duration - own->scenario->warmup).text);
    finding_rests_on(check, fixes->finding, "rate processing partitions startup");
    for (int rank = 0; rank < 3; rank++) {
        const int needed = (int)fmin(
            ceil(largest * service_loads(check->service)[number].load / GOOD_LOAD * (1 + rank / 2.0)),
            largest);
        if (needed > autoscale->min)
            propose_number(fixes, rank, &subject, "autoscale/min", needed);
    }
}

void rules_of_capacity(ServiceCheck *check)
{
    for (int i = 0; i < check->service->calm->dependency_count; i++)
        rule_dependency(check, i);
    for (int i = 0; i < check->service->scenario->entry_count; i++)
        rule_load(check, i);
    if (check_drill(check, AS_WRITTEN) != NULL)
        rule_flapping(check, check_drill(check, AS_WRITTEN));
}
