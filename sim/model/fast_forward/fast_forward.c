/* Decides, at the top of a consumer's loop, whether its polls are played, sampled or skipped. */
#include "model/fast_forward/fast_forward.h"

#include "model/broker/offsets.h"
#include "model/fast_forward/ages.h"
#include "model/fast_forward/commit_flow.h"
#include "model/fast_forward/rare_draws.h"
#include "model/fast_forward/skipping.h"
#include "model/fast_forward/steady_state.h"
#include "model/fast_forward/sums.h"
#include "model/fast_forward/thread.h"

enum { WINDOWS_PER_BUDGET = 24, FEWEST_WINDOWS = 2, BRIEF_WINDOW = 8 /* records */ };

#define RECHECK_WHEN_UNSTEADY (100 * MILLISECOND)
#define SLOW_DRAIN_HEADROOM 0.25

enum { SHORT_WAIT_PARTS = 3 }; /* of the usual wait; a steady consumer seldom waits longer than one */
#define RECHECK_WHEN_FAR_BEHIND (3 * SECOND)
enum { PARTS_OF_CATCHING_UP = 4 };

const LoopFastForward LOOP_HOLDS_NOTHING = {0};

void fast_forward_report(FastForward *forward, TraceRecords *records)
{
    const ForwardedThread *thread = &forward->thread;
    records->group = thread->group;
    records->consumer = thread->consumer;
    records->sample = forward->mode == POLLS_PLAYED ? NO_SAMPLE : forward->sample;
    if (forward->mode == POLLS_SAMPLED) {
        forward_sample(forward)->sampled += records->range.end - records->range.first;
        records->follows_pause = forward_sample(forward)->is_of_episodes;
    }
    thread->world->sink.records(thread->world->sink.context, records);
}

void fast_forward_note_batch(FastForward *forward, const Batch *batch, Micros length)
{
    SIM_ASSERT(forward_engine(forward), forward->mode != POLLS_SKIPPED);
    if (forward->mode != POLLS_SAMPLED)
        return;
    /* The coordinator writes one commit of a connection at a time. */
    if (!forward->thread.shape.commits.waits && forward_commits_each_batch(forward))
        forward->commit_queue_ends =
            MAX(forward->commit_queue_ends, forward_now(forward)) + forward_commit_write(forward);
    PollSample *sample = forward_sample(forward);
    sample->away_us += (double)length;
    sample->away_squared_us2 += (double)length * (double)length;
    if (!forward_commits_each_batch(forward))
        return;
    const Micros stored_at =
        MAX(forward->commit_queue_ends, forward_now(forward) + forward_commit_write(forward)) +
        forward->thread.link->latency;
    ages_note_batch(forward, batch, stored_at);
}

/* Tells the thread's sample that it is to stand for the thread's records from now until then, and no longer.
 */
static void foresee_until(FastForward *forward, Micros until)
{
    const Micros more = until - MAX(forward->foreseen_until, forward_now(forward));
    forward->foreseen_until = until;
    if (more != 0)
        samples_foresee(forward->thread.samples, forward->sample, more);
}

/* Its length is fixed beforehand: a window that ended when the queue was short would flatter the latency. */
static void open_window(FastForward *forward, int64_t records, Micros until)
{
    PollSample *sample = forward_sample(forward);
    forward->mode = POLLS_SAMPLED;
    commit_flow_open_window(forward);
    const double rate = sample->state.duty.rate;
    const Micros length =
        MIN(micros_round((double)records / rate * (double)SECOND) + 1, until - forward_now(forward));
    forward->window_records = MIN((int64_t)(rate * micros_to_seconds(length)) + 1, records);
    sample->promised += forward->window_records;
    timer_set(forward_engine(forward), &forward->end, forward_now(forward) + length);
}

static void close_window(FastForward *forward)
{
    PollSample *sample = forward_sample(forward);
    commit_flow_note_window(forward);
    sample->promised -= forward->window_records;
    SIM_ASSERT(forward_engine(forward), sample->promised >= 0);
    timer_cancel(forward_engine(forward), &forward->end);
    timer_cancel(forward_engine(forward), &forward->next_episode);
    forward->mode = POLLS_PLAYED;
}

