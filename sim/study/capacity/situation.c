#include "study/capacity/situation.h"

#include "scenario/in_force.h"
#include "scenario/override/derive.h"
#include "study/capacity/busiest.h"
#include "study/check/even_share.h"
#include "study/drills/drill.h"
#include "study/drills/sizes.h"

#define BEFORE_EVENT (10 * SECOND)
#define CATCHING_UP (2 * MINUTE)

/* Both heartbeats of 3 s and commits of 5 s are met at every phase within this time. */
enum { PHASE_MS = 15000 };

/* Whether another entry would take over if this one had no pod. */
static bool has_partner(const Scenario *scenario, const EntrySpec *entry)
{
    return other_consumers(scenario, entry) > 0;
}

static Variant *resized(const SizedService *service, const Document *document, Situation situation)
{
    const Scenario *scenario = service->scenario;
    g_autoptr(Overrides) changes = overrides_new();
    for (guint i = 0; i < service->entries->len; i++) {
        const EntrySpec *entry = sized_entry(service, i);
        const int pods = situation.pods - (situation.kind == SITUATION_SETTLED &&
                                           situation.loser == entry - scenario->entries);
        if (pods < 1 && (situation.pods < 1 || !has_partner(scenario, entry)))
            return variant_new_refused("no pod is left");
        if (pods < 1)
            overrides_add(changes, value_of_text("never"), "consumers/%s/start", entry->name);
        overrides_add(changes, value_of_number(MAX(pods, 1)), "consumers/%s/count", entry->name);
    }
    for (int i = 0; i < scenario->topic_count && situation.traffic != TODAYS_TRAFFIC; i++)
        if (service->peaks[i].rate > 0)
            overrides_add(changes, value_of_factor(situation.traffic / 100.0), "topics/%s/rate",
                          scenario->topics[i].name);
    /* Whether it is too long to play exactly is for the runs that are derived from it to say. */
    g_autoptr(GError) error = NULL;
    Variant *variant = variant_new(document, changes, false, &error);
    return variant != NULL ? variant : variant_new_refused(error->message);
}

/* A last window that is cut short would hold too few records for a share of them. */
static void measure_for(const SizedService *service, Document *document, Micros length)
{
    const Micros window = service->scenario->budget_window;
    const Micros measured = window > 0 && window < length ? micros_align_up(length, 0, window) : length;
    derive_set(document, in_scenario(), "warmup", value_of_duration(service->warmup));
    derive_set(document, in_scenario(), "duration", value_of_duration(service->warmup + measured));
}

static Micros time_to_catch_up(const Scenario *scenario)
{
    return PHASE_MS * MILLISECOND + CATCHING_UP + 2 * drill_callback_time(scenario) +
           drill_patience(scenario);
}

static Micros time_for_crash(const Scenario *scenario)
{
    Micros session = 0;
    for (const EntrySpec *entry = NULL; next_starting_entry(scenario, &entry);)
        session = MAX(session, spec_session(scenario, entry->spec));
    return session + time_to_catch_up(scenario);
}

static Micros time_of_drill(const Drill *drill)
{
    g_autoptr(Scenario) scenario = scenario_read(drill->document, NULL);
    return scenario != NULL ? scenario->duration - drill->at : 0;
}

/* The run ends at the moment by which every partition must have caught up. */
static void add_outage(const SizedService *service, const Scenario *scenario, Document *document)
{
    const Micros back = service->warmup + service->question.outage;
    for (const EntrySpec *entry = NULL; next_starting_entry(scenario, &entry);) {
        derive_add_event(document, service->warmup, EVENT_STOP, entry->name);
        derive_add_event(document, back, EVENT_START, entry->name);
    }
    derive_set(document, in_scenario(), "duration", value_of_duration(back + service->question.drain));
}

