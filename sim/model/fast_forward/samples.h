/* The samples of a run, one for each steady state. Consumers in one state share a sample of played polls,
 * which stands for the records that any of them skips. The latencies themselves are kept by the observers,
 * which know a sample by its number. */
#pragma once

#include "model/client/commit_backlog.h"
#include "model/fast_forward/duty.h"

/* How a consumer that keeps up is running just now. */
typedef struct SteadyState {
    Duty duty;
    Queueing queueing;
    CommitFate fate;
    int partitions;
    int brokers;
    int pattern;      /* with even arrivals, the spread of its partitions, which decides how they bunch */
    bool varies;      /* some partition's rate follows a curve */
    double tolerance; /* such a rate counts as the same while it changes by less than this share */
} SteadyState;

enum {
    LEAST_SAMPLE = 200, /* records */
    PAUSE_RUNGS = 30,
};

/* Of records whose commits follow their batches (ages.h). */
typedef struct AgeSums {
    double records;
    double us;
    double us2;
} AgeSums;

/* A sample of steady running, or of one rung of the episodes that GC pauses make in it (pauses.h). */
typedef struct PollSample {
    SteadyState state; /* of the consumer that first needed it */

    /* The top shares of draws that are always played, and kept out of the sample (tails.h). */
    double rare_work;
    double rare_batch_cost;

    double earned;     /* the part of the full budget that its records call for */
    bool earns_budget; /* otherwise it has all of it */
    int first_alike;   /* an earlier sample of a state that differs only in its brokers, or NO_SAMPLE */

    /* These count records. */
    int64_t budget;      /* to be sampled, as things stand */
    int64_t full_budget; /* what the budget grows to, as records are skipped */
    int64_t sampled;
    int64_t promised; /* by windows that are open */
    double skipped;
    double foreseen; /* that it has stood for, or will if no skip or window is interrupted */
    double in_run;   /* that the whole run writes to its topics */

    int64_t batches;         /* only where the batch cost varies */
    AgeSums ages;            /* with some that it has taken over from a like sample */
    double away_us;          /* the lengths of the sample's batches, summed */
    double away_squared_us2; /* the squares of those lengths, summed */

    int64_t commits; /* that were not waited for (commit_flow.h) */

    bool is_of_episodes;
    int of_episodes[PAUSE_RUNGS]; /* the samples of its rungs, or NO_SAMPLE */
    double age_in_episodes_us;    /* what skipped episodes have added to the ages at commit, summed */

    /* These count episodes. */
    int64_t met; /* by a steady sample, those of all its rungs */
    int64_t played;
    int64_t overran; /* the consumer had not caught up at their end */
    double wanted;   /* to be played, if all that are met were of this rung */
} PollSample;

typedef struct PollSamples {
    GArray *all;
    int of_episodes;     /* how many of them */
    GHashTable *by_kind; /* from a hash of a steady state's kind to a GArray of numbers */
    double size_factor;  /* by which every sample is larger than the percentiles need */
} PollSamples;

void samples_init(PollSamples *samples);
void samples_clear(PollSamples *samples);

/* The number of a sample whose state is close enough, made if need be; NO_SAMPLE when there are too many. */
int samples_find(PollSamples *samples, const SteadyState *state);

/* Counts an episode of pauses in the `steady` sample's state. Returns the sample of its rung, made if need
 * be; NO_SAMPLE when there are too many. */
int samples_meet_episode(PollSamples *samples, int steady, int rung, Micros peak);

/* Whether the sample of that rung cannot yet stand for an episode. */
bool samples_need_episode(const PollSamples *samples, int steady, int of_rung);

/* The share by which a rate that follows a curve may change before the consumer is in another state. */
double samples_rate_tolerance(const Queueing *queueing);

/* Has the full budget be at least so many records. */
void sample_raise_budget(PollSample *sample, int64_t records);

/* The sample is to stand for so much more of one consumer's time, or less. That may change its budget. */
void samples_foresee(PollSamples *samples, int number, Micros time);

/* Whether its ages span some times the memory of the queue. */
bool sample_knows_ages(const PollSample *sample);

static inline double sample_mean_age_us(const PollSample *sample)
{
    return sample->ages.records > 0 ? sample->ages.us / sample->ages.records : 0;
}

/* The pointer is good until another sample is made. */
static inline PollSample *samples_get(const PollSamples *samples, int number)
{
    return &g_array_index(samples->all, PollSample, number);
}

static inline bool sample_needs_more(const PollSample *sample)
{
    return sample->sampled + sample->promised < sample->budget;
}
