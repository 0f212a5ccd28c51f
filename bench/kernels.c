/* Times two parts of the simulator by themselves, and prints one figure.
 * usage: kernels hold|sticky */
#include "assign/assign.h"
#include "engine/distribution.h"
#include "engine/engine.h"

#include <string.h>
#include <time.h>

enum { PENDING_EVENTS = 1000, MEMBERS = 2000, TOPICS = 500, PARTITIONS_PER_TOPIC = 2000 };

typedef struct Holder {
    Engine *engine;
    const Distribution *gap;
    RandomStream *stream;
    int64_t events;
    Timer timer;
} Holder;

static double cpu_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static void hold(void *owner)
{
    Holder *holder = owner;
    holder->events++;
    timer_set(holder->engine, &holder->timer,
              holder->engine->now + distribution_next(holder->gap, holder->stream));
}

static double hold_events_per_second(void)
{
    Engine engine;
    engine_init(&engine, 1);
    const Distribution gap = distribution_exponential(SECOND);
    RandomStream stream = {.key = 1};
    g_autofree Holder *holders = g_new(Holder, PENDING_EVENTS);
    for (int i = 0; i < PENDING_EVENTS; i++) {
        holders[i] = (Holder){.engine = &engine, .gap = &gap, .stream = &stream};
        timer_init(&holders[i].timer, hold, &holders[i], NULL);
        hold(&holders[i]);
    }
    const double began = cpu_seconds();
    engine_run_until(&engine, 10000 * SECOND);
    const double seconds = cpu_seconds() - began;
    int64_t events = -PENDING_EVENTS; /* the first of each was before the clock started */
    for (int i = 0; i < PENDING_EVENTS; i++)
        events += holders[i].events;
    engine_clear(&engine);
    return (double)events / seconds;
}

/* The slower of a first assignment and one that follows it, with every claim to weigh. */
static double sticky_seconds(void)
{
    TopicExtent extents[TOPICS];
    int topics[TOPICS];
    for (int topic = 0; topic < TOPICS; topic++) {
        extents[topic] = (TopicExtent){topic * PARTITIONS_PER_TOPIC, PARTITIONS_PER_TOPIC, "topic"};
        topics[topic] = topic;
    }
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    g_autofree Subscription *subscriptions = g_new0(Subscription, MEMBERS);
    g_autofree AssignMember *members = g_new(AssignMember, MEMBERS);
    for (int i = 0; i < MEMBERS; i++) {
        g_ptr_array_add(ids, g_strdup_printf("consumer-%d", i));
        subscriptions[i].topics = (TopicSet){TOPICS, topics};
        members[i] = (AssignMember){ids->pdata[i], NULL, &subscriptions[i]};
    }
    const ClientBehaviour behaviour = behaviour_of_client(release_default_client());
    AssignInput input = {&behaviour.assignor, members, MEMBERS, extents, TOPICS, NULL};
    const double began = cpu_seconds();
    g_autoptr(GPtrArray) first = assign(ASSIGNOR_STICKY, &input);
    const double between = cpu_seconds();
    for (int i = 0; i < MEMBERS; i++)
        subscriptions[i].sticky_memory = first->pdata[i];
    input.member_count--;
    g_ptr_array_unref(assign(ASSIGNOR_STICKY, &input));
    const double second = cpu_seconds() - between;
    return MAX(between - began, second);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    g_print("%g\n", strcmp(argv[1], "hold") == 0 ? hold_events_per_second() : sticky_seconds());
    return 0;
}
