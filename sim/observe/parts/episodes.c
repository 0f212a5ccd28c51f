#include "observe/parts/episodes.h"

void episodes_init(Episodes *episodes, RunResult *result, const Ownership *ownership,
                   const Operations *operations, const Causes *causes)
{
    const int groups = result->lineup->group_count;
    *episodes =
        (Episodes){result, ownership, operations, causes, .groups = g_new(GroupEpisodes, (size_t)groups)};
    for (int group = 0; group < groups; group++)
        episodes->groups[group] =
            (GroupEpisodes){.latest = NO_EPISODE, .rebalance = NO_EPISODE, .failover = NO_EPISODE};
}

static double idle_s_of(const Episodes *episodes, int group)
{
    return episodes->ownership->groups[group].idle_s;
}

static Episode *episode_at(const Episodes *episodes, int number)
{
    return number != NO_EPISODE ? &g_array_index(episodes->result->episodes, Episode, number) : NULL;
}

Episode *episodes_latest(const Episodes *episodes, int group)
{
    return episode_at(episodes, episodes->groups[group].latest);
}

/* `stray` is where the time goes if no episode is being charged. */
static void charge_idle(Episodes *episodes, int group_number, double up_to_s, StrayIdle stray)
{
    GroupEpisodes *group = &episodes->groups[group_number];
    Episode *episode = episodes_latest(episodes, group_number);
    double *account = !group->is_charging_idle ? &episodes->result->stray_idle_s[stray]
                      : episode != NULL        ? &episode->idle_s
                                               : &episodes->result->stray_idle_s[STRAY_UNLISTED];
    *account += MAX(up_to_s - group->idle_charged_s, 0);
    group->idle_charged_s = MAX(group->idle_charged_s, up_to_s);
}

/* Returns its place, or NO_EPISODE if there is no room to keep it. */
static int open_episode(Episodes *episodes, const TraceEvent *event, Episode episode)
{
    GroupEpisodes *group = &episodes->groups[event->group];
    GArray *kept = episodes->result->episodes;
    const Incident *root = &episode.departure.root;
    if (group->is_charging_idle)
        charge_idle(episodes, event->group,
                    root->known ? root->idle_before_s : idle_s_of(episodes, event->group), STRAY_UNLISTED);
    group->is_charging_idle = true;
    if (kept->len == MOST_EPISODES) {
        episodes->result->episodes_omitted++;
        episodes->result->told_until = MIN(episodes->result->told_until, event->at);
        return group->latest = NO_EPISODE;
    }
    episode.group = event->group;
    episode.consumer = event->consumer;
    episode.began = event->at;
    episode.joined_at = episode.ended = NEVER;
    episode.awaited = TRACE_NOBODY;
    episode.operation =
        operations_find_cause(episodes->operations, &episode, episodes_latest(episodes, event->group));
    g_array_append_val(kept, episode);
    return group->latest = (int)kept->len - 1;
}

static Episode set_off_by(const Episodes *episodes, const TraceEvent *event, EpisodeKind kind)
{
    Episode episode = {.kind = kind, .cause = event->cause, .reason = event->reason, .error = event->error};
    if (event->consumer != TRACE_NOBODY) {
        const ConsumerHistory *history = &episodes->causes->consumers[event->consumer];
        episode.departure = history->departure;
        episode.restarted = history->processes > 1;
        if (kind == EPISODE_STATIC_RETURN && !episode.departure.root.known && !episode.departure.poll_timeout)
            episode.departure.root = history->gone;
    }
    return episode;
}

static void stop_rebalance_clock(Episodes *episodes, GroupEpisodes *group, Micros now)
{
    const double length_s = micros_to_seconds(now - MAX(group->rebalance_began, episodes->counted_from));
    if (group->rebalancing && group->rebalance != NO_EPISODE)
        episode_at(episodes, group->rebalance)->rebalancing = now - group->rebalance_began;
    if (group->rebalancing) {
        episodes->result->metrics[METRIC_REBALANCE_TOTAL_S] += length_s;
        run_result_raise(episodes->result, METRIC_REBALANCE_MAX_S, length_s);
    }
    group->rebalancing = false;
}

static void begin_rebalance(Episodes *episodes, const TraceEvent *event)
{
    GroupEpisodes *group = &episodes->groups[event->group];
    stop_rebalance_clock(episodes, group, event->at);
    group->rebalancing = true;
    group->rebalance_began = event->at;
    group->rebalance = open_episode(episodes, event, set_off_by(episodes, event, EPISODE_REBALANCE));
}

