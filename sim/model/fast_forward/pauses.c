#include "model/fast_forward/pauses.h"

#include "model/fast_forward/thread.h"

#include <math.h>

#define HIGHEST_BRIEF_PEAK (500 * MILLISECOND)
#define LONGEST_EPISODE (5 * SECOND)

enum {
    ABSORBED_PARTS = 16, /* of the usual wait */
    HEADROOM_PARTS = 4,  /* brief pauses may take one such part */
    MOST_PAUSES_IN_EPISODE = 32,
    MOST_PAUSES_SEARCHED = 256, /* at a time, for one that is not absorbed */
    RUNGS_PER_DOUBLING = 3,
    DEVIATIONS_TO_CATCH_UP = 3,
};

static const PauseEpisode NO_EPISODE = {.start = NEVER, .end = NEVER};

void pauses_init(PauseWatch *watch, int kinds)
{
    *watch = (PauseWatch){.ahead = g_new(GcSeries, (size_t)kinds),
                          .absorbed = -1,
                          .next = NO_EPISODE,
                          .awaited = NO_SAMPLE,
                          .passing = NO_EPISODE,
                          .counted_until = NEVER,
                          .owed_by = NO_SAMPLE,
                          .owed = g_new0(double, kinds > 0 ? PAUSE_RUNGS : 0)};
}

void pauses_clear(PauseWatch *watch)
{
    g_free(watch->ahead);
    g_free(watch->owed);
}

static GcSeries *soonest_series(const FastForward *forward)
{
    GcSeries *soonest = forward->pauses.ahead;
    for (int i = 1; i < forward->thread.spec->gc_count; i++)
        if (forward->pauses.ahead[i].next < soonest->next)
            soonest = &forward->pauses.ahead[i];
    return soonest;
}

/* The time in which a consumer works off a delay is that of a random walk with a drift. */
static Micros time_to_catch_up(const FastForward *forward, double behind_us)
{
    const Queueing *queueing = &forward_sample(forward)->state.queueing;
    const double headroom = forward->pauses.headroom;
    const double work_us = behind_us * (1 - headroom);
    const double deviation_us = sqrt(work_us * queueing->burst_us / headroom) / headroom;
    return micros_round(work_us / headroom + DEVIATIONS_TO_CATCH_UP * deviation_us) + queueing->usual_wait;
}

/* Adds the pauses that come before the consumer has caught up, or too soon after that for a lead-in. */
static PauseEpisode follow_episode(FastForward *forward, Micros start, Micros length)
{
    const PauseWatch *watch = &forward->pauses;
    PauseEpisode episode = {.start = start, .end = start + length, .peak = length};
    if (watch->headroom == 0 || length > HIGHEST_BRIEF_PEAK)
        return episode;
    double behind_us = (double)length;
    Micros thaw = start + length;
    episode.end = thaw + time_to_catch_up(forward, behind_us);
    for (int count = 1; soonest_series(forward)->next <= episode.end + forward_whole_lead_in(forward);) {
        GcSeries *series = soonest_series(forward);
        const Micros at = series->next;
        length = gc_series_take(series);
        if (length <= watch->absorbed)
            continue;
        const double made_up_us = (double)MAX(at - thaw, 0) * watch->headroom / (1 - watch->headroom);
        behind_us = fmax(behind_us - made_up_us, 0) + (double)MAX(at + length - MAX(at, thaw), 0);
        thaw = MAX(thaw, at + length);
        episode.peak = MAX(episode.peak, micros_round(behind_us));
        episode.end = MAX(episode.end, thaw + time_to_catch_up(forward, behind_us));
        if (++count > MOST_PAUSES_IN_EPISODE || episode.end - start > LONGEST_EPISODE)
            return episode;
    }
    const SteadyState *state = &forward_sample(forward)->state;
    episode.is_brief = episode.peak <= HIGHEST_BRIEF_PEAK && episode.end - start <= LONGEST_EPISODE &&
                       duty_rides_out(&state->duty, &state->queueing, episode.peak);
    return episode;
}

static PauseEpisode find_episode(FastForward *forward)
{
    for (int searched = 0;; searched++) {
        GcSeries *series = soonest_series(forward);
        const Micros at = series->next;
        if (at >= forward->thread.world->scenario->duration)
            return NO_EPISODE;
        if (searched == MOST_PAUSES_SEARCHED)
            return (PauseEpisode){.start = at, .end = at};
        const Micros length = gc_series_take(series);
        if (length > forward->pauses.absorbed)
            return follow_episode(forward, at, length);
    }
}

/* Pauses that take much of the headroom make another steady state than the load says. */
static double headroom_beside_pauses(const SteadyState *state)
{
    const ConsumerSpec *spec = state->duty.spec;
    const double headroom = fmin(1 - state->queueing.load, 0.99);
    double paused = 0;
    for (int kind = 0; kind < spec->gc_count; kind++) {
        const GcSpec *gc = &spec->gc[kind];
        if (gc->pause.mean_us <= (double)HIGHEST_BRIEF_PEAK)
            paused += gc->pause.mean_us / (gc->pause.mean_us + gc->every.mean_us);
    }
    return paused <= headroom / HEADROOM_PARTS ? headroom - paused : 0;
}

