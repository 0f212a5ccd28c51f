#include "scenario/read/groups.h"

#include "scenario/application/subscription.h"
#include "scenario/read/targets.h"
#include "scenario/scenario_limits.h"

/* Until the group partitions are numbered, a group's `group_partition_shift` marks the topics that it
 * reads. */
static GroupSpec *group_named(const Node *place, char *name)
{
    Scenario *scenario = place->reader->scenario;
    void *number = NULL;
    if (g_hash_table_lookup_extended(scenario->group_numbers, name, NULL, &number))
        return &scenario->groups[GPOINTER_TO_INT(number)];
    if (scenario->group_count == LIMIT_GROUPS) {
        node_refuse(place, "there are more than the limit of %d groups", LIMIT_GROUPS);
        return &scenario->groups[0];
    }
    g_assert(scenario->groups != NULL);
    GroupSpec *group = &scenario->groups[scenario->group_count];
    *group = (GroupSpec){.name = scenario_keep(scenario, g_strdup(name)),
                         .group_partition_shift = SCENARIO_NEW(scenario, int, scenario->topic_count)};
    g_hash_table_insert(scenario->group_numbers, (void *)group->name,
                        GINT_TO_POINTER(scenario->group_count++));
    return group;
}

static void enrol_consumers(const Node *place, const ConsumerSpec *spec, Target target, void *context)
{
    (void)context;
    const GroupSpec *previous = NULL;
    for (int i = 0; i < target.consumer_count && !node_failed(place); i++) {
        g_autofree char *name =
            scenario_expand(place->reader->scenario, spec->settings.group_id, target.first_consumer + i);
        GroupSpec *group = group_named(place, name);
        for (int j = 0; j < spec->topics.count && group != previous; j++)
            group->group_partition_shift[spec->topics.topics[j]] = 1;
        previous = group;
    }
}

static void number_group_partitions(const Node *root, GroupSpec *group)
{
    Scenario *scenario = root->reader->scenario;
    int *topics = SCENARIO_NEW(scenario, int, scenario->topic_count);
    group->topics.topics = topics;
    group->first_group_partition = scenario->group_partition_count;
    for (int topic = 0; topic < scenario->topic_count; topic++) {
        if (group->group_partition_shift[topic] == 0)
            continue;
        topics[group->topics.count++] = topic;
        group->group_partition_shift[topic] =
            scenario->group_partition_count - scenario->topics[topic].first_partition;
        scenario->group_partition_count += traffic_most_partitions(&scenario->topics[topic].traffic);
    }
    group->group_partition_count = scenario->group_partition_count - group->first_group_partition;
    if (scenario->group_partition_count > LIMIT_PARTITIONS)
        node_refuse(MEMBER(root, "consumers"),
                    "the groups together read more than the limit of %d partitions", LIMIT_PARTITIONS);
}

static int read_group_name(const Node *node)
{
    const Scenario *scenario = node->reader->scenario;
    Nearest nearest = {.typed = node_text(node, scenario->groups[0].name)};
    void *number = NULL;
    if (!g_hash_table_lookup_extended(scenario->group_numbers, nearest.typed, NULL, &number)) {
        for (int i = 0; i < scenario->group_count; i++)
            nearest_offer(&nearest, scenario->groups[i].name);
        node_refuse_unknown(node, "group", &nearest);
    }
    return GPOINTER_TO_INT(number);
}

void form_groups(const Node *root)
{
    Scenario *scenario = root->reader->scenario;
    scenario->groups = SCENARIO_NEW(scenario, GroupSpec, LIMIT_GROUPS);
    check_subscriptions(root);
    visit_consumer_specs(root, enrol_consumers, NULL);
    for (int i = 0; i < scenario->group_count && !node_failed(root); i++)
        number_group_partitions(root, &scenario->groups[i]);

    const Node events = node_member(root, "events");
    g_autofree int *named = g_new0(int, (size_t)cJSON_GetArraySize(events.json));
    for (Node node = {0}; node_next(&events, &node);)
        if (node_present(MEMBER(&node, "group")))
            named[node.index] = read_group_name(MEMBER(&node, "group"));
    for (int i = 0; i < scenario->event_count; i++)
        scenario->events[i].group = named[scenario->events[i].number];
}
