#include "study/tune/scenes.h"

#include "scenario/override/derive.h"
#include "scenario/override/override.h"
#include "scenario/scenario_limits.h"
#include "study/drills/drill.h"
#include "study/drills/sizes.h"
#include "study/steady.h"

#define TIME_TO_RECOVER (2 * MINUTE)
#define LONGEST_QUIET (5 * MINUTE)
#define LONGEST_EXTENSION (30 * MINUTE)
#define LONGEST_DRILLED (30 * MINUTE)

enum { FAULTS_IN_STAND_IN = 2 };

bool scenario_has_random_faults(const Scenario *scenario)
{
    bool has_faults = false;
    for (int i = 0; i < scenario->entry_count; i++)
        for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++)
            has_faults |= scenario->entries[i].faults[kind].every > 0;
    return has_faults;
}

bool scenario_has_autoscaler(const Scenario *scenario)
{
    for (int i = 0; i < scenario->entry_count; i++)
        if (scenario->entries[i].autoscale != NULL)
            return true;
    return false;
}

Micros scenario_longest_hold(const Scenario *scenario)
{
    Micros longest = 0;
    for (int i = 0; i < scenario->entry_count; i++)
        if (scenario->entries[i].autoscale != NULL)
            longest = MAX(longest, scenario->entries[i].autoscale->down.window);
    return longest;
}

Micros scenario_time_for_holds(const Scenario *scenario)
{
    const Micros holds = MAX(HOLDS_IN_A_RUN * scenario_longest_hold(scenario), LONGEST_DRILLED);
    return scenario_has_autoscaler(scenario) ? MAX(holds, scenario->duration) : 0;
}

static bool repeats(const Document *document, const EventSpec *event)
{
    return !value_is_absent(document_value(document, in_event(event->number), "every"));
}

bool scenario_needs_drills(const Document *document, const Scenario *scenario, bool is_imported)
{
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count; event++)
        if (!is_imported || event->kind != EVENT_DEPLOY || repeats(document, event))
            return false;
    return !scenario_has_random_faults(scenario);
}

/* A drill, as the scenario that it makes. */
typedef struct ReadDrill {
    Drill drill;
    Scenario *scenario; /* NULL if the drill does not fit */
} ReadDrill;

static void read_drill_clear(ReadDrill *read)
{
    drill_clear(&read->drill);
    g_clear_pointer(&read->scenario, scenario_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ReadDrill, read_drill_clear)

static ReadDrill read_drill(const Document *document, const Scenario *scenario, DrillKind kind)
{
    const DrillOptions options = {.aftermath = TIME_TO_RECOVER + drill_patience(scenario),
                                  .may_go_one_by_one = true};
    const Drill drill = drill_make(document, scenario, kind, &options);
    return (ReadDrill){drill, drill.document != NULL ? scenario_read(drill.document, NULL) : NULL};
}

/* The deploys keep their numbers, by which the edits reach them. Returns when the last begins. */
static Micros put_off_deploys(Document *scene, const Scenario *scenario, Micros earliest, bool keeps_course)
{
    Micros last = earliest;
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count;
         event++) {
        const Micros at = keeps_course ? MAX(event->at, earliest) : earliest;
        derive_set(scene, in_event(event->number), "at", value_of_duration(at));
        last = MAX(last, at);
    }
    return last;
}

Document *scene_of_drills(const Document *document, const Scenario *scenario)
{
    static const DrillKind kinds[] = {DRILL_CRASH, DRILL_PAUSE, DRILL_DEPLOY};
    g_autoptr(Document) scene = document_copy(document);
    if (scenario->event_count == 0)
        derive_remove_faults(scene, DISTURBANCE_EVENTS | DISTURBANCE_DEPLOYS);
    const bool keeps_course = scenario_has_autoscaler(scenario) || scenario->duration <= LONGEST_DRILLED;
    Micros end = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_auto(ReadDrill) read = read_drill(document, scenario, kinds[i]);
        if (read.scenario == NULL)
            return NULL;
        /* Without a warm-up of its own, the scenario's first backlog and the group's formation still count.
         */
        Micros delay = i > 0 ? end - read.drill.at : 0;
        if (kinds[i] == DRILL_DEPLOY && scenario->event_count > 0)
            delay = put_off_deploys(scene, scenario, end, keeps_course) - read.drill.at;
        else
            derive_take_events(scene, read.drill.document, read.scenario, delay);
        end = read.scenario->duration + delay;
    }
    end = MAX(end, scenario_time_for_holds(scenario));
    drill_add_jitter(scene);
    drill_keep_late_entries_out(scene, scenario);
    if (!keeps_course)
        steady_rates(scene, scenario);
    derive_set(scene, in_scenario(), "duration",
               value_of_duration(MIN(MAX(end, keeps_course ? scenario->duration : 0), LIMIT_DURATION)));
    return g_steal_pointer(&scene);
}

