/* Whether the group keeps up, and meets the user's targets. */
#include "observe/judge/flapping.h"
#include "scenario/work_estimate.h"
#include "study/check/internal.h"

/* What lag a peak leaves is drained after it, so a peak may come this close to the limit. */
#define TIGHT_PEAK_LOAD 0.95
#define NOTABLE_PART 0.25

static double peak_rate_of(const Subject *subject)
{
    double rate = 0;
    for (int i = 0; i < subject->spec->topics.count; i++)
        rate += subject->audit->bench->calm->topics[subject->spec->topics.topics[i]].traffic.rate;
    return rate;
}

static bool has_varying_traffic(const Subject *subject)
{
    for (int i = 0; i < subject->spec->topics.count; i++)
        if (traffic_varies(&subject->scenario->topics[subject->spec->topics.topics[i]].traffic))
            return true;
    return false;
}

double subject_peak_ratio(const Subject *subject)
{
    const Scenario *scenario = subject->scenario;
    double records = 0;
    for (int i = 0; i < subject->spec->topics.count; i++) {
        const Traffic *traffic = &scenario->topics[subject->spec->topics.topics[i]].traffic;
        records += traffic_mass(traffic, scenario->duration) - traffic_mass(traffic, 0);
    }
    return has_varying_traffic(subject) && records > 0
               ? fmax(peak_rate_of(subject) * micros_to_seconds(scenario->duration) / records, 1)
               : 1;
}

static bool is_mostly_batch_cost(const EntryLoad *busiest)
{
    return busiest->batch_load > NOTABLE_PART * busiest->load && busiest->work_load < GOOD_LOAD;
}

static void offer_less_overhead(Case *item, const Subject *subject, const EntryLoad *busiest)
{
    const int64_t batch = estimate_full_batch(subject->audit->bench->calm, subject->spec);
    if (is_mostly_batch_cost(busiest) && batch == subject->settings->max_poll_records) {
        const double needed = (double)batch * busiest->batch_load / (GOOD_LOAD - busiest->work_load);
        /* The steps of 1, 2 and 5 are at most two and a half times apart. */
        case_edit_number(item, 0, subject, batch_key(subject->spec), round_down_plainly(2.5 * needed));
        case_edit_number(item, 1, subject, batch_key(subject->spec), (int64_t)ceil(needed));
    } else if (busiest->work_load < GOOD_LOAD && subject->spec->commit == COMMIT_RECORD) {
        case_edit(item, 0, subject, "commit", "sync");
    } else if (busiest->work_load < GOOD_LOAD) {
        case_edit_number(item, 0, subject, "max.partition.fetch.bytes",
                         10 * subject->settings->partition_fetch_bytes);
    }
}

/* Partitions come last, as they cannot be taken back, and then with room to grow. */
static void offer_capacity(Case *item, const Subject *subject, const EntryLoad *busiest, double tight)
{
    offer_less_overhead(item, subject, busiest);
    if (subject->spec->topics.count > 1 && subject->scenario->entry_count == 1)
        case_edit_spread(item, 2, subject);
    if (audit_find(subject->audit, "uneven-load") != NULL && subject->scenario->entry_count == 1)
        case_edit_deal_topics(item, 2, subject);
    case_edit_pods(item, 3, subject, tight / busiest->load);
    case_edit_pods(item, 4, subject, GOOD_LOAD / busiest->load);
    case_edit_partitions(item, 5, subject, GOOD_LOAD / busiest->load);
    case_edit_partitions(item, 6, subject, GOOD_LOAD / 2 / busiest->load);
}

static char *explain_load(const Subject *subject, const EntryLoad *busiest)
{
    const bool varies = has_varying_traffic(subject);
    const bool is_named = subject->scenario->entry_count > 1;
    Text rate = units_count(peak_rate_of(subject));
    if (peak_rate_of(subject) < 10)
        g_snprintf(rate.text, sizeof rate.text, "%.2g", peak_rate_of(subject));
    GString *text = g_string_new("");
    g_string_printf(
        text,
        "At %s%s a second the busiest consumer%s%s, with %d of the partitions, needs %.0f%% of its "
        "time. %s",
        varies ? "the peak rate of " : "a rate of ", rate.text, is_named ? " of " : "",
        is_named ? subject->entry->name : "", busiest->partitions, 100 * busiest->load,
        busiest->load < 1 ? "Any lag drains slowly."
        : varies          ? "Lag grows until the peak is over."
                          : "Its lag grows without end.");
    if (busiest->batch_load > NOTABLE_PART * busiest->load)
        g_string_append_printf(
            text, " A batch_cost for every %s records takes %.0f%% by itself.",
            units_count((double)estimate_full_batch(subject->audit->bench->calm, subject->spec)).text,
            100 * busiest->batch_load);
    else if (busiest->work_load < GOOD_LOAD)
        g_string_append(text, " Much of that is waiting for fetches and commits.");
    else if (busiest->partitions == 1)
        g_string_append(text, " More consumers alone cannot help, as a partition has one reader.");
    return g_string_free(text, FALSE);
}

