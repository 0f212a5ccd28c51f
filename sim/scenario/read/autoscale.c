#include "scenario/read/autoscale.h"

#include "scenario/read/pod_times.h"
#include "scenario/read/topics.h"

#include <math.h>

/* Kubernetes refuses longer times than these. */
#define LONGEST_WINDOW HOUR
#define LONGEST_POLICY_PERIOD (30 * MINUTE)

/* What Kubernetes fills into a `behavior` that leaves the policies of a direction out. */
static const ScalingPolicy DEFAULT_UP[] = {{{4, false}, 15 * SECOND}, {{100, true}, 15 * SECOND}};
static const ScalingPolicy DEFAULT_DOWN[] = {{{100, true}, 15 * SECOND}};

static const Field *row_of_list(const Node *list)
{
    return fields_find(AUTOSCALE_FIELDS, list->key);
}

/* The result is 0 for a list that is absent, or is refused. */
static int count_items(const Node *list)
{
    const Field *row = row_of_list(list);
    const int count = node_is_array(list) ? cJSON_GetArraySize(list->json) : 0;
    if (node_present(list) && (count < row->least || count > row->most))
        node_refuse(list, "give from %g to %g items, or leave the key out", row->least, row->most);
    return node_failed(list) ? 0 : count;
}

static TopicSet read_watched_topics(const Node *list, const EntrySpec *entry)
{
    if (!node_is_array(list))
        return (TopicSet){0};
    g_autoptr(PartitionList) topics = partition_list_new(cJSON_GetArraySize(list->json));
    for (Node name = {0}; node_next(list, &name);) {
        const int topic = topics->ids[topics->count++] = read_topic_name(&name);
        if (!node_failed(list) && !topic_set_has(&entry->spec->topics, topic))
            node_warn(&name, "the autoscaler watches a topic that %s does not read", entry->name);
    }
    if (topics->count == 0)
        node_refuse(list, "name at least one topic, or leave the key out for all");
    g_autoptr(PartitionList) set = partition_list_as_set(topics);
    return (TopicSet){set->count, scenario_keep(list->reader->scenario,
                                                g_memdup2(set->ids, (size_t)set->count * sizeof(int)))};
}

static LagTrigger read_trigger(const Node *node, const EntrySpec *entry)
{
    LagTrigger trigger = {.topics = read_watched_topics(MEMBER(node, "topics"), entry)};
    trigger.lag_threshold = node_integer(MEMBER(node, "lag_threshold"));
    trigger.targets_total = node_choice(MEMBER(node, "metric_type")) != 0;
    trigger.activation_lag = node_integer(MEMBER(node, "activation_lag"));
    trigger.resets_to_earliest = node_choice(MEMBER(node, "offset_reset")) != 0;
    trigger.ignores_uncommitted = node_flag(MEMBER(node, "ignore_uncommitted"));
    trigger.allow_idle = node_flag(MEMBER(node, "allow_idle"));
    trigger.limits_to_lagging = node_flag(MEMBER(node, "limit_to_lagging"));
    trigger.divides_evenly = node_flag(MEMBER(node, "even_distribution"));
    if (trigger.limits_to_lagging && (trigger.allow_idle || trigger.divides_evenly))
        node_refuse(node, "KEDA refuses \"limit_to_lagging\" together with \"%s\"",
                    trigger.allow_idle ? "allow_idle" : "even_distribution");
    return trigger;
}

static void read_triggers(const Node *node, const EntrySpec *entry, AutoscaleSpec *spec)
{
    const Node more = node_member(node, "more_triggers");
    LagTrigger *triggers = SCENARIO_NEW(node->reader->scenario, LagTrigger, 1 + count_items(&more));
    spec->triggers = triggers;
    triggers[spec->trigger_count++] = read_trigger(node, entry);
    for (Node item = {0}; !node_failed(node) && node_next(&more, &item);)
        if (node_is_object(&item, row_of_list(&more)->items->fields))
            triggers[spec->trigger_count++] = read_trigger(&item, entry);
    for (int i = 0; i < spec->trigger_count; i++)
        spec->allow_idle |= triggers[i].allow_idle || triggers[i].targets_total;
}

static ScalingPolicy read_policy(const Node *node)
{
    const bool is_percent = node_present(MEMBER(node, "percent"));
    if (is_percent == node_present(MEMBER(node, "pods")))
        node_refuse(node, "give either \"pods\" or \"percent\"");
    const int amount = (int)node_integer(MEMBER(node, is_percent ? "percent" : "pods"));
    return (ScalingPolicy){{amount, is_percent},
                           read_duration_within(MEMBER(node, "period"), SECOND, LONGEST_POLICY_PERIOD)};
}

