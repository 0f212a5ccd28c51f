#include "study/check/calm.h"

#include "scenario/override/derive.h"
#include "scenario/override/value.h"
#include "scenario/scenario_limits.h"
#include "scenario/work_estimate.h"
#include "study/drills/drill.h"
#include "study/drills/sizes.h"
#include "study/steady.h"

static void calm_topic(Document *calm, const TopicSpec *topic)
{
    /* A service in production has committed offsets, and a backlog is what gives it some. */
    derive_set(calm, in_topic(topic->name), "backlog",
               value_of_number(traffic_most_partitions(&topic->traffic)));
    derive_unset(calm, in_topic(topic->name), "poison");
}

/* The time of the slow records is spread over all records, so that the load stays. */
static void calm_entry(Document *calm, const Scenario *scenario, const EntrySpec *entry)
{
    derive_unset(calm, in_entry(entry->name), "gc");
    derive_unset(calm, in_entry(entry->name), "slow_records");
    if (entry->spec->work.slow_share > 0)
        derive_set(calm, in_entry(entry->name), "processing",
                   value_of_duration(micros_round(estimate_processing_us(entry->spec))));
    if (entry->spec->work.slow_share <= 0 || entry->spec->work_by_topic == NULL)
        return;
    for (int i = 0; i < entry->spec->topics.count; i++) {
        ConsumerSpec of_topic = *entry->spec;
        of_topic.work = *spec_work(entry->spec, entry->spec->topics.topics[i]);
        derive_set_member(calm, in_entry(entry->name), "processing",
                          scenario->topics[entry->spec->topics.topics[i]].name,
                          value_of_duration(micros_round(estimate_processing_us(&of_topic))));
    }
}

/* A drill begins after the warm-up, by when the group must have formed and run its callbacks. */
static void allow_for_callbacks(Document *calm, const Scenario *scenario)
{
    const Micros callbacks = drill_callback_time(scenario);
    if (callbacks < 5 * SECOND)
        return;
    drill_keep_late_entries_out(calm, scenario);
    const Micros warmup = drill_last_start(scenario) + MINUTE + 2 * callbacks;
    if (warmup < LIMIT_DURATION) {
        derive_set(calm, in_scenario(), "warmup", value_of_duration(warmup));
        derive_set(calm, in_scenario(), "duration", value_of_duration(MAX(scenario->duration, warmup + 1)));
    }
}

Document *calm_document_new(const Document *document, const Scenario *scenario)
{
    Document *calm = document_copy(document);
    derive_forget_overrides(calm);
    derive_unset(calm, in_scenario(), "assumed");
    derive_unset(calm, in_scenario(), "warmup");
    /* The brokers' default release depends on the clients, some of which only the events name. */
    derive_set(calm, in_cluster(), "version", value_of_text(release_name(scenario->cluster.release).text));
    steady_sizes(calm, scenario);
    steady_rates(calm, scenario);
    for (int i = 0; i < scenario->topic_count; i++)
        calm_topic(calm, &scenario->topics[i]);
    for (int i = 0; i < scenario->entry_count; i++)
        calm_entry(calm, scenario, &scenario->entries[i]);
    derive_remove_faults(calm, DISTURBANCE_EVENTS);
    allow_for_callbacks(calm, scenario);
    return calm;
}
