#include "run/races.h"

enum { MOST_REPLAYS = 8, POINTS_TO_CONVERGE = 2 };

/* A session that the race has doomed runs out within this time, at the default settings. */
#define TIME_TO_CONVERGE MINUTE

/* All replays together take about this many steps, which is a tenth of a second. A longer run is played again
 * only once, and only for a race that may expel a member. */
#define REPLAY_STEPS 5e5
#define LONGEST_REPLAYED_STEPS 5e7

/* A figure has changed if it moves by this share of the larger value, and by its least change. */
#define TELLING_SHARE 0.25

static const double LEAST_CHANGES[METRIC_COUNT] = {
    [METRIC_REBALANCES] = 1,    [METRIC_SESSION_EXPIRIES] = 1,
    [METRIC_POLL_TIMEOUTS] = 1, [METRIC_DOUBLE_ASSIGNED] = 1,
    [METRIC_FATAL_ERRORS] = 1,  [METRIC_LOST] = 1,
    [METRIC_GIVEN_UP] = 1,      [METRIC_LATE] = 10,
    [METRIC_DUPLICATES] = 10,   [METRIC_UNOWNED_PARTITION_S] = 10,
};

static bool changes_metric(const RunResult *one, const RunResult *other, Metric metric)
{
    const double change = fabs(one->metrics[metric] - other->metrics[metric]);
    return LEAST_CHANGES[metric] > 0 && change >= LEAST_CHANGES[metric] &&
           change >= TELLING_SHARE * fmax(one->metrics[metric], other->metrics[metric]);
}

/* Any race shifts what follows, and with that the moment of the last commit before some later crash. So
 * duplicates, and the verdicts that a single one decides, count only where a commit or an expulsion is at
 * stake. */
static bool is_at_stake(Metric metric, const Race *race)
{
    return metric != METRIC_DUPLICATES || race->kind == RACE_COMMIT || race_may_expel(race->kind);
}

/* Returns whether the outcomes differ. */
static bool compare_outcomes(const RunResult *result, DecidingRace *played)
{
    const VerdictCode codes[] = {result->verdict.code, played->other->verdict.code};
    bool differs = codes[0] != codes[1] && MIN(codes[0], codes[1]) < VERDICT_RECOVERED;
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        played->changes[metric] = changes_metric(result, played->other, metric);
        differs |= played->changes[metric] && is_at_stake(metric, &played->race);
    }
    return differs;
}

typedef struct RaceReplay {
    const RunResult *result; /* of the run itself */
    const RaceLog *log;
    const Race *race;
    int alike_points; /* of the series, in a row */
    bool has_converged;
} RaceReplay;

static bool is_within_steps(void *context, Micros now G_GNUC_UNUSED, double steps)
{
    const RaceReplay *replay = context;
    return steps <= 2 * replay->log->steps + REPLAY_STEPS;
}

/* Expulsions and losses must be equal. Rebalances and costs may differ by half of what would be told of the
 * whole run. */
static bool stand_alike(const Milestone *one, const Milestone *other, const RaceReplay *replay)
{
    const RunResult *whole = replay->result;
    if (!one->is_calm || !other->is_calm || one->outages != other->outages || one->delays != other->delays ||
        one->running != other->running || one->pods != other->pods ||
        fabs(one->loads - other->loads) > 1e-9 * one->loads)
        return false;
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        const bool may_differ = metric == METRIC_REBALANCES || LEAST_CHANGES[metric] > 1;
        const double of_whole = may_differ ? TELLING_SHARE * whole->metrics[metric] : 0;
        if (LEAST_CHANGES[metric] > 0 && is_at_stake(metric, replay->race) &&
            2 * fabs(one->metrics[metric] - other->metrics[metric]) >= fmax(LEAST_CHANGES[metric], of_whole))
            return false;
    }
    return true;
}

/* Once both sides are calm and alike again, the race has had its effect, and what differs later is due to
 * later races. A cheap rest is played all the same. Another poll interval holds to the end of the run. */
static bool has_yet_to_converge(void *context, int point, const Milestone *standing)
{
    RaceReplay *replay = context;
    const RunMilestone *own = &g_array_index(replay->log->milestones, RunMilestone, point);
    const Nudge *nudge = &replay->race->nudge;
    const bool is_alike = nudge->kind != NUDGE_POLL_INTERVAL && standing->at > nudge->until &&
                          stand_alike(&own->standing, standing, replay);
    replay->alike_points = is_alike ? replay->alike_points + 1 : 0;
    replay->has_converged = replay->alike_points >= POINTS_TO_CONVERGE &&
                            standing->at - nudge->until >= TIME_TO_CONVERGE &&
                            replay->log->steps - own->steps > REPLAY_STEPS / MOST_REPLAYS;
    return !replay->has_converged;
}

static int earliest_first(const void *a, const void *b)
{
    const Micros one = ((const DecidingRace *)a)->race.at;
    const Micros other = ((const DecidingRace *)b)->race.at;
    return (one > other) - (one < other);
}

RaceFindings races_play(const Scenario *scenario, const RunResult *result, const RaceLog *log)
{
    RaceFindings findings = {.deciding = g_array_new(FALSE, FALSE, sizeof(DecidingRace))};
    const int affordable = (int)fmin(REPLAY_STEPS / log->steps, MOST_REPLAYS);
    bool is_told[RACE_KIND_COUNT] = {0};
    int replays = 0;
    for (guint i = 0; i < log->races->len; i++) {
        const Race *race = &g_array_index(log->races, Race, i);
        const bool is_urgent =
            replays == 0 && race_may_expel(race->kind) && log->steps <= LONGEST_REPLAYED_STEPS;
        if (is_told[race->kind])
            continue;
        DecidingRace played = {.race = *race};
        RaceReplay replay = {.result = result, .log = log, .race = race};
        if (replays++ < affordable || is_urgent)
            played.other = run_scenario(scenario, &(RunOptions){.seed = result->seed,
                                                                .exact = result->exact,
                                                                .sample_factor = result->sample_factor,
                                                                .may_go_on = is_within_steps,
                                                                .may_pass = has_yet_to_converge,
                                                                .context = &replay,
                                                                .reversed = race});
        findings.unplayed += played.other == NULL && !replay.has_converged;
        is_told[race->kind] = played.other != NULL && compare_outcomes(result, &played);
        if (is_told[race->kind])
            g_array_append_val(findings.deciding, played);
        else
            g_clear_pointer(&played.other, run_result_free);
    }
    g_array_sort(findings.deciding, earliest_first);
    return findings;
}

void race_findings_clear(RaceFindings *findings)
{
    for (guint i = 0; i < findings->deciding->len; i++)
        run_result_free(g_array_index(findings->deciding, DecidingRace, i).other);
    g_array_unref(findings->deciding);
}
