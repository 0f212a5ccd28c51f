/* What becomes of the records in partitions that a topic gains. */
#include "kafka/pitfalls.h"
#include "kafka/spelling.h"
#include "scenario/in_force.h"
#include "scenario/override/value.h"
#include "study/check/rules/rules.h"
#include "study/steady.h"

#define QUICK_REFRESH (30 * SECOND)

static const char *refresh_key(const ConsumerSpec *spec)
{
    const char *own = settings_name_of(spec->release.family->settings, CLIENT_FIELD(topic_refresh_interval));
    return own != NULL ? own : spelling_own(spec->release.family, "metadata.max.age.ms");
}

/* The longest that a new partition goes unnoticed; not above 0 if nothing looks for it. */
static Micros time_to_notice(const ConsumerSpec *spec)
{
    return spec_topic_refresh(spec) * (pitfalls_of(spec->release)->watches_in_two_steps ? 2 : 1);
}

static bool has_growing_topic(const Subject *subject)
{
    for (int i = 0; i < subject->spec->topics.count; i++) {
        const Traffic *traffic = &subject->scenario->topics[subject->spec->topics.topics[i]].traffic;
        if (steady_first_size(traffic) < traffic_most_partitions(traffic) ||
            (traffic->created_at > 0 && subject->spec->pattern != NULL))
            return true;
    }
    return false;
}

/* Under the consumer protocol the coordinator finds new partitions, and tells the members. But a client that
 * matches its own pattern must still find new topics. */
static bool looks_by_itself(const Subject *subject)
{
    const TopicPattern *pattern = subject->spec->pattern;
    return subject->settings->group_protocol == PROTOCOL_CLASSIC ||
           (pattern != NULL && !pattern->is_matched_by_broker);
}

static void rule_refresh(const Subject *subject)
{
    const Micros refresh = spec_topic_refresh(subject->spec);
    const bool grows = has_growing_topic(subject);
    const bool never_looks = refresh <= 0 && subject->spec->behaviour.has_topic_refresh_interval;
    if (!never_looks && !(grows && refresh > MINUTE))
        return;
    const char *watch_switch = never_looks ? pitfalls_of(subject->spec->release)->watch_switch : NULL;
    const char *key = watch_switch != NULL ? watch_switch : refresh_key(subject->spec);
    const bool has_both =
        subject->spec->behaviour.has_topic_refresh_interval &&
        settings_name_of(subject_family(subject)->settings, CLIENT_FIELD(metadata_max_age)) != NULL;
    g_autofree char *wait =
        never_looks
            ? g_strdup("never, as that is switched off; only a rebalance brings them in")
            : g_strdup_printf("every %s, and their records wait %sthat long", units_readable(refresh).text,
                              time_to_notice(subject->spec) > refresh ? "up to twice " : "");
    Proposals *fixes =
        raise_finding(subject, "new-partitions-unread", grows ? SEVERITY_WARNING : SEVERITY_NOTE, key,
                      (FixTest){grows ? AS_WRITTEN : DRILL_GROWTH, .measure = MEASURE_IDLE,
                                .demand = DEMAND_GAIN, .confirms_finding = true},
                      "The client looks for new %s by %s%s: %s.",
                      subject->spec->pattern != NULL ? "topics and partitions" : "partitions", key,
                      has_both ? ", and not by metadata.max.age.ms" : "", wait);
    propose(fixes, 0, subject, key,
            watch_switch != NULL ? value_of_flag(true)
                                 : value_of_number((double)QUICK_REFRESH / MILLISECOND));
}

/* A drill would skip a record or none by luck on a quiet topic, and so the rates decide. */
static bool would_skip_records(const Subject *subject)
{
    const Scenario *scenario = subject->scenario;
    const Micros wait =
        looks_by_itself(subject) ? time_to_notice(subject->spec) : spec_heartbeat(scenario, subject->spec);
    for (int i = 0; i < subject->spec->topics.count; i++) {
        const Traffic *traffic = &scenario->topics[subject->spec->topics.topics[i]].traffic;
        const double records_in_run =
            traffic_mass(traffic, scenario->duration) / (traffic_most_partitions(traffic) + 1);
        if (records_in_run * (double)wait >= (double)scenario->duration)
            return true;
    }
    return false;
}

static void rule_reset(const Subject *subject)
{
    const bool grows = has_growing_topic(subject);
    if (subject->settings->offset_reset != RESET_LATEST)
        return;
    const Micros refresh = time_to_notice(subject->spec);
    const char *const occasions[2][2] = {{"If a topic ever gains a partition", "When the topic grows"},
                                         {"If a topic that matches is ever created or grows",
                                          "When a topic that matches is created or grows"}};
    g_autofree char *wait = !looks_by_itself(subject) || refresh <= 0
                                ? g_strdup("")
                                : g_strdup_printf(", for up to %s (%s)", units_readable(refresh).text,
                                                  refresh_key(subject->spec));
    const DrillRun *own = check_drill(subject->check, AS_WRITTEN);
    const bool is_seen = own != NULL && verdict_has(&own->result->verdict, VERDICT_SKIPPED);
    if (!grows && !is_seen && !would_skip_records(subject))
        return;
    const FixTest test = {grows || is_seen ? AS_WRITTEN : DRILL_GROWTH, .measure = MEASURE_LOST,
                          .demand = grows || is_seen ? DEMAND_GAIN : DEMAND_CURE};
    Proposals *fixes =
        is_seen && !grows
            ? raise_finding(subject, "latest-skips-records", SEVERITY_ERROR, "auto.offset.reset", test,
                            "In the run as written a partition changes hands before its first commit, and "
                            "`latest` skips what was written meanwhile.")
            : raise_finding(
                  subject, "latest-skips-records", grows ? SEVERITY_ERROR : SEVERITY_NOTE,
                  "auto.offset.reset", test,
                  "%s, `latest` skips what is written to new partitions until the group notices them%s.",
                  occasions[subject->spec->pattern != NULL][grows], wait);
    propose(fixes, 0, subject, "auto.offset.reset", value_of_text("earliest"));
}

void rules_of_new_partitions(const Subject *subject)
{
    if (looks_by_itself(subject))
        rule_refresh(subject);
    rule_reset(subject);
}
