#include "study/capacity/probe.h"

#include "observe/records/usual_wait.h"
#include "study/capacity/busiest.h"
#include "study/capacity/evidence.h"
#include "study/run_queue.h"

#include <string.h>

/* A deploy that has not ended gets twice the time, up to this many times the usual. */
enum { LONGEST_STRETCH = 4 };

/* Making a run and sampling its series are in no count of steps. */
#define STEPS_OF_ANY_RUN 3e4

/* What a probe needs only while it is played. */
typedef struct ProbeInPlay {
    Probe *probe;
    Tally *tally;
    Evidence evidence;
    RunMemo *memo;
    GPtrArray *memo_keys; /* for each run so far; NULL for one that is not remembered */
    uint64_t first_seed;
    double usual_wait_s;
    bool is_cut_short; /* a run ended in the midst of its deploy */
} ProbeInPlay;

static void free_probe(void *memory)
{
    Probe *probe = memory;
    g_free(probe->refusal);
    g_ptr_array_unref(probe->caveats);
    g_free(probe);
}

Prober prober_new(const SizedService *service)
{
    return (Prober){.service = service,
                    .probes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_probe),
                    .loads = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                    .memo = run_memo_new()};
}

void prober_clear(Prober *prober)
{
    g_hash_table_unref(prober->probes);
    g_hash_table_unref(prober->loads);
    run_memo_free(prober->memo);
}

static char *key_of_probe(Situation situation, Rigour rigour)
{
    return g_strdup_printf("%d %d %d %d %d", (int)situation.kind, situation.pods, situation.loser,
                           situation.traffic, (int)rigour);
}

const Probe *prober_find(const Prober *prober, Situation situation, Rigour rigour)
{
    g_autofree char *key = key_of_probe(situation, rigour);
    return g_hash_table_lookup(prober->probes, key);
}

uint64_t probe_first_seed(const SizedService *service, Rigour rigour)
{
    const int skipped = rigour >= RIGOUR_FRESH ? MOST_RUNS_FACTOR * service->question.runs : 0;
    return service->scenario->seed + (uint64_t)skipped;
}

static bool is_at_peak(SituationKind kind)
{
    return kind != SITUATION_AS_WRITTEN && kind != SITUATION_AUTOSCALED;
}

/* How many times the run's records the budget's period has. A settled group spends at the same pace all the
 * time, and a period is never taken to be shorter than the run. */
static double records_in_period(const SizedService *service, SituationKind kind, Micros period,
                                Micros measured)
{
    const double longer = fmax((double)period / (double)measured, 1);
    if (kind == SITUATION_DEPLOY || kind == SITUATION_CRASH)
        return period >= measured || service->scenario->budget_window != period
                   ? longer * sized_service_fullness(service, period)
                   : 1;
    return is_at_peak(kind) ? 1 : longer;
}

/* An event may spend what the rest of its period leaves of the budget. `usual` is the share of records that
 * are late there. */
static void put_in_terms_of_run(Probe *probe, int index, double budget, double records, double usual)
{
    const double elsewhere = usual * fmax(records - 1, 0);
    probe->criteria.targets[index].greatest = budget * records - elsewhere;
    if (budget * records > 0) {
        probe->spent_at_none[index] = elsewhere / (budget * records);
        probe->spent_by_unit[index] = 1 / (budget * records);
    }
}

static void set_criteria(const SizedService *service, Probe *probe, double usual)
{
    const CapacityQuestion *question = &service->question;
    const SituationKind kind = probe->situation.kind;
    Criteria *criteria = &probe->criteria;
    *criteria = *question->criteria;
    if (kind == SITUATION_DRAIN) {
        criteria->target_count = 1;
        criteria->targets[0] =
            (Bound){METRIC_DRAIN_S, -HUGE_VAL, micros_to_seconds(question->outage + question->drain), false};
        return;
    }
    for (int i = 0; i < criteria->target_count && probe->measured > 0; i++) {
        const Micros period = sized_service_period(service, i);
        if (period == 0 || (i == service->percentile && kind != SITUATION_DEPLOY && kind != SITUATION_CRASH))
            continue;
        if (i == service->percentile)
            criteria->targets[i].metric = METRIC_LATE_SHARE;
        put_in_terms_of_run(probe, i, sized_service_budget(service, i),
                            records_in_period(service, kind, period, probe->measured), usual);
    }
    if (kind == SITUATION_BUSY)
        criteria->targets[criteria->target_count++] =
            (Bound){METRIC_BUSY_MAX, -HUGE_VAL, question->most_busy, false};
}

static double longest_usual_wait_s(const Scenario *scenario)
{
    g_autofree UsualWait *waits = usual_waits_new(scenario);
    Micros longest = 0;
    for (int i = 0; i < scenario->group_partition_count; i++)
        longest = MAX(longest, waits[i].wait);
    return micros_to_seconds(longest);
}

