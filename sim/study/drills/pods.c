/* The drills in which pods come and go: a deploy, a crash and a scale-down. */
#include "study/drills/draft.h"

#include <string.h>

/* Pods that all took the same time would join in the same instant, and share one rebalance. */
#define QUICKEST_START (15 * SECOND)
#define SLOWEST_START (25 * SECOND)

const EventSpec *drill_first_deploy(const Scenario *scenario, const EntrySpec *entry)
{
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count; event++)
        if (event->kind == EVENT_DEPLOY && event->first_consumer == entry->first_consumer)
            return event;
    return NULL;
}

PodTimes drill_pod_times(const Scenario *scenario, const EntrySpec *entry)
{
    const EventSpec *deploy = drill_first_deploy(scenario, entry);
    return deploy != NULL ? *deploy->times
                          : (PodTimes){.startup = distribution_uniform(QUICKEST_START, SLOWEST_START),
                                       .grace = 30 * SECOND};
}

/* `keys` ends with NULL. */
static void copy_fields(DrillDraft *draft, Scope event, const EventSpec *from, const char *const *keys)
{
    for (; *keys != NULL; keys++)
        derive_set(draft->document, event, *keys,
                   document_value(draft->original, in_event(from->number), *keys));
}

/* How many times over a deploy waits for pods to start. Percentages round down, so it is never too few. */
static int deploy_waves(const Rollout *rollout, int pods)
{
    if (rollout->strategy != STRATEGY_ROLLING)
        return rollout->strategy == STRATEGY_RECREATE ? 1 : pods;
    const PodShare shares[] = {rollout->surge, rollout->unavailable};
    int at_once = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(shares); i++)
        at_once += shares[i].is_percent ? shares[i].amount * pods / 100 : shares[i].amount;
    return MIN(pods / MAX(at_once, 1) + 1, pods) + rollout->step_count;
}

static Micros deploy_pauses(const Rollout *rollout)
{
    Micros pauses = 0;
    for (int i = 0; i < rollout->step_count; i++)
        pauses += rollout->steps[i].pause;
    return pauses;
}

static void add_deploy(DrillDraft *draft, const EntrySpec *entry)
{
    const EventSpec *own = drill_first_deploy(draft->scenario, entry);
    const PodTimes times = drill_pod_times(draft->scenario, entry);
    Rollout rollout = own != NULL ? own->rollout : (Rollout){.surge = {25, true}, .unavailable = {25, true}};
    const Scope event = draft_add_event(draft, EVENT_DEPLOY, entry->name, 0);
    if (own != NULL) {
        copy_fields(draft, event, own,
                    (const char *const[]){"strategy", "surge", "unavailable", "startup", "ready", "grace",
                                          "shutdown", "readiness_probe", "earliest_ready", "pod_management",
                                          "steps", NULL});
    } else {
        derive_set(draft->document, event, "startup", value_of_uniform(QUICKEST_START, SLOWEST_START));
        /* Two pods with one static id cannot run side by side. */
        const char *id = entry->spec->settings.instance_id;
        if (id != NULL && strstr(id, "{pod}") == NULL) {
            derive_set(draft->document, event, "strategy", value_of_text("statefulset"));
            rollout.strategy = STRATEGY_STATEFULSET;
        }
    }
    const int waves = draft->options->may_go_one_by_one ? entry->count : deploy_waves(&rollout, entry->count);
    const Micros each = MAX(distribution_quantile(&times.startup, 0.9), times.earliest_ready) + times.ready +
                        MIN(times.grace, 10 * SECOND);
    draft->length = MAX(draft->length, MIN(each, DAY) * waves + deploy_pauses(&rollout) + times.grace);
}

void draft_deploy(DrillDraft *draft)
{
    const Scenario *scenario = draft->scenario;
    int assumed = 0;
    for (const EntrySpec *entry = NULL; next_starting_entry(scenario, &entry);) {
        add_deploy(draft, entry);
        assumed += drill_first_deploy(scenario, entry) == NULL;
    }
    if (assumed > 0 && assumed < document_event_count(draft->document))
        g_string_printf(draft->description,
                        "Every pod is replaced, as in its entry's first deploy, or else by Kubernetes' "
                        "defaults and with a start-up of %s to %s (assumed).",
                        units_readable(QUICKEST_START).text, units_readable(SLOWEST_START).text);
    else if (assumed > 0)
        g_string_printf(
            draft->description,
            "Every pod is replaced, by Kubernetes' defaults and with a start-up of %s to %s (assumed; a "
            "deploy event in the scenario replaces that).",
            units_readable(QUICKEST_START).text, units_readable(SLOWEST_START).text);
    else
        g_string_assign(draft->description, "Every pod is replaced, as in the scenario's first deploy.");
}

void draft_crash(DrillDraft *draft)
{
    const char *name = draft_victim(draft);
    draft->length = 2 * MINUTE;
    draft_add_event(draft, EVENT_CRASH, name, 0);
    draft_add_event(draft, EVENT_START, name, draft->length);
    g_string_printf(draft->description, "%s is killed, as when its machine fails, and is back %s later.",
                    name, units_readable(draft->length).text);
    if (drill_process_count(draft->scenario) > draft->scenario->group_partition_count)
        g_string_append(draft->description,
                        " There are more processes than partitions, so it may hold none.");
}

void draft_scale_down(DrillDraft *draft)
{
    const EntrySpec *entry = drill_largest_entry(draft->scenario);
    const int left = entry->count - MAX(entry->count / 4, 1);
    const Scope event = draft_add_event(draft, EVENT_SCALE, entry->name, 0);
    derive_set(draft->document, event, "count", value_of_number(left));
    if (drill_first_deploy(draft->scenario, entry) != NULL)
        copy_fields(draft, event, drill_first_deploy(draft->scenario, entry),
                    (const char *const[]){"grace", "shutdown", NULL});
    g_string_printf(draft->description, "%s goes from %d to %d pods.", entry->name, entry->count, left);
}