static void play_again(FastForward *forward, Assumption ended)
{
    if (forward->mode == POLLS_PLAYED)
        return;
    forward->next_check = forward_now(forward);
    foresee_until(forward, forward_now(forward));
    if (forward->mode == POLLS_SAMPLED)
        close_window(forward);
    else
        skipping_end(forward, ended);
}

static Micros wait_of_oldest_record(const FastForward *forward)
{
    const ForwardedThread *thread = &forward->thread;
    Micros oldest = thread->held->oldest_arrival != NULL ? thread->held->oldest_arrival(thread->loop) : NEVER;
    for (int i = 0; i < client_partition_count(thread->client); i++) {
        const PartitionOffset position = client_position(thread->client, i);
        const Micros arrival = arrivals_time(forward_log(forward, position.partition), position.offset);
        oldest = MIN(oldest, arrival);
    }
    return MAX(forward_now(forward) - oldest, 0);
}

static void end_as_planned(void *owner)
{
    FastForward *forward = owner;
    SIM_ASSERT(forward_engine(forward), forward->mode != POLLS_PLAYED);
    if (forward->mode == POLLS_SKIPPED)
        skipping_reach_planned_end(forward);
    PollSample *sample = forward_sample(forward);
    if (sample->is_of_episodes) {
        sample->played++;
        sample->overran += wait_of_oldest_record(forward) > forward->usual_wait;
    } else {
        /* Nothing has disturbed it. To go on only if its wait had not fallen would pick and choose. */
        forward->last_wait = 0;
    }
    play_again(forward, ASSUMED_NOTHING);
}

static void watch_for_episode(FastForward *forward)
{
    const Micros due = pauses_decision_due(forward);
    if (due < forward->end.due)
        timer_set(forward_engine(forward), &forward->next_episode, MAX(due, forward_now(forward)));
}

static void decide_on_episode(void *owner)
{
    FastForward *forward = owner;
    if (pauses_pass_next(forward)) {
        watch_for_episode(forward);
        return;
    }
    end_as_planned(forward);
    forward->is_undisturbed = false;
    if (forward->pauses.awaited != NO_SAMPLE)
        forward->next_check = forward->pauses.next.end;
}

static void open_episode_window(FastForward *forward)
{
    PauseWatch *pauses = &forward->pauses;
    SIM_ASSERT(forward_engine(forward), forward->mode == POLLS_PLAYED);
    forward->mode = POLLS_SAMPLED;
    forward->sample = pauses->awaited;
    forward->window_records = 0;
    commit_flow_open_window(forward);
    forward->next_check = forward->last_wait = NEVER;
    forward->is_undisturbed = false;
    pauses->awaited = NO_SAMPLE;
    pauses->passing = pauses->next;
    timer_set(forward_engine(forward), &forward->end, pauses->passing.end);
}

bool fast_forward_skips_through_pause(const FastForward *forward)
{
    return forward->mode == POLLS_SKIPPED && pauses_let_pass(forward);
}

void fast_forward_note_pause(FastForward *forward)
{
    if (forward->pauses.awaited != NO_SAMPLE && forward_now(forward) == forward->pauses.next.start)
        open_episode_window(forward);
    if (!pauses_let_pass(forward))
        fast_forward_interrupt(forward, ASSUMED_NO_PAUSE);
    else if (forward->mode == POLLS_SKIPPED)
        forward->skip.assumed.paused_until = forward->thread.link->pause.closed_until;
}

void fast_forward_interrupt(FastForward *forward, Assumption ended)
{
    play_again(forward, ended);
    forward->last_wait = NEVER;
    forward->pauses.awaited = NO_SAMPLE;
    /* A rebalance that leaves the consumer its partitions need not hold its records up. */
    forward->is_undisturbed &= ended == ASSUMED_STABLE_GROUP || ended == ASSUMED_MEMBERSHIP;
    if (forward->is_undisturbed)
        forward->next_check = forward_now(forward);
}

void fast_forward_settle(FastForward *forward)
{
    if (forward->mode == POLLS_SKIPPED)
        skipping_settle(forward, ASSUMED_NOTHING);
}