/* The run ends when its time to drain is up, so any drain that ended was in time. drain_s never ends where
 * records take over a second as a rule, and such a group has caught up once none waits longer than is usual.
 */
static double judged_drain_s(const ProbeInPlay *playing, const Outcome *outcome)
{
    const double drain_s = outcome->metrics[METRIC_DRAIN_S];
    const bool has_caught_up =
        !isnan(drain_s) || outcome->metrics[METRIC_OLDEST_UNPROCESSED_S] <= playing->usual_wait_s;
    return has_caught_up ? fmin(drain_s, playing->probe->criteria.targets[0].greatest) : (double)NAN;
}

static void count_run(void *context, int64_t run, const Outcome *outcome)
{
    ProbeInPlay *playing = context;
    Probe *probe = playing->probe;
    const char *key = playing->memo_keys->pdata[run];
    if (key != NULL)
        run_memo_keep(playing->memo, key, playing->first_seed + (uint64_t)run, outcome);
    Outcome judged = *outcome;
    judged.steps += STEPS_OF_ANY_RUN;
    if (probe->situation.kind == SITUATION_DRAIN)
        judged.judged[METRIC_DRAIN_S] = judged_drain_s(playing, outcome);
    memcpy(judged.metrics, judged.judged, sizeof judged.metrics);
    const int64_t passed = playing->tally->summary.passed;
    tally_add(playing->tally, &judged);
    evidence_add(&playing->evidence, &judged, playing->tally->summary.passed > passed);
    caveats_add(probe->caveats, outcome->caveats, "");
    if (outcome->refusal != NULL && probe->refusal == NULL)
        probe->refusal = g_strdup(outcome->refusal);
    probe->steps += judged.steps;
    playing->is_cut_short |= probe->situation.kind == SITUATION_DEPLOY && outcome->has_unfinished_deploy &&
                             outcome->metrics[METRIC_FATAL_ERRORS] == 0 && probe->stretch < LONGEST_STRETCH;
}

/* Fresh seeds are played only once, and their runs' warnings would be lost in a memo. */
static void submit_next_run(RunQueue *queue, const Runner *runner, const Staging *staging,
                            ProbeInPlay *playing)
{
    const int64_t run = playing->memo_keys->len;
    const uint64_t seed = playing->first_seed + (uint64_t)run;
    g_autoptr(Variant) variant = staging_variant(staging, seed);
    char *key = playing->probe->rigour < RIGOUR_FRESH && variant->refusal == NULL
                    ? run_memo_key(variant, runner)
                    : NULL;
    g_ptr_array_add(playing->memo_keys, key);
    const Outcome *known = key != NULL ? run_memo_find(playing->memo, key, seed) : NULL;
    if (known != NULL)
        run_queue_submit_known(queue, variant, known, run);
    else
        run_queue_submit(queue, variant, seed, run);
}

static void play_rounds(const Prober *prober, const Staging *staging, ProbeInPlay *playing)
{
    const Probe *probe = playing->probe;
    const SituationKind kind = probe->situation.kind;
    g_autoptr(GArray) slos = g_array_new(FALSE, FALSE, sizeof(Bound));
    if (probe->rigour != RIGOUR_GLANCE && kind != SITUATION_DRAIN)
        g_array_append_vals(slos, probe->criteria.targets, (guint)probe->criteria.target_count);
    Runner runner = *prober->runner;
    runner.slos = slos;
    /* What counts is the side of the targets that a run is on, and one that is too close is played exactly.
     */
    runner.late_care = probe->rigour == RIGOUR_SURVEY ? LATE_WELL_SAMPLED : LATE_ESTIMATED;
    /* The user can do nothing about the warnings of a scenario or a target that they did not write. */
    if (is_at_peak(kind) || probe->rigour < RIGOUR_FRESH ||
        prober->service->scenario->budget_window > probe->measured)
        runner.warnings = NULL;
    for (int round = 0; !runner_is_stopped(&runner) && !playing->is_cut_short &&
                        (round = evidence_runs_wanted(&playing->evidence)) > 0;) {
        RunQueue *queue = run_queue_new(&runner, round, count_run, playing);
        for (; round > 0; round--)
            submit_next_run(queue, &runner, staging, playing);
        run_queue_finish(queue);
    }
}

/* The load of the busiest consumer once the group has settled; 0 for the user's own traffic. */
static double load_in(Prober *prober, Situation situation)
{
    if (!is_at_peak(situation.kind))
        return 0;
    const bool is_one_fewer = situation.kind == SITUATION_CRASH && prober->service->entries->len == 1;
    return situation.traffic / 100.0 *
           (is_one_fewer ? prober_load(prober, situation.pods - 1, NO_LOSER)
                         : prober_load(prober, situation.pods, situation.loser));
}