static Document *stage_at_peak(const SizedService *service, const Variant *sized, SituationKind kind,
                               int stretch)
{
    const Scenario *scenario = sized->scenario;
    g_auto(Drill) drill =
        drill_make(sized->document, scenario, kind == SITUATION_DEPLOY ? DRILL_DEPLOY : DRILL_REST,
                   &(DrillOptions){.aftermath = time_to_catch_up(scenario)});
    const Micros event = kind == SITUATION_DEPLOY  ? BEFORE_EVENT + time_of_drill(&drill)
                         : kind == SITUATION_CRASH ? BEFORE_EVENT + time_for_crash(scenario)
                                                   : 0;
    measure_for(service, drill.document, MAX(service->window, stretch * event));
    if (kind == SITUATION_DRAIN)
        add_outage(service, scenario, drill.document);
    return g_steal_pointer(&drill.document);
}

Variant *situation_empty(const SizedService *service, int pods, int loser)
{
    g_autoptr(Variant) sized =
        resized(service, service->peak, (Situation){SITUATION_SETTLED, pods, loser, TODAYS_TRAFFIC});
    if (sized->refusal != NULL)
        return g_steal_pointer(&sized);
    Document *document = stage_at_peak(service, sized, SITUATION_SETTLED, 1);
    for (int i = 0; i < sized->scenario->topic_count; i++)
        derive_unset(document, in_topic(sized->scenario->topics[i].name), "rate");
    derive_unset(document, in_scenario(), "warmup");
    derive_set(document, in_scenario(), "duration", value_of_duration(service->warmup));
    return variant_of_document(document, false);
}

static Variant *stage_variant(const SizedService *service, Situation situation, int stretch)
{
    const bool exact = service->question.exact;
    if (situation.kind == SITUATION_AUTOSCALED)
        return variant_of_document(document_copy(service->document), exact);
    const bool is_as_written = situation.kind == SITUATION_AS_WRITTEN;
    g_autoptr(Variant) sized = resized(service, is_as_written ? service->fixed : service->peak, situation);
    if (sized->refusal != NULL)
        return g_steal_pointer(&sized);
    if (!is_as_written)
        return variant_of_document(stage_at_peak(service, sized, situation.kind, stretch), exact);
    /* Only the first reading tells of the events that it has moved to other pods. */
    g_autoptr(Variant) checked = variant_of_document(document_copy(sized->document), exact);
    return variant_ref(checked->refusal != NULL ? checked : sized);
}

Staging staging_new(const SizedService *service, Situation situation, int stretch)
{
    return (Staging){service, situation, stage_variant(service, situation, stretch),
                     situation.kind == SITUATION_CRASH ? situation_empty(service, situation.pods, NO_LOSER)
                                                       : NULL};
}

void staging_clear(Staging *staging)
{
    g_clear_pointer(&staging->variant, variant_unref);
    g_clear_pointer(&staging->empty, variant_unref);
}

Variant *staging_variant(const Staging *staging, uint64_t seed)
{
    const SizedService *service = staging->service;
    const SituationKind kind = staging->situation.kind;
    if (staging->variant->refusal != NULL || (kind != SITUATION_DEPLOY && kind != SITUATION_CRASH))
        return variant_ref(staging->variant);
    if (kind == SITUATION_CRASH && staging->empty->refusal != NULL)
        return variant_ref(staging->empty);
    /* Steps of the golden ratio spread any number of neighbouring seeds evenly. */
    const Micros at =
        service->warmup + BEFORE_EVENT + (Micros)(seed % 1000 * 618 % 1000) * PHASE_MS / 1000 * MILLISECOND;
    Document *document = document_copy(staging->variant->document);
    for (int event = 0; event < document_event_count(document); event++)
        derive_set(document, in_event(event), "at", value_of_duration(at));
    if (kind == SITUATION_CRASH)
        derive_add_event(document, at, EVENT_CRASH,
                         busiest_in(service, staging->empty->scenario, seed, staging->situation.loser).pod);
    return variant_of_document(document, service->question.exact);
}