static Micros end_before_next_fault(const FastForward *forward)
{
    return forward_conditions(forward).next_fault - forward_whole_lead_in(forward);
}

void fast_forward_heed_next_fault(FastForward *forward)
{
    if (forward->mode == POLLS_PLAYED)
        return;
    const Micros end = end_before_next_fault(forward);
    timer_set_by(forward_engine(forward), &forward->end, MAX(end, forward_now(forward)));
}

/* A member whose commits are left out learns of a rebalance from its next heartbeat, and until then the
 * coordinator accepts them. */
static Micros unaware_until(const FastForward *forward)
{
    const ForwardedThread *thread = &forward->thread;
    const Group *group = &thread->cluster->groups[thread->group];
    if (!forward_leaves_out_commits(forward) ||
        offsets_is_stable_member(group, client_standing(thread->client).identity))
        return NEVER;
    return client_quiet_until(thread->client);
}

/* When a fault, a duty, a change of traffic or the end of the run comes, each of which must meet played
 * polls. */
static Micros steady_until(const FastForward *forward, const SteadyState *state)
{
    const Client *client = forward->thread.client;
    const Micros before_fault = end_before_next_fault(forward);
    const Micros duty =
        MIN(forward_next_duty(forward), state->fate == COMMITS_STORED ? unaware_until(forward) : NEVER);
    Micros until = MIN(before_fault, MIN(duty, forward->thread.world->scenario->duration) - forward->lead_in);
    for (int i = 0; i < client_partition_count(client); i++) {
        Arrivals *log = forward_log(forward, client_position(client, i).partition);
        const Micros change_at = arrivals_hold_until(log, forward_now(forward), state->tolerance);
        until = MIN(until, change_at);
    }
    return until;
}

/* Opens a window or begins a skip, unless either would be too brief to be worth it. */
static void sample_or_skip(FastForward *forward, const SteadyState *state, Micros oldest_wait)
{
    /* The time until a heartbeat tells of a rebalance is short, but comes for every member at once. */
    const bool is_unaware = state->fate == COMMITS_STORED && unaware_until(forward) != NEVER;
    const Micros earliest_end =
        forward_now(forward) + (is_unaware ? forward->usual_wait / 2 : 2 * forward->usual_wait);
    /* The lead-in varies, so that what follows it meets the cycle of fetches at any phase. */
    forward->lead_in =
        micros_round((double)forward->usual_wait * (1 + random_next_uniform(&forward->chances)) / 2);
    Micros until = steady_until(forward, state);
    /* This comes before the search for a sample, since a steep curve would use up the samples in passing. */
    if (until < earliest_end)
        return;
    forward->sample = samples_find(forward->thread.samples, state);
    if (forward->sample == NO_SAMPLE)
        return;
    pauses_foresee(forward, state);
    if (pauses_decision_due(forward) < earliest_end)
        return;
    if (forward->pauses.next.peak > 0 && !forward->pauses.next.is_brief)
        until = MIN(until, pauses_decision_due(forward));
    until = MIN(until, commit_flow_holds_until(forward));
    until = rare_draws_next_record(forward, until + forward->lead_in) - forward->lead_in;
    if (until < earliest_end) {
        /* The wait must be seen to settle after a rare record, or a window would open on what it leaves
         * behind. */
        forward->last_wait = NEVER;
        forward->is_undisturbed = false;
        return;
    }
    foresee_until(forward, until);
    const PollSample *sample = forward_sample(forward);
    if (sample_needs_more(sample))
        open_window(forward,
                    MIN(sample->full_budget / WINDOWS_PER_BUDGET, sample->budget / FEWEST_WINDOWS) + 1,
                    until);
    else if (!skipping_has_enough_sample(forward))
        /* It has to be played meanwhile, and so may as well help. */
        open_window(forward,
                    BRIEF_WINDOW + (int64_t)(2 * state->duty.rate * micros_to_seconds(forward->usual_wait)),
                    until);
    else if (commit_flow_may_skip(forward, state))
        skipping_try_to_begin(forward, oldest_wait, until);
    if (forward->mode != POLLS_PLAYED)
        watch_for_episode(forward);
    else
        foresee_until(forward, forward_now(forward));
}

