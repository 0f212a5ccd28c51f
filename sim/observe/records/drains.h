/* How long a partition stays behind, which it is while its records take over a second from arrival to the end
 * of processing. A run of such records is a lapse. Played lapses are measured, and the longest among skipped
 * records is estimated from the lapses of their sample. */
#pragma once

#include "observe/records/books.h"

#define BEHIND_FROM SECOND

/* The lapses of one of fast-forward's samples, as far as they lie in its windows. All zeros is empty. */
typedef struct SampleLapses {
    double ended;      /* by a record that was in time */
    double cut_short;  /* by the end of a window */
    double seconds[3]; /* the sums of their lengths, and of the squares and cubes of those */
    Micros longest;
    int64_t records; /* that were behind */
    Micros first_skip_end;
    Micros last_skip_end;
} SampleLapses;

typedef struct Lapse {
    Micros since; /* the arrival of its first record; NEVER outside a lapse */
    Micros until;
    SampleLapses *sample; /* that of its latest record, if that was in a window; or NULL */
    Micros sampled_since;
} Lapse;

typedef struct Drains {
    const Books *books;
    Lapse *lapses; /* by group partition */
    Micros longest;
} Drains;

void drains_init(Drains *drains, const Books *books);
void drains_clear(Drains *drains);

/* This is drains_note_record without its short cut. */
void drains_note_any_record(Drains *drains, int number, Micros arrival, Micros end, SampleLapses *sample);

/* `sample` is NULL outside a window, and otherwise outlives the last call of any of these functions. */
static inline void drains_note_record(Drains *drains, int number, Micros arrival, Micros end,
                                      SampleLapses *sample)
{
    if (end - arrival > BEHIND_FROM || drains->lapses[number].since != NEVER)
        drains_note_any_record(drains, number, arrival, end, sample);
}

/* The records from `first` on were skipped, and finished by `end`. Their sample has `sampled` records. */
void drains_note_skip(Drains *drains, int number, int64_t first, Micros end, SampleLapses *sample,
                      int64_t sampled);

/* The longest lapse among a sample's records and `scale` times as many more, whose worst latency is `worst`.
 */
Micros drains_estimate(const SampleLapses *sample, double scale, Micros worst);

/* `oldest` is the arrival of the oldest record that waits when the run ends, or NEVER. Returns how long the
 * group partition has been behind, if it still is. */
Micros drains_close(Drains *drains, int number, Micros oldest);
