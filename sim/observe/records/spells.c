/* Harm that passes, and what still waits when the run ends. In an outage, records wait in a partition that
 * nobody reads. In a delay, they take long to be processed. Each lane is watched alone, and its trouble
 * becomes a spell when it has lasted LONG_SPELL.
 *
 * A warm-up hides only the group's formation. That is no outage, since a lane is watched from its first
 * holder on, and a delay in the warm-up counts if a fault brought it about. */
#include "observe/internal.h"
#include "observe/records/spell_list.h"
#include "observe/records/usual_wait.h"

typedef struct GroupSpells {
    int running;
    Micros up_since;     /* NEVER while it has no running process */
    Micros down_since;   /* NEVER before its first process, and when an autoscaler has scaled it to zero */
    Micros blackout_end; /* of the last stretch of LEAST_BLACKOUT without a running process, or -1 */
} GroupSpells;

typedef struct LaneSpells {
    int group;
    bool is_held;
    Micros unheld_since; /* NEVER while it has a running holder, and before its first */
    Micros outage_end;
    Micros last_end;   /* of a record */
    Micros late_since; /* the arrival of the first of a run of late records; NEVER outside one */
    Micros late_until;
    Micros worst_wait; /* 0 until that run is a spell */
} LaneSpells;

struct SpellWatch {
    LaneSpells *lanes;
    UsualWait *usual; /* by lane */
    GroupSpells *groups;
    SpellList outages;
    SpellList delays;
    GHashTable *causes; /* by lane: the Mishap of a delay that has not ended */
};

