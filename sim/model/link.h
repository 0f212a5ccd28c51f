/* The network path between one process and the cluster. */
#pragma once

#include "engine/engine.h"

typedef struct Link {
    Gate pause; /* closed while the process is frozen: its timers and incoming messages wait */
    Micros latency;
    Micros cut_until; /* nothing gets through; as under TCP, it is held up and not lost */
    Micros slow_until;
    Micros slow_latency;
} Link;

/* When something sent at `time` reaches the other side, as things stand. */
static inline Micros link_arrival(const Link *link, Micros time)
{
    time = MAX(time, link->cut_until);
    return time + (time < link->slow_until ? link->slow_latency : link->latency);
}

/* Whether the link is cut or slow. */
static inline bool link_is_impaired(const Link *link, Micros now)
{
    return now < link->cut_until || now < link->slow_until;
}