/* From the start of a deploy until the group has got over it, however slowly it goes. */
static Micros longest_deploy(const Document *document, const Scenario *scenario)
{
    g_auto(ReadDrill) read = read_drill(document, scenario, DRILL_DEPLOY);
    return read.scenario != NULL ? MIN(read.scenario->duration - read.drill.at, LONGEST_EXTENSION) : 0;
}

Document *scene_with_whole_deploys(const Document *document, const Scenario *scenario, Metric metric)
{
    Document *scene = document_copy(document);
    g_autoptr(GPtrArray) skipped = scenario_warnings_of(scenario, WARNING_SKIPPED);
    Micros last = -1;
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count;
         event++) {
        if (event->kind == EVENT_DEPLOY && repeats(document, event))
            return scene;
        last = event->kind == EVENT_DEPLOY ? event->at : last;
    }
    /* A longer run would play the events that fall after the end, and quiet time would dilute a percentile.
     */
    if (last < 0 || skipped->len > 0 || metric == METRIC_LATENCY_P50_S || metric == METRIC_LATENCY_P99_S)
        return scene;
    const Micros end = MIN(last + longest_deploy(document, scenario), LIMIT_DURATION);
    if (end > scenario->duration) {
        drill_keep_late_entries_out(scene, scenario);
        derive_set(scene, in_scenario(), "duration", value_of_duration(end));
    }
    return scene;
}

/* Shortens each quiet stretch, and returns when the last event has had its time. */
static Micros draw_events_together(Document *scene, const Document *document, const Scenario *scenario)
{
    g_autofree bool *is_moved = g_new0(bool, (size_t)document_event_count(document) + 1);
    const Micros deploy = longest_deploy(document, scenario);
    Micros busy_until = scenario->warmup; /* in the scenario's own time */
    Micros cut = 0;
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count;
         event++) {
        if (is_moved[event->number])
            continue;
        is_moved[event->number] = true;
        cut += MAX(event->at - busy_until - LONGEST_QUIET, 0);
        derive_set(scene, in_event(event->number), "at", value_of_duration(event->at - cut));
        if (event->kind == EVENT_DEPLOY && repeats(document, event)) {
            derive_unset(scene, in_event(event->number), "every");
            derive_unset(scene, in_event(event->number), "times");
        }
        const Micros lasting = event->kind == EVENT_DEPLOY ? deploy : micros_round(event->length.mean_us);
        busy_until = MAX(busy_until, event->at + MIN(lasting, scenario->duration));
    }
    return busy_until - cut + 2 * LONGEST_QUIET;
}

static void hasten_faults(Document *scene, const Scenario *scenario, Micros duration)
{
    static const char *const names[FAULT_KIND_COUNT] = {[FAULT_CRASH] = "crash", [FAULT_PAUSE] = "pause"};
    for (const EntrySpec *entry = scenario->entries; entry < scenario->entries + scenario->entry_count;
         entry++) {
        for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++) {
            const Micros every = MAX(duration / FAULTS_IN_STAND_IN * entry->count, SECOND);
            g_autofree char *key = g_strdup_printf("consumers/%s/faults/%s/every", entry->name, names[kind]);
            g_autoptr(Override) sooner = override_new(key, value_of_duration(every));
            if (every < entry->faults[kind].every)
                override_apply(sooner, scene, NULL);
        }
    }
}

Document *scene_condensed(const Document *document, const Scenario *scenario)
{
    if (scenario_has_autoscaler(scenario) || drill_last_start(scenario) > scenario->warmup)
        return NULL;
    g_autoptr(Document) scene = document_copy(document);
    const Micros duration = draw_events_together(scene, document, scenario);
    if (2 * duration > scenario->duration)
        return NULL;
    steady_rates(scene, scenario);
    hasten_faults(scene, scenario, duration);
    derive_set(scene, in_scenario(), "duration", value_of_duration(duration));
    g_autoptr(Scenario) is_valid = scenario_read(scene, NULL);
    return is_valid != NULL ? g_steal_pointer(&scene) : NULL;
}
