#include "model/client/parked_fetches.h"

#include "model/client/driver.h"
#include "model/client/idle_fetches.h"

/* The arrivals on either side of a time, among the partitions that are read from one broker. */
typedef struct QuietSpell {
    Micros began;
    Micros ends;
    bool has_partitions;
} QuietSpell;

static QuietSpell quiet_spell_at(const Client *client, const FetchSource *source, Micros time)
{
    QuietSpell spell = {.ends = NEVER};
    for (guint i = 0; source->holdings != NULL && i < source->holdings->len; i++) {
        const Holding *holding = source_holding(source, i);
        if (holding->position == NO_OFFSET)
            continue;
        spell.has_partitions = true;
        if (holding->record_bytes < client->settings->fetch_min_bytes)
            continue;
        Arrivals *log = &client->world->logs[holding->partition];
        const int64_t count = arrivals_count(log, time);
        const Micros last = count > 0 ? arrivals_time(log, count - 1) : 0;
        const Micros next = arrivals_time(log, count);
        spell.began = MAX(spell.began, last);
        spell.ends = MIN(spell.ends, next);
    }
    return spell;
}

/* Empty fetches have followed one another since the last record, or since the last fetch that was played. */
static Micros next_answer(const Client *client, const FetchSource *source, Micros time)
{
    const QuietSpell spell = quiet_spell_at(client, source, time);
    if (!spell.has_partitions)
        return 0;
    const Micros last_answer = MAX(spell.began, source->reaches_broker_at - 2 * client->link->latency);
    return MIN(spell.ends, idle_fetches_next_answer(
                               last_answer, idle_fetches_cycle(client, client->link, false), time + 1));
}

Micros parked_fetch_would_end(const Client *client, int broker)
{
    return next_answer(client, &client->fetcher.sources[broker], client_now(client));
}

Micros parked_fetch_ends(const Client *client, int broker)
{
    const FetchSource *source = &client->fetcher.sources[broker];
    const ClientRest *rest = &client->rest;
    if (client->skip.is_on)
        return parked_fetch_would_end(client, broker);
    if (!source->in_flight)
        return 0;
    if (!rest->is_on || source->received_at >= client_now(client))
        return source->answered_at;
    const Micros cycle = idle_fetches_cycle(client, &rest->link, rest->terms.refetches_by_timer);
    return idle_fetches_next_answer(source->received_at, cycle, client_now(client)) - rest->link.latency;
}

Micros parked_fetches_let_through(const Client *client, int broker, Micros time, int count)
{
    const FetchSource *source = &client->fetcher.sources[broker];
    const Micros latency = client->link->latency;
    for (int i = 0; i < count; i++) {
        const Micros reaches_broker_at = time + latency;
        const Micros fetch_ends = !source->in_flight ? 0
                                  : source->answered_at >= reaches_broker_at
                                      ? source->answered_at
                                      : next_answer(client, source, time);
        time = MAX(reaches_broker_at, fetch_ends) + latency;
    }
    return time;
}
