#include "observe/records/drains.h"

#include <math.h>

void drains_init(Drains *drains, const Books *books)
{
    const int count = books->lineup->group_partition_count;
    *drains = (Drains){.books = books, .lapses = g_new(Lapse, (size_t)count)};
    for (int number = 0; number < count; number++)
        drains->lapses[number] = (Lapse){.since = NEVER};
}

void drains_clear(Drains *drains)
{
    g_free(drains->lapses);
}

static void leave_sample(Lapse *lapse, bool has_ended)
{
    SampleLapses *sample = g_steal_pointer(&lapse->sample);
    if (sample == NULL)
        return;
    const Micros length = lapse->until - lapse->sampled_since;
    const double length_s = micros_to_seconds(length);
    ++*(has_ended ? &sample->ended : &sample->cut_short);
    sample->longest = MAX(sample->longest, length);
    sample->seconds[0] += length_s;
    sample->seconds[1] += length_s * length_s;
    sample->seconds[2] += length_s * length_s * length_s;
}

static void end_lapse(Drains *drains, Lapse *lapse)
{
    if (lapse->since != NEVER)
        drains->longest = MAX(drains->longest, lapse->until - MAX(lapse->since, drains->books->counted_from));
    lapse->since = NEVER;
}

void drains_note_any_record(Drains *drains, int number, Micros arrival, Micros end, SampleLapses *sample)
{
    Lapse *lapse = &drains->lapses[number];
    if (end - arrival <= BEHIND_FROM) {
        if (arrival >= lapse->since) {
            leave_sample(lapse, true);
            end_lapse(drains, lapse);
        }
        return;
    }
    if (sample != lapse->sample) {
        leave_sample(lapse, false);
        lapse->sample = sample;
        lapse->sampled_since = arrival;
    }
    if (sample != NULL)
        sample->records++;
    lapse->since = MIN(lapse->since, arrival);
    lapse->until = end;
}

/* Where no record of the sample is in time, the lapse goes on through the skip. */
void drains_note_skip(Drains *drains, int number, int64_t first, Micros end, SampleLapses *sample,
                      int64_t sampled)
{
    Lapse *lapse = &drains->lapses[number];
    leave_sample(lapse, false);
    if (sample->first_skip_end == 0)
        sample->first_skip_end = end;
    sample->last_skip_end = end;
    if (sampled == 0 || sample->records < sampled) {
        end_lapse(drains, lapse);
        return;
    }
    if (lapse->since == NEVER)
        lapse->since = arrivals_time(drains->books->logs[number], first);
    lapse->until = end;
}

/* Long lapses fall off exponentially, as a queue's waits do. So e times as many records add a fixed time to
 * the longest, and that is about the deviation of the length of the lapse that a random moment lies in. */
Micros drains_estimate(const SampleLapses *sample, double scale, Micros worst)
{
    const Micros least = worst > BEHIND_FROM ? worst : 0;
    if (sample->ended == 0)
        return least;
    const double mean_s = sample->seconds[1] / sample->seconds[0];
    const double deviation_s = sqrt(fmax(sample->seconds[2] / sample->seconds[0] - mean_s * mean_s, 0));
    double longest_s = micros_to_seconds(sample->longest) + deviation_s * log1p(scale);
    /* Lapses that outlast the windows show their length only by how seldom one ends. */
    if (sample->cut_short > sample->ended)
        longest_s = fmax(longest_s, sample->seconds[0] / sample->ended * log1p(sample->ended * scale));
    const Micros most = sample->longest + sample->last_skip_end - sample->first_skip_end;
    return MAX(MIN(micros_round(longest_s * SECOND), most), least);
}

Micros drains_close(Drains *drains, int number, Micros oldest)
{
    Lapse *lapse = &drains->lapses[number];
    const Micros end = drains->books->lineup->duration;
    if (end - oldest > BEHIND_FROM)
        return end - MAX(MIN(lapse->since, oldest), drains->books->counted_from);
    end_lapse(drains, lapse);
    return 0;
}
