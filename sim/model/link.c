#include "model/link.h"

void link_init(Link *link, const World *world, const char *process)
{
    const ClusterSpec *cluster = &world->scenario->cluster;
    *link = (Link){.latency = cluster->latency, .wire_latency = cluster->latency};
    if (!cluster->has_jitter)
        return;
    link->latency += jitter_mean(JITTER_ROUTINE_MESSAGE);
    link->jitter = world_key(world, process, "jitter") | 1;
}

void link_start_up(Link *link, Engine *engine, StartUp start_up, int life)
{
    static const JitterKind kinds[] = {[START_UP_VARIED] = JITTER_START,
                                       [START_UP_QUICK] = JITTER_QUICK_START,
                                       [START_UP_SLOW] = JITTER_SLOW_START};
    if (link->jitter != 0)
        gate_close(engine, &link->pause,
                   engine->now + jitter_draw(kinds[start_up], link->jitter, (uint64_t)life));
}

void link_timer_init(const Link *link, Timer *timer, TimerFunction fire, void *owner, const char *thread)
{
    timer_init(timer, fire, owner, &link->pause);
    if (link->jitter != 0)
        timer_make_noisy(timer, random_key(link->jitter, thread, "timer"));
}

Micros link_draw_message_delay(Link *link, Api api)
{
    const bool is_routine =
        api == API_HEARTBEAT || api == API_CONSUMER_GROUP_HEARTBEAT || api == API_OFFSET_COMMIT;
    return jitter_draw(is_routine ? JITTER_ROUTINE_MESSAGE : JITTER_OTHER_MESSAGE,
                       random_bits(link->jitter, api), link->messages[api]++);
}

Micros link_draw_connection_delay(Link *link)
{
    return jitter_draw(JITTER_CONNECTION, link->jitter, link->connections++);
}
