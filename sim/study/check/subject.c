#include "study/check/subject.h"

#include "engine/text_list.h"
#include "kafka/spelling.h"
#include "scenario/work_estimate.h"
#include "study/check/load.h"
#include "study/check/places.h"

#include <string.h>

Subject subject_of(ServiceCheck *check, int entry)
{
    const Scenario *scenario = check->service->scenario;
    g_assert(entry >= 0 && entry < scenario->entry_count);
    const ConsumerSpec *spec = scenario->entries[entry].spec;
    return (Subject){check, scenario, &scenario->entries[entry], spec, &spec->settings, NULL};
}

Subject subject_of_event(ServiceCheck *check, const Scenario *scenario, const EventSpec *event)
{
    g_assert(event->has_own_spec);
    const EntrySpec *entry = scenario_process_of(scenario, event->first_consumer)->entry;
    return (Subject){check, scenario, entry, event->spec, &event->spec->settings, event};
}

char *subject_place(const Subject *subject, const char *key)
{
    if (settings_find(&BROKER_SETTINGS, key) != NULL)
        return g_strconcat("cluster/config/", key, NULL);
    const ClientFamily *family = subject_family(subject);
    const char *section =
        strchr(key, '.') != NULL || settings_find(family->settings, key) != NULL ? "config/" : "";
    const char *const names[] = {spelling_own(family, key), spelling_kafkas(family, key)};
    for (size_t i = 0; i < G_N_ELEMENTS(names) && subject->event != NULL; i++) {
        g_autofree char *own =
            g_strdup_printf("events/%d/set/%s%s", subject->event->number, section, names[i]);
        if (place_is_stated(subject->check->given, own))
            return g_steal_pointer(&own);
    }
    g_autofree char *kafkas = g_strdup_printf("consumers/%s/%s%s", subject->entry->name, section, names[1]);
    return place_is_stated(subject->check->given, kafkas)
               ? g_steal_pointer(&kafkas)
               : g_strdup_printf("consumers/%s/%s%s", subject->entry->name, section, names[0]);
}

const EntryTrouble *subject_trouble(const Subject *subject, const DrillRun *run)
{
    return &run->troubles[subject_entry_number(subject)];
}

const char *session_key(const ConsumerSpec *spec)
{
    return spec->settings.group_protocol == PROTOCOL_CONSUMER ? "group.consumer.session.timeout.ms"
                                                              : "session.timeout.ms";
}

const char *batch_key(const ConsumerSpec *spec)
{
    return spec->release.family->batch_key;
}

const char *offset_store_key(const ConsumerSpec *spec)
{
    return settings_name_of(spec->release.family->settings, CLIENT_FIELD(auto_offset_store));
}

const char *size_key(const Subject *subject)
{
    return subject->entry->autoscale != NULL ? "autoscale/max" : "count";
}

bool subject_states(const Subject *subject, const char *key)
{
    g_autofree char *place = subject_place(subject, key);
    return place_is_stated(subject->check->service->document, place);
}

int64_t subject_full_batch(const Subject *subject)
{
    return estimate_full_batch(subject->check->service->calm, subject->spec);
}

double subject_full_batch_us(const Subject *subject)
{
    const Scenario *calm = subject->check->service->calm;
    ConsumerSpec spec = *subject->spec;
    /* Those that queue for it are counted in the calm scenario, which has dependencies of its own. */
    if (spec.dependency != NULL)
        spec.dependency = &calm->dependencies[spec.dependency->number];
    return estimate_full_batch_us(calm, &spec);
}

bool subject_holds_up_group(const Subject *subject, const DrillRun *run)
{
    const Micros wait = subject_trouble(subject, run)->wait;
    /* Cooperative members read on meanwhile, so there the wait matters only if it leaves a partition idle. */
    const bool is_harmless = assignor_list_is_cooperative(&subject->settings->assignors) &&
                             2 * run->result->metrics[METRIC_UNOWNED_PARTITION_S] < micros_to_seconds(wait);
    return wait > MINUTE && !is_harmless;
}

double subject_peak_rate(const Subject *subject)
{
    double rate = 0;
    for (int i = 0; i < subject->spec->topics.count; i++)
        rate += subject->check->service->calm->topics[subject->spec->topics.topics[i]].traffic.rate;
    return rate;
}

bool subject_has_varying_traffic(const Subject *subject)
{
    for (int i = 0; i < subject->spec->topics.count; i++)
        if (traffic_varies(&subject->scenario->topics[subject->spec->topics.topics[i]].traffic))
            return true;
    return false;
}

double subject_peak_ratio(const Subject *subject)
{
    const Scenario *scenario = subject->scenario;
    double records = 0;
    for (int i = 0; i < subject->spec->topics.count; i++) {
        const Traffic *traffic = &scenario->topics[subject->spec->topics.topics[i]].traffic;
        records += traffic_mass(traffic, scenario->duration) - traffic_mass(traffic, 0);
    }
    return subject_has_varying_traffic(subject) && records > 0
               ? fmax(subject_peak_rate(subject) * micros_to_seconds(scenario->duration) / records, 1)
               : 1;
}

bool subject_has_unequal_topics(const Subject *subject)
{
    double least = HUGE_VAL;
    double most = 0;
    for (int i = 0; i < subject->spec->topics.count; i++) {
        const double rate =
            mean_partition_rate(subject->check->service->calm, subject->spec->topics.topics[i]);
        least = fmin(least, rate);
        most = fmax(most, rate);
    }
    return most > 2 * least;
}

GPtrArray *subject_removals(const Subject *subject)
{
    const Scenario *scenario = subject->scenario;
    GPtrArray *places = g_ptr_array_new_with_free_func(g_free);
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count;
         event++) {
        g_autofree char *place = g_strdup_printf("events/%d", event->number);
        if ((event->kind == EVENT_DEPLOY || event->kind == EVENT_SCALE) &&
            event->first_consumer == subject->entry->first_consumer)
            text_list_add_once(places, place);
    }
    if (subject->entry->autoscale != NULL)
        g_ptr_array_add(places, subject_place(subject, "autoscale"));
    return places;
}
