#include "study/capacity/obstacle.h"

/* What still fails at this percentage of the traffic does not fail for want of capacity. */
enum { LITTLE_TRAFFIC = 10 };

const char *obstacle_name(ObstacleKind kind)
{
    static const char *const names[OBSTACLE_KIND_COUNT] = {
        "none", "partitions", "hot_partition",   "dependency", "failure",  "chance",
        "work", "deploy",     "session_timeout", "crash",      "scenario", "refused"};
    return names[kind];
}

ObstacleKind obstacle_to_growth(const Undivided *work)
{
    return work->dependency_load > work->load ? OBSTACLE_DEPENDENCY
           : work->is_hot                     ? OBSTACLE_HOT_PARTITION
                                              : OBSTACLE_PARTITIONS;
}

/* The greatest of the mean figures over their targets. */
static double excess_of(const Probe *probe)
{
    double excess = summary_runs_behind(&probe->summary) > 0 || probe->refusal != NULL ? HUGE_VAL : 0;
    for (int i = 0; i < probe->criteria.target_count; i++) {
        const Bound *target = &probe->criteria.targets[i];
        excess = fmax(excess, probe->summary.metrics[target->metric].mean / fmax(target->greatest, 1e-12));
    }
    return excess;
}

static bool comes_nearer(const Probe *one, const Probe *other)
{
    const int64_t lead =
        one->summary.passed * other->summary.runs - other->summary.passed * one->summary.runs;
    return lead > 0 || (lead == 0 && excess_of(one) <= excess_of(other));
}

static Obstacle nearest_miss(Prober *prober, Condition condition)
{
    const int most = conditions_most_useful(prober->service, only(condition));
    Obstacle nearest = {OBSTACLE_NONE, most, NULL};
    for (int pods = 1; pods <= most; pods++) {
        const Probe *probe = condition_failure(prober, condition, (Sizing){pods, TODAYS_TRAFFIC});
        if (probe != NULL && (nearest.probe == NULL || comes_nearer(probe, nearest.probe)))
            nearest = (Obstacle){OBSTACLE_NONE, pods, probe};
    }
    if (nearest.probe == NULL)
        nearest.probe = condition_play(prober, condition, (Sizing){most, TODAYS_TRAFFIC}, RIGOUR_GLANCE);
    return nearest;
}

static bool ends_in_failure(const Summary *summary)
{
    return summary->with_fatal_error > 0 || summary->by_status[STATUS_COMMITS_STALL] > 0;
}

static bool misses_a_time(const Probe *probe)
{
    for (int i = 0; i < probe->criteria.target_count; i++) {
        const Metric metric = probe->criteria.targets[i].metric;
        if (probe->summary.missed[i] > 0 &&
            (metric_is_seconds(metric) || metric_needs_deadline(metric) || metric == METRIC_LAG_MAX))
            return true;
    }
    return false;
}

static ObstacleKind obstacle_of_event(Condition condition, const Probe *probe)
{
    switch (condition) {
    case CONDITION_DEPLOY:
        return OBSTACLE_DEPLOY;
    case CONDITION_CRASH:
        return misses_a_time(probe) ? OBSTACLE_SESSION : OBSTACLE_CRASH;
    case CONDITION_SCENARIO:
        return OBSTACLE_SCENARIO;
    default:
        return OBSTACLE_WORK;
    }
}

static ObstacleKind kind_of_obstacle(Prober *prober, Condition condition, const Obstacle *nearest)
{
    const Summary *summary = &nearest->probe->summary;
    const Undivided work = undivided_work(prober->service);
    if (nearest->probe->refusal != NULL)
        return OBSTACLE_REFUSED;
    if (fmax(work.load, work.dependency_load) >= condition_most_load(&prober->service->question, condition))
        return obstacle_to_growth(&work);
    if (ends_in_failure(summary))
        return OBSTACLE_FAILURE;
    /* Less traffic also leaves less of a burst, which is then the scenario's own doing. */
    if (condition != CONDITION_SCENARIO &&
        conditions_hold(prober, only(condition), (Sizing){nearest->pods, LITTLE_TRAFFIC}, RIGOUR_CHECK) &&
        (condition != CONDITION_DEPLOY || nearest->pods >= prober->service->most_useful))
        return obstacle_to_growth(&work);
    return 2 * summary->passed > summary->runs ? OBSTACLE_CHANCE
                                               : obstacle_of_event(condition, nearest->probe);
}

Obstacle obstacle_to(Prober *prober, Condition condition)
{
    Obstacle obstacle = nearest_miss(prober, condition);
    obstacle.kind = kind_of_obstacle(prober, condition, &obstacle);
    return obstacle;
}
