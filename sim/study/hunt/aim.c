/* The aim knows nothing of any defect, but only that trouble is likeliest where state changes and where
 * timers run out. */
#include "study/hunt/aim.h"

enum { TRIES = 32, TRIPS_AROUND_A_MOMENT = 4 };

/* Unaimed faults fall within this time of the last, which covers every phase of heartbeats and commits. */
#define SCATTER (30 * SECOND)
#define SHORTEST (10 * MILLISECOND)

typedef struct Aiming {
    const Baseline *baseline;
    const FaultLimits *limits;
    const ScheduleRun *played;
    RandomStream *random;
} Aiming;

static int64_t below(const Aiming *aiming, int64_t limit)
{
    return (int64_t)(random_next_bits(aiming->random) % (uint64_t)MAX(limit, 1));
}

static bool chance(const Aiming *aiming, double share)
{
    return random_next_uniform(aiming->random) < share;
}

/* Draws a length so that each order of magnitude is as likely. */
static Micros any_scale(const Aiming *aiming, Micros least, Micros greatest)
{
    return micros_round((double)least * pow((double)MAX(greatest, least) / (double)least,
                                            random_next_uniform(aiming->random)));
}

/* Chooses first a kind of moment and then one of that kind, so that rare kinds get their turn. It returns
 * NULL if there is none. */
static const Moment *choose_moment(const Aiming *aiming, Micros from, Micros until)
{
    const GArray *moments = aiming->played->moments;
    const Moment *chosen[TRACE_KIND_COUNT] = {0};
    int seen[TRACE_KIND_COUNT] = {0};
    for (guint i = 0; i < moments->len; i++) {
        const Moment *moment = &g_array_index(moments, Moment, i);
        if (moment->at >= from && moment->at <= until && below(aiming, ++seen[moment->kind]) == 0)
            chosen[moment->kind] = moment;
    }
    const Moment *choice = NULL;
    for (int kind = 0, kinds = 0; kind < TRACE_KIND_COUNT; kind++)
        if (chosen[kind] != NULL && below(aiming, ++kinds) == 0)
            choice = chosen[kind];
    return choice;
}

/* Draws a time within a few network trips of the moment, a little further off, or anywhere before the next
 * one. */
static Micros time_near(const Aiming *aiming, const Moment *moment)
{
    const GArray *moments = aiming->played->moments;
    const Moment *next = moment + 1 < &g_array_index(moments, Moment, moments->len) ? moment + 1 : moment;
    const Micros reach = TRIPS_AROUND_A_MOMENT * MAX(aiming->baseline->latency, MILLISECOND / 10);
    if (chance(aiming, 0.5))
        return moment->at - reach / 2 + below(aiming, 3 * reach / 2);
    if (chance(aiming, 0.5))
        return moment->at +
               (chance(aiming, 0.5) ? 1 : -1) * any_scale(aiming, reach, aiming->baseline->heartbeat);
    return moment->at + below(aiming, next->at - moment->at);
}

/* A timer runs from the last heartbeat or poll before the fault, so its edge lies up to an interval early. */
static Micros length_near_timeout(const Aiming *aiming)
{
    const GArray *timeouts = aiming->baseline->timeouts;
    const Micros heartbeat = aiming->baseline->heartbeat;
    const Micros timeout = chance(aiming, 0.4) || timeouts->len == 0
                               ? aiming->baseline->session
                               : g_array_index(timeouts, Micros, below(aiming, timeouts->len));
    if (chance(aiming, 0.5))
        return timeout - below(aiming, heartbeat);
    return timeout + (chance(aiming, 0.2) ? -1 : 1) * any_scale(aiming, MILLISECOND, 2 * heartbeat);
}

static void choose_length(const Aiming *aiming, Aim *aim)
{
    Fault *fault = &aim->fault;
    const Micros longest = aiming->limits->longest;
    aim->near_timeout = chance(aiming, 0.4);
    fault->length = aim->near_timeout ? length_near_timeout(aiming) : 0;
    if (fault->length > 0 && fault->length <= longest)
        return;
    aim->near_timeout = false;
    const Moment *end =
        chance(aiming, 0.3) ? choose_moment(aiming, fault->at + 1, fault->at + longest) : NULL;
    const Micros least = chance(aiming, 0.5) ? SHORTEST : aiming->baseline->heartbeat;
    fault->length = end != NULL ? time_near(aiming, end) - fault->at : any_scale(aiming, least, longest);
    fault->length = CLAMP(fault->length, 1, longest);
}

