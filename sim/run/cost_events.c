/* What the estimate needs of the events, gathered in one pass, since thousands of entries may ask for it. */
#include "run/cost.h"

/* Adds the time until `until` to each number of brokers that are down at least. */
static void count_down_time(EventDigest *digest, int down, Micros since, Micros until)
{
    for (int brokers = 0; brokers <= down; brokers++)
        digest->time_down[brokers] += until - since;
}

static void count_failing_time(EventDigest *digest, const Scenario *scenario, const EventSpec *event)
{
    const double length_us = MIN(event->length.mean_us, (double)(scenario->duration - event->at));
    if (event->dependency != NULL) {
        digest->dependency_failing_us[event->dependency->number] += length_us;
        return;
    }
    /* The event befalls a whole process, even if it names one thread. */
    const EntrySpec *entry = scenario_process_of(scenario, event->first_consumer)->entry;
    digest->failing_us[entry - scenario->entries] += length_us * MAX(event->consumer_count, entry->threads);
}

void event_digest_init(EventDigest *digest, const Scenario *scenario)
{
    *digest = (EventDigest){.time_down = g_new0(Micros, (size_t)scenario->cluster.brokers + 1),
                            .slow_spells = g_new0(GSList *, (size_t)scenario->entry_count),
                            .failing_us = g_new0(double, (size_t)scenario->entry_count),
                            .dependency_failing_us = g_new0(double, (size_t)scenario->dependency_count),
                            .entry_count = scenario->entry_count};
    Micros since = 0;
    int down = 0;
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count;
         event++) {
        const Micros at = MIN(event->at, scenario->duration);
        count_down_time(digest, down, since, at);
        since = at;
        if (event->kind == EVENT_BROKER_CRASH || event->kind == EVENT_BROKER_STOP) {
            down = MIN(down + 1, scenario->cluster.brokers);
        } else if (event->kind == EVENT_BROKER_START) {
            down = event->broker == BROKER_ALL_DOWN ? 0 : MAX(down - 1, 0);
        } else if (event->kind == EVENT_FAIL) {
            count_failing_time(digest, scenario, event);
        } else if (event->dependency == NULL &&
                   (event->kind == EVENT_SLOW || event->kind == EVENT_NETWORK_SLOW)) {
            const EntrySpec *entry = scenario_process_of(scenario, event->first_consumer)->entry;
            GSList **spells = &digest->slow_spells[entry - scenario->entries];
            *spells = g_slist_prepend(*spells, (void *)event);
        }
    }
    count_down_time(digest, down, since, scenario->duration);
}

void event_digest_clear(EventDigest *digest)
{
    for (int i = 0; i < digest->entry_count; i++)
        g_slist_free(digest->slow_spells[i]);
    g_free(digest->slow_spells);
    g_free(digest->failing_us);
    g_free(digest->dependency_failing_us);
    g_free(digest->time_down);
}
