/* An assignor that evens out the number of partitions, where topics differ in their traffic. */
#include "scenario/work_estimate.h"
#include "study/check/internal.h"

#define CLEARLY_MORE 1.25
#define NOTABLE_LOAD 0.5

static double partition_rate(const Scenario *calm, int topic)
{
    return calm->topics[topic].traffic.rate / traffic_most_partitions(&calm->topics[topic].traffic);
}

bool subject_has_unequal_topics(const Subject *subject)
{
    double least = HUGE_VAL;
    double most = 0;
    for (int i = 0; i < subject->spec->topics.count; i++) {
        const double rate = partition_rate(subject->audit->bench->calm, subject->spec->topics.topics[i]);
        least = fmin(least, rate);
        most = fmax(most, rate);
    }
    return most > 2 * least;
}

/* Keys are taken as evenly spread, so that a hot partition is not laid at the assignor's door. */
FinalLoad final_load(const Bench *bench, const Play *play)
{
    const Scenario *scenario = play->scenario;
    const GPtrArray *assignment = play->result->final_assignment;
    FinalLoad busiest = {0};
    for (int consumer = 0; consumer < scenario->consumer_count; consumer++) {
        const PartitionList *held = assignment->pdata[consumer];
        const ConsumerSpec *spec = scenario_process_of(scenario, consumer)->entry->spec;
        double rate = 0;
        for (int i = 0; i < partition_list_count(held); i++)
            rate += partition_rate(bench->calm, scenario->topic_of_partition[held->ids[i]]);
        const double load = estimate_load(spec, rate);
        if (load > busiest.load)
            busiest = (FinalLoad){consumer, rate, load};
    }
    return busiest;
}

/* The most records a second that a consumer would get if each topic were dealt out by itself. */
static double fair_rate(const Bench *bench, const Play *play, int busiest)
{
    const Scenario *scenario = play->scenario;
    const ConsumerSpec *spec = scenario_process_of(scenario, busiest)->entry->spec;
    int members = 0;
    for (int consumer = 0; consumer < scenario->consumer_count; consumer++) {
        const ConsumerSpec *other = scenario_process_of(scenario, consumer)->entry->spec;
        members += play->result->final_assignment->pdata[consumer] != NULL &&
                   topic_set_equal(&other->topics, &spec->topics) &&
                   scenario_group_of(scenario, other, consumer) == scenario_group_of(scenario, spec, busiest);
    }
    double rate = 0;
    for (int i = 0; i < spec->topics.count; i++) {
        const int topic = spec->topics.topics[i];
        rate += partition_rate(bench->calm, topic) *
                ceil((double)traffic_most_partitions(&bench->calm->topics[topic].traffic) / members);
    }
    return rate;
}

void case_edit_deal_topics(Case *item, int remedy, const Subject *subject)
{
    const Assignor first = subject->settings->assignors.items[0];
    if (!subject_has_unequal_topics(subject))
        return;
    if (subject->settings->group_protocol == PROTOCOL_CONSUMER) {
        case_edit(item, remedy, subject, "group.remote.assignor", "range");
    } else if (first == ASSIGNOR_STICKY || first == ASSIGNOR_COOPERATIVE_STICKY) {
        case_edit(item, remedy, subject, STRATEGY,
                  assignor_name(ASSIGNOR_ROUND_ROBIN, subject->spec->release));
        case_remark(item, remedy,
                    "That assignor is eager, and the whole group must stop for the change. To stay "
                    "sticky, give each topic a group of its own.");
    }
}

/* A sticky assignment often starts even, and drifts as members come and go. */
void diagnose_uneven_load(Audit *audit)
{
    static const DrillKind drills[] = {AS_WRITTEN, DRILL_REST, DRILL_DEPLOY, DRILL_CRASH};
    const Scenario *scenario = audit->bench->scenario;
    for (size_t i = 0; i < G_N_ELEMENTS(drills); i++) {
        const Play *play = audit_play(audit, drills[i]);
        const FinalLoad busiest = play != NULL ? final_load(audit->bench, play) : (FinalLoad){0};
        if (play == NULL || busiest.load < NOTABLE_LOAD)
            continue;
        const Subject subject = subject_of(
            audit, &scenario->entries[scenario_process_of(play->scenario, busiest.consumer)->entry -
                                      play->scenario->entries]);
        const double fair = fair_rate(audit->bench, play, busiest.consumer);
        if (busiest.rate < CLEARLY_MORE * fair || !subject_has_unequal_topics(&subject))
            continue;
        Case *item = case_open(
            &subject, "uneven-load", busiest.load > TIGHT_LOAD ? SEVERITY_WARNING : SEVERITY_NOTE,
            subject.settings->group_protocol == PROTOCOL_CLASSIC ? STRATEGY : "group.remote.assignor",
            (Proof){play->kind, .measure = MEASURE_FINAL_LOAD, .demand = DEMAND_GAIN},
            "A sticky assignor evens out the number of partitions and not their traffic, and these topics "
            "are "
            "unequal. At the end of %s %s holds %s records a second and needs %.0f%% of its time; an even "
            "share "
            "of each topic is at most %s.",
            drill_phrase(play->kind).text, play->scenario->consumers[busiest.consumer].name,
            units_count(busiest.rate).text, 100 * busiest.load, units_count(fair).text);
        finding_rests_on(audit, item->finding, "rate processing partitions count threads");
        for (int entry = 0; entry < scenario->entry_count; entry++) {
            const Subject member = subject_of(audit, &scenario->entries[entry]);
            case_edit_deal_topics(item, 0, &member);
        }
    }
}