static void count_passing(PauseWatch *watch, Micros now)
{
    const Micros until = MIN(now, watch->passing.end);
    if (until <= watch->counted_until)
        return;
    watch->owed[watch->passing_rung] += watch->rate * micros_to_seconds(until - watch->counted_until);
    watch->counted_until = until;
}

void pauses_foresee(FastForward *forward, const SteadyState *state)
{
    PauseWatch *watch = &forward->pauses;
    const int kinds = forward->thread.spec->gc_count;
    if (kinds == 0)
        return;
    /* All who share a sample must absorb the same pauses. */
    const SteadyState *shared = &forward_sample(forward)->state;
    const Micros absorbed = shared->queueing.usual_wait / ABSORBED_PARTS;
    watch->headroom = headroom_beside_pauses(shared);
    watch->absorbed =
        watch->headroom > 0 && duty_rides_out(&shared->duty, &shared->queueing, absorbed) ? absorbed : -1;
    watch->rate = state->duty.rate;
    watch->awaited = NO_SAMPLE;
    watch->passing = NO_EPISODE;
    watch->counted_until = NEVER;
    for (int rung = 0; watch->owed_by != forward->sample && rung < PAUSE_RUNGS; rung++)
        watch->owed[rung] = 0;
    watch->owed_by = forward->sample;
    const GcSeries *series = forward_conditions(forward).gc;
    for (int i = 0; i < kinds; i++) {
        const Distribution *pause = &series[i].spec->pause;
        watch->ahead[i] = series[i];
        if (pause->kind == DISTRIBUTION_CONSTANT && pause->mean_us <= (double)watch->absorbed)
            watch->ahead[i].next = NEVER;
    }
    watch->next = find_episode(forward);
}

Micros pauses_decision_due(const FastForward *forward)
{
    const Micros start = forward->pauses.next.start;
    return start == NEVER ? NEVER : start - forward_whole_lead_in(forward);
}

static int rung_of(Micros peak)
{
    const double doublings = log2((double)HIGHEST_BRIEF_PEAK / (double)peak);
    return (int)fmin(RUNGS_PER_DOUBLING * doublings, PAUSE_RUNGS - 1);
}

bool pauses_pass_next(FastForward *forward)
{
    PauseWatch *watch = &forward->pauses;
    const PauseEpisode episode = watch->next;
    if (episode.end == episode.start && episode.peak == 0 && watch->absorbed >= 0) {
        watch->next = find_episode(forward);
        return true;
    }
    if (!episode.is_brief || episode.end > forward->end.due)
        return false;
    const int rung = rung_of(episode.peak);
    const int sample = samples_meet_episode(forward->thread.samples, forward->sample, rung, episode.peak);
    if (sample == NO_SAMPLE)
        return false;
    if (samples_need_episode(forward->thread.samples, forward->sample, sample)) {
        watch->awaited = sample;
        return false;
    }
    if (forward->mode != POLLS_SKIPPED)
        return false;
    SIM_ASSERT(forward_engine(forward),
               watch->passing.start == NEVER || watch->passing.end <= forward_now(forward));
    count_passing(watch, forward_now(forward));
    watch->passing = episode;
    watch->passing_rung = rung;
    watch->counted_until = episode.start;
    watch->next = find_episode(forward);
    return true;
}

bool pauses_let_pass(const FastForward *forward)
{
    const PauseWatch *watch = &forward->pauses;
    const Micros now = forward_now(forward);
    const Micros thaw = forward->thread.link->pause.closed_until;
    return thaw - now <= watch->absorbed ||
           (forward->mode != POLLS_PLAYED && now >= watch->passing.start && thaw <= watch->passing.end);
}

static void report_on_sample(FastForward *forward, int sample, BatchRange range)
{
    const ForwardedThread *thread = &forward->thread;
    const TraceRecords records = {.kind = RECORDS_SKIPPED,
                                  .group = thread->group,
                                  .consumer = thread->consumer,
                                  .partition = range.partition,
                                  .range = range.offsets,
                                  .last_end = forward_now(forward),
                                  .sample = sample,
                                  .follows_pause = sample != forward->sample};
    thread->world->sink.records(thread->world->sink.context, &records);
}

/* A skipped record has no time of its own, so it matters only how many go to each sample. */
void pauses_report_skipped(FastForward *forward, BatchRange range)
{
    PauseWatch *watch = &forward->pauses;
    PollSample *steady = forward_sample(forward);
    OffsetRange *rest = &range.offsets;
    count_passing(watch, forward_now(forward));
    for (int rung = 0; watch->owed != NULL && rung < PAUSE_RUNGS; rung++) {
        const int64_t count = MIN((int64_t)(watch->owed[rung] + 0.5), rest->end - rest->first);
        if (count <= 0)
            continue;
        const int sample = steady->of_episodes[rung];
        report_on_sample(forward, sample, (BatchRange){range.partition, {rest->first, rest->first + count}});
        steady->age_in_episodes_us +=
            (double)count *
            (sample_mean_age_us(samples_get(forward->thread.samples, sample)) - sample_mean_age_us(steady));
        watch->owed[rung] -= (double)count;
        rest->first += count;
    }
    if (rest->first < rest->end)
        report_on_sample(forward, forward->sample, range);
}

double pauses_added_age_us(const PollSample *steady)
{
    return steady->skipped > 0 ? fmax(steady->age_in_episodes_us / steady->skipped, 0) : 0;
}
