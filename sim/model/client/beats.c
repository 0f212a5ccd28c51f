#include "model/client/beats.h"

#include "model/jitter.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

enum {
    BEATS_IN_A_ROW = 256, /* enough for their total lateness to be normal */
    BEATS_WALKED = 3,     /* at the end, so that the last two are known one by one */
};

static Micros lateness_of(const Engine *engine, const Timer *timer, Micros due)
{
    return timer->noise_key != 0 ? engine->noise->lateness(timer, due) : 0;
}

static Micros sending_time(const Beats *beats, const Engine *engine, BeatKind kind)
{
    const Beat *beat = &beats->of[kind];
    if (beat->due == NEVER)
        return NEVER;
    const Micros due = kind == BEAT_HEARTBEAT && beats->next_look != NULL
                           ? beats->next_look(beats->context, beat->due)
                           : beat->due;
    const Micros own = lateness_of(engine, beat->timer, due);
    const Micros rivals = beat->rival != NULL ? lateness_of(engine, beat->rival, due) : own;
    return due + MIN(own, rivals);
}

static void pass_noisy_rows(Beat *beat, Micros limit)
{
    const JitterSpread late = jitter_spread_of_first(JITTER_CLIENT_TIMER, beat->rival != NULL ? 2 : 1);
    const RandomKey key = random_bits(beat->timer->noise_key, (uint64_t)beat->period);
    for (;;) {
        const double deviate = gsl_cdf_ugaussian_Pinv(random_uniform(key, (uint64_t)beat->due));
        const double total_us =
            BEATS_IN_A_ROW * late.mean_us + deviate * sqrt(BEATS_IN_A_ROW * late.variance_us2);
        const Micros due = beat->due + BEATS_IN_A_ROW * beat->period + micros_round(fmax(total_us, 0));
        if (due > limit)
            return;
        beat->due = due;
        beat->count += BEATS_IN_A_ROW;
    }
}

static void pass_rows(Beat *beat, Micros time)
{
    const Micros limit = time - BEATS_WALKED * beat->period;
    if (beat->due >= limit)
        return;
    if (beat->timer->noise_key == 0 || beat->keeps_beat) {
        beat->count = (limit - beat->due) / beat->period;
        beat->due += beat->count * beat->period;
    } else if (limit - beat->due > BEATS_IN_A_ROW * beat->period) {
        pass_noisy_rows(beat, limit);
    }
}

static void pass_one(Beat *beat, Micros at)
{
    beat->before_last = beat->last;
    beat->last = (Sending){.due = beat->due, .at = at, .gap = at - beat->due + beat->period};
    beat->due = (beat->keeps_beat ? beat->due : at) + beat->period;
    beat->count++;
}

void beats_advance(Beats *beats, const Engine *engine, Micros time)
{
    Micros next[BEAT_KIND_COUNT];
    for (BeatKind kind = 0; kind < BEAT_KIND_COUNT; kind++) {
        beats->of[kind].count = 0;
        if (beats->next_look == NULL || beats->of[kind].keeps_beat)
            pass_rows(&beats->of[kind], time);
        next[kind] = beats->of[kind].due < time ? sending_time(beats, engine, kind) : NEVER;
    }
    for (Micros at; (at = MIN(next[BEAT_HEARTBEAT], next[BEAT_COMMIT])) < time;) {
        for (BeatKind kind = 0; kind < BEAT_KIND_COUNT; kind++) {
            if (next[kind] == at || (beats->share_thread && beats->of[kind].due <= at)) {
                pass_one(&beats->of[kind], at);
                next[kind] = sending_time(beats, engine, kind);
            }
        }
    }
}
