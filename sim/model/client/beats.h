/* The phases of a resting member's heartbeats and auto-commits (rest.h), worked out without timers.
 *
 * As a rule each is due a period after the last was sent. Without jitter that is a division. With jitter each
 * is sent as late as its timer would have fired, by the same draws, and a long row of them is passed with one
 * draw of their total lateness. */
#pragma once

#include "model/world.h"

typedef enum BeatKind { BEAT_HEARTBEAT, BEAT_COMMIT, BEAT_KIND_COUNT } BeatKind;

typedef struct Sending {
    Micros due;
    Micros at;
    Micros gap; /* since the one before */
} Sending;

typedef struct Beat {
    Micros due; /* NEVER if the client has no such beat */
    Micros period;
    bool keeps_beat; /* it is due a period after the last was due, however late that was sent */
    const Timer *timer;
    const Timer *rival; /* of a second thread that sends it if it wakes first, or NULL */

    /* These tell what the last beats_advance passed. */
    int64_t count;
    Sending last;        /* if `count` is 1 or more */
    Sending before_last; /* if `count` is 2 or more */
} Beat;

typedef struct Beats {
    Beat of[BEAT_KIND_COUNT];
    bool share_thread; /* a thread that wakes for one also sends the other, if that is due */
    /* For a thread that looks at the heartbeat's time only now and then: when it next does. Otherwise NULL.
     */
    Micros (*next_look)(const void *context, Micros due);
    const void *context;
} Beats;

/* Passes every beat that is sent before `time`. */
void beats_advance(Beats *beats, const Engine *engine, Micros time);
