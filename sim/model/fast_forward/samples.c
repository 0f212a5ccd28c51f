#include "model/fast_forward/samples.h"

#include "model/fast_forward/tails.h"
#include "trace/trace.h"

#include <math.h>

enum {
    MOST_SAMPLES = 16000, /* each takes about 4 KB, most of it in the observers */
    BASE_BUDGET = 3000,   /* records at no load: some 30 of them lie above the p99 */
    BUDGET_PARTS = 8,
    LEAST_BUDGET_PARTS = 64, /* one part spans some 10 times the memory of the queue */
    FEW_RECORDS = 1000,
    PARTS_FOR_AGES = 128,
    FEWEST_SAMPLED_CYCLES = 400, /* the records of one batch wait together, and so count as few */
    MOST_EPISODE_SAMPLES = 4000,
    FEWEST_EPISODES = 16,      /* of each rung */
    EPISODES_FOR_SPREAD = 400, /* the share of an episode's records that wait long varies by about 40% */
    HELD_UP_RECORDS = 3000,    /* that arrive in the sampled pauses, which matters where few do in each */
    EPISODES_PER_OVERRUN = 8,
};

#define RATE_TOLERANCE 0.04
#define HEADROOM_TOLERANCE 0.04
#define WIDEST_TOLERANCE 0.25
#define NEAR_FOR_AGES 0.25

