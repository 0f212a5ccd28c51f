#include "study/hunt/hunt.h"

#include "engine/failure.h"
#include "scenario/override/derive.h"
#include "study/hunt/search.h"
#include "study/hunt/shrink.h"

/* The warm-up is rounded up to this, since other seeds commit a little later. */
#define WARMUP_GRAIN (5 * SECOND)

void hunt_free(Hunt *hunt)
{
    g_clear_pointer(&hunt->baseline, baseline_free);
    g_clear_pointer(&hunt->found, document_free);
    g_free(hunt);
}

static bool settle_limits(Hunt *hunt, GError **error)
{
    const Baseline *baseline = hunt->baseline;
    const GArray *timeouts = baseline->timeouts;
    FaultLimits *limits = &hunt->options.limits;
    if (limits->longest == 0)
        limits->longest = 2 * MAX(baseline->session,
                                  timeouts->len > 0 ? g_array_index(timeouts, Micros, timeouts->len - 1) : 0);
    bool has_newcomer = false;
    for (guint i = 0; i < baseline->actors->len; i++)
        has_newcomer |= g_array_index(baseline->actors, Actor, i).start == NEVER;
    limits->kinds[INJECT_JOIN] &= has_newcomer;
    limits->kinds[INJECT_STALL] &= baseline->has_traffic;
    /* Without a back-off, a failing record is only a slow one. */
    limits->kinds[INJECT_FAIL] &= baseline->has_traffic && baseline->backs_off;
    for (Injection kind = 0; kind < INJECTION_COUNT; kind++)
        if (limits->kinds[kind])
            return true;
    return refuse(error,
                  "%s: none of --faults can befall this group: a stall needs traffic, a fail needs a "
                  "back-off too, and a join needs an entry "
                  "whose copy would neither fence it nor form a group of its own",
                  baseline->group->origin);
}

/* With auto.offset.reset=latest, whatever comes before a partition's first commit may be skipped by design.
 * That would be every hunt's find, so it is made the warm-up, and reported apart. */
static bool play_without_faults(Hunt *hunt, const HuntRules *rules, ScheduleRun *quiet, GError **error)
{
    Baseline *baseline = hunt->baseline;
    *quiet = (ScheduleRun){.schedule = {.group = baseline->group, .seed = baseline->seed}};
    schedule_runs_play(rules, quiet, 1);
    const Micros committed = micros_align_up(quiet->first_commits + SECOND, 0, WARMUP_GRAIN);
    if (baseline->resets_to_latest && quiet->offsets_reset && quiet->first_commits > 0 &&
        committed > baseline->begin) {
        hunt->waits_for_commits = true;
        hunt->passed_over = quiet->passed_over;
        baseline_extend_warmup(baseline, committed);
        schedule_runs_play(rules, quiet, 1);
    }
    hunt->falls_behind = quiet->falls_behind;
    return quiet->variant->scenario != NULL ||
           refuse(error, "%s: %s", baseline->group->origin, quiet->variant->refusal);
}

static FindSize size_of(const ScheduleRun *run)
{
    const Scenario *scenario = run->variant->scenario;
    return (FindSize){run->schedule.count, scenario->consumer_count, scenario->partition_count,
                      scenario->duration};
}

/* As in the catalogue, `expect` holds what the scenario is there to show. */
static void expect_breach(Document *found, const Breach *breach)
{
    const Bound *target = &breach->bound;
    const double value = breach->plain_value;
    if (bound_holds(target, value))
        return;
    /* Its bounds are inclusive, so it takes the next whole number past the limit, or else the value itself.
     */
    Bound shown = {.metric = target->metric, .least = -HUGE_VAL, .greatest = HUGE_VAL};
    if (isnan(value))
        shown.least = shown.greatest = value;
    else if (value > target->greatest)
        shown.least = fmin(floor(target->greatest) + 1, value);
    else
        shown.greatest = fmax(ceil(target->least) - 1, value);
    derive_expect(found, shown);
}

static void keep_find(Hunt *hunt, const ScheduleRun *find)
{
    const Variant *variant = find->variant;
    g_autofree char *name = g_strconcat(variant->scenario->name, "-found", NULL);
    g_autofree char *description =
        g_strdup_printf("Found by rebalsim hunt: it breaks the guarantee %s, as %s shows.",
                        GUARANTEE_NAMES[find->breach.guarantee], metric_name(find->breach.bound.metric));
    hunt->breach = find->breach;
    hunt->size = size_of(find);
    hunt->found = document_new(name, document_resolve(variant->document, variant->scenario));
    derive_set(hunt->found, in_scenario(), "name", value_of_text(name));
    derive_set(hunt->found, in_scenario(), "description", value_of_text(description));
    expect_breach(hunt->found, &find->breach);
}

Hunt *hunt_run(const Document *document, const HuntOptions *options, const Runner *runner, GError **error)
{
    g_autoptr(Hunt) hunt = g_new(Hunt, 1);
    *hunt = (Hunt){.options = *options, .baseline = baseline_new(document, error)};
    /* A schedule's warnings are of events that misfire, and no concern of the user's. What is found must show
     * again under `run`, so a schedule is played as that would play it. */
    const HuntRules rules = {
        hunt->baseline, options->demands,
        (Runner){
            .jobs = runner->jobs, .exact = runner->exact, .slos = runner->slos, .late_care = LATE_AS_EXACT}};
    g_auto(ScheduleRun) quiet = {0};
    if (hunt->baseline == NULL || !settle_limits(hunt, error) ||
        !play_without_faults(hunt, &rules, &quiet, error))
        return NULL;
    const GPtrArray *own_warnings = quiet.variant->scenario->warnings;
    for (guint i = 0; i < own_warnings->len; i++)
        g_ptr_array_add(runner->warnings->others, g_strdup(own_warnings->pdata[i]));
    g_auto(ScheduleRun) find = {0};
    if (quiet.breach.broken) {
        hunt->first_size = size_of(&quiet);
        keep_find(hunt, &quiet);
    } else if (hunt_search(hunt, &rules, runner, &quiet, &find.schedule)) {
        schedule_runs_play(&rules, &find, 1);
        hunt->first_size = size_of(&find);
        shrink(hunt, &rules, &find);
        keep_find(hunt, &find);
    }
    return g_steal_pointer(&hunt);
}