/* Returns NULL if the deploy needs more time. */
static Probe *play_stretched(Prober *prober, Situation situation, Rigour rigour, double usual, int stretch)
{
    const SizedService *service = prober->service;
    Probe *probe = g_new(Probe, 1);
    *probe = (Probe){.situation = situation, .rigour = rigour, .caveats = caveats_new(), .stretch = stretch};
    g_auto(Staging) staging = staging_new(service, situation, stretch);
    const Scenario *played = staging.variant->scenario;
    probe->measured = played != NULL ? played->duration - played->warmup : 0;
    set_criteria(service, probe, usual);
    g_autoptr(Tally) tally = tally_new(&probe->criteria);
    g_autoptr(GPtrArray) memo_keys = g_ptr_array_new_with_free_func(g_free);
    ProbeInPlay playing = {.probe = probe,
                           .tally = tally,
                           .evidence = evidence_new(service, probe, load_in(prober, situation)),
                           .memo = prober->memo,
                           .memo_keys = memo_keys,
                           .first_seed = probe_first_seed(service, rigour),
                           .usual_wait_s = played != NULL && situation.kind == SITUATION_DRAIN
                                               ? longest_usual_wait_s(played)
                                               : 0};
    play_rounds(prober, &staging, &playing);
    probe->summary = tally_take(tally);
    probe->summary.passes = probe->passes =
        !runner_is_stopped(prober->runner) && evidence_passes(&playing.evidence);
    prober->steps += probe->steps;
    if (playing.is_cut_short)
        g_clear_pointer(&probe, free_probe);
    return probe;
}

static const Probe *find_or_play(Prober *prober, Situation situation, Rigour rigour, double usual)
{
    const Probe *known = prober_find(prober, situation, rigour);
    if (known != NULL)
        return known;
    Probe *probe = NULL;
    for (int stretch = 1; probe == NULL; stretch *= 2)
        probe = play_stretched(prober, situation, rigour, usual, stretch);
    g_hash_table_insert(prober->probes, key_of_probe(situation, rigour), probe);
    return probe;
}

static bool has_longer_period(const SizedService *service)
{
    for (int i = 0; i < service->question.criteria->target_count; i++)
        if (sized_service_period(service, i) > service->window)
            return true;
    return false;
}

/* The share of records that are late at the peak while nothing happens. Where a smaller group has none, that
 * spares playing this one. */
static double usual_late_share(Prober *prober, Situation situation, Rigour rigour)
{
    Situation settled = {SITUATION_SETTLED, 1, NO_LOSER, situation.traffic};
    const Rigour enough = rigour >= RIGOUR_SEARCH ? RIGOUR_SEARCH : RIGOUR_GLANCE;
    for (; settled.pods < situation.pods; settled.pods++) {
        const Probe *smaller = prober_find(prober, settled, enough);
        if (smaller != NULL && smaller->passes && smaller->summary.metrics[METRIC_LATE_SHARE].mean == 0)
            return 0;
    }
    const double share = find_or_play(prober, settled, enough, 0)->summary.metrics[METRIC_LATE_SHARE].mean;
    return isnan(share) ? 0 : share;
}

const Probe *prober_play(Prober *prober, Situation situation, Rigour rigour)
{
    const bool shares_a_period = (situation.kind == SITUATION_DEPLOY || situation.kind == SITUATION_CRASH) &&
                                 has_longer_period(prober->service) &&
                                 !prober_find(prober, situation, rigour);
    /* An event that overspends a whole budget needs no runs to tell what is left of it. Otherwise its runs
     * are judged again, from the memo. Only a glance at today's traffic may be shown, with its true budget.
     */
    if (shares_a_period && rigour == RIGOUR_GLANCE && situation.traffic != TODAYS_TRAFFIC) {
        const double steps_before = prober->steps;
        const Probe *lenient = find_or_play(prober, situation, rigour, 0);
        if (!lenient->passes)
            return lenient;
        g_autofree char *key = key_of_probe(situation, rigour);
        g_hash_table_remove(prober->probes, key);
        prober->steps = steps_before;
    }
    return find_or_play(prober, situation, rigour,
                        shares_a_period ? usual_late_share(prober, situation, rigour) : 0);
}

double prober_load(Prober *prober, int pods, int loser)
{
    g_autofree char *key = g_strdup_printf("%d %d", pods, loser);
    double *load = g_hash_table_lookup(prober->loads, key);
    if (load == NULL) {
        const SizedService *service = prober->service;
        g_autoptr(Variant) empty = situation_empty(service, pods, loser);
        load = g_new(double, 1);
        *load = empty->refusal == NULL
                    ? busiest_in(service, empty->scenario, service->scenario->seed, -1).load
                    : 0;
        g_hash_table_insert(prober->loads, g_steal_pointer(&key), load);
    }
    return *load;
}

double probe_budget_spent(const Probe *probe)
{
    double spent = (double)NAN;
    for (int i = 0; i < probe->criteria.target_count; i++)
        if (probe->spent_by_unit[i] > 0)
            spent = fmax(spent, probe->spent_at_none[i] +
                                    probe->spent_by_unit[i] *
                                        probe->summary.metrics[probe->criteria.targets[i].metric].mean);
    return spent;
}
