#include "model/fast_forward/commit_flow.h"

#include "model/fast_forward/skipping.h"
#include "model/fast_forward/thread.h"

#include <math.h>

/* A queue counts as a fluid from this length on, and until it has fallen to half of that. */
#define LONG_QUEUE (400 * MILLISECOND)

/* A bulk holds the committed offsets still while it is written, and a rebalance refuses it as a whole. So it
 * is no greater a part of the queue than --exact folds into one exchange. */
#define LONGEST_WRITE (2 * SECOND)
enum { PARTS_OF_QUEUE = 24 };

#define SAFE_LOAD 0.75          /* at any rate that a sample may stand for */
#define HIGHEST_UNAGED_LOAD 0.8 /* where the sample does not measure how long commits wait */
#define LEAST_HEADROOM 0.01

enum {
    FEWEST_MEASURED = 1000, /* records, before the load says how large the sample must be */
    /* A sample lasts so many of the queue's memories, each of which is 1 / (1 - load)^2 commits. That gives
     * the mean of a short queue to about 10%, and the growth of a long one to about 3%. */
    MEMORIES_OF_SHORT_QUEUE = 100,
    MEMORIES_OF_LONG_QUEUE = 400,
    FEWEST_QUEUED_FOR_SUM = 32, /* commits; a sum knows their number exactly, and so needs no long queue */
    MEMORIES_IN_LEAD_IN = 4,
    PARTS_OF_HEADROOM = 4,
    DEVIATIONS = 2,
};

static bool commits_all_the_time(const FastForward *forward)
{
    const CommitPolicy *commits = &forward->thread.shape.commits;
    return forward_leaves_out_commits(forward) && (commits->after_batch || commits->after_record);
}

static bool may_queue(const FastForward *forward)
{
    return !forward->thread.shape.commits.waits && commits_all_the_time(forward);
}

static bool commits_each_record(const FastForward *forward)
{
    const ForwardedThread *thread = &forward->thread;
    return thread->shape.commits.after_record ||
           (thread->spec->settings.max_poll_records == 1 && !thread->shape.polls_while_working);
}

void commit_flow_assess(const FastForward *forward, SteadyState *state)
{
    const Client *client = forward->thread.client;
    state->duty.measures_commits = may_queue(forward);
    if (client_refuses_commits(client)) {
        state->fate = COMMITS_REFUSED;
        state->duty.shape.commits.waits = false;
        /* What is saved at the end of the join turns on whether a batch is in hand, which a sample must tell.
         */
        state->duty.shape.is_always_played |=
            !commits_all_the_time(forward) || forward->thread.shape.polls_while_working;
        state->duty.commit_write = 0;
        /* Joins are brief, so all numbers of brokers share a sample. */
        state->brokers = 0;
    } else if (may_queue(forward) && client_commit_backlog(client) >= LONG_QUEUE) {
        state->fate = COMMITS_QUEUED;
    }
}

static double sampled_per_record(const PollSample *sample)
{
    return (double)sample->commits / (double)MAX(sample->sampled, 1);
}

double commit_flow_per_record(const FastForward *forward)
{
    const PollSample *sample = forward_sample(forward);
    return sample->state.fate == COMMITS_QUEUED && commits_each_record(forward) ? 1
                                                                                : sampled_per_record(sample);
}

/* The share of its time that the coordinator needs for such a consumer. */
static double commit_load(const PollSample *sample)
{
    const Duty *duty = &sample->state.duty;
    return sampled_per_record(sample) * duty->rate * micros_to_seconds(duty->commit_write);
}

/* How far that may be off. The commits of a sample vary less than a Poisson count does. */
static double doubt_of_load(const PollSample *sample)
{
    return DEVIATIONS * commit_load(sample) / sqrt((double)MAX(sample->commits, 1));
}

void commit_flow_open_window(FastForward *forward)
{
    forward->commits_counted = client_unawaited_commits(forward->thread.client);
    forward->commit_queue_ends = forward_now(forward) + client_commit_backlog(forward->thread.client);
}

/* A short queue decides the lag, and a long one grows by the load's distance from 1. Either needs a larger
 * sample the nearer that is. The budget at most doubles, so that an early, rough load does not inflate it. */
static void raise_budget(const FastForward *forward, PollSample *sample)
{
    const double load = commit_load(sample);
    const bool is_settled = sample->state.fate == COMMITS_QUEUED ? commits_each_record(forward)
                                                                 : load - doubt_of_load(sample) > 1;
    if (is_settled || load <= SAFE_LOAD / 2 || sample->is_of_episodes || sample->sampled < FEWEST_MEASURED)
        return;
    const double headroom = fmax(fabs(1 - load), LEAST_HEADROOM);
    const double memories =
        sample->state.fate == COMMITS_QUEUED ? MEMORIES_OF_LONG_QUEUE : MEMORIES_OF_SHORT_QUEUE;
    const double records = memories / (headroom * headroom) / sampled_per_record(sample);
    const int64_t budget = (int64_t)fmin(records, 2 * (double)sample->sampled);
    /* The load turns on the number of brokers, so a sample cannot lean on one that differs in that. */
    if (!sample->state.varies && budget > sample->budget) {
        sample->earns_budget = false;
        sample->earned = 1;
    }
    sample_raise_budget(sample, budget);
}

