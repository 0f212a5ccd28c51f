/* What becomes of the records in partitions that a topic gains. */
#include "scenario/in_force.h"
#include "scenario/override/value.h"
#include "study/check/rules/rules.h"

#define QUICK_REFRESH (30 * SECOND)

static const char *refresh_key(const ConsumerSpec *spec)
{
    const char *own = settings_name_of(spec->release.family->settings, CLIENT_FIELD(topic_refresh_interval));
    return own != NULL ? own : "metadata.max.age.ms";
}

static bool has_growing_topic(const Subject *subject)
{
    for (int i = 0; i < subject->spec->topics.count; i++)
        if (subject->scenario->topics[subject->spec->topics.topics[i]].traffic.size_count > 1)
            return true;
    return false;
}

static void rule_refresh(const Subject *subject)
{
    const Micros refresh = spec_topic_refresh(subject->spec);
    const bool grows = has_growing_topic(subject);
    const bool never_looks = refresh <= 0 && subject->spec->behaviour.has_topic_refresh_interval;
    if (!never_looks && !(grows && refresh > MINUTE))
        return;
    g_autofree char *wait =
        never_looks
            ? g_strdup("never, as that is switched off; only a rebalance brings them in")
            : g_strdup_printf("every %s, and their records wait that long", units_readable(refresh).text);
    Proposals *fixes = raise_finding(
        subject, "new-partitions-unread", grows ? SEVERITY_WARNING : SEVERITY_NOTE,
        refresh_key(subject->spec),
        (FixTest){grows ? AS_WRITTEN : DRILL_GROWTH, .measure = MEASURE_IDLE, .demand = DEMAND_GAIN,
                  .confirms_finding = true},
        "The client looks for new partitions by %s%s: %s.", refresh_key(subject->spec),
        subject->spec->behaviour.has_topic_refresh_interval ? ", and not by metadata.max.age.ms" : "", wait);
    propose_number(fixes, 0, subject, refresh_key(subject->spec), QUICK_REFRESH / MILLISECOND);
}

static void rule_reset(const Subject *subject)
{
    const bool grows = has_growing_topic(subject);
    if (subject->settings->offset_reset != RESET_LATEST)
        return;
    const Micros refresh = spec_topic_refresh(subject->spec);
    const bool is_kip848 = subject->settings->group_protocol == PROTOCOL_CONSUMER;
    g_autofree char *wait = is_kip848 || refresh <= 0
                                ? g_strdup("")
                                : g_strdup_printf(", for up to %s (%s)", units_readable(refresh).text,
                                                  refresh_key(subject->spec));
    const DrillRun *own = check_drill(subject->check, AS_WRITTEN);
    const bool is_seen = own != NULL && verdict_has(&own->result->verdict, VERDICT_SKIPPED);
    const FixTest test = {grows || is_seen ? AS_WRITTEN : DRILL_GROWTH, .measure = MEASURE_LOST,
                          .demand = DEMAND_GAIN, .confirms_finding = !grows && !is_seen};
    Proposals *fixes =
        is_seen && !grows
            ? raise_finding(subject, "latest-skips-records", SEVERITY_ERROR, "auto.offset.reset", test,
                            "In the run as written a partition changes hands before its first commit, and "
                            "`latest` skips what was written meanwhile.")
            : raise_finding(
                  subject, "latest-skips-records", grows ? SEVERITY_ERROR : SEVERITY_NOTE,
                  "auto.offset.reset", test,
                  "%s, `latest` skips what is written to new partitions until the group notices them%s.",
                  grows ? "When the topic grows" : "If a topic ever gains a partition", wait);
    propose(fixes, 0, subject, "auto.offset.reset", value_of_text("earliest"));
}

void rules_of_new_partitions(const Subject *subject)
{
    /* Under the consumer protocol the coordinator finds new partitions, and tells the members. */
    if (subject->settings->group_protocol == PROTOCOL_CLASSIC)
        rule_refresh(subject);
    rule_reset(subject);
}
