#include "study/capacity/service.h"

#include "engine/failure.h"
#include "scenario/in_force.h"
#include "scenario/override/derive.h"
#include "scenario/scenario_limits.h"
#include "study/caveats/missed_peaks.h"
#include "study/check/even_share.h"
#include "study/drills/drill.h"
#include "study/drills/sizes.h"

/* A group that is 95% busy takes this long to work off what arrived while it formed. */
#define SETTLING_IN (2 * MINUTE)
#define LONGEST_WINDOW (10 * MINUTE)
#define LONGEST_CURVE (32 * DAY)

enum { WINDOWS_IN_A_RUN = 10, STEPS_IN_A_WINDOW = 10, MOST_STEPS = 100000 };

void sized_service_free(SizedService *service)
{
    g_clear_pointer(&service->scenario, scenario_free);
    g_clear_pointer(&service->at_peak, scenario_free);
    g_clear_pointer(&service->whole, scenario_free);
    g_clear_pointer(&service->document, document_free);
    g_clear_pointer(&service->fixed, document_free);
    g_clear_pointer(&service->peak, document_free);
    g_ptr_array_unref(service->entries);
    g_free(service->peaks);
    g_free(service->first_alike);
    g_free(service);
}

/* The group's formation says nothing of its size, and would decide the latencies of a short run. The warm-up
 * ends before anything that the scenario asks for. */
static Micros warmup_to_add(const Scenario *scenario)
{
    Micros warmup = MIN(MINUTE, scenario->duration / 2);
    for (int i = 0; i < scenario->topic_count; i++)
        if (scenario->topics[i].traffic.backlog > 0)
            return 0;
    if (scenario->event_count > 0)
        warmup = MIN(warmup, scenario->events[0].at);
    return warmup;
}

static bool read_with_warmup(SizedService *service, GError **error)
{
    g_autoptr(Scenario) written = scenario_read(service->document, error);
    if (written == NULL)
        return false;
    if (written->warmup == 0)
        derive_set(service->document, in_scenario(), "warmup", value_of_duration(warmup_to_add(written)));
    derive_forget_overrides(service->document);
    service->scenario = scenario_read(service->document, error);
    return service->scenario != NULL;
}

static bool choose_entries(SizedService *service, GError **error)
{
    Nearest nearest = {.typed = service->question.entry};
    for (const EntrySpec *entry = NULL; next_starting_entry(service->scenario, &entry);) {
        if (nearest.typed == NULL || g_str_equal(nearest.typed, entry->name))
            g_ptr_array_add(service->entries, (void *)entry);
        else
            nearest_offer(&nearest, entry->name);
    }
    if (service->entries->len > 0)
        return true;
    if (drill_process_count(service->scenario) == 0)
        return refuse(error, "%s: no consumer entry starts by itself, so there is nothing to size",
                      service->document->origin);
    refuse_unknown(error, "running consumer entry", &nearest);
    g_prefix_error(error, "--entry: ");
    return false;
}

static bool scales_entry(const Document *document, int event, const EntrySpec *entry)
{
    return g_strcmp0(document_value(document, in_event(event), "do").text, event_kind_name(EVENT_SCALE)) ==
               0 &&
           g_strcmp0(document_value(document, in_event(event), "who").text, entry->name) == 0;
}

static void fix_sizes(SizedService *service)
{
    service->fixed = document_copy(service->document);
    service->present = sized_entry(service, 0)->count;
    for (guint i = 0; i < service->entries->len; i++) {
        const EntrySpec *entry = sized_entry(service, i);
        derive_unset(service->fixed, in_entry(entry->name), "autoscale");
        for (int event = document_event_count(service->fixed) - 1; event >= 0; event--)
            if (scales_entry(service->fixed, event, entry))
                derive_remove(service->fixed, in_event(event));
        service->has_autoscaler |= entry->autoscale != NULL;
        if (entry->autoscale != NULL || entry->count != service->present)
            service->present = 0;
    }
}

static bool misses_a_peak(const Document *document, const Scenario *scenario)
{
    g_autoptr(GPtrArray) missed = g_ptr_array_new_with_free_func(g_free);
    missed_peaks_tell(document, scenario, missed);
    return missed->len > 0;
}

