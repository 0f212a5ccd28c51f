#include "model/fast_forward/skipping.h"

#include "model/fast_forward/ages.h"
#include "model/fast_forward/commit_flow.h"
#include "model/fast_forward/rare_draws.h"
#include "model/fast_forward/thread.h"

static PollDelay sampled_poll_delay(const PollSample *sample)
{
    const double span_us = (double)sample->sampled / sample->state.duty.rate * (double)SECOND;
    return (PollDelay){sample->away_us / span_us, micros_round(sample->away_squared_us2 / 2 / span_us)};
}

/* Per-batch commits are applied as the records count as processed, so those records are made as old as the
 * sample's were when they were committed. That gives the mean lag. */
static Micros wait_during_skip(const FastForward *forward, Micros oldest_wait)
{
    return ages_decide_lag(forward) ? ages_mean(forward_sample(forward)) : oldest_wait;
}

/* A skip may begin while its sample is young. */
static bool has_outdated_wait(const FastForward *forward)
{
    enum { PARTS_OF_WAIT = 8 };
    const Micros wait = forward->skip.wait;
    return ABS(wait_during_skip(forward, wait) - wait) > wait / PARTS_OF_WAIT + MILLISECOND;
}

/* A commit by the clock waits for the first record after its time. */
static CommitBeat plan_beat(const FastForward *forward, CommitPhase phase)
{
    const CommitPolicy *commits = &forward->thread.shape.commits;
    const double record_gap_us = (double)SECOND / forward_sample(forward)->state.duty.rate;
    CommitBeat beat = {NEVER, NEVER};
    if (commits->records_apart > 0) {
        const int64_t missing = MAX(commits->records_apart - phase.records_since, 1);
        beat = (CommitBeat){forward_now(forward) + micros_round((double)missing * record_gap_us),
                            micros_round((double)commits->records_apart * record_gap_us)};
    }
    if (commits->time_apart > 0) {
        const Micros period = commits->time_apart + micros_round(record_gap_us);
        beat = (CommitBeat){MIN(beat.first, phase.last_commit + period), MIN(beat.period, period)};
    }
    return (CommitBeat){MAX(beat.first, forward_now(forward)), MAX(beat.period, 1)};
}

static bool commits_on_beat(const FastForward *forward)
{
    const CommitPolicy *commits = &forward->thread.shape.commits;
    return commits->records_apart > 0 || commits->time_apart > 0;
}

static CommitPhase phase_at_end(const FastForward *forward)
{
    const Skip *skip = &forward->skip;
    const double rate = forward_sample(forward)->state.duty.rate;
    const Micros beat = client_last_skipped_beat(forward->thread.client);
    CommitPhase phase = beat == NEVER ? skip->phase : (CommitPhase){.last_commit = beat};
    const Micros since = forward_now(forward) - (beat == NEVER ? skip->began : beat);
    phase.records_since += (int64_t)(rate * micros_to_seconds(since) + 0.5);
    return phase;
}

static void assert_all_assumptions(void *context)
{
    FastForward *forward = context;
    assumptions_assert(&forward->skip.assumed, forward, ASSUMED_NOTHING);
}

bool skipping_has_enough_sample(const FastForward *forward)
{
    const PollSample *sample = forward_sample(forward);
    return sample->sampled >= LEAST_SAMPLE && (!ages_decide_lag(forward) || sample_knows_ages(sample));
}

