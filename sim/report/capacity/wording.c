#include "report/capacity/wording.h"

#include "report/page/prose.h"
#include "scenario/in_force.h"

/* The load at which a partition leaves room for its queue, as a share of what the condition allows. */
#define COMFORTABLE_LOAD 0.8

Text condition_label(const CapacityQuestion *question, Condition condition)
{
    static const char *const labels[CONDITION_COUNT] = {[CONDITION_STEADY] = "the peak",
                                                        [CONDITION_ONE_DOWN] = "one pod down",
                                                        [CONDITION_DEPLOY] = "a deploy",
                                                        [CONDITION_CRASH] = "a crash",
                                                        [CONDITION_SCENARIO] = "the scenario as written"};
    Text label;
    if (condition == CONDITION_ZONE_DOWN)
        g_snprintf(label.text, sizeof label.text, "one of %d zones down", question->zones);
    else if (condition == CONDITION_DRAIN)
        g_snprintf(label.text, sizeof label.text, "draining %.20s of outage in %.20s",
                   units_readable(question->outage).text, units_readable(question->drain).text);
    else if (condition == CONDITION_BUSY)
        g_snprintf(label.text, sizeof label.text, "staying at most %.6g%% busy", 100 * question->most_busy);
    else
        g_strlcpy(label.text, labels[condition], sizeof label.text);
    return label;
}

char *conditions_in_words(const CapacityQuestion *question, ConditionSet set)
{
    GString *text = g_string_new("");
    for (Condition condition = 0; condition < CONDITION_COUNT; condition++) {
        if (!is_among(condition, set))
            continue;
        set &= ~only(condition);
        g_string_append_printf(text, "%s%s",
                               text->len == 0 ? ""
                               : set != 0     ? ", "
                                              : " and ",
                               condition_label(question, condition).text);
    }
    return g_string_free(text, FALSE);
}

char *size_in_words(const SizedService *service, int pods)
{
    const guint entries = service->entries->len;
    if (entries > 1)
        return g_strdup_printf("%s in each of %u entries, %s in all", prose_count(pods, "pod").text, entries,
                               units_count((double)pods * entries).text);
    if (service->scenario->entry_count > 1)
        return g_strdup_printf("%s of %s", prose_count(pods, "pod").text, sized_entry(service, 0)->name);
    return g_strdup(prose_count(pods, "pod").text);
}

Text traffic_factor(int traffic)
{
    Text text;
    g_snprintf(text.text, sizeof text.text, "%g×", traffic / 100.0);
    return text;
}

Text percent_of(double share)
{
    Text text = figure(share > 0 && share < 1e-4 ? 0.01 : 100 * share);
    if (!isnan(share))
        g_strlcat(text.text, "%", sizeof text.text);
    return text;
}

static Text figure_of_target(const Probe *probe, int target)
{
    const Metric metric = probe->criteria.targets[target].metric;
    const double worst = probe->summary.metrics[metric].greatest;
    Text text;
    if (probe->spent_by_unit[target] > 0)
        g_snprintf(text.text, sizeof text.text, "%.20s of the budget",
                   percent_of(probe->spent_at_none[target] + probe->spent_by_unit[target] * worst).text);
    else if (metric == METRIC_BUSY_MAX)
        g_snprintf(text.text, sizeof text.text, "%.20s busy", percent_of(worst).text);
    else
        g_snprintf(text.text, sizeof text.text, "%s %.20s", metric_name(metric), figure(worst).text);
    return text;
}

Text probe_in_brief(const Probe *probe)
{
    const Criteria *criteria = &probe->criteria;
    const Estimate *metrics = probe->summary.metrics;
    Text text = {"refused"};
    if (probe->refusal != NULL)
        return text;
    if (probe->situation.kind == SITUATION_DRAIN) {
        g_strlcpy(text.text, probe->passes ? "caught up" : "still behind", sizeof text.text);
        return text;
    }
    if (criteria->target_count == 0) {
        g_snprintf(text.text, sizeof text.text, "longest wait %.30s",
                   isnan(metrics[METRIC_LATENCY_MAX_S].greatest)
                       ? "-"
                       : prose_seconds(metrics[METRIC_LATENCY_MAX_S].greatest).text);
        return text;
    }
    int nearest = probe->situation.kind == SITUATION_BUSY ? criteria->target_count - 1 : 0;
    for (int i = 1; i < criteria->target_count && probe->situation.kind != SITUATION_BUSY; i++)
        if (metrics[criteria->targets[i].metric].greatest * criteria->targets[nearest].greatest >
            metrics[criteria->targets[nearest].metric].greatest * criteria->targets[i].greatest)
            nearest = i;
    return figure_of_target(probe, nearest);
}

