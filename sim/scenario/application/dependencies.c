#include "scenario/application/dependencies.h"

#include "scenario/read/distribution.h"
#include "scenario/read/targets.h"
#include "scenario/scenario_limits.h"

#include <string.h>

void read_dependencies(const Node *dependencies)
{
    Scenario *scenario = dependencies->reader->scenario;
    scenario->dependencies = SCENARIO_NEW(scenario, DependencySpec, LIMIT_DEPENDENCIES);
    if (!node_is_object(dependencies, NULL))
        return;
    if (cJSON_GetArraySize(dependencies->json) > LIMIT_DEPENDENCIES)
        node_refuse(dependencies, "there are more than the limit of %d", LIMIT_DEPENDENCIES);
    for (Node node = {0}; node_next(dependencies, &node);) {
        DependencySpec *dependency = &scenario->dependencies[scenario->dependency_count];
        node_check_name(&node);
        node_is_object(&node, DEPENDENCY_FIELDS);
        dependency->name = scenario_keep(scenario, g_strdup(node.key));
        dependency->number = scenario->dependency_count++;
        dependency->concurrency = (int)node_integer(MEMBER(&node, "concurrency"));
        dependency->takes = read_distribution(MEMBER(&node, "takes"));
        dependency->timeout = node_duration(MEMBER(&node, "timeout"));
        if (dependency->takes.mean_us < 1)
            node_refuse(MEMBER(&node, "takes"), "it must average at least 1us");
    }
}

const DependencySpec *find_dependency(const Scenario *scenario, const char *name)
{
    for (int i = 0; i < scenario->dependency_count; i++)
        if (strcmp(scenario->dependencies[i].name, name) == 0)
            return &scenario->dependencies[i];
    return NULL;
}

const DependencySpec *read_dependency_name(const Node *node)
{
    const Scenario *scenario = node->reader->scenario;
    Nearest nearest = {.typed = node_text(node, NULL)};
    if (nearest.typed == NULL)
        return NULL;
    const DependencySpec *dependency = find_dependency(scenario, nearest.typed);
    if (dependency != NULL)
        return dependency;
    if (scenario->dependency_count == 0)
        node_refuse(node, "the scenario has no \"dependencies\"; describe \"%.100s\" there", nearest.typed);
    for (int i = 0; i < scenario->dependency_count; i++)
        nearest_offer(&nearest, scenario->dependencies[i].name);
    node_refuse_unknown(node, "dependency", &nearest);
    return NULL;
}

static void mark_called(const Node *place, const ConsumerSpec *spec, Target target, void *is_called)
{
    (void)place;
    (void)target;
    if (spec->dependency != NULL)
        ((bool *)is_called)[spec->dependency->number] = true;
}

void check_dependencies(const Node *root)
{
    const Node dependencies = node_member(root, "dependencies");
    bool is_called[LIMIT_DEPENDENCIES] = {0};
    if (node_present(&dependencies))
        visit_consumer_specs(root, mark_called, is_called);
    for (Node node = {0}; node_next(&dependencies, &node);) {
        if (g_hash_table_contains(root->reader->targets, node.key))
            node_refuse(&node, "a consumer has this name too, so an event's \"who\" could mean either");
        else if (!is_called[node.index])
            node_warn(&node, "no consumer calls it; give an entry \"calls\": \"%s\"", node.key);
    }
}
