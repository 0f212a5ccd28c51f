#include "study/protocols/protocols.h"

#include "engine/failure.h"
#include "scenario/override/derive.h"
#include "study/caveats/missed_peaks.h"
#include "study/protocols/side_effects.h"
#include "study/steady.h"

#define AFTERMATH (5 * MINUTE)

/* A whole number of the usual intervals between heartbeats and between automatic commits. */
#define SPREAD_OF_MOMENTS_MS 30000
#define GOLDEN_SHARE_OF_SPREAD_MS 18541

void protocols_free(Protocols *protocols)
{
    for (int option = 0; option < protocols->option_count; option++)
        protocol_option_clear(&protocols->options[option]);
    for (DrillKind kind = 0; kind < DRILL_PROTOCOLS_COUNT; kind++) {
        drill_clear(&protocols->drills[kind]);
        g_clear_pointer(&protocols->comparisons[kind], comparison_free);
    }
    g_array_unref(protocols->side_effects);
    g_ptr_array_unref(protocols->missed_peaks);
    g_ptr_array_unref(protocols->not_offered);
    scenario_free(protocols->scenario);
    g_free(protocols);
}

/* Static members need a StatefulSet, so their deploy is played as one's. */
static Overrides *overrides_in_drill(const Protocols *protocols, int option, DrillKind drill)
{
    Overrides *overrides = overrides_copy(protocols->options[option].overrides);
    if (protocols->options[option].kind != OPTION_STATIC || drill != DRILL_DEPLOY || overrides->len == 0)
        return overrides;
    const int deploys = document_event_count(protocols->drills[drill].document);
    for (int i = 0; i < deploys; i++) {
        overrides_add(overrides, value_of_text("statefulset"), "events/%d/strategy", i);
        overrides_add(overrides, value_unset(), "events/%d/surge", i);
        overrides_add(overrides, value_unset(), "events/%d/unavailable", i);
    }
    return overrides;
}

static bool prepare_drill(Protocols *protocols, const Document *document, DrillKind kind, int runs,
                          bool exact, GError **error)
{
    protocols->drills[kind] = drill_make(document, protocols->scenario, kind,
                                         &(DrillOptions){.aftermath = AFTERMATH, .may_go_one_by_one = true});
    if (protocols->drills[kind].document == NULL)
        return kind != DRILL_DEPLOY ||
               refuse(error, "%s: no consumer starts by itself, so there is no group to try",
                      document->origin);
    Comparison *comparison = protocols->comparisons[kind] = comparison_new(runs);
    comparison->submit = protocols_submit_run;
    for (int option = 0; option < protocols->option_count; option++) {
        const char *name = protocols->options[option].name;
        g_autoptr(Overrides) overrides = overrides_in_drill(protocols, option, kind);
        if (!comparison_add(comparison, name, protocols->drills[kind].document, overrides, exact, error)) {
            g_prefix_error(error, "%s: the option \"%s\": ", document->origin, name);
            return false;
        }
    }
    return true;
}

static void offer_option(Protocols *protocols, ProtocolOption option)
{
    if (option.obstacle != NULL)
        g_ptr_array_add(protocols->not_offered, g_strdup(option.obstacle));
    if (option.obstacle != NULL || (option.kind == OPTION_TUNED && option.overrides->len == 0))
        protocol_option_clear(&option);
    else
        protocols->options[protocols->option_count++] = option;
}

int protocols_find_option(const Protocols *protocols, OptionKind kind)
{
    for (int option = 0; option < protocols->option_count; option++)
        if (protocols->options[option].kind == kind)
            return option;
    return -1;
}

Protocols *protocols_new(const Document *given, int runs, bool exact, GError **error)
{
    g_autoptr(Scenario) as_given = scenario_read(given, error);
    if (as_given == NULL)
        return NULL;
    g_autoptr(Document) document = document_copy(given);
    const bool is_resized = steady_sizes(document, as_given);
    const bool is_at_peak = steady_rates(document, as_given);
    /* Deploys stay, as the pattern for that drill. */
    derive_remove_faults(document, DISTURBANCE_EVENTS);
    Scenario *scenario = scenario_read(document, error);
    if (scenario == NULL)
        return NULL;
    g_autoptr(Protocols) protocols = g_new0(Protocols, 1);
    *protocols = (Protocols){.scenario = scenario,
                             .is_resized = is_resized,
                             .is_at_peak = is_at_peak,
                             .missed_peaks = g_ptr_array_new_with_free_func(g_free),
                             .not_offered = g_ptr_array_new_with_free_func(g_free),
                             .side_effects = g_array_new(FALSE, FALSE, sizeof(SideEffect))};
    missed_peaks_tell(given, as_given, protocols->missed_peaks);
    for (OptionKind kind = 0; kind < OPTION_COUNT; kind++)
        offer_option(protocols, protocol_option_make(document, scenario, kind));
    for (DrillKind kind = 0; kind < DRILL_PROTOCOLS_COUNT; kind++)
        if (!prepare_drill(protocols, document, kind, runs, exact, error))
            return NULL;
    return g_steal_pointer(&protocols);
}

/* Heartbeats and commits keep the same beat with every seed. A drill that always began at one moment would
 * favour the option whose beat happened to suit it, and no interval would show that as chance. Steps of the
 * golden ratio spread any number of runs evenly. */
void protocols_submit_run(RunQueue *queue, Variant *variant, int run, int64_t tag, bool exact)
{
    const Scenario *scenario = variant->scenario;
    const Micros delay = (int64_t)run * GOLDEN_SHARE_OF_SPREAD_MS % SPREAD_OF_MOMENTS_MS * MILLISECOND;
    g_autoptr(Overrides) delays = overrides_new();
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count; event++)
        overrides_add(delays, value_of_duration(event->at + delay), "events/%d/at", event->number);
    g_autoptr(Variant) delayed = variant_new(variant->document, delays, exact, NULL);
    g_assert(delayed != NULL);
    /* Only the estimate of a run's cost can refuse it, and that has let the same drill through already. */
    run_queue_submit(queue, delayed->scenario != NULL ? delayed : variant, scenario->seed + (uint64_t)run,
                     tag);
}

void protocols_play(Protocols *protocols, const Criteria *criteria, const Runner *runner)
{
    for (DrillKind kind = 0; kind < DRILL_PROTOCOLS_COUNT; kind++)
        if (protocols->comparisons[kind] != NULL)
            comparison_play(protocols->comparisons[kind], criteria, runner);
    protocols_find_side_effects(protocols, runner);
}

bool protocols_option_passes(const Protocols *protocols, int option)
{
    for (DrillKind kind = 0; kind < DRILL_PROTOCOLS_COUNT; kind++)
        if (protocols->comparisons[kind] != NULL &&
            !protocols->comparisons[kind]->cases[option].summary.passes)
            return false;
    return true;
}
