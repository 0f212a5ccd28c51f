/* Simulated time: whole microseconds from the start of a run. */
#pragma once

#include <stdint.h>

typedef int64_t Micros;

#define MILLISECOND ((Micros)1000)
#define SECOND (1000 * MILLISECOND)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

/* Later than any run, and small enough that the sum of a few cannot overflow. */
#define NEVER ((Micros)1 << 60)

static inline double micros_to_seconds(Micros time)
{
    return (double)time / (double)SECOND;
}

/* Rounds a computed length of time; anything too long to matter becomes NEVER. */
static inline Micros micros_round(double length_us)
{
    return length_us < (double)NEVER ? (Micros)(length_us + 0.5) : NEVER;
}

/* The first of anchor, anchor + step, anchor + 2 step, ... that is not before `time`. */
static inline Micros micros_align_up(Micros time, Micros anchor, Micros step)
{
    return time <= anchor ? anchor : anchor + (time - anchor + step - 1) / step * step;
}

/* Orders two Micros, for sorting and searching. */
static inline int micros_compare(const void *a, const void *b)
{
    return (*(const Micros *)a > *(const Micros *)b) - (*(const Micros *)a < *(const Micros *)b);
}
