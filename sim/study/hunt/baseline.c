#include "study/hunt/baseline.h"

#include "scenario/in_force.h"
#include "scenario/override/derive.h"
#include "scenario/work_estimate.h"
#include "study/drills/drill.h"
#include "study/retries.h"
#include "study/steady.h"

#include <string.h>

enum { NEWCOMERS_OF_AN_ENTRY = 2, MOST_NEWCOMERS = 6 };

/* A timeout beyond this is meant never to be reached. */
#define LONGEST_TIMEOUT HOUR
#define LEAST_PATIENCE (5 * MINUTE)
#define BRIEF_PATIENCE (15 * SECOND)

/* If only events started the consumers, they all start by themselves once the events are gone. */
static void leave_out_own_faults(Baseline *baseline, const Scenario *given)
{
    static const char *const about_the_faults[] = {"expect", "description", "symptoms"};
    Document *group = baseline->group;
    baseline->events_left_out = document_event_count(group);
    baseline->random_faults_left_out =
        (derive_remove_faults(group, DISTURBANCE_ALL) & DISTURBANCE_RANDOM) != 0;
    for (size_t i = 0; i < G_N_ELEMENTS(about_the_faults); i++)
        derive_unset(group, in_scenario(), about_the_faults[i]);
    drill_add_jitter(group);
    bool any_starts = false;
    for (int i = 0; i < given->entry_count; i++)
        any_starts |= given->entries[i].start != NEVER;
    for (int i = 0; i < given->entry_count && !any_starts; i++)
        derive_unset(group, in_entry(given->entries[i].name), "start");
}

/* A copy must land in the same group, and must not fence the original. */
static bool can_be_copied(const Scenario *scenario, const EntrySpec *entry)
{
    const ClientSettings *settings = &entry->spec->settings;
    g_autofree char *group = scenario_expand(scenario, settings->group_id, entry->first_consumer);
    return entry->start != NEVER && g_strcmp0(group, settings->group_id) == 0 &&
           (settings->instance_id == NULL || strstr(settings->instance_id, "{name}") != NULL ||
            strstr(settings->instance_id, "{pod}") != NULL);
}

static void add_newcomers(Baseline *baseline, const Scenario *scenario)
{
    Document *group = baseline->group;
    int added = 0;
    for (int n = 1; n <= NEWCOMERS_OF_AN_ENTRY; n++) {
        for (int i = 0; i < scenario->entry_count && added < MOST_NEWCOMERS; i++) {
            const EntrySpec *entry = &scenario->entries[i];
            g_autofree char *name = g_strdup_printf("%s-new%d", entry->name, n);
            if (!can_be_copied(scenario, entry) || document_has(group, in_entry(name)))
                continue;
            derive_copy_entry(group, entry->name, name);
            derive_unset(group, in_entry(name), "count");
            derive_set(group, in_entry(name), "start", value_of_duration(NEVER));
            added++;
        }
    }
}

static void list_actors(Baseline *baseline, const Scenario *scenario)
{
    for (int i = 0; i < scenario->process_count; i++) {
        const ProcessSpec *process = &scenario->processes[i];
        const EntrySpec *entry = process->entry;
        const int group = scenario_group_of(scenario, entry->spec, process->first_consumer);
        const Actor actor = {g_intern_string(process->name), g_intern_string(entry->name),
                             g_intern_string(scenario->groups[group].name), entry->start};
        g_array_append_val(baseline->actors, actor);
        if (entry->start != NEVER)
            baseline->all_started = MAX(baseline->all_started, entry->start);
    }
}

static void add_timeout(GArray *timeouts, Micros timeout)
{
    guint place = 0;
    while (place < timeouts->len && g_array_index(timeouts, Micros, place) < timeout)
        place++;
    const bool is_new = place == timeouts->len || g_array_index(timeouts, Micros, place) != timeout;
    if (is_new && timeout > 0 && timeout <= LONGEST_TIMEOUT)
        g_array_insert_val(timeouts, place, timeout);
}

/* A poison record takes all its attempts. After failures that pass, only the last back-off is left. */
static double longest_retries_us(const ConsumerSpec *spec)
{
    const RetrySpec *retry = &spec->retry;
    if (retry->backoff == 0)
        return 0;
    return (double)(retry->attempts == ATTEMPTS_UNLIMITED ? retry_backoff(retry, INT32_MAX)
                                                          : retries_course(spec, NEVER).length);
}

/* A partition waits for its commit through a full batch, the workers' queue, the worst single record, and one
 * fetch of every other partition's backlog. */