Micros shortest_period(const SizedService *service)
{
    Micros shortest = 0;
    for (int i = 0; i < service->question.criteria->target_count; i++) {
        const Micros period = sized_service_period(service, i);
        if (period > 0 && (shortest == 0 || period < shortest))
            shortest = period;
    }
    return shortest;
}

/* A target with a budget is told by the share of it that is spent, since the run's own figure is over another
 * length of time. */
static char *misses_in_words(const CapacityReview *review, const View *view, const Probe *probe)
{
    if (probe->situation.kind == SITUATION_DRAIN && probe->refusal == NULL)
        return g_strdup_printf("it has not caught up in time in %.0f of %.0f runs (%s)",
                               (double)(probe->summary.runs - probe->summary.passed),
                               (double)probe->summary.runs, describe_gravest(&probe->summary));
    const Text busy = condition_label(&review->service->question, CONDITION_BUSY);
    char *slos[MOST_TARGETS] = {NULL};
    View own = {.criteria = probe->criteria, .slos = slos};
    Summary summary = probe->summary;
    for (int i = 0; i < own.criteria.target_count; i++) {
        slos[i] = i < view->criteria.target_count ? view->slos[i] : (char *)busy.text;
        if (probe->spent_by_unit[i] > 0)
            summary.metrics[own.criteria.targets[i].metric].count = 0;
    }
    g_autofree char *failures = describe_failures(&own, &summary, probe->refusal);
    const double spent = probe_budget_spent(probe);
    return spent > 1
               ? g_strdup_printf("%s, and %s of the error budget is spent", failures, percent_of(spent).text)
               : g_steal_pointer(&failures);
}

static void append_cause(GString *text, const CapacityReview *review, const Obstacle *obstacle)
{
    const Undivided *work = &review->work;
    const ConsumerSpec *spec = sized_entry(review->service, 0)->spec;
    static const char *const plain[OBSTACLE_KIND_COUNT] = {
        [OBSTACLE_CHANCE] = "Most runs pass, but too few to keep the promised share.",
        [OBSTACLE_WORK] =
            "The targets are missed even with a tenth of the traffic, so load is not the cause.",
        [OBSTACLE_DEPLOY] = "The deploy itself costs too much.",
        [OBSTACLE_CRASH] = "The targets leave no room for a crash, whatever the load.",
        [OBSTACLE_SCENARIO] = "The scenario's own events, faults or bursts cost too much.",
        [OBSTACLE_REFUSED] = "It cannot be played."};
    if (obstacle->kind == OBSTACLE_PARTITIONS)
        g_string_append_printf(text,
                               "There are too few partitions: each of the %d of %s keeps a consumer %s busy, "
                               "and only one consumer can read it.",
                               traffic_most_partitions(&work->topic->traffic), work->topic->name,
                               percent_of(work->load).text);
    else if (obstacle->kind == OBSTACLE_HOT_PARTITION)
        g_string_append_printf(text,
                               "The hot partition of %s gets %s of its records, which keeps a consumer %s "
                               "busy, and only one consumer can read it.",
                               work->topic->name, percent_of(work->share).text, percent_of(work->load).text);
    else if (obstacle->kind == OBSTACLE_DEPENDENCY)
        g_string_append_printf(text, "The peak needs %s of the capacity of %s, which all pods share.",
                               percent_of(work->dependency_load).text, work->dependency->name);
    else if (obstacle->kind == OBSTACLE_SESSION)
        g_string_append_printf(
            text, "Nobody reads a crashed pod's partitions until its session timeout of %s has passed.",
            units_readable(spec_session(review->service->scenario, spec)).text);
    else if (obstacle->kind == OBSTACLE_FAILURE)
        g_string_append_printf(text, "The runs end in %s.", describe_gravest(&obstacle->probe->summary));
    else
        g_string_append(text, plain[obstacle->kind]);
}