void spells_init(Observer *observer)
{
    const Scenario *scenario = observer->scenario;
    SpellWatch *watch = observer->spells = g_new(SpellWatch, 1);
    *watch = (SpellWatch){g_new(LaneSpells, (size_t)scenario->lane_count),
                          usual_waits_new(scenario),
                          g_new(GroupSpells, (size_t)scenario->group_count),
                          spell_list_new(),
                          spell_list_new(),
                          g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    for (int number = 0; number < scenario->group_count; number++) {
        const GroupSpec *group = &scenario->groups[number];
        watch->groups[number] = (GroupSpells){.up_since = NEVER, .down_since = NEVER, .blackout_end = -1};
        for (int lane = group->first_lane; lane < group->first_lane + group->lane_count; lane++) {
            watch->lanes[lane] = (LaneSpells){.group = number, .unheld_since = NEVER, .late_since = NEVER};
            watch->usual[lane].wait = MAX(watch->usual[lane].wait, SECOND);
            observer->result->waiting.usual = MAX(observer->result->waiting.usual, watch->usual[lane].wait);
        }
    }
}

void spells_event(Observer *observer, const TraceEvent *event)
{
    if (event->kind != TRACE_STARTED && event->kind != TRACE_CRASHED && event->kind != TRACE_CLOSED)
        return;
    GroupSpells *group = &observer->spells->groups[event->group];
    group->running += event->kind == TRACE_STARTED ? 1 : -1;
    g_assert(group->running >= 0);
    if (group->running == 0) {
        const int entry = observer_entry_of(observer, event->consumer);
        const bool is_scaled_to_zero =
            observer->scenario->entries[entry].autoscale != NULL && observer->entries[entry].size == 0;
        group->up_since = NEVER;
        group->down_since = is_scaled_to_zero ? NEVER : event->at;
    } else if (group->up_since == NEVER) {
        group->up_since = event->at;
        if (event->at - group->down_since >= LEAST_BLACKOUT)
            group->blackout_end = event->at;
    }
}

Micros spells_group_up_since(const Observer *observer, int group)
{
    return observer->spells->groups[group].up_since;
}

static void add_outage(Observer *observer, LaneSpells *lane, Micros from, Micros until, Mishap cause)
{
    lane->outage_end = until;
    spell_list_add(&observer->spells->outages,
                   (Spell){true, from, until, until - from, .lanes = 1, .cause = cause});
}

void spells_note_holder(Observer *observer, int number, bool has_holder, Micros now)
{
    LaneSpells *lane = &observer->spells->lanes[number];
    const Micros since = lane->unheld_since;
    const Micros least =
        observer->spells->groups[lane->group].blackout_end >= since ? LEAST_BLACKOUT : LONG_SPELL;
    lane->is_held = has_holder;
    lane->unheld_since = has_holder ? NEVER : now;
    if (!has_holder || now - since < least)
        return;
    const int64_t next =
        MAX(offset_set_end(&observer->ledger.lanes[number].done), observer->lag.lanes[number].base);
    const Micros waiting_since = arrivals_time(observer_log(observer, number), next);
    if (now - waiting_since < least)
        return;
    /* It is one outage to the user even if the first record came a moment after the consumer went. */
    const Micros from = waiting_since - since < LEAST_BLACKOUT ? since : waiting_since;
    add_outage(observer, lane, from, now, mishaps_find_cause(observer, lane->group, from));
}

/* A consumer that cannot reach its brokers may keep its partitions, but it reads them no more than if it had
 * none. */
static void note_silence(Observer *observer, LaneSpells *lane, Micros from, Micros until)
{
    const Mishap cause = mishaps_find_cause(observer, lane->group, from);
    if (lane->outage_end < from && mishap_cuts_off(&cause))
        add_outage(observer, lane, from, until, cause);
}

/* Ends the lane's run of late records. The spell is known only if that run was bad enough. */
static Spell take_delay(SpellWatch *watch, int number)
{
    LaneSpells *lane = &watch->lanes[number];
    Spell spell = {lane->worst_wait > 0, lane->late_since, lane->late_until, lane->worst_wait, .lanes = 1};
    if (spell.known) {
        spell.cause = *(const Mishap *)g_hash_table_lookup(watch->causes, GINT_TO_POINTER(number));
        g_hash_table_remove(watch->causes, GINT_TO_POINTER(number));
    }
    lane->late_since = NEVER;
    lane->worst_wait = 0;
    return spell;
}

static void end_delay(SpellWatch *watch, int number)
{
    const Spell spell = take_delay(watch, number);
    if (spell.known)
        spell_list_add(&watch->delays, spell);
}

/* Without a fault to account for it, a wait must lie after the warm-up, and well beyond what chance can
 * bring. */
static bool begins_delay(Observer *observer, int number, Micros arrival, Micros end)
{
    SpellWatch *watch = observer->spells;
    const LaneSpells *lane = &watch->lanes[number];
    const Mishap first = mishaps_find_cause(observer, lane->group, lane->late_since);
    const Mishap cause = first.incident.known ? first : mishaps_find_cause(observer, lane->group, arrival);
    if (!cause.incident.known &&
        end - MAX(arrival, observer->scenario->warmup) < MAX(LONG_SPELL, 2 * watch->usual[number].wait))
        return false;
    g_hash_table_insert(watch->causes, GINT_TO_POINTER(number), g_memdup2(&cause, sizeof cause));
    return true;
}

static void note_late_record(Observer *observer, int number, Micros arrival, Micros end)
{
    LaneSpells *lane = &observer->spells->lanes[number];
    lane->late_since = MIN(lane->late_since, arrival);
    lane->late_until = MAX(lane->late_until, end);
    if (end - arrival >= LONG_SPELL && (lane->worst_wait > 0 || begins_delay(observer, number, arrival, end)))
        lane->worst_wait = MAX(lane->worst_wait, end - arrival);
}

void spells_note_record(Observer *observer, int number, Micros arrival, Micros end)
{
    SpellWatch *watch = observer->spells;
    LaneSpells *lane = &watch->lanes[number];
    const Micros usual = watch->usual[number].wait;
    const Micros silent_since = MAX(lane->last_end, arrival);
    lane->last_end = end;
    /* A record that arrives when the queue is long gone ends the run of late ones, however long it takes. */
    if (arrival >= lane->late_since && (end - arrival <= usual || arrival > lane->late_until + LONG_SPELL))
        end_delay(watch, number);
    if (end - arrival <= usual)
        return;
    if (end - silent_since >= MAX(LONG_SPELL, usual))
        note_silence(observer, lane, silent_since, end);
    note_late_record(observer, number, arrival, end);
}

static void note_waiting(Observer *observer, int number, Micros age, int64_t count)
{
    const LaneSpells *lane = &observer->spells->lanes[number];
    const UsualWait *usual = &observer->spells->usual[number];
    Waiting *waiting = &observer->result->waiting;
    const Micros end = observer->scenario->duration;
    /* A short run cannot show a long wait, so a queue is also weighed by the time that it would take. */
    if (age > usual->wait || (double)count * usual->record_us > (double)usual->wait)
        waiting->in_backlog = MAX(waiting->in_backlog, age);
    if (lane->is_held)
        return;
    const GroupSpells *group = &observer->spells->groups[lane->group];
    if (group->running == 0)
        waiting->in_blackout = MAX(waiting->in_blackout, MIN(age, end - group->down_since));
    const Micros unheld = MIN(age, end - (lane->unheld_since != NEVER ? lane->unheld_since : 0));
    if (unheld > waiting->unheld) {
        waiting->unheld = unheld;
        waiting->unheld_cause = mishaps_find_cause(observer, lane->group, end - unheld);
    }
}

void spells_close_lane(Observer *observer, int number, Micros oldest, int64_t count)
{
    SpellWatch *watch = observer->spells;
    const Micros end = observer->scenario->duration;
    if (oldest != NEVER)
        note_waiting(observer, number, end - oldest, count);
    if (end - oldest <= watch->usual[number].wait) {
        end_delay(watch, number);
        return;
    }
    if (oldest > watch->lanes[number].late_until + LONG_SPELL)
        end_delay(watch, number);
    note_late_record(observer, number, oldest, end);
    const Spell spell = take_delay(watch, number);
    if (spell.known)
        spell_join(&observer->result->last_delay, &spell);
}

void spells_finish(Observer *observer)
{
    SpellWatch *watch = observer->spells;
    RunResult *result = observer->result;
    if (result->last_delay.known)
        spell_list_absorb_into(&watch->delays, &result->last_delay);
    result->outages = spell_list_sum_up(&watch->outages);
    result->delays = spell_list_sum_up(&watch->delays);
    g_hash_table_unref(watch->causes);
    g_free(watch->lanes);
    g_free(watch->usual);
    g_free(watch->groups);
    g_clear_pointer(&observer->spells, g_free);
}