/* Near full load a backlog falls too slowly for one check to show it. So its end is awaited until the wait is
 * short, or for as long as it takes to work off a usual wait. */
static bool is_draining(FastForward *forward, const Queueing *queueing, Micros wait)
{
    const double headroom = 1 - queueing->load;
    if (wait > queueing->usual_wait && headroom < SLOW_DRAIN_HEADROOM)
        forward->drained_by = forward_now(forward) + micros_round((double)queueing->usual_wait / headroom);
    else if (wait <= queueing->usual_wait / SHORT_WAIT_PARTS)
        forward->drained_by = 0;
    return forward_now(forward) < forward->drained_by;
}

/* Few polls come here, so it is kept out of the way of the rest. */
__attribute__((noinline)) static void check_steadiness(FastForward *forward)
{
    SIM_ASSERT(forward_engine(forward), forward->is_on && forward->mode == POLLS_PLAYED);
    const Micros now = forward_now(forward);
    const Micros wait_before = forward->last_wait;
    SteadyState state;
    forward->last_wait = NEVER;
    forward->next_check = now + RECHECK_WHEN_UNSTEADY;
    if (forward->batches_to_rare > 0 || !steady_state_assess(forward, &state))
        return;
    const Micros usual_wait = forward->usual_wait = state.queueing.usual_wait;
    const Micros wait = forward->last_wait = wait_of_oldest_record(forward);
    /* Working off a wait takes at least the load's share of it. */
    const Micros until_near = micros_round((double)wait * state.queueing.load / PARTS_OF_CATCHING_UP);
    forward->next_check = now + MAX(usual_wait, MIN(until_near, RECHECK_WHEN_FAR_BEHIND));
    /* While the wait is still falling, the consumer is recovering from a disturbance, and its latencies are
     * not those of steady running. */
    const bool has_queue =
        state.fate == COMMITS_STORED && client_commit_backlog(forward->thread.client) > usual_wait;
    forward->is_undisturbed &= wait <= usual_wait / SHORT_WAIT_PARTS;
    const bool is_falling = wait_before > usual_wait || wait_before > wait + usual_wait / 8;
    if (is_draining(forward, &state.queueing, wait) || wait > usual_wait || has_queue ||
        (is_falling && !forward->is_undisturbed))
        return;
    sample_or_skip(forward, &state, wait);
    if (forward->mode != POLLS_PLAYED) {
        forward->next_check = NEVER;
        forward->is_undisturbed = true;
    }
}

void fast_forward_poll(FastForward *forward, Micros timeout, bool return_when_empty)
{
    SIM_ASSERT(forward_engine(forward), forward->mode != POLLS_SKIPPED);
    if (forward->mode == POLLS_SAMPLED)
        commit_flow_note_window(forward);
    if (forward_now(forward) >= forward->next_check)
        check_steadiness(forward);
    forward->wants_empty_polls = return_when_empty;
    client_poll(forward->thread.client, timeout, return_when_empty && forward->mode != POLLS_SKIPPED);
}

void fast_forward_init(FastForward *forward, const ForwardedThread *thread, RandomKey key)
{
    const bool is_on = !thread->world->exact && thread->held != NULL && client_fast_forwards(thread->spec) &&
                       thread->spec->dependency == NULL;
    *forward = (FastForward){.thread = *thread,
                             .is_on = is_on,
                             .next_check = is_on ? 0 : NEVER,
                             .last_wait = NEVER,
                             .longest = sums_longest_draws(thread->world->scenario, thread->spec),
                             .chances = {.key = key}};
    timer_init(&forward->end, end_as_planned, forward, NULL);
    timer_init(&forward->next_episode, decide_on_episode, forward, NULL);
    timer_init(&forward->next_bulk, commit_flow_send_bulk, forward, &thread->link->pause);
    pauses_init(&forward->pauses, thread->spec->gc_count);
}

void fast_forward_clear(FastForward *forward)
{
    timer_cancel(forward_engine(forward), &forward->end);
    timer_cancel(forward_engine(forward), &forward->next_episode);
    timer_cancel(forward_engine(forward), &forward->next_bulk);
    pauses_clear(&forward->pauses);
    assumptions_clear(&forward->skip.assumed);
    g_free(forward->skip.reported);
}
