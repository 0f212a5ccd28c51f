/* Libraries in which a rebalance has time limits of its own: for the work in hand, and for the JoinGroup. */
#include "scenario/in_force.h"
#include "study/check/fixes/remedies.h"
#include "study/check/rules/rules.h"
#include "study/drills/sizes.h"

#define SLOW_CALLBACK 0.99 /* a quantile */
#define JOIN_MARGIN (5 * SECOND)

/* Nothing expels such a member while the group is at rest, so the trouble shows only in a deploy. */
static void rule_long_work(const Subject *subject)
{
    const ConsumerSpec *spec = subject->spec;
    const DrillRun *own = check_drill(subject->check, AS_WRITTEN);
    const EntryTrouble *trouble = own != NULL ? subject_trouble(subject, own) : &(EntryTrouble){0};
    const Micros batch = micros_round(subject_full_batch_us(subject));
    const Micros seen = MAX(trouble->record.length, trouble->batch.length);
    const Micros length = seen > 0 ? seen : MAX(batch, subject_slowest_record(subject));
    if (seen == 0 && length <= spec_rejoin_limit(spec))
        return;
    const bool is_batch =
        subject_full_batch(subject) > 1 && (seen > 0 ? seen == trouble->batch.length : length == batch);
    /* The probe's record may have been in work for this long when its rebalance begins. */
    const Micros head_start = drill_time_to_join(subject->check->service->calm);
    const FixTest test =
        seen > 0 ? (FixTest){AS_WRITTEN, .measure = MEASURE_EXPULSIONS, .demand = DEMAND_GAIN}
        : is_batch
            ? (FixTest){DRILL_SLOW_BATCH, batch / subject_full_batch(subject), .measure = MEASURE_EXPULSIONS}
            : (FixTest){DRILL_SLOW_RECORD, length + head_start, .measure = MEASURE_EXPULSIONS};
    Proposals *fixes =
        raise_finding(subject, "work-outlasts-rebalance", SEVERITY_WARNING,
                      is_batch ? batch_key(spec) : spec_rejoin_limit_key(spec), test,
                      "%s %s %s %s. A rebalance that begins meanwhile waits for it, but only for the %s that "
                      "%s allows. The member is then expelled and works on, its commit is refused, and the "
                      "next owner repeats the work.",
                      seen > 0 ? "In the run as written a" : "A", is_batch ? "batch" : "record",
                      seen > 0 ? "takes" : "can take", units_readable(length).text,
                      units_readable(spec_rejoin_limit(spec)).text, spec_rejoin_limit_key(spec));
    finding_rests_on(subject->check, fixes->finding, "processing");
    /* No limit is long enough for a record that never ends. */
    if (trouble->record.is_unfinished)
        return;
    if (is_batch)
        propose_smaller_batch(fixes, 0, subject,
                              (double)spec_rejoin_limit(spec) / 3 / (double)MAX(length, batch));
    propose_rejoin_limit(fixes, 1, subject, 1.5 * (double)length);
    propose_rejoin_limit(fixes, 2, subject, 4 * (double)length);
}

/* The longest that one of these members is known to hold a rebalance up. A dead one does so for its session.
 */
static Micros longest_hold_up(const Subject *subject)
{
    const ConsumerSpec *spec = subject->spec;
    const DrillRun *own = check_drill(subject->check, AS_WRITTEN);
    const Micros work = MAX(micros_round(subject_full_batch_us(subject)), subject_slowest_record(subject));
    const bool awaits_work = spec->rebalance_callback && !spec_polls_while_working(spec);
    const Micros known = (awaits_work ? work : 0) + distribution_quantile(&spec->on_revoked, SLOW_CALLBACK);
    return MAX(MAX(known, spec->settings.session_timeout),
               own != NULL ? subject_trouble(subject, own)->wait : 0);
}

/* The coordinator answers a JoinGroup only when the last member has rejoined. */
static void rule_join_timeout(const Subject *subject)
{
    const ConsumerSpec *spec = subject->spec;
    const char *consequence = pitfalls_of(spec->release)->join_timeout;
    const Micros timeout = spec->settings.request_timeout;
    const Micros limit = spec_rejoin_limit(spec);
    if (consequence == NULL || !spec->behaviour.request_timeout_bounds_join || timeout >= limit)
        return;
    const char *key = settings_name_of(subject_family(subject)->settings, CLIENT_FIELD(request_timeout));
    const Micros hold_up = MIN(longest_hold_up(subject), limit);
    const FixTest test = {DRILL_SLOW_JOIN, timeout + MIN((limit - timeout) / 2, JOIN_MARGIN),
                          .measure = MEASURE_TIMEOUTS};
    Proposals *fixes = raise_finding(
        subject, "join-times-out", hold_up > timeout ? SEVERITY_WARNING : SEVERITY_NOTE, key, test,
        "A rebalance may wait %s for a member, but %s ends the others' joins after %s. Then %s.",
        units_readable(limit).text, key, units_readable(timeout).text, consequence);
    g_autofree char *known =
        g_strdup_printf("Here a member can hold one up for %s.", units_readable(hold_up).text);
    if (hold_up > timeout)
        finding_explain_once(fixes->finding, "hold-up", known);
    propose_number(fixes, 0, subject, key, (limit + JOIN_MARGIN) / MILLISECOND);
}

void rules_of_rejoins(const Subject *subject)
{
    if (spec_is_limited_in_rebalance(subject->spec))
        rule_long_work(subject);
    rule_join_timeout(subject);
}