void samples_init(PollSamples *samples)
{
    *samples =
        (PollSamples){.size_factor = 1,
                      .all = g_array_new(FALSE, FALSE, sizeof(PollSample)),
                      .by_kind = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
}

void samples_clear(PollSamples *samples)
{
    g_array_unref(samples->all);
    g_hash_table_unref(samples->by_kind);
}

/* Records that seldom meet one another wait much the same at any rate. */
double samples_rate_tolerance(const Queueing *queueing)
{
    const double load = queueing->load;
    const double for_queueing = HEADROOM_TOLERANCE * (1 - load) / MAX(load, 0.01);
    const double for_batching =
        RATE_TOLERANCE / CLAMP(queueing->cycle_records, RATE_TOLERANCE / WIDEST_TOLERANCE, 1);
    return MIN(for_queueing, for_batching);
}

/* Consumers of one entry may hold different mixes of topics that differ in their work. */
static bool has_like_mix(const SteadyState *a, const SteadyState *b)
{
    return a->duty.spec->work_by_topic == NULL || (fabs(duty_work_us(&a->duty) - duty_work_us(&b->duty)) <=
                                                       RATE_TOLERANCE * duty_work_us(&a->duty) &&
                                                   fabs(a->queueing.variation - b->queueing.variation) <=
                                                       RATE_TOLERANCE * (1 + a->queueing.variation));
}

/* The number of brokers is left to the caller. */
static bool is_same_kind(const PollSample *sample, const SteadyState *b)
{
    const SteadyState *a = &sample->state;
    return a->partitions == b->partitions && a->duty.spec->first_alike == b->duty.spec->first_alike &&
           a->pattern == b->pattern && a->varies == b->varies && has_like_mix(a, b) && a->fate == b->fate;
}

/* The numbers of the steady samples that may be of the state's kind, in rising order. */
static GArray *likely_kin(PollSamples *samples, const SteadyState *state)
{
    const uint64_t entry = random_bits((uintptr_t)state->duty.spec->first_alike, (uint64_t)state->pattern);
    void *key = GUINT_TO_POINTER((guint)random_bits(entry, (uint64_t)state->partitions));
    GArray *kin = g_hash_table_lookup(samples->by_kind, key);
    if (kin == NULL) {
        kin = g_array_new(FALSE, FALSE, sizeof(int));
        g_hash_table_insert(samples->by_kind, key, kin);
    }
    return kin;
}

static int find_first(const PollSamples *samples, const GArray *kin, const SteadyState *state,
                      bool any_brokers)
{
    for (guint i = 0; i < kin->len; i++) {
        const int number = g_array_index(kin, int, i);
        const SteadyState *known = &samples_get(samples, number)->state;
        if ((any_brokers || known->brokers == state->brokers) &&
            is_same_kind(samples_get(samples, number), state) &&
            fabs(known->duty.rate - state->duty.rate) <= RATE_TOLERANCE * known->duty.rate &&
            fabs(known->queueing.load - state->queueing.load) <=
                HEADROOM_TOLERANCE * MIN(known->queueing.load, 1 - known->queueing.load))
            return number;
    }
    return NO_SAMPLE;
}

/* A curve makes a ladder of samples, and the rate will drift further, so the nearest rung is the best. */
static int find_nearest(const PollSamples *samples, const GArray *kin, const SteadyState *state)
{
    int nearest = NO_SAMPLE;
    double least = state->tolerance * state->duty.rate;
    for (guint i = 0; i < kin->len; i++) {
        const int number = g_array_index(kin, int, i);
        const SteadyState *known = &samples_get(samples, number)->state;
        const double distance = fabs(known->duty.rate - state->duty.rate);
        if (distance <= least && known->brokers == state->brokers &&
            is_same_kind(samples_get(samples, number), state) &&
            fabs(known->queueing.load - state->queueing.load) <=
                HEADROOM_TOLERANCE * (1 - known->queueing.load)) {
            nearest = number;
            least = distance;
        }
    }
    return nearest;
}

/* The worst latency is estimated from each sample alone. That needs fewer records where others are like it.
 */
static void set_budget(PollSample *sample)
{
    const double full = (double)sample->full_budget;
    const bool has_neighbours = sample->state.varies || sample->first_alike != NO_SAMPLE;
    const double least = has_neighbours
                             ? fmax(full / LEAST_BUDGET_PARTS, fmin(full / BUDGET_PARTS, FEW_RECORDS))
                             : full / BUDGET_PARTS;
    sample->budget = (int64_t)CLAMP(full * sample->earned, least, full);
}

/* The samples of a run are pooled in the end. If each had the share of its budget that it has of the
 * records, the share of all records above some latency would be as sure as from one whole sample. Each has
 * several times that, since a percentile that lies between two of them moves further. Samples that differ
 * only in their brokers have the same tail to within a round trip, and need no such margin. */
void samples_foresee(PollSamples *samples, int number, Micros time)
{
    PollSample *sample = samples_get(samples, number);
    sample->foreseen += sample->state.duty.rate * micros_to_seconds(time);
    if (!sample->earns_budget)
        return;
    sample->earned = BUDGET_PARTS * sample->foreseen / (1 + sample->in_run);
    if (sample->first_alike != NO_SAMPLE)
        sample->earned =
            fmin(sample->earned, sample->foreseen / (1 + sample->foreseen +
                                                     samples_get(samples, sample->first_alike)->foreseen));
    set_budget(sample);
}

void sample_raise_budget(PollSample *sample, int64_t records)
{
    sample->full_budget = MAX(sample->full_budget, records);
    set_budget(sample);
}

bool sample_knows_ages(const PollSample *sample)
{
    return sample->ages.records * PARTS_FOR_AGES >= (double)sample->full_budget;
}

/* A new sample begins with the ages of the nearest of its kind, in proportion to their usual waits. They
 * count for so little that its own soon outweigh them. */
static AgeSums ages_of_nearest(const PollSamples *samples, const GArray *kin, const PollSample *sample)
{
    AgeSums ages = {0};
    double least = NEAR_FOR_AGES;
    for (guint i = 0; i < kin->len; i++) {
        const PollSample *known = samples_get(samples, g_array_index(kin, int, i));
        const double longer =
            (double)sample->state.queueing.usual_wait / (double)known->state.queueing.usual_wait;
        const double distance = fabs(longer - 1) + fabs(sample->state.duty.rate / known->state.duty.rate - 1);
        if (distance < least && known->ages.records > 0 && is_same_kind(known, &sample->state)) {
            const double part = fmin((double)sample->full_budget / BUDGET_PARTS / known->ages.records, 1);
            ages = (AgeSums){part * known->ages.records, part * known->ages.us * longer,
                             part * known->ages.us2 * longer * longer};
            least = distance;
        }
    }
    return ages;
}

/* A queue forgets its state in about 1 / (1 - load)^2 records, so that many count as one observation. */
static TailSetting setting_of_work(const SteadyState *state)
{
    const Duty *duty = &state->duty;
    const double headroom = 1 - state->queueing.load;
    const double rate_per_us = duty->rate / (double)SECOND;
    const double usual_wait_us = (double)state->queueing.usual_wait;
    return (TailSetting){.draws = duty_run_records(duty->scenario, duty->spec),
                         .draws_per_us = rate_per_us,
                         .records_per_us = rate_per_us,
                         .slow_factor = duty->slow_factor,
                         .headroom = headroom,
                         .delays_others = !duty->shape.polls_while_working,
                         .usual_wait_us = usual_wait_us,
                         .even_sample = BASE_BUDGET / (headroom * headroom),
                         .adds_to_queueing = true,
                         .longest_common_us = (double)duty_longest_harmless(duty),
                         .samples = state->varies ? BUDGET_PARTS : 1};
}

/* A batch's cost is drawn once a cycle, and a cycle begins when the last is done and a record has come. */
static TailSetting setting_of_batch_cost(const SteadyState *state)
{
    const Duty *duty = &state->duty;
    TailSetting setting = setting_of_work(state);
    const double cycle_us = (double)duty_poll_overhead(duty) / setting.headroom;
    const double batch_records =
        CLAMP(setting.records_per_us * cycle_us, 1, (double)duty->spec->settings.max_poll_records);
    setting.draws /= batch_records;
    setting.draws_per_us /= batch_records;
    setting.delays_others = true;
    /* Larger batches make up for a long one, unless they are full already. */
    setting.adds_to_queueing = 4 * batch_records > (double)duty->spec->settings.max_poll_records;
    return setting;
}

/* Among topics that differ, the sample must also hold enough of the records of a rare, slow one. */
static TailPlan plan_for_work(const SteadyState *state, const TailSetting *setting)
{
    const ConsumerSpec *spec = state->duty.spec;
    TailPlan plan = {
        .sample = spec->work_by_topic != NULL ? setting->even_sample * (1 + state->queueing.variation) : 0};
    for (int i = 0; i < work_distribution_count(spec); i++) {
        const TailPlan own = tail_plan(work_distribution_at(spec, i), setting);
        plan.rare_share = fmax(plan.rare_share, own.rare_share);
        plan.sample = fmax(plan.sample, own.sample);
    }
    return plan;
}

static PollSample new_sample(const SteadyState *state, double size_factor, int first_alike)
{
    /* Whether commits queue up must be known well, however few records the sample stands for. */
    const bool earns_budget = state->varies || first_alike != NO_SAMPLE || state->fate == COMMITS_REFUSED ||
                              !state->duty.measures_commits;
    const ConsumerSpec *spec = state->duty.spec;
    const TailSetting of_work = setting_of_work(state);
    const TailSetting of_batch_cost = setting_of_batch_cost(state);
    const TailPlan work = plan_for_work(state, &of_work);
    const TailPlan batch_cost = tail_plan(&spec->batch_cost, &of_batch_cost);
    const double for_batching = FEWEST_SAMPLED_CYCLES * state->queueing.cycle_records;
    const int64_t budget =
        (int64_t)fmin(size_factor * fmax(fmax(work.sample, batch_cost.sample), for_batching), 1e15);
    PollSample sample = {.state = *state,
                         .rare_work = work.rare_share,
                         .rare_batch_cost = batch_cost.rare_share,
                         .earns_budget = earns_budget,
                         .first_alike = first_alike,
                         .full_budget = budget,
                         .budget = budget,
                         .earned = earns_budget ? 0 : 1,
                         .in_run = of_work.draws};
    for (int rung = 0; rung < PAUSE_RUNGS; rung++)
        sample.of_episodes[rung] = NO_SAMPLE;
    set_budget(&sample);
    return sample;
}

int samples_find(PollSamples *samples, const SteadyState *state)
{
    GArray *kin = likely_kin(samples, state);
    const int found =
        state->varies ? find_nearest(samples, kin, state) : find_first(samples, kin, state, false);
    if (found != NO_SAMPLE || (int)samples->all->len - samples->of_episodes == MOST_SAMPLES)
        return found;
    const int first_alike = state->varies ? NO_SAMPLE : find_first(samples, kin, state, true);
    PollSample sample = new_sample(state, samples->size_factor, first_alike);
    sample.ages = ages_of_nearest(samples, kin, &sample);
    const int number = (int)samples->all->len;
    g_array_append_val(samples->all, sample);
    g_array_append_val(kin, number);
    return number;
}

static PollSample new_episode_sample(const PollSample *steady, Micros peak)
{
    const double held_up = steady->state.duty.rate * micros_to_seconds(peak);
    return (PollSample){.state = steady->state,
                        .rare_work = steady->rare_work,
                        .rare_batch_cost = steady->rare_batch_cost,
                        .is_of_episodes = true,
                        .wanted = EPISODES_FOR_SPREAD + HELD_UP_RECORDS / fmax(held_up, 1)};
}

int samples_meet_episode(PollSamples *samples, int steady, int rung, Micros peak)
{
    int number = samples_get(samples, steady)->of_episodes[rung];
    if (number == NO_SAMPLE) {
        if (samples->of_episodes == MOST_EPISODE_SAMPLES)
            return NO_SAMPLE;
        const PollSample sample = new_episode_sample(samples_get(samples, steady), peak);
        number = samples_get(samples, steady)->of_episodes[rung] = (int)samples->all->len;
        g_array_append_val(samples->all, sample);
        samples->of_episodes++;
    }
    samples_get(samples, steady)->met++;
    samples_get(samples, number)->met++;
    return number;
}

/* Each rung has its share of what is wanted, which under a curve grows as the steady sample's budget does. */
bool samples_need_episode(const PollSamples *samples, int steady, int of_rung)
{
    const PollSample *all = samples_get(samples, steady);
    const PollSample *rung = samples_get(samples, of_rung);
    const double share =
        (double)rung->met / (double)all->met * (double)all->budget / (double)all->full_budget;
    return (double)rung->played < FEWEST_EPISODES + share * rung->wanted * samples->size_factor ||
           rung->sampled < LEAST_SAMPLE || rung->overran * EPISODES_PER_OVERRUN > rung->played;
}