void commit_flow_note_window(FastForward *forward)
{
    PollSample *sample = forward_sample(forward);
    if (sample->state.fate != COMMITS_REFUSED && !may_queue(forward))
        return;
    const int64_t counted = client_unawaited_commits(forward->thread.client);
    if (counted <= forward->commits_counted)
        return;
    sample->commits += counted - forward->commits_counted;
    forward->commits_counted = counted;
    raise_budget(forward, sample);
}

/* The batches after a pause are fuller, and so bring fewer commits than the sample's. And a short queue needs
 * played polls to build up again before a fault, which may lose it. */
Micros commit_flow_holds_until(const FastForward *forward)
{
    const PollSample *sample = forward_sample(forward);
    if (sample->state.fate == COMMITS_QUEUED)
        return pauses_decision_due(forward);
    const double load = commit_load(sample);
    const Micros fault = forward_conditions(forward).next_fault;
    if (load <= SAFE_LOAD || load >= 1 || fault == NEVER)
        return NEVER;
    const double headroom = fmax(1 - load, LEAST_HEADROOM);
    return fault - micros_round(MEMORIES_IN_LEAD_IN * (double)sample->state.duty.commit_write /
                                (headroom * headroom));
}

/* Near full load a queue turns on the rate, which may then differ from the sample's by only a part of the
 * headroom. */
bool commit_flow_may_skip(const FastForward *forward, const SteadyState *state)
{
    const PollSample *sample = forward_sample(forward);
    const double apart =
        fabs(state->duty.rate / sample->state.duty.rate - 1) + (state->varies ? state->tolerance : 0);
    const double load = commit_load(sample);
    if (state->fate == COMMITS_QUEUED)
        return commits_each_record(forward) ||
               PARTS_OF_HEADROOM * apart + doubt_of_load(sample) <= fabs(1 - load);
    const double most = load + doubt_of_load(sample);
    if (!forward_commits_each_batch(forward))
        return most <= HIGHEST_UNAGED_LOAD || !duty_commits_may_queue(&state->duty);
    return most <= SAFE_LOAD || most * (1 + PARTS_OF_HEADROOM * apart) <= 1 - LEAST_HEADROOM / 2;
}

static int64_t most_in_bulk(const FastForward *forward, Micros backlog)
{
    const Micros part = backlog / PARTS_OF_QUEUE;
    return MAX(MIN(part, LONGEST_WRITE) / MAX(forward_commit_write(forward), 1), 1);
}

int64_t commit_flow_most_in_bulk(const FastForward *forward)
{
    const Micros backlog = may_queue(forward) ? client_commit_backlog(forward->thread.client) : 0;
    return backlog > 0 && backlog >= FEWEST_QUEUED_FOR_SUM * forward_commit_write(forward)
               ? most_in_bulk(forward, backlog)
               : 0;
}

/* The queue must not run dry before the next bulk, however seldom commits come. */
void commit_flow_plan_bulk(FastForward *forward)
{
    Engine *engine = forward_engine(forward);
    const Micros backlog = client_commit_backlog(forward->thread.client);
    if (backlog < LONG_QUEUE / 2) {
        timer_set_by(engine, &forward->end, engine->now);
        return;
    }
    const double per_record = commit_flow_per_record(forward);
    const double per_second = fmax(per_record * forward_sample(forward)->state.duty.rate, 1);
    const Micros gathering =
        micros_round((double)most_in_bulk(forward, backlog) / per_second * (double)SECOND);
    client_set_skipped_commits(forward->thread.client, per_record);
    timer_set(engine, &forward->next_bulk,
              engine->now + CLAMP(gathering, 1, MIN(backlog / 4, LONGEST_WRITE)));
}

void commit_flow_send_bulk(void *owner)
{
    FastForward *forward = owner;
    SIM_ASSERT(forward_engine(forward), forward->mode == POLLS_SKIPPED);
    client_send_skipped_commits(forward->thread.client);
    commit_flow_plan_bulk(forward);
}

/* A queue that has gone meanwhile was refused, and so would these commits have been. If the coordinator has
 * gone instead, it is for the driver to say what becomes of them. */
void commit_flow_end_sum(const FastForward *forward, const Batch *batch)
{
    const ForwardedThread *thread = &forward->thread;
    const int64_t limit = thread->spec->settings.max_poll_records;
    const bool has_coordinator =
        client_standing(thread->client).coordinator != NULL && thread->cluster->unnoticed_crashes == 0;
    if (!may_queue(forward) ||
        (has_coordinator &&
         client_commit_backlog(thread->client) <= FEWEST_QUEUED_FOR_SUM / 2 * forward_commit_write(forward)))
        return;
    const BatchRange *range = &batch->ranges[0];
    const int64_t records = batch->records - (thread->shape.commits.after_record ? 1 : limit);
    const PartitionOffset reached = {range->partition, range->offsets.first + records};
    client_commit_in_bulk(thread->client, (OffsetList){1, &reached},
                          thread->shape.commits.after_record ? records : MAX(records / limit, 1));
    client_fold_next_commit(thread->client);
}