/* A service must carry its curve's peak even if the scenario ends before that. */
static Scenario *read_whole(const Document *document)
{
    g_autoptr(Document) longer = document_copy(document);
    Scenario *whole = scenario_read(longer, NULL);
    while (whole->duration < LONGEST_CURVE && misses_a_peak(longer, whole)) {
        derive_set(longer, in_scenario(), "duration", value_of_duration(MAX(2 * whole->duration, DAY)));
        Scenario *next = scenario_read(longer, NULL);
        if (next == NULL)
            break;
        scenario_free(whole);
        whole = next;
    }
    return whole;
}

static void find_peaks(SizedService *service)
{
    const Scenario *whole = service->whole = read_whole(service->document);
    const Micros window = CLAMP(whole->duration / WINDOWS_IN_A_RUN, 1, PEAK_WINDOW);
    const Micros step = MAX(MAX(window / STEPS_IN_A_WINDOW, whole->duration / MOST_STEPS), 1);
    service->peaks = g_new0(TrafficPeak, (size_t)whole->topic_count);
    for (int i = 0; i < whole->topic_count; i++) {
        const Traffic *traffic = &whole->topics[i].traffic;
        service->traffic_varies |= traffic_varies(traffic);
        service->peaks[i] = traffic_varies(traffic) ? steady_peak(traffic, whole->duration, window, step)
                                                    : (TrafficPeak){traffic->rate, 0};
    }
}

static double share_above(const Bound *target)
{
    return target->metric == METRIC_LATENCY_P99_S ? 0.01 : target->metric == METRIC_LATENCY_P50_S ? 0.5 : 0;
}

/* "latency_p99_s<=2" says that 1% of the records may take over 2 s. Over a scenario that is longer than the
 * runs at the peak, it can be judged only in that form, which needs the run's one deadline. */
static int find_percentile(const SizedService *service)
{
    const Scenario *scenario = service->scenario;
    const Criteria *criteria = service->question.criteria;
    for (int i = 0; i < criteria->target_count; i++) {
        const Bound *target = &criteria->targets[i];
        if (share_above(target) > 0 && isinf(target->least) && target->greatest >= 1e-3 &&
            target->greatest <= micros_to_seconds(DAY) && scenario->deadline == 0 &&
            scenario->duration - scenario->warmup > service->window)
            return i;
    }
    return -1;
}

static void choose_lengths(SizedService *service)
{
    const Scenario *scenario = service->scenario;
    const Micros formed = drill_last_start(scenario) + 2 * drill_callback_time(scenario);
    service->warmup = CLAMP(scenario->warmup, formed + SETTLING_IN, formed + LONGEST_WINDOW);
    service->window =
        MIN(MAX(scenario->duration - scenario->warmup, scenario->budget_window), LONGEST_WINDOW) +
        drill_patience(scenario);
    service->percentile = find_percentile(service);
}

static bool make_peak(SizedService *service, GError **error)
{
    const Scenario *scenario = service->scenario;
    Document *peak = service->peak = document_copy(service->document);
    derive_unset(peak, in_scenario(), "assumed");
    derive_unset(peak, in_scenario(), "warmup");
    /* The brokers' default release depends on the clients, some of which only the events name. */
    derive_set(peak, in_cluster(), "version", value_of_text(release_name(scenario->cluster.release).text));
    steady_sizes(peak, scenario);
    derive_remove_faults(peak, DISTURBANCE_EVENTS | DISTURBANCE_RANDOM);
    for (int i = 0; i < scenario->topic_count; i++) {
        const Scope topic = in_topic(scenario->topics[i].name);
        derive_set(peak, topic, "rate", value_of_number(service->peaks[i].rate));
        /* A service in production has committed offsets, and a backlog is what gives it some. */
        derive_set(peak, topic, "backlog", value_of_number(1));
        derive_unset(peak, topic, "poison");
    }
    if (service->percentile >= 0)
        derive_set(peak, in_scenario(), "deadline",
                   value_of_duration(micros_round(
                       service->question.criteria->targets[service->percentile].greatest * (double)SECOND)));
    for (guint i = 0; i < service->entries->len; i++)
        derive_set(peak, in_entry(sized_entry(service, i)->name), "count", value_of_number(1));
    service->at_peak = scenario_read(peak, error);
    return service->at_peak != NULL;
}

