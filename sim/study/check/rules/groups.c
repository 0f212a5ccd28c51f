/* How the partitions fall to the members of a group. */
#include "scenario/in_force.h"
#include "scenario/override/value.h"
#include "study/check/fixes/remedies.h"
#include "study/check/rules/rules.h"

static int group_of(const Scenario *scenario, const EntrySpec *entry)
{
    return scenario_group_of(scenario, entry->spec, entry->first_consumer);
}

/* Whether the members fall into several services, no two of which have a topic in common. */
static bool holds_separate_services(const Scenario *scenario, int group)
{
    g_autofree const TopicSet **readers = g_new0(const TopicSet *, (size_t)scenario->topic_count);
    bool are_several = false;
    for (const EntrySpec *entry = scenario->entries; entry < scenario->entries + scenario->entry_count;
         entry++) {
        const TopicSet *topics = &entry->spec->topics;
        for (int i = 0; i < topics->count && group_of(scenario, entry) == group; i++) {
            const TopicSet **reader = &readers[topics->topics[i]];
            if (*reader != NULL && !topic_set_equal(*reader, topics))
                return false;
            *reader = topics;
            are_several |= topics->count < scenario->groups[group].topics.count;
        }
    }
    return are_several;
}

static void rule_shared_group(ServiceCheck *check, int group)
{
    const Scenario *scenario = check->service->scenario;
    const FixTest test = {scenario->event_count > 0 ? AS_WRITTEN : DRILL_DEPLOY, .measure = MEASURE_IDLE,
                          .demand = DEMAND_GAIN, .confirms_finding = true};
    if (!holds_separate_services(scenario, group))
        return;
    for (int i = 0; i < scenario->entry_count; i++) {
        const Subject subject = subject_of(check, i);
        if (group_of(scenario, subject.entry) != group)
            continue;
        const bool leaves_topics_out = subject.settings->assignors.items[0] == ASSIGNOR_OVER_LEADERS_TOPICS;
        Proposals *fixes =
            raise_finding(&subject, "shared-group", leaves_topics_out ? SEVERITY_ERROR : SEVERITY_WARNING,
                          "group.id", test, "Consumers of different topics share a group, %s.",
                          leaves_topics_out ? "and its assignor deals out the leader's topics alone, to all "
                                              "members. The other partitions are never read"
                                            : "so each one's restart stops them all");
        g_autofree char *name = g_strdup_printf("%s-%s", scenario->groups[group].name,
                                                scenario->topics[subject.spec->topics.topics[0]].name);
        propose(fixes, 0, &subject, "group.id", value_of_text(name));
        propose_remark(fixes, 0, "A new group has no offsets: copy them over first.");
    }
}

static void propose_fewer_consumers(Proposals *fixes, const Subject *subject, int pods, int partitions)
{
    const int threads = subject->entry->threads;
    if (threads > 1 && pods <= partitions)
        propose_number(fixes, 1, subject, "threads", partitions / pods);
    if (threads > partitions || (threads > 1 && pods > partitions))
        propose_number(fixes, 2, subject, "threads", 1);
    propose_number(fixes, 2, subject, size_key(subject),
                   pods > partitions || threads > partitions ? MIN(pods, partitions) : partitions / threads);
}

static void rule_idle_consumers(ServiceCheck *check)
{
    const CheckedService *service = check->service;
    const Scenario *scenario = service->scenario;
    const bool has_enough = service->consumers <= service->calm->group_partition_count;
    if (service->idle_consumers == 0 || !service->runs_at_rest)
        return;
    /* One spare consumer may be meant as a standby. */
    const Severity severity = has_enough || service->idle_consumers > 1 ? SEVERITY_WARNING : SEVERITY_NOTE;
    for (int i = 0; i < scenario->entry_count; i++) {
        const Subject subject = subject_of(check, i);
        const int pods = service->calm->entries[i].count;
        const int partitions = spec_partitions(scenario, subject.spec);
        const bool scales = subject.entry->autoscale != NULL;
        const char *key = has_enough                   ? STRATEGY_KEY
                          : subject.entry->threads > 1 ? "threads"
                                                       : size_key(&subject);
        Proposals *fixes =
            raise_finding(&subject, "idle-consumers", severity, key,
                          (FixTest){DRILL_REST, .measure = MEASURE_IDLE_CONSUMERS, .demand = DEMAND_GAIN},
                          "%d of %d consumers %s no partition%s: %s %d to share%s.", service->idle_consumers,
                          service->consumers, service->idle_consumers == 1 ? "gets" : "get",
                          scales ? " at the autoscaler's largest size" : "",
                          service->calm->group_partition_count == 1 ? "there is" : "there are",
                          service->calm->group_partition_count,
                          has_enough ? ", but they are shared out topic by topic" : "");
        finding_rests_on(check, fixes->finding, "partitions count threads");
        if (subject.spec->topics.count > 1 && has_enough)
            propose_spreading_assignor(fixes, 0, &subject);
        if (pods * subject.entry->threads > partitions) {
            propose_fewer_consumers(fixes, &subject, pods, partitions);
            for (int rank = 1; rank <= 2 && subject.spec->topics.count > 1; rank++)
                if (fixes->edits_by_rank[rank] != NULL)
                    propose_spreading_assignor(fixes, rank, &subject);
        }
    }
}

static void rule_balance(ServiceCheck *check)
{
    const Scenario *scenario = check->service->scenario;
    const DrillRun *rest = check_drill(check, DRILL_REST);
    if (rest == NULL || rest->result->metrics[METRIC_IMBALANCE] < 2 || check->service->idle_consumers > 0)
        return;
    for (int i = 0; i < scenario->entry_count; i++) {
        const Subject subject = subject_of(check, i);
        const bool is_classic = subject.settings->group_protocol == PROTOCOL_CLASSIC;
        Proposals *fixes = raise_finding(
            &subject, "uneven-assignment", SEVERITY_NOTE, is_classic ? STRATEGY_KEY : "group.remote.assignor",
            (FixTest){DRILL_REST, .measure = MEASURE_IMBALANCE, .demand = DEMAND_GAIN,
                      .confirms_finding = true},
            "Range shares out each topic by itself, so the same consumers get every odd partition.");
        finding_rests_on(check, fixes->finding, "partitions count threads");
        propose_spreading_assignor(fixes, 0, &subject);
    }
}

void rules_of_groups(ServiceCheck *check)
{
    const Scenario *scenario = check->service->scenario;
    for (int group = 0; group < scenario->group_count && scenario->entry_count > 1; group++)
        rule_shared_group(check, group);
    rule_idle_consumers(check);
    rule_balance(check);
}
