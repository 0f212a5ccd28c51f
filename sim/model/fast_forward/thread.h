/* Short ways to ask about the thread that a FastForward serves, for the files of this folder. */
#pragma once

#include "model/client/skip.h"
#include "model/fast_forward/fast_forward.h"

static inline Engine *forward_engine(const FastForward *forward)
{
    return forward->thread.world->engine;
}

static inline Micros forward_now(const FastForward *forward)
{
    return forward_engine(forward)->now;
}

static inline ThreadConditions forward_conditions(const FastForward *forward)
{
    return forward->thread.conditions(forward->thread.app);
}

static inline Arrivals *forward_log(const FastForward *forward, int partition)
{
    return &forward->thread.world->logs[partition];
}

static inline Reading forward_reading(const FastForward *forward, int partition)
{
    return (Reading){forward->thread.group, partition,
                     scenario_work_of(forward->thread.world->scenario, forward->thread.spec, partition)};
}

/* The pointer is good until another sample is made. */
static inline PollSample *forward_sample(const FastForward *forward)
{
    return samples_get(forward->thread.samples, forward->sample);
}

/* Polls are played for this long before a fault or a pause. */
static inline Micros forward_whole_lead_in(const FastForward *forward)
{
    enum { LEAD_IN_WAITS = 4 };
    return (LEAD_IN_WAITS - 1) * forward->usual_wait + forward->lead_in;
}

/* Whether a batch's commit follows straight on its work, so that a sample can measure the age of both. */
static inline bool forward_commits_each_batch(const FastForward *forward)
{
    return !forward->thread.shape.polls_while_working && forward->thread.shape.commits.after_batch;
}

/* Whether the application would send commits during a skip. */
static inline bool forward_leaves_out_commits(const FastForward *forward)
{
    return !forward->thread.spec->settings.auto_commit && !forward->thread.shape.commits.is_always_played;
}

/* When the loop has something to do that only a played poll leads to. It may be in the past. */
static inline Micros forward_next_duty(const FastForward *forward)
{
    const ForwardedThread *thread = &forward->thread;
    return thread->held->next_duty != NULL ? thread->held->next_duty(thread->loop) : NEVER;
}

static inline Micros forward_commit_write(const FastForward *forward)
{
    return client_commit_round_trip(forward->thread.client) - 2 * forward->thread.link->latency;
}

/* The thread's duty as it stands, without its traffic. */
static inline Duty forward_duty(const FastForward *forward, double slow_factor)
{
    const ForwardedThread *thread = &forward->thread;
    return (Duty){.scenario = thread->world->scenario,
                  .spec = thread->spec,
                  .shape = thread->shape,
                  .slow_factor = slow_factor,
                  .latency = thread->link->latency,
                  .commit_write = forward_commit_write(forward)};
}
