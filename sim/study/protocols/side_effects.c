#include "study/protocols/side_effects.h"

/* One side effect, and the party whose releases are tried on it. */
typedef struct Upgrade {
    const Variant *played;
    Metric metric;
    bool is_of_brokers;
    int runs;
    const Runner *runner;
    bool kept_up; /* in every run, before the upgrade */
    bool is_seen; /* in a run of the release that is being tried */
} Upgrade;

/* Returns a GArray of the later releases that change some behaviour, in rising order. */
static GArray *list_changes(Release present)
{
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(Release));
    for (Release before = present, release = release_next_line(present); release_exists(release);
         before = release, release = release_next_line(release))
        if (!behaviour_is_alike(before, release))
            g_array_append_val(changes, release);
    return changes;
}

static Variant *upgraded(const Upgrade *upgrade, Release present, Release release)
{
    const Scenario *scenario = upgrade->played->scenario;
    const Text name = release_name(release);
    g_autoptr(Overrides) overrides = overrides_new();
    if (upgrade->is_of_brokers)
        overrides_add(overrides, value_of_text(name.text), "version");
    for (int i = 0; i < scenario->entry_count && !upgrade->is_of_brokers; i++)
        if (release_equal(scenario->entries[i].spec->release, present))
            overrides_add(overrides, value_of_text(name.text), "consumers/%s/client",
                          scenario->entries[i].name);
    return variant_new(upgrade->played->document, overrides, upgrade->runner->exact, NULL);
}

static void look_for_side_effect(void *context, int64_t tag, const Outcome *outcome)
{
    Upgrade *upgrade = context;
    (void)tag;
    upgrade->is_seen |=
        (upgrade->kept_up && outcome->status != STATUS_OK) || outcome->metrics[upgrade->metric] > 0;
}

/* The first run mostly settles it, and so is played alone. */
static bool cures(Upgrade *upgrade, Release present, Release release)
{
    g_autoptr(Variant) variant = upgraded(upgrade, present, release);
    upgrade->is_seen = variant == NULL || variant->scenario == NULL;
    for (int run = 0, end = 1; run < upgrade->runs && !upgrade->is_seen; end = upgrade->runs) {
        RunQueue *queue = run_queue_new(upgrade->runner, end - run, look_for_side_effect, upgrade);
        for (; run < end; run++)
            protocols_submit_run(queue, variant, run, run, upgrade->runner->exact);
        run_queue_finish(queue);
    }
    return !upgrade->is_seen;
}

/* The first release after which every one that is tried has the cure. It is none if the newest does not. */
static Release find_cure(Upgrade *upgrade, Release present)
{
    g_autoptr(GArray) changes = list_changes(present);
    const Release *releases = (const Release *)(void *)changes->data;
    if (changes->len == 0 || !cures(upgrade, present, releases[changes->len - 1]))
        return (Release){0};
    guint low = 0;
    guint high = changes->len - 1;
    while (low < high) {
        const guint middle = (low + high) / 2;
        if (cures(upgrade, present, releases[middle]))
            high = middle;
        else
            low = middle + 1;
    }
    return releases[high];
}

static bool is_first_with_its_client(const Scenario *scenario, int entry)
{
    for (int i = 0; i < entry; i++)
        if (release_equal(scenario->entries[i].spec->release, scenario->entries[entry].spec->release))
            return false;
    return true;
}

/* A team can upgrade its own clients, so those are tried first. */
static void try_later_releases(SideEffect *effect, const Comparison *comparison, const Runner *runner)
{
    Upgrade upgrade = {comparison->cases[effect->option].variant, effect->metric, .runs = comparison->runs,
                       .runner = runner};
    upgrade.kept_up = summary_runs_behind(&comparison->cases[effect->option].summary) == 0;
    const Scenario *scenario = upgrade.played->scenario;
    for (int i = 0; i < scenario->entry_count && !release_exists(effect->cure); i++)
        if (is_first_with_its_client(scenario, i))
            effect->cure = find_cure(&upgrade, scenario->entries[i].spec->release);
    if (release_exists(effect->cure))
        return;
    upgrade.is_of_brokers = effect->is_cure_of_brokers = true;
    effect->cure = find_cure(&upgrade, scenario->cluster.release);
}

/* Returns false if the option has that harm in no drill. A crash repeats what was not committed, under any
 * release. */
static const Comparison *find_worst_drill(const Protocols *protocols, SideEffect *effect)
{
    const Comparison *worst = NULL;
    double most = 0;
    for (DrillKind kind = 0; kind < DRILL_PROTOCOLS_COUNT; kind++) {
        if (protocols->comparisons[kind] == NULL ||
            (kind == DRILL_CRASH && effect->metric == METRIC_DUPLICATES))
            continue;
        const Estimate *harm =
            &protocols->comparisons[kind]->cases[effect->option].summary.metrics[effect->metric];
        if (harm->p50 > 0 && harm->mean > most) {
            most = harm->mean;
            effect->drill = kind;
            worst = protocols->comparisons[kind];
        }
    }
    return worst;
}

void protocols_find_side_effects(Protocols *protocols, const Runner *runner)
{
    static const Metric harms[] = {METRIC_COMMIT_FAILURES, METRIC_DUPLICATES};
    for (int option = 0; option < protocols->option_count; option++) {
        const bool is_as_present = option != OPTION_PRESENT && protocols->options[option].overrides->len == 0;
        for (size_t i = 0; i < G_N_ELEMENTS(harms) && !is_as_present; i++) {
            SideEffect effect = {.option = option, .metric = harms[i]};
            const Comparison *worst = find_worst_drill(protocols, &effect);
            if (worst == NULL)
                continue;
            try_later_releases(&effect, worst, runner);
            g_array_append_val(protocols->side_effects, effect);
        }
    }
}
