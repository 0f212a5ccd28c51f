#include "observe/records/step_latencies.h"

#include "engine/histogram.h"

#include <math.h>
#include <string.h>

/* A series has too many steps for a Histogram each, so so many of its buckets make one here. */
enum { BUCKETS_MERGED = 4 };

/* Only the buckets from the least latency to the greatest are kept. All zeros is empty. */
typedef struct SlimHistogram {
    double *weights;
    int first;
    int count;
    double records;
    double sum_us;
    Micros greatest;
} SlimHistogram;

typedef struct SkippedShare {
    int sample;
    float records;
} SkippedShare;

struct StepLatencies {
    int steps;
    SlimHistogram *played; /* by step */
    GArray **skipped;      /* of SkippedShare, by step; NULL where there is none */
    GArray *samples;       /* of SlimHistogram, by their numbers */
};

StepLatencies *step_latencies_new(int steps)
{
    StepLatencies *latencies = g_new(StepLatencies, 1);
    *latencies = (StepLatencies){steps, g_new0(SlimHistogram, (size_t)steps), g_new0(GArray *, (size_t)steps),
                                 g_array_new(FALSE, TRUE, sizeof(SlimHistogram))};
    return latencies;
}

static void slim_reach(SlimHistogram *slim, int bucket)
{
    if (bucket >= slim->first && bucket < slim->first + slim->count)
        return;
    const int first = slim->count > 0 ? MIN(slim->first, bucket) : bucket;
    const int count = MAX(slim->first + slim->count, bucket + 1) - first;
    double *weights = g_new0(double, (size_t)count);
    if (slim->count > 0)
        memcpy(weights + (slim->first - first), slim->weights, (size_t)slim->count * sizeof *weights);
    g_free(slim->weights);
    slim->weights = weights;
    slim->first = first;
    slim->count = count;
}

static void slim_add(SlimHistogram *slim, Micros latency, double records)
{
    const int bucket = histogram_bucket_of(MAX(latency, 0)) / BUCKETS_MERGED;
    slim_reach(slim, bucket);
    slim->weights[bucket - slim->first] += records;
    slim->records += records;
    slim->sum_us += records * (double)latency;
    slim->greatest = MAX(slim->greatest, latency);
}

static Micros middle_of_bucket(int bucket)
{
    const int fine = bucket * BUCKETS_MERGED + BUCKETS_MERGED / 2;
    const int shift = MAX((fine >> HISTOGRAM_PRECISION_BITS) - 1, 0);
    return (Micros)(fine - (shift << HISTOGRAM_PRECISION_BITS)) << shift;
}

static Micros slim_quantile(const SlimHistogram *slim, double share)
{
    double below = slim->weights[0];
    int place = 0;
    while (place + 1 < slim->count && below < share * slim->records)
        below += slim->weights[++place];
    return MIN(middle_of_bucket(slim->first + place), slim->greatest);
}

static SlimHistogram *slim_sample(StepLatencies *latencies, int sample)
{
    if ((guint)sample >= latencies->samples->len)
        g_array_set_size(latencies->samples, (guint)sample + 1);
    return &g_array_index(latencies->samples, SlimHistogram, sample);
}

void step_latencies_add(StepLatencies *latencies, int step, Micros latency, double records)
{
    slim_add(&latencies->played[step], latency, records);
}

void step_latencies_add_to_sample(StepLatencies *latencies, int sample, Micros latency)
{
    slim_add(slim_sample(latencies, sample), latency, 1);
}

void step_latencies_add_skipped(StepLatencies *latencies, int step, int sample, double records)
{
    if (latencies->skipped[step] == NULL)
        latencies->skipped[step] = g_array_new(FALSE, FALSE, sizeof(SkippedShare));
    GArray *shares = latencies->skipped[step];
    for (guint i = shares->len; i-- > 0;) {
        if (g_array_index(shares, SkippedShare, i).sample == sample) {
            g_array_index(shares, SkippedShare, i).records += (float)records;
            return;
        }
    }
    g_array_append_vals(shares, &(SkippedShare){sample, (float)records}, 1);
}

Micros step_latencies_sample_mean(StepLatencies *latencies, int sample)
{
    const SlimHistogram *slim = slim_sample(latencies, sample);
    return slim->records > 0 ? micros_round(slim->sum_us / slim->records) : 0;
}

static void slim_merge(SlimHistogram *into, const SlimHistogram *sample, double records)
{
    if (sample->records == 0)
        return;
    slim_reach(into, sample->first);
    slim_reach(into, sample->first + sample->count - 1);
    for (int i = 0; i < sample->count; i++)
        into->weights[sample->first + i - into->first] += sample->weights[i] * (records / sample->records);
    into->records += records;
    into->greatest = MAX(into->greatest, sample->greatest);
}

/* A step may have far fewer records than its samples have, so the worst of those that were skipped is taken
 * to be the latency that one of them would pass. */
static StepLatency read_step(StepLatencies *latencies, int step)
{
    SlimHistogram *slim = &latencies->played[step];
    const GArray *shares = latencies->skipped[step];
    const Micros worst_played = slim->greatest;
    for (guint i = 0; shares != NULL && i < shares->len; i++) {
        const SkippedShare share = g_array_index(shares, SkippedShare, i);
        slim_merge(slim, slim_sample(latencies, share.sample), (double)share.records);
    }
    if (slim->records == 0)
        return (StepLatency){(double)NAN, (double)NAN, (double)NAN};
    const Micros worst = MAX(worst_played, slim_quantile(slim, 1 - 0.5 / fmax(slim->records, 1)));
    return (StepLatency){micros_to_seconds(MIN(slim_quantile(slim, 0.5), worst)),
                         micros_to_seconds(MIN(slim_quantile(slim, 0.99), worst)), micros_to_seconds(worst)};
}

void step_latencies_finish(StepLatencies *latencies, SeriesPoint *points)
{
    for (int step = 0; step < latencies->steps; step++) {
        points[step].latency = read_step(latencies, step);
        g_free(latencies->played[step].weights);
        g_clear_pointer(&latencies->skipped[step], g_array_unref);
    }
    for (guint i = 0; i < latencies->samples->len; i++)
        g_free(g_array_index(latencies->samples, SlimHistogram, i).weights);
    g_array_unref(latencies->samples);
    g_free(latencies->played);
    g_free((void *)latencies->skipped);
    g_free(latencies);
}