static void compare_entries(SizedService *service)
{
    const Scenario *scenario = service->scenario;
    service->first_alike = g_new(int, (size_t)scenario->entry_count);
    for (int i = 0; i < scenario->entry_count; i++)
        service->first_alike[i] = -1;
    for (guint i = 0; i < service->entries->len; i++) {
        const EntrySpec *entry = sized_entry(service, i);
        const EntrySpec *alike = entry;
        int threads = 0;
        for (guint j = service->entries->len; j-- > 0;) {
            const EntrySpec *other = sized_entry(service, j);
            if (other != entry && !entries_share_work(scenario, entry, other))
                continue;
            threads += other->threads;
            if (j < i &&
                document_parts_are_alike(service->peak, in_entry(entry->name), in_entry(other->name)))
                alike = other;
        }
        g_assert(threads > 0);
        service->first_alike[entry - scenario->entries] = (int)(alike - scenario->entries);
        service->most_useful =
            MAX(service->most_useful, (spec_partitions(scenario, entry->spec) + threads - 1) / threads);
    }
    service->most_useful = CLAMP(service->most_useful, 1, LIMIT_CONSUMERS);
}

static bool prepare_service(SizedService *service, GError **error)
{
    if (!read_with_warmup(service, error) || !choose_entries(service, error))
        return false;
    fix_sizes(service);
    find_peaks(service);
    if (sized_service_peak_rate(service) <= 0)
        return refuse(error, "%s: no topic has any traffic to size for; give it with --set rate=N",
                      service->document->origin);
    choose_lengths(service);
    if (!make_peak(service, error))
        return false;
    compare_entries(service);
    return true;
}

SizedService *sized_service_new(const Document *document, const CapacityQuestion *question, GError **error)
{
    SizedService *service = g_new(SizedService, 1);
    *service = (SizedService){
        .question = *question, .document = document_copy(document), .entries = g_ptr_array_new()};
    if (prepare_service(service, error))
        return service;
    sized_service_free(service);
    return NULL;
}

Micros sized_service_period(const SizedService *service, int target)
{
    const Scenario *scenario = service->scenario;
    const Bound *bound = &service->question.criteria->targets[target];
    if (!isinf(bound->least))
        return 0;
    if (bound->metric == METRIC_LATE_SHARE_MAX)
        return scenario->budget_window;
    return bound->metric == METRIC_LATE_SHARE || target == service->percentile
               ? scenario->duration - scenario->warmup
               : 0;
}

double sized_service_budget(const SizedService *service, int target)
{
    const Bound *bound = &service->question.criteria->targets[target];
    return target == service->percentile ? share_above(bound) : bound->greatest;
}

/* Periods follow each other from the end of the warm-up, and the last is moved back to fit. */
static double mean_rate_around(const Scenario *whole, const Traffic *traffic, Micros moment, Micros period)
{
    const Micros length = MIN(period, whole->duration - whole->warmup);
    const Micros from =
        MIN(whole->warmup + MAX(moment - whole->warmup, 0) / length * length, whole->duration - length);
    return (traffic_mass(traffic, from + length) - traffic_mass(traffic, from)) / micros_to_seconds(length);
}

double sized_service_fullness(const SizedService *service, Micros period)
{
    const Scenario *whole = service->whole;
    double mean = 0;
    double peak = 0;
    /* A record counts once for each group that reads it. */
    for (const GroupSpec *group = whole->groups; group < whole->groups + whole->group_count; group++) {
        for (const int *topic = group->topics.topics; topic < group->topics.topics + group->topics.count;
             topic++) {
            const Traffic *traffic = &whole->topics[*topic].traffic;
            const TrafficPeak *own = &service->peaks[*topic];
            mean += traffic_varies(traffic) ? mean_rate_around(whole, traffic, own->at, period) : own->rate;
            peak += own->rate;
        }
    }
    return peak > 0 ? fmin(mean / peak, 1) : 1;
}

double sized_service_peak_rate(const SizedService *service)
{
    double rate = 0;
    for (int i = 0; i < service->scenario->topic_count; i++)
        rate += service->peaks[i].rate;
    return rate;
}
