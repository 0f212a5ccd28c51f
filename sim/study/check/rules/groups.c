/* How the partitions fall to the members of a group. */
#include "study/check/internal.h"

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

static void check_shared_group(Audit *audit, int group)
{
    const Scenario *scenario = audit->bench->scenario;
    const Proof proof = {scenario->event_count > 0 ? AS_WRITTEN : DRILL_DEPLOY, .measure = MEASURE_IDLE,
                         .demand = DEMAND_GAIN, .or_drop = true};
    if (!holds_separate_services(scenario, group))
        return;
    for (const EntrySpec *entry = scenario->entries; entry < scenario->entries + scenario->entry_count;
         entry++) {
        const Subject subject = subject_of(audit, entry);
        if (group_of(scenario, entry) != group)
            continue;
        Case *item =
            case_open(&subject, "shared-group", SEVERITY_WARNING, "group.id", proof,
                      "Consumers of different topics share a group, so each one's restart stops them all.");
        g_autofree char *name = g_strdup_printf("%s-%s", scenario->groups[group].name,
                                                scenario->topics[entry->spec->topics.topics[0]].name);
        case_edit(item, 0, &subject, "group.id", name);
        case_remark(item, 0, "A new group has no offsets: copy them over first.");
    }
}

void case_edit_spread(Case *item, int remedy, const Subject *subject)
{
    if (subject->settings->group_protocol == PROTOCOL_CONSUMER) {
        case_edit(item, remedy, subject, "group.remote.assignor", "uniform");
    } else if (subject->settings->assignors.items[0] == ASSIGNOR_RANGE) {
        /* With the old one still listed, a rolling restart can bring it in. */
        g_autofree char *list =
            g_strdup_printf("%s,%s", assignor_name(ASSIGNOR_ROUND_ROBIN, subject->spec->release),
                            assignor_name(ASSIGNOR_RANGE, subject->spec->release));
        case_edit(item, remedy, subject, STRATEGY, list);
    }
}

static void offer_fewer(Case *item, const Subject *subject, int pods, int partitions)
{
    const int threads = subject->entry->threads;
    if (threads > 1 && pods <= partitions)
        case_edit_number(item, 1, subject, "threads", partitions / pods);
    if (threads > partitions || (threads > 1 && pods > partitions))
        case_edit_number(item, 2, subject, "threads", 1);
    case_edit_number(item, 2, subject, subject->entry->autoscale != NULL ? "autoscale/max" : "count",
                     pods > partitions || threads > partitions ? MIN(pods, partitions)
                                                               : partitions / threads);
}

static void check_idle_consumers(Audit *audit)
{
    const Bench *bench = audit->bench;
    const Scenario *scenario = bench->scenario;
    const bool has_enough = bench->consumers <= bench->calm->group_partition_count;
    if (bench->idle_consumers == 0 || !bench->runs_at_rest)
        return;
    /* One spare is a choice. */
    const Severity severity = has_enough || bench->idle_consumers > 1 ? SEVERITY_WARNING : SEVERITY_NOTE;
    for (int i = 0; i < scenario->entry_count; i++) {
        const Subject subject = subject_of(audit, &scenario->entries[i]);
        const int pods = bench->calm->entries[i].count;
        const int partitions = spec_partitions(scenario, subject.spec);
        const bool scales = subject.entry->autoscale != NULL;
        const char *key = has_enough                   ? STRATEGY
                          : subject.entry->threads > 1 ? "threads"
                          : scales                     ? "autoscale/max"
                                                       : "count";
        Case *item = case_open(
            &subject, "idle-consumers", severity, key,
            (Proof){DRILL_REST, .measure = MEASURE_IDLE_CONSUMERS, .demand = DEMAND_GAIN},
            "%d of %d consumers %s no partition%s: %s %d to share%s.", bench->idle_consumers,
            bench->consumers, bench->idle_consumers == 1 ? "gets" : "get",
            scales ? " at the autoscaler's largest size" : "",
            bench->calm->group_partition_count == 1 ? "there is" : "there are",
            bench->calm->group_partition_count, has_enough ? ", but they are shared out topic by topic" : "");
        finding_rests_on(audit, item->finding, "partitions count threads");
        if (subject.spec->topics.count > 1 && has_enough)
            case_edit_spread(item, 0, &subject);
        if (pods * subject.entry->threads > partitions) {
            offer_fewer(item, &subject, pods, partitions);
            for (int remedy = 1; remedy <= 2 && subject.spec->topics.count > 1; remedy++)
                if (item->remedies[remedy] != NULL)
                    case_edit_spread(item, remedy, &subject);
        }
    }
}

static void check_balance(Audit *audit)
{
    const Scenario *scenario = audit->bench->scenario;
    const Play *rest = audit_play(audit, DRILL_REST);
    if (rest == NULL || rest->result->metrics[METRIC_IMBALANCE] < 2 || audit->bench->idle_consumers > 0)
        return;
    for (int i = 0; i < scenario->entry_count; i++) {
        const Subject subject = subject_of(audit, &scenario->entries[i]);
        const bool is_classic = subject.settings->group_protocol == PROTOCOL_CLASSIC;
        Case *item = case_open(
            &subject, "uneven-assignment", SEVERITY_NOTE, is_classic ? STRATEGY : "group.remote.assignor",
            (Proof){DRILL_REST, .measure = MEASURE_IMBALANCE, .demand = DEMAND_GAIN, .or_drop = true},
            "Range shares out each topic by itself, so the same consumers get every odd partition.");
        finding_rests_on(audit, item->finding, "partitions count threads");
        case_edit_spread(item, 0, &subject);
    }
}

void rules_of_groups(Audit *audit)
{
    const Scenario *scenario = audit->bench->scenario;
    for (int group = 0; group < scenario->group_count && scenario->entry_count > 1; group++)
        check_shared_group(audit, group);
    check_idle_consumers(audit);
    check_balance(audit);
}
