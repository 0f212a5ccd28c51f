/* The network path between one process and the cluster, and the noise in that process's timing. */
#pragma once

#include "kafka/family.h"
#include "kafka/messages.h"
#include "model/jitter.h"
#include "model/world.h"

typedef struct Link {
    Gate pause;     /* closed while the process is frozen: its timers and incoming messages wait */
    Micros latency; /* on average, with the jitter of a routine message */
    Micros wire_latency;
    Micros cut_until; /* nothing gets through; as under TCP, it is held up and not lost */
    Micros slow_until;
    Micros slow_latency;
    RandomKey jitter; /* 0 if there is none */
    uint32_t connections;
    uint32_t messages[API_COUNT]; /* requests and replies so far */
} Link;

void link_init(Link *link, const World *world, const char *process);

/* The process is starting for that time. Its timers wait while its client is being made. */
void link_start_up(Link *link, Engine *engine, StartUp start_up, int life);

/* Makes a timer that stands for one of a client's threads, which `thread` names. Under jitter it fires a
 * little late, and after a pause it wakes in its own time. The application's work takes what the scenario
 * says, and so uses timer_init. */
void link_timer_init(const Link *link, Timer *timer, TimerFunction fire, void *owner, const char *thread);

static inline Micros link_arrival_without_jitter(const Link *link, Micros time)
{
    time = MAX(time, link->cut_until);
    return time + (time < link->slow_until ? link->slow_latency : link->wire_latency);
}

/* When something sent at `time` reaches the other side, as things stand. */
static inline Micros link_arrival(const Link *link, Micros time)
{
    return link_arrival_without_jitter(link, time) +
           (link->jitter != 0 ? jitter_draw(JITTER_ROUTINE_MESSAGE, link->jitter, (uint64_t)time) : 0);
}

/* The delay that jitter adds to the next request or reply of that kind. */
Micros link_draw_message_delay(Link *link, Api api);

/* The time that jitter adds to the first request of the next connection. */
Micros link_draw_connection_delay(Link *link);

/* Whether the link is cut or slow. */
static inline bool link_is_impaired(const Link *link, Micros now)
{
    return now < link->cut_until || now < link->slow_until;
}
