/* An assignor that evens out the number of partitions, where topics differ in their traffic. */
#include "study/check/fixes/remedies.h"
#include "study/check/load.h"
#include "study/check/rules/rules.h"

#define CLEARLY_MORE 1.25
#define NOTABLE_LOAD 0.5

/* The most records a second that a consumer would get if each topic were dealt out by itself. */
static double fair_rate(const CheckedService *service, const DrillRun *run, int busiest)
{
    const Scenario *scenario = run->scenario;
    const ConsumerSpec *spec = scenario_process_of(scenario, busiest)->entry->spec;
    int members = 0;
    for (int consumer = 0; consumer < scenario->consumer_count; consumer++) {
        const ConsumerSpec *other = scenario_process_of(scenario, consumer)->entry->spec;
        members += run->result->final_assignment->pdata[consumer] != NULL &&
                   topic_set_equal(&other->topics, &spec->topics) &&
                   scenario_group_of(scenario, other, consumer) == scenario_group_of(scenario, spec, busiest);
    }
    double rate = 0;
    for (int i = 0; i < spec->topics.count; i++) {
        const int topic = spec->topics.topics[i];
        rate += mean_partition_rate(service->calm, topic) *
                ceil((double)traffic_most_partitions(&service->calm->topics[topic].traffic) / members);
    }
    return rate;
}

/* A sticky assignment often starts even, and drifts as members come and go. */
void rules_of_uneven_load(ServiceCheck *check)
{
    static const DrillKind drills[] = {AS_WRITTEN, DRILL_REST, DRILL_DEPLOY, DRILL_CRASH};
    const Scenario *scenario = check->service->scenario;
    for (size_t i = 0; i < G_N_ELEMENTS(drills); i++) {
        const DrillRun *run = check_drill(check, drills[i]);
        const FinalLoad busiest = run != NULL ? final_load(check->service, run) : (FinalLoad){0};
        if (run == NULL || busiest.load < NOTABLE_LOAD)
            continue;
        const Subject subject = subject_of(check, drill_run_entry_of(run, busiest.consumer));
        const double fair = fair_rate(check->service, run, busiest.consumer);
        if (busiest.rate < CLEARLY_MORE * fair || !subject_has_unequal_topics(&subject))
            continue;
        Proposals *fixes = raise_finding(
            &subject, "uneven-load", busiest.load > TIGHT_LOAD ? SEVERITY_WARNING : SEVERITY_NOTE,
            subject.settings->group_protocol == PROTOCOL_CLASSIC ? STRATEGY_KEY : "group.remote.assignor",
            (FixTest){run->kind, .measure = MEASURE_FINAL_LOAD, .demand = DEMAND_GAIN},
            "A sticky assignor evens out the number of partitions and not their traffic, and these topics "
            "are unequal. At the end of %s %s holds %s records a second and needs %.0f%% of its time; an "
            "even share of each topic is at most %s.",
            drill_phrase(run->kind).text, run->scenario->consumers[busiest.consumer].name,
            units_count(busiest.rate).text, 100 * busiest.load, units_count(fair).text);
        finding_rests_on(check, fixes->finding, "rate processing partitions count threads");
        for (int entry = 0; entry < scenario->entry_count; entry++) {
            const Subject member = subject_of(check, entry);
            propose_per_topic_assignor(fixes, 0, &member);
        }
    }
}