static void end_join_phase(Episodes *episodes, const TraceEvent *event)
{
    GroupEpisodes *group = &episodes->groups[event->group];
    Episode *episode = episode_at(episodes, group->rebalance);
    if (event->members == 0)
        stop_rebalance_clock(episodes, group, event->at);
    if (episode == NULL)
        return;
    episode->kind = event->members > 0 ? EPISODE_REBALANCE : EPISODE_EMPTIED;
    episode->joined_at = event->at;
    episode->generation = event->generation;
    episode->members = event->members;
    episode->assignor = event->assignor;
    episode->leader = event->leader;
    episode->end_cause = event->cause;
    episode->awaited = event->consumer;
    if (event->consumer != TRACE_NOBODY)
        episode->awaited_client = episodes->causes->consumers[event->consumer].client;
    if (event->consumer != TRACE_NOBODY && event->cause == CAUSE_SESSION_EXPIRED)
        episode->awaited_for = episodes->causes->consumers[event->consumer].departure.root;
    else if (event->consumer != TRACE_NOBODY)
        episode->awaited_for =
            causes_find_incident(episodes->causes, event->consumer, episode->began, event->at);
    if (episode->awaited_for.kind == TRACE_STOPPING && event->cause == CAUSE_REJOINED)
        episode->awaited_for = (Incident){0};
    if (event->cause == CAUSE_REJOINED && event->consumer != TRACE_NOBODY) {
        const Micros wait = episodes->causes->consumers[event->consumer].fetch_wait;
        episode->awaited_fetch = wait >= SECOND && 3 * wait >= event->at - episode->began ? wait : 0;
    }
}

/* Under the consumer protocol nothing waits for a join phase, and the last to reconcile ends the rebalance.
 */
static void note_last_to_reconcile(Episodes *episodes, const TraceEvent *event)
{
    Episode *episode = episode_at(episodes, episodes->groups[event->group].rebalance);
    if (episode == NULL || event->consumer == TRACE_NOBODY)
        return;
    episode->awaited = event->consumer;
    episode->awaited_for = causes_find_incident(episodes->causes, event->consumer, episode->began, event->at);
}

/* Only the first assignment in the midst of one piece of work is worth telling. */
static void note_assignment(Episodes *episodes, const TraceEvent *event)
{
    GroupEpisodes *group = &episodes->groups[event->group];
    Episode *episode = episode_at(episodes, group->latest);
    const Incident *busy = &episodes->causes->consumers[event->consumer].busy;
    episode->moved += episodes->ownership->moved;
    if (!busy->known || busy->length != NEVER || busy->cause == CAUSE_CALLBACK ||
        busy->at < group->passed_work_until)
        return;
    group->passed_work_until = event->at;
    episode->passed_work = (Mishap){*busy, event->group, event->consumer, .consumers = 1};
}

static void note_failover(Episodes *episodes, const TraceEvent *event)
{
    GroupEpisodes *group = &episodes->groups[event->group];
    if (event->kind == TRACE_GROUP_UNLOADED) {
        const Incident *fault = &episodes->broker_fault;
        const bool is_fault =
            fault->known && fault->at == event->at && episodes->faulty_broker == event->broker;
        stop_rebalance_clock(episodes, group, event->at);
        group->rebalance = NO_EPISODE;
        group->failover = open_episode(episodes, event,
                                       (Episode){.kind = EPISODE_FAILOVER,
                                                 .broker = event->broker,
                                                 .awaited_for = is_fault ? *fault : (Incident){0}});
    } else if (group->failover != NO_EPISODE) {
        Episode *episode = episode_at(episodes, group->failover);
        episode->ended = event->at;
        episode->new_broker = event->broker;
        episode->members = event->members;
    }
}

static void end_at_once(const Episodes *episodes, int number, Micros now)
{
    if (number != NO_EPISODE)
        episode_at(episodes, number)->ended = now;
}

/* A fatal error does not become the latest episode, so its cost goes to the rebalance that follows it. */
static void note_fatal(Episodes *episodes, const TraceEvent *event)
{
    GroupEpisodes *group = &episodes->groups[event->group];
    const int latest = group->latest;
    const Episode fatal = {.kind = EPISODE_FATAL,
                           .consumer = event->consumer,
                           .error = event->error,
                           .client = event->release,
                           .framework = event->framework,
                           .began = event->at};
    if (episodes->result->metrics[METRIC_FATAL_ERRORS] == 1)
        episodes->result->first_fatal = fatal;
    end_at_once(episodes, open_episode(episodes, event, fatal), event->at);
    group->latest = latest;
}

/* Gives a fault that has just ended its length in the episodes that name it. */
static void end_fault(const Episodes *episodes, const TraceEvent *event)
{
    for (int number = 0; number < (int)episodes->result->episodes->len; number++) {
        Episode *episode = episode_at(episodes, number);
        if (episode->consumer == event->consumer)
            incident_note_end(&episode->departure.root, event);
        if (episode->awaited == event->consumer)
            incident_note_end(&episode->awaited_for, event);
    }
}