void skipping_try_to_begin(FastForward *forward, Micros oldest_wait, Micros until)
{
    const ForwardedThread *thread = &forward->thread;
    const PollSample *sample = forward_sample(forward);
    Skip *skip = &forward->skip;
    SIM_ASSERT(forward_engine(forward), forward->mode == POLLS_PLAYED && until > forward_now(forward));
    SIM_ASSERT(forward_engine(forward), skipping_has_enough_sample(forward));
    if (commits_on_beat(forward))
        skip->phase = thread->held->commit_phase(thread->loop);
    skip->began = forward_now(forward);
    const CommitFate fate = sample->state.fate;
    const SkipTerms terms = {
        .wait = wait_during_skip(forward, oldest_wait),
        .leaves_out_commits = forward_leaves_out_commits(forward) && fate == COMMITS_STORED,
        .fate = fate,
        .commits_per_record = fate == COMMITS_STORED ? 0 : commit_flow_per_record(forward),
        .beat = commits_on_beat(forward) ? plan_beat(forward, skip->phase) : (CommitBeat){0},
        .poll_delay = sampled_poll_delay(sample),
        .assert_assumptions = assert_all_assumptions,
        .context = forward};
    if (!client_begin_skip(thread->client, &terms))
        return;
    forward->mode = POLLS_SKIPPED;
    skip->wait = terms.wait;
    assumptions_record(&skip->assumed, forward, until);
    /* A new fetch waits for fetch.min.bytes afresh, which records that have waited already must not do. */
    skip->resume_wait = thread->spec->settings.fetch_min_bytes > 1 ? 0 : oldest_wait;
    skip->rare_batch_at = rare_draws_next_batch(forward);
    skip->reported = g_renew(int64_t, skip->reported, (size_t)client_partition_count(thread->client));
    for (int i = 0; i < client_partition_count(thread->client); i++)
        skip->reported[i] = client_position(thread->client, i).offset;
    /* What held commits back when the last one was sent has since been finished. */
    client_clear_commit_ceilings(thread->client);
    if (thread->held->skip_held != NULL)
        thread->held->skip_held(thread->loop);
    timer_set(forward_engine(forward), &forward->end, MIN(until, skip->rare_batch_at));
    if (fate == COMMITS_QUEUED)
        commit_flow_plan_bulk(forward);
}

void skipping_settle(FastForward *forward, Assumption ended)
{
    Client *client = forward->thread.client;
    PollSample *sample = forward_sample(forward);
    int64_t *reported = forward->skip.reported;
    assumptions_assert(&forward->skip.assumed, forward, ended);
    client_settle(client);
    for (int i = 0; i < client_partition_count(client); i++) {
        const PartitionOffset position = client_position(client, i);
        SIM_ASSERT(forward_engine(forward), position.offset >= reported[i]);
        if (position.offset > reported[i])
            pauses_report_skipped(forward, (BatchRange){position.partition, {reported[i], position.offset}});
        sample->skipped += (double)(position.offset - reported[i]);
        reported[i] = position.offset;
    }
    /* Another consumer's window may have been cut short, or the budget may have grown. */
    if (sample_needs_more(sample) || has_outdated_wait(forward))
        timer_set_by(forward_engine(forward), &forward->end, forward_now(forward));
}

void skipping_reach_planned_end(FastForward *forward)
{
    client_set_skip_wait(forward->thread.client, forward->skip.resume_wait);
    if (forward_now(forward) >= forward->skip.rare_batch_at)
        rare_draws_owe_batch(forward);
}

void skipping_end(FastForward *forward, Assumption ended)
{
    Client *client = forward->thread.client;
    skipping_settle(forward, ended);
    /* Whoever reads a skipped record again makes a second attempt at it. */
    for (int i = 0; i < client_partition_count(client); i++) {
        const PartitionOffset position = client_position(client, i);
        attempts_note_started(forward->thread.attempts, forward_reading(forward, position.partition),
                              (OffsetRange){position.offset, position.offset});
    }
    if (forward->thread.held->skip_was_refused != NULL &&
        forward_sample(forward)->state.fate == COMMITS_REFUSED)
        forward->thread.held->skip_was_refused(forward->thread.loop);
    if (forward->thread.held->skip_ended != NULL)
        forward->thread.held->skip_ended(forward->thread.loop, phase_at_end(forward));
    timer_cancel(forward_engine(forward), &forward->end);
    timer_cancel(forward_engine(forward), &forward->next_episode);
    timer_cancel(forward_engine(forward), &forward->next_bulk);
    assumptions_clear(&forward->skip.assumed);
    forward->mode = POLLS_PLAYED;
    client_end_skip(client);
    if (forward->wants_empty_polls)
        client_return_when_empty(client);
}
