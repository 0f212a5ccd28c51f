#include "scenario/scenario.h"

Scenario *scenario_new(void)
{
    Scenario *scenario = g_new0(Scenario, 1);
    scenario->group_numbers = g_hash_table_new(g_str_hash, g_str_equal);
    scenario->warnings = g_ptr_array_new_with_free_func(g_free);
    scenario->warning_kinds = g_hash_table_new(NULL, NULL);
    scenario->allocations = g_ptr_array_new_with_free_func(g_free);
    return scenario;
}

void scenario_free(Scenario *scenario)
{
    g_hash_table_unref(scenario->group_numbers);
    g_ptr_array_unref(scenario->warnings);
    g_hash_table_unref(scenario->warning_kinds);
    g_ptr_array_unref(scenario->allocations);
    g_free(scenario);
}

GPtrArray *scenario_warnings_of(const Scenario *scenario, unsigned kinds)
{
    GPtrArray *chosen = g_ptr_array_new();
    for (guint i = 0; i < scenario->warnings->len; i++) {
        const unsigned kind =
            GPOINTER_TO_UINT(g_hash_table_lookup(scenario->warning_kinds, scenario->warnings->pdata[i]));
        if (((kind != 0 ? kind : WARNING_OTHER) & kinds) != 0)
            g_ptr_array_add(chosen, scenario->warnings->pdata[i]);
    }
    return chosen;
}

void *scenario_keep(Scenario *scenario, void *memory)
{
    g_ptr_array_add(scenario->allocations, memory);
    return memory;
}

char *scenario_expand_in_pod(const Scenario *scenario, const char *text, int consumer, const char *pod)
{
    if (text == NULL)
        return NULL;
    const ConsumerSlot *slot = &scenario->consumers[scenario_consumer_in_first_process(scenario, consumer)];
    g_autofree char *thread = g_strdup_printf("%d", slot->thread);
    GString *expanded = g_string_new(text);
    g_string_replace(expanded, "{name}", slot->name, 0);
    g_string_replace(expanded, "{pod}", pod != NULL ? pod : scenario->processes[slot->process].name, 0);
    g_string_replace(expanded, "{thread}", thread, 0);
    return g_string_free(expanded, FALSE);
}

int scenario_group_of(const Scenario *scenario, const ConsumerSpec *spec, int consumer)
{
    g_autofree char *name = scenario_expand(scenario, spec->settings.group_id, consumer);
    return GPOINTER_TO_INT(g_hash_table_lookup(scenario->group_numbers, name));
}

const char *event_kind_name(EventKind kind)
{
    static const char *const names[EVENT_KIND_COUNT] = {
        "pause",         "stall",        "slow",           "crash",        "stop",         "start",
        "network_cut",   "network_slow", "add_partitions", "broker_crash", "broker_stop",  "broker_start",
        "elect_leaders", "deploy",       "scale",          "fail",         "create_topic", "node_loss",
        "spot_notice",   "zone_loss",    "broker_roll"};
    g_assert(kind < EVENT_KIND_COUNT);
    return names[kind];
}