char *obstacle_reason(const CapacityReview *review, const View *view, Condition condition)
{
    const Obstacle *obstacle = &review->needs[condition].obstacle;
    g_assert(obstacle->kind != OBSTACLE_NONE);
    GString *text = g_string_new("");
    append_cause(text, review, obstacle);
    g_autofree char *misses = misses_in_words(review, view, obstacle->probe);
    if (*misses != '\0')
        g_string_append_printf(text, " With %s, %s.", prose_count(obstacle->pods, "pod").text, misses);
    return g_string_free(text, FALSE);
}

static void append_longer_period(GString *text, const CapacityReview *review, Condition event,
                                 const Probe *probe)
{
    const Micros period = shortest_period(review->service);
    const double spent = probe_budget_spent(probe);
    if (!(spent > 1) || (period == review->service->scenario->budget_window && period < probe->measured) ||
        review->service->percentile >= 0 || summary_runs_behind(&probe->summary) > 0)
        return;
    const Micros taken =
        micros_align_up(micros_round(spent * (double)MAX(period, probe->measured)), 0, MINUTE);
    g_string_append_printf(text,
                           " With %s, one %s takes the budget of about %s. If it is rarer than that, count "
                           "the budget over a longer time, as with 'per %s' at the end of the --slo.",
                           prose_count(review->pods, "pod").text, condition_name(event),
                           units_readable(taken).text,
                           2 * taken < HOUR  ? "1h"
                           : 2 * taken < DAY ? "1d"
                                             : "30d");
}

char *event_cure(const CapacityReview *review, Condition condition, const Probe *probe)
{
    const ConsumerSpec *spec = sized_entry(review->service, 0)->spec;
    GString *text = g_string_new("");
    if (condition == CONDITION_DEPLOY)
        g_string_append(text,
                        "Make the deploy cheaper: `rebalsim tune` tries cooperative rebalancing, static ids, "
                        "the surge and the grace period.");
    else
        g_string_append_printf(text, "Shorten %s; `rebalsim tune` shows what that gains and costs.",
                               spec->settings.group_protocol == PROTOCOL_CONSUMER
                                   ? "the brokers' group.consumer.session.timeout.ms"
                                   : "session.timeout.ms");
    if (probe != NULL)
        append_longer_period(text, review, condition, probe);
    return g_string_free(text, FALSE);
}

static char *partitions_cure(const CapacityReview *review, Condition condition)
{
    const Undivided *work = &review->work;
    const Condition own = review->needs[CONDITION_STEADY].pods == 0 && condition != CONDITION_DRAIN
                              ? CONDITION_STEADY
                              : condition;
    const double factor = own == CONDITION_STEADY && review->ceiling > 0
                              ? (double)TODAYS_TRAFFIC / review->ceiling
                              : work->load / condition_most_load(&review->service->question, own);
    if (factor < 1)
        return g_strdup("Add partitions, or make a record cheaper to process.");
    return g_strdup_printf(
        "Give %s about %s partitions or more, or make a record cheaper to process.", work->topic->name,
        units_count(ceil(traffic_most_partitions(&work->topic->traffic) * factor / COMFORTABLE_LOAD)).text);
}

char *obstacle_cure(const CapacityReview *review, Condition condition)
{
    const PodsNeeded *need = &review->needs[condition];
    static const char *const plain[OBSTACLE_KIND_COUNT] = {
        [OBSTACLE_HOT_PARTITION] =
            "Spread the hot key, make a record cheaper, or share its records among \"workers\".",
        [OBSTACLE_DEPENDENCY] = "Raise its concurrency, or make its calls shorter.",
        [OBSTACLE_FAILURE] = "Mend that first: `rebalsim check` names the setting.",
        [OBSTACLE_CHANCE] = "Loosen the target a little, or promise a smaller --share.",
        [OBSTACLE_WORK] = "Shorten the slowest records, the batches or the pauses, or loosen the target.",
        [OBSTACLE_CRASH] = "Loosen the target, or accept that a crash misses it.",
        [OBSTACLE_SCENARIO] = "`rebalsim run` with the same --slo tells which of them it is.",
        [OBSTACLE_REFUSED] = "Change the scenario as that message says."};
    switch (need->obstacle.kind) {
    case OBSTACLE_PARTITIONS:
        return partitions_cure(review, condition);
    case OBSTACLE_DEPLOY:
    case OBSTACLE_SESSION:
        return event_cure(review, condition, need->chosen);
    default:
        return g_strdup(plain[need->obstacle.kind]);
    }
}