void episodes_event(Episodes *episodes, const TraceEvent *event)
{
    if (episodes->causes->ended_fault)
        end_fault(episodes, event);
    if (event->kind == TRACE_BROKER_CRASHED || event->kind == TRACE_BROKER_STOPPED) {
        episodes->broker_fault = (Incident){.known = true, .kind = event->kind, .at = event->at};
        episodes->faulty_broker = event->broker;
    }
    if (event->group == TRACE_NOBODY)
        return;
    GroupEpisodes *group = &episodes->groups[event->group];
    if (event->kind == TRACE_REBALANCE_BEGAN) {
        begin_rebalance(episodes, event);
    } else if (event->kind == TRACE_GENERATION) {
        end_join_phase(episodes, event);
    } else if (event->kind == TRACE_STABLE) {
        stop_rebalance_clock(episodes, group, event->at);
        charge_idle(episodes, event->group, idle_s_of(episodes, event->group), STRAY_REGAINED);
        note_last_to_reconcile(episodes, event);
        end_at_once(episodes, group->rebalance, event->at);
        group->rebalance = NO_EPISODE;
    } else if (event->kind == TRACE_GROUP_UNLOADED || event->kind == TRACE_GROUP_LOADED) {
        note_failover(episodes, event);
    } else if (event->kind == TRACE_MEMBER_REPLACED && !group->rebalancing) {
        end_at_once(episodes,
                    open_episode(episodes, event, set_off_by(episodes, event, EPISODE_STATIC_RETURN)),
                    event->at);
    } else if (event->kind == TRACE_FATAL) {
        note_fatal(episodes, event);
    } else if (event->kind == TRACE_ASSIGNED && group->latest != NO_EPISODE) {
        note_assignment(episodes, event);
    }
    if (!group->rebalancing && episodes->ownership->groups[event->group].unowned == 0) {
        charge_idle(episodes, event->group, idle_s_of(episodes, event->group),
                    event->kind == TRACE_RESUMED ? STRAY_IN_PAUSE : STRAY_REGAINED);
        group->is_charging_idle = false;
    }
}

static bool is_still_down(const Episodes *episodes, const Episode *episode)
{
    if (episode->kind != EPISODE_FATAL)
        return false;
    const Incident *ending = &episodes->causes->consumers[episode->consumer].ending;
    return ending->kind == TRACE_FATAL && ending->at == episode->began &&
           !episodes->operations->pods[episodes->result->lineup->consumers[episode->consumer].process]
                .is_deleted;
}

/* Two kinds of episode stay, because the metrics will count them: a fatal error whose process is still down,
 * and a rebalance in its join phase. An excerpt keeps whatever is under way. */
int episodes_end_warmup(Episodes *episodes)
{
    episodes->counted_from = episodes->result->lineup->warmup;
    GArray *before = episodes->result->episodes;
    GArray *kept = g_array_new(FALSE, FALSE, sizeof(Episode));
    for (int number = 0; number < (int)before->len; number++)
        if (is_still_down(episodes, episode_at(episodes, number)))
            g_array_append_vals(kept, episode_at(episodes, number), 1);
    const int still_down = (int)kept->len;
    if (still_down > 0)
        episodes->result->first_fatal = g_array_index(kept, Episode, 0);
    for (int number = 0; number < episodes->result->lineup->group_count; number++) {
        GroupEpisodes *group = &episodes->groups[number];
        const bool is_failover = group->rebalance == NO_EPISODE;
        Episode *episode = episode_at(episodes, is_failover ? group->failover : group->rebalance);
        const bool stays =
            episode != NULL && (episodes->result->lineup->is_excerpt
                                    ? episode->ended == NEVER && episode->kind != EPISODE_EMPTIED
                                    : !is_failover && episode->joined_at == NEVER);
        if (stays) {
            episode->idle_s = episode->repeats = episode->moved = 0;
            g_array_append_vals(kept, episode, 1);
        }
        group->latest = stays ? (int)kept->len - 1 : NO_EPISODE;
        group->rebalance = is_failover ? NO_EPISODE : group->latest;
        group->failover = is_failover ? group->latest : NO_EPISODE;
        group->idle_charged_s = idle_s_of(episodes, number);
    }
    episodes->result->episodes = kept;
    episodes->result->episodes_omitted = 0;
    g_array_unref(before);
    return still_down;
}

void episodes_finish(Episodes *episodes)
{
    for (int group = 0; group < episodes->result->lineup->group_count; group++) {
        const GroupHolding *holding = &episodes->ownership->groups[group];
        episodes->result->groups[group].is_stable =
            !episodes->groups[group].rebalancing && holding->unowned == 0 && holding->overlapping == 0;
        stop_rebalance_clock(episodes, &episodes->groups[group], episodes->result->lineup->duration);
        charge_idle(episodes, group, idle_s_of(episodes, group), STRAY_UNANSWERED);
    }
    g_free(episodes->groups);
}