/* Entries that share their work have one finding, which is that of the busiest. */
static void check_load(Audit *audit, int number)
{
    const Scenario *scenario = audit->bench->scenario;
    const EntryLoad *loads = bench_loads(audit->bench);
    const EntryLoad *busiest = &loads[number];
    const Subject subject = subject_of(audit, &scenario->entries[number]);
    const double tight = fmin(TIGHT_LOAD * subject_peak_ratio(&subject), TIGHT_PEAK_LOAD);
    if (busiest->load <= tight)
        return;
    for (int i = 0; i < scenario->entry_count; i++)
        if ((i < number ? loads[i].load >= busiest->load : loads[i].load > busiest->load) &&
            entries_share_work(scenario, subject.entry, &scenario->entries[i]))
            return;
    const bool is_over = busiest->load >= 1;
    g_autofree char *place =
        subject_place(&subject, is_mostly_batch_cost(busiest) ? batch_key(subject.spec) : size_key(&subject));
    Finding *finding =
        audit_add(audit, is_over ? "over-capacity" : "little-headroom",
                  is_over && !has_varying_traffic(&subject) ? SEVERITY_ERROR : SEVERITY_WARNING, place,
                  explain_load(&subject, busiest));
    finding_rests_on(audit, finding, "rate processing partitions count threads");
    offer_capacity(case_new(audit, finding,
                            (Proof){DRILL_REST, .measure = MEASURE_LOAD, .goal = tight, .entry = number}),
                   &subject, busiest, tight);
}

static void check_flapping(Audit *audit, const Play *own)
{
    int number = 0;
    const int turns = flapping_turns(own->scenario, own->result, &number);
    if (turns == 0)
        return;
    const Subject subject = subject_of(audit, &audit->bench->scenario->entries[number]);
    const AutoscaleSpec *autoscale = subject.entry->autoscale;
    const int largest = audit->bench->calm->entries[number].count;
    Case *item = case_open(&subject, "autoscaler-flaps", SEVERITY_WARNING, "autoscale/min",
                           (Proof){AS_WRITTEN, .measure = MEASURE_FLAPS},
                           "The autoscaler shrinks the group and grows it again %d times in %s: without lag "
                           "it asks for fewer pods than "
                           "the traffic needs.",
                           turns, units_readable(own->scenario->duration - own->scenario->warmup).text);
    finding_rests_on(audit, item->finding, "rate processing partitions startup");
    for (int remedy = 0; remedy < 3; remedy++) {
        const int needed = (int)fmin(
            ceil(largest * bench_loads(audit->bench)[number].load / GOOD_LOAD * (1 + remedy / 2.0)), largest);
        if (needed > autoscale->min)
            case_edit_number(item, remedy, &subject, "autoscale/min", needed);
    }
}

void diagnose_capacity(Audit *audit)
{
    for (int i = 0; i < audit->bench->scenario->entry_count; i++)
        check_load(audit, i);
    if (audit_play(audit, AS_WRITTEN) != NULL)
        check_flapping(audit, audit_play(audit, AS_WRITTEN));
}

static void offer_for_target(Case *item, const Subject *subject)
{
    const Micros session = spec_session(subject->scenario, subject->spec);
    const bool is_classic = subject->settings->group_protocol == PROTOCOL_CLASSIC;
    if (is_classic && session > SHORT_SESSION)
        case_edit_session(item, 0, subject, SHORT_SESSION);
    if (is_classic && session > SHORT_SESSION / 2)
        case_edit_session(item, 1, subject, SHORT_SESSION / 2);
    if (is_classic && session < USUAL_SESSION)
        case_edit_session(item, 2, subject, USUAL_SESSION);
    case_edit_cooperative(item, 3, subject);
    if (subject->settings->auto_commit)
        case_edit_number(item, 4, subject, "auto.commit.interval.ms", 500);
    if (!case_edit_pods(item, 5, subject, 0.5))
        case_edit_partitions(item, 6, subject, 0.5);
}

static void check_target(Audit *audit, const Bound *target)
{
    const Scenario *scenario = audit->bench->scenario;
    g_autoptr(GString) misses = g_string_new("");
    const Play *worst = NULL;
    for (guint i = 0; i < audit->plays->len; i++) {
        const Play *play = audit->plays->pdata[i];
        const double value = play_ran(play) ? play->result->judged[target->metric] : (double)NAN;
        if (!drill_has_targets(play->kind) || bound_holds(target, value))
            continue;
        g_autofree char *shown = isnan(value)        ? g_strdup("without a value")
                                 : fabs(value) < 100 ? g_strdup_printf("%.3g", value)
                                                     : g_strdup(units_count(value).text);
        g_string_append_printf(misses, "%s%s in %s", misses->len > 0 ? ", " : "", shown,
                               drill_phrase(play->kind).text);
        if (worst == NULL || (play_ran(worst) && value > worst->result->judged[target->metric]))
            worst = play;
    }
    if (worst == NULL)
        return;
    g_autofree char *bound = bound_describe(target);
    Finding *finding = audit_add(
        audit, "slo-missed", SEVERITY_ERROR, NULL,
        g_strdup_printf("%s must be %s. It is %s.", metric_name(target->metric), bound, misses->str));
    finding->setting = g_strdup(metric_name(target->metric));
    finding->file = g_strdup("--slo");
    finding->is_one_of_many = true;
    finding_rests_on(audit, finding,
                     "rate processing partitions count threads client startup session.timeout.ms "
                     "max.poll.interval.ms max.poll.records");
    Case *item = case_new(audit, finding, (Proof){worst->kind, .measure = MEASURE_TARGET, .target = target});
    for (int i = 0; i < scenario->entry_count; i++) {
        const Subject subject = subject_of(audit, &scenario->entries[i]);
        offer_for_target(item, &subject);
    }
}

void diagnose_targets(Audit *audit)
{
    for (guint i = 0; i < audit->options->slos->len; i++)
        check_target(audit, &g_array_index(audit->options->slos, Bound, i));
}