static double longest_work_us(const Scenario *scenario, const ConsumerSpec *spec)
{
    double records = (double)spec->settings.max_poll_records;
    double worst_us = spec->work.slow_share > 0 ? (double)distribution_quantile(&spec->work.slow, 0.999) : 0;
    if (spec_polls_while_working(spec))
        records += (double)spec->worker_queue;
    for (int i = 0; i < spec->topics.count; i++) {
        const TopicSpec *topic = &scenario->topics[spec->topics.topics[i]];
        const double fetch = (double)spec->settings.partition_fetch_bytes / (double)topic->record_bytes;
        records += fmin((double)topic->traffic.backlog, fetch * traffic_most_partitions(&topic->traffic));
        for (int n = 0; n < topic->poison_count; n++)
            worst_us = fmax(worst_us, (double)topic->poison[n].takes);
    }
    const double queued_us = spec->dependency != NULL ? estimate_full_batch_us(scenario, spec) : 0;
    return estimate_batch_us(spec, records) + queued_us + worst_us + spec->on_assigned.mean_us +
           spec->on_revoked.mean_us + spec->framework.connect.on_commit.mean_us + longest_retries_us(spec);
}

static void read_times(Baseline *baseline, const Scenario *scenario, const ConsumerSpec *spec)
{
    const ClientSettings *client = &spec->settings;
    const BrokerSettings *broker = &scenario->cluster.settings;
    const Micros session = spec_session(scenario, spec);
    const Micros commit_interval = spec_commit_interval(spec);
    const Micros timeouts[] = {session, spec_poll_limit(spec), client->request_timeout, client->api_timeout,
                               broker->broker_session_timeout};
    Micros in_a_row = scenario->cluster.coordinator_load + broker->initial_rebalance_delay + commit_interval +
                      (spec->restart_after != NEVER ? spec->restart_after : 0) +
                      MIN(micros_round(longest_work_us(scenario, spec)), LONGEST_TIMEOUT);
    for (size_t i = 0; i < G_N_ELEMENTS(timeouts); i++) {
        add_timeout(baseline->timeouts, timeouts[i]);
        in_a_row += MIN(timeouts[i], LONGEST_TIMEOUT);
    }
    baseline->session = MAX(baseline->session, session);
    baseline->heartbeat = MAX(baseline->heartbeat, spec_heartbeat(scenario, spec));
    baseline->brief_patience = MAX(baseline->brief_patience, BRIEF_PATIENCE + commit_interval);
    baseline->patience = MAX(baseline->patience, MAX(in_a_row, LEAST_PATIENCE));
    baseline->backs_off |= spec->retry.backoff > 0 && spec->retry.attempts > 1;
    baseline->resets_to_latest |= client->offset_reset == RESET_LATEST;
}

Baseline *baseline_new(const Document *document, GError **error)
{
    g_autoptr(Scenario) given = scenario_read(document, error);
    if (given == NULL)
        return NULL;
    g_autoptr(Baseline) baseline = g_new(Baseline, 1);
    *baseline = (Baseline){.group = document_copy(document),
                           .seed = given->seed,
                           .actors = g_array_new(FALSE, FALSE, sizeof(Actor)),
                           .timeouts = g_array_new(FALSE, FALSE, sizeof(Micros)),
                           .brokers = given->cluster.brokers,
                           .latency = given->cluster.latency,
                           .begin = given->warmup,
                           .all_started = given->warmup,
                           .own_duration = given->duration};
    /* The brokers' default release depends on the clients, of which a schedule has only some. */
    derive_set(baseline->group, in_cluster(), "version",
               value_of_text(release_name(given->cluster.release).text));
    derive_set(baseline->group, in_scenario(), "name", value_of_text(given->name));
    derive_forget_overrides(baseline->group);
    baseline->is_resized = steady_sizes(baseline->group, given);
    for (int i = 0; i < given->event_count; i++) {
        baseline->deploy_left_out |= given->events[i].kind == EVENT_DEPLOY;
        baseline->settings_left_out |= given->events[i].has_own_spec;
    }
    leave_out_own_faults(baseline, given);
    g_autoptr(Scenario) bare = scenario_read(baseline->group, error);
    if (bare == NULL)
        return NULL;
    add_newcomers(baseline, bare);
    g_autoptr(Scenario) whole = scenario_read(baseline->group, error);
    if (whole == NULL)
        return NULL;
    list_actors(baseline, whole);
    baseline->groups = whole->group_count;
    for (int i = 0; i < bare->entry_count; i++)
        read_times(baseline, bare, bare->entries[i].spec);
    for (int i = 0; i < bare->topic_count; i++)
        baseline->has_traffic |= bare->topics[i].traffic.backlog > 0 ||
                                 traffic_mass(&bare->topics[i].traffic, baseline->all_started + HOUR) > 0;
    return g_steal_pointer(&baseline);
}

void baseline_free(Baseline *baseline)
{
    document_free(baseline->group);
    g_array_unref(baseline->actors);
    g_array_unref(baseline->timeouts);
    g_free(baseline);
}

void baseline_extend_warmup(Baseline *baseline, Micros warmup)
{
    baseline->begin = warmup;
    baseline->all_started = MAX(baseline->all_started, warmup);
    derive_set(baseline->group, in_scenario(), "warmup", value_of_duration(warmup));
}

const Actor *baseline_actor(const Baseline *baseline, const char *interned_name)
{
    for (guint i = 0; i < baseline->actors->len; i++) {
        const Actor *actor = &g_array_index(baseline->actors, Actor, i);
        if (actor->name == interned_name || actor->entry == interned_name)
            return actor;
    }
    return NULL;
}
