#include "study/protocols/protocols.h"

#include "engine/failure.h"
#include "study/caveats/missed_peaks.h"
#include "study/steady.h"

#define AFTERMATH (5 * MINUTE)

/* A whole number of the usual intervals between heartbeats and between automatic commits. */
#define SPREAD_OF_MOMENTS_MS 30000
#define GOLDEN_SHARE_OF_SPREAD_MS 18541

void protocols_free(Protocols *protocols)
{
    for (OptionKind option = 0; option < OPTION_COUNT; option++)
        protocol_option_clear(&protocols->options[option]);
    for (DrillKind kind = 0; kind < DRILL_PROTOCOLS_COUNT; kind++) {
        drill_clear(&protocols->drills[kind]);
        g_clear_pointer(&protocols->comparisons[kind], comparison_free);
    }
    g_array_unref(protocols->blemishes);
    g_ptr_array_unref(protocols->missed_peaks);
    scenario_free(protocols->scenario);
    g_free(protocols);
}

static char *case_text(const Protocols *protocols, OptionKind kind, DrillKind drill)
{
    const ProtocolOption *option = &protocols->options[kind];
    GString *text = g_string_new("");
    g_string_printf(text, "%s:", option->name);
    for (guint i = 0; i < option->assignments->len; i++)
        g_string_append_printf(text, " %s", (const char *)option->assignments->pdata[i]);
    const bool becomes_statefulset =
        kind == OPTION_STATIC && drill == DRILL_DEPLOY && option->assignments->len > 0;
    const int deploys = cJSON_GetArraySize(json_get(protocols->drills[drill].document->json, "events"));
    for (int i = 0; i < deploys && becomes_statefulset; i++)
        g_string_append_printf(
            text, " events/%d/strategy=statefulset events/%d/surge=null events/%d/unavailable=null", i, i, i);
    return g_string_free(text, FALSE);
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
    g_auto(GStrv) cases = g_new0(char *, OPTION_COUNT + 1);
    for (OptionKind option = 0; option < protocols->option_count; option++)
        cases[option] = case_text(protocols, option, kind);
    protocols->comparisons[kind] =
        comparison_new(protocols->drills[kind].document, cases, runs, exact, error);
    return protocols->comparisons[kind] != NULL;
}

Protocols *protocols_new(const Document *given, int runs, bool exact, GError **error)
{
    g_autoptr(Scenario) as_given = scenario_read(given, error);
    if (as_given == NULL)
        return NULL;
    g_autoptr(Document) document = document_copy(given);
    const bool is_resized = steady_group(document->json, as_given);
    const bool is_at_peak = steady_traffic(document->json, as_given);
    steady_events(document->json);
    Scenario *scenario = scenario_read(document, error);
    if (scenario == NULL)
        return NULL;
    g_autoptr(Protocols) protocols = g_new0(Protocols, 1);
    *protocols = (Protocols){.scenario = scenario,
                             .is_resized = is_resized,
                             .is_at_peak = is_at_peak,
                             .missed_peaks = g_ptr_array_new_with_free_func(g_free),
                             .blemishes = g_array_new(FALSE, FALSE, sizeof(Blemish))};
    missed_peaks_tell(given, as_given, protocols->missed_peaks);
    for (OptionKind option = 0; option < OPTION_COUNT; option++)
        protocols->options[option] = protocol_option_make(document, scenario, option);
    protocols->option_count =
        protocols->options[OPTION_TUNED].assignments->len > 0 ? OPTION_COUNT : OPTION_TUNED;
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
    g_auto(GStrv) assignments = g_new0(char *, (size_t)scenario->event_count + 1);
    for (int i = 0; i < scenario->event_count; i++)
        assignments[i] = g_strdup_printf("events/%d/at=%s", scenario->events[i].number,
                                         units_exact(scenario->events[i].at + delay).text);
    g_autoptr(Variant) delayed = variant_new(variant->document, assignments, exact, NULL);
    g_assert(delayed != NULL);
    /* Only the estimate of a run's cost can refuse it, and that has let the same drill through already. */
    run_queue_submit(queue, delayed->scenario != NULL ? delayed : variant, scenario->seed + (uint64_t)run,
                     tag);
}

static void keep_outcome(void *context, int64_t number, const Outcome *outcome)
{
    Comparison *comparison = context;
    comparison->cases[number / comparison->runs].outcomes[number % comparison->runs] = *outcome;
}

static void play_drill(Comparison *comparison, const Criteria *criteria, const Runner *runner)
{
    const int runs = comparison->runs;
    const int total = comparison->case_count * runs;
    RunQueue *queue = run_queue_new(runner, total, keep_outcome, comparison);
    for (int number = 0; number < total; number++)
        protocols_submit_run(queue, comparison->cases[number / runs].variant, number % runs, number,
                             runner->exact);
    run_queue_finish(queue);
    comparison_summarise(comparison, criteria);
}

void protocols_play(Protocols *protocols, const Criteria *criteria, const Runner *runner)
{
    for (DrillKind kind = 0; kind < DRILL_PROTOCOLS_COUNT; kind++)
        if (protocols->comparisons[kind] != NULL)
            play_drill(protocols->comparisons[kind], criteria, runner);
    protocols_find_blemishes(protocols, runner);
}

bool protocols_option_passes(const Protocols *protocols, OptionKind option)
{
    for (DrillKind kind = 0; kind < DRILL_PROTOCOLS_COUNT; kind++)
        if (protocols->comparisons[kind] != NULL &&
            !protocols->comparisons[kind]->cases[option].summary.passes)
            return false;
    return true;
}