static const Actor *choose_actor(const Aiming *aiming, const Moment *moment, Injection kind)
{
    const Scenario *scenario = aiming->played->variant->scenario;
    const GArray *actors = aiming->baseline->actors;
    if (kind != INJECT_JOIN && moment != NULL && moment->consumer != TRACE_NOBODY && chance(aiming, 0.4)) {
        return baseline_actor(aiming->baseline,
                              g_intern_string(scenario_process_of(scenario, moment->consumer)->name));
    }
    const Actor *choice = NULL;
    for (guint i = 0, seen = 0; i < actors->len; i++) {
        const Actor *actor = &g_array_index(actors, Actor, i);
        if ((kind != INJECT_JOIN || actor->start == NEVER) && below(aiming, ++seen) == 0)
            choice = actor;
    }
    return choice;
}

static bool takes_down(const Fault *fault)
{
    return fault->kind == INJECT_CRASH || fault->kind == INJECT_RESTART || fault_is_of_broker(fault);
}

static bool is_down_at(const Fault *fault, Micros time)
{
    return takes_down(fault) && time >= fault->at && time <= fault->at + fault->length;
}

/* Whether every event would find its target running, as far as the schedule alone can tell. */
static bool fits(const Aiming *aiming, const Fault *fault, const Actor *actor)
{
    const Schedule *schedule = &aiming->played->schedule;
    Micros start = actor->start;
    for (const Fault *other = schedule->faults; other < schedule->faults + schedule->count; other++) {
        const bool clash = is_down_at(other, fault->at) || is_down_at(fault, other->at);
        if (fault_is_of_broker(other) || fault_is_of_broker(fault)) {
            if (fault_is_of_broker(other) && fault_is_of_broker(fault) && clash &&
                (aiming->baseline->brokers == 1 || (other->broker == fault->broker && fault->broker >= 0)))
                return false;
            continue;
        }
        if (other->kind == INJECT_JOIN && other->who == actor->entry)
            start = other->at;
        if (clash && (other->who == fault->who || other->who == actor->entry ||
                      baseline_actor(aiming->baseline, other->who)->entry == fault->who))
            return false;
    }
    if (fault->kind == INJECT_JOIN)
        return start == NEVER;
    return fault_is_of_broker(fault) ? actor->start != NEVER : fault->at >= start;
}

static Injection choose_kind(const Aiming *aiming)
{
    Injection choice = 0;
    for (int kind = 0, seen = 0; kind < INJECTION_COUNT; kind++)
        if (aiming->limits->kinds[kind] && below(aiming, ++seen) == 0)
            choice = (Injection)kind;
    return choice;
}

static bool try_fault(const Aiming *aiming, Aim *aim)
{
    const Baseline *baseline = aiming->baseline;
    const Schedule *schedule = &aiming->played->schedule;
    /* What follows the latest fault is new, and an earlier one would move it. */
    const bool goes_on = schedule->count > 0 && chance(aiming, 0.85);
    const Micros from = goes_on ? schedule->faults[schedule->count - 1].at : baseline->begin;
    const Micros until = MAX(schedule_healed_at(schedule), baseline->all_started) + 2 * baseline->session;
    const Moment *moment =
        chance(aiming, schedule->count > 0 ? 0.85 : 0.25) ? choose_moment(aiming, from, until) : NULL;
    const Micros scattered = (schedule->count > 0 ? from : baseline->all_started) + below(aiming, SCATTER);
    Fault *fault = &aim->fault;
    *aim = (Aim){.fault = {.kind = choose_kind(aiming), .broker = BROKER_COORDINATOR}};
    fault->at = moment != NULL ? time_near(aiming, moment) : scattered;
    const Actor *actor = choose_actor(aiming, moment, fault->kind);
    if (actor == NULL || fault->at < baseline->begin)
        return false;
    aim->group = actor->group;
    if (fault->kind != INJECT_JOIN)
        choose_length(aiming, aim);
    if (!fault_is_of_broker(fault))
        fault->who = fault->kind == INJECT_JOIN || chance(aiming, 0.08) ? actor->entry : actor->name;
    else if (baseline->brokers > 1 && chance(aiming, 0.3))
        fault->broker = (int)below(aiming, baseline->brokers);
    else if (baseline->groups > 1)
        fault->who = actor->group;
    return fits(aiming, fault, actor);
}

bool aim_fault(const Baseline *baseline, const FaultLimits *limits, const ScheduleRun *played,
               RandomStream *random, Aim *aim)
{
    const Aiming aiming = {baseline, limits, played, random};
    for (int try = 0; try < TRIES; try++)
        if (try_fault(&aiming, aim))
            return true;
    return false;
}