/* `rules` holds the default policies, which stay if `list` is absent. */
static void read_rules(const Node *window, const Node *select, const Node *list, ScalingRules *rules)
{
    rules->window = read_duration_within(window, 0, LONGEST_WINDOW);
    rules->choice = (PolicyChoice)node_choice(select);
    const int count = count_items(list);
    if (count == 0)
        return;
    ScalingPolicy *policies = SCENARIO_NEW(list->reader->scenario, ScalingPolicy, count);
    rules->policies = policies;
    rules->policy_count = count;
    for (Node item = {0}; node_next(list, &item);) {
        node_is_object(&item, row_of_list(list)->items->fields);
        policies[item.index] = read_policy(&item);
    }
}

/* Each of these keys stands inside an HPA's `behavior`. Only the last can be had without one, as a flag of
 * the cluster's controller. */
static void read_behavior(const Node *node, AutoscaleSpec *spec)
{
    static const char *const KEYS[] = {"scale_up_window",   "scale_up_select",     "scale_up_policies",
                                       "scale_down_select", "scale_down_policies", "scale_down_window"};
    const bool is_stated = node_present(MEMBER(node, "behavior"));
    spec->has_behavior = node_flag(MEMBER(node, "behavior"));
    for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++) {
        if (!node_present(MEMBER(node, KEYS[i])))
            continue;
        spec->has_behavior |= !is_stated;
        if (!spec->has_behavior && i + 1 < G_N_ELEMENTS(KEYS))
            node_refuse(MEMBER(node, KEYS[i]),
                        "this is part of an HPA's behavior, and \"behavior\" is false");
    }
    spec->up = (ScalingRules){.policy_count = G_N_ELEMENTS(DEFAULT_UP), .policies = DEFAULT_UP};
    spec->down = (ScalingRules){.policy_count = G_N_ELEMENTS(DEFAULT_DOWN), .policies = DEFAULT_DOWN};
    read_rules(MEMBER(node, "scale_up_window"), MEMBER(node, "scale_up_select"),
               MEMBER(node, "scale_up_policies"), &spec->up);
    read_rules(MEMBER(node, "scale_down_window"), MEMBER(node, "scale_down_select"),
               MEMBER(node, "scale_down_policies"), &spec->down);
}

const AutoscaleSpec *read_autoscale(const Node *node, const EntrySpec *entry)
{
    if (!node_is_object(node, AUTOSCALE_FIELDS))
        return NULL;
    AutoscaleSpec *spec = SCENARIO_NEW(node->reader->scenario, AutoscaleSpec, 0);
    spec->min = (int)node_integer(MEMBER(node, "min"));
    spec->max = (int)node_integer(MEMBER(node, "max"));
    spec->idles_at_zero = node_flag(MEMBER(node, "idle_at_zero")) || spec->min == 0;
    spec->period = read_duration_within(MEMBER(node, "period"), SECOND, DAY);
    spec->polling = read_duration_within(MEMBER(node, "polling"), SECOND, DAY);
    spec->cooldown = node_duration(MEMBER(node, "cooldown"));
    spec->tolerance = node_number(MEMBER(node, "tolerance"));
    read_triggers(node, entry, spec);
    read_behavior(node, spec);
    spec->times = read_pod_times(node);
    if (spec->min > spec->max)
        node_refuse(node, "\"min\" (%d) is above \"max\" (%d)", spec->min, spec->max);
    return spec;
}

/* KEDA's cap lets the HPA ask for one pod more than there are partitions. In a rolling deploy the HPA can
 * also adopt the surge, as long as that is within its tolerance. */
int autoscale_most_pods(const Scenario *scenario, const EntrySpec *entry, bool topics_may_change)
{
    const AutoscaleSpec *spec = entry->autoscale;
    double most = 0;
    for (const LagTrigger *trigger = spec->triggers; trigger < spec->triggers + spec->trigger_count;
         trigger++) {
        const TopicSet *topics = trigger->topics.count > 0 ? &trigger->topics : &entry->spec->topics;
        int partitions = 0;
        for (int i = 0; i < topics->count; i++)
            partitions += traffic_most_partitions(&scenario->topics[topics->topics[i]].traffic);
        most = fmax(most, partitions + 1);
    }
    if (entry->pods_per_replica > 1)
        most /= fmax(1 - spec->tolerance, 1.0 / spec->max);
    return spec->allow_idle || topics_may_change ? spec->max : (int)CLAMP(most, spec->min, spec->max);
}
