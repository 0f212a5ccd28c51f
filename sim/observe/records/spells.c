/* Harm that passes, and what still waits when the run ends. In an outage, records wait in a partition that
 * nobody reads. In a delay, they take long to be processed. Each group partition is watched alone, and its
 * trouble becomes a spell when it has lasted LONG_SPELL.
 *
 * A warm-up hides only the group's formation. That is no outage, since a group partition is watched from its
 * first holder on, and a delay in the warm-up counts if a fault brought it about. */
#include "observe/internal.h"
#include "observe/records/spell_list.h"
#include "observe/records/usual_wait.h"

typedef struct GroupSpells {
    int running;
    Micros up_since;     /* NEVER while it has no running process */
    Micros down_since;   /* NEVER before its first process, and when an autoscaler has scaled it to zero */
    Micros blackout_end; /* of the last stretch of LEAST_BLACKOUT without a running process, or -1 */
} GroupSpells;

typedef struct GroupPartitionSpells {
    int group;
    bool is_held;
    Micros unheld_since; /* NEVER while it has a running holder, and before its first */
    Micros outage_end;
    Micros last_end;   /* of a record */
    Micros late_since; /* the arrival of the first of a run of late records; NEVER outside one */
    Micros late_until;
    Micros worst_wait; /* 0 until that run is a spell */
} GroupPartitionSpells;

struct SpellWatch {
    GroupPartitionSpells *group_partitions;
    UsualWait *usual; /* by group partition */
    GroupSpells *groups;
    SpellList outages;
    SpellList delays;
    GHashTable *causes; /* by group partition: the Mishap of a delay that has not ended */
};

void spells_init(Observer *observer)
{
    const Scenario *scenario = observer->scenario;
    SpellWatch *watch = observer->spells = g_new(SpellWatch, 1);
    *watch = (SpellWatch){g_new(GroupPartitionSpells, (size_t)scenario->group_partition_count),
                          usual_waits_new(scenario),
                          g_new(GroupSpells, (size_t)scenario->group_count),
                          spell_list_new(),
                          spell_list_new(),
                          g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    for (int number = 0; number < scenario->group_count; number++) {
        const GroupSpec *group = &scenario->groups[number];
        watch->groups[number] = (GroupSpells){.up_since = NEVER, .down_since = NEVER, .blackout_end = -1};
        for (int group_partition = group->first_group_partition;
             group_partition < group->first_group_partition + group->group_partition_count;
             group_partition++) {
            watch->group_partitions[group_partition] =
                (GroupPartitionSpells){.group = number, .unheld_since = NEVER, .late_since = NEVER};
            watch->usual[group_partition].wait = MAX(watch->usual[group_partition].wait, SECOND);
            observer->result->waiting.usual =
                MAX(observer->result->waiting.usual, watch->usual[group_partition].wait);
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

static void add_outage(Observer *observer, GroupPartitionSpells *group_partition, Micros from, Micros until,
                       Mishap cause)
{
    group_partition->outage_end = until;
    spell_list_add(&observer->spells->outages,
                   (Spell){true, from, until, until - from, .group_partitions = 1, .cause = cause});
}

void spells_note_holder(Observer *observer, int number, bool has_holder, Micros now)
{
    GroupPartitionSpells *group_partition = &observer->spells->group_partitions[number];
    const Micros since = group_partition->unheld_since;
    const Micros least =
        observer->spells->groups[group_partition->group].blackout_end >= since ? LEAST_BLACKOUT : LONG_SPELL;
    group_partition->is_held = has_holder;
    group_partition->unheld_since = has_holder ? NEVER : now;
    if (!has_holder || now - since < least)
        return;
    const int64_t next = MAX(offset_set_end(&observer->ledger.group_partitions[number].done),
                             observer->lag.group_partitions[number].base);
    const Micros waiting_since = arrivals_time(observer_log(observer, number), next);
    if (now - waiting_since < least)
        return;
    /* It is one outage to the user even if the first record came a moment after the consumer went. */
    const Micros from = waiting_since - since < LEAST_BLACKOUT ? since : waiting_since;
    add_outage(observer, group_partition, from, now,
               mishaps_find_cause(observer, group_partition->group, from));
}

/* A consumer that cannot reach its brokers may keep its partitions, but it reads them no more than if it had
 * none. */
static void note_silence(Observer *observer, GroupPartitionSpells *group_partition, Micros from, Micros until)
{
    const Mishap cause = mishaps_find_cause(observer, group_partition->group, from);
    if (group_partition->outage_end < from && mishap_cuts_off(&cause))
        add_outage(observer, group_partition, from, until, cause);
}

/* Ends the group partition's run of late records. The spell is known only if that run was bad enough. */
static Spell take_delay(SpellWatch *watch, int number)
{
    GroupPartitionSpells *group_partition = &watch->group_partitions[number];
    Spell spell = {group_partition->worst_wait > 0, group_partition->late_since, group_partition->late_until,
                   group_partition->worst_wait, .group_partitions = 1};
    if (spell.known) {
        spell.cause = *(const Mishap *)g_hash_table_lookup(watch->causes, GINT_TO_POINTER(number));
        g_hash_table_remove(watch->causes, GINT_TO_POINTER(number));
    }
    group_partition->late_since = NEVER;
    group_partition->worst_wait = 0;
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
    const GroupPartitionSpells *group_partition = &watch->group_partitions[number];
    const Mishap first = mishaps_find_cause(observer, group_partition->group, group_partition->late_since);
    const Mishap cause =
        first.incident.known ? first : mishaps_find_cause(observer, group_partition->group, arrival);
    if (!cause.incident.known &&
        end - MAX(arrival, observer->scenario->warmup) < MAX(LONG_SPELL, 2 * watch->usual[number].wait))
        return false;
    g_hash_table_insert(watch->causes, GINT_TO_POINTER(number), g_memdup2(&cause, sizeof cause));
    return true;
}

static void note_late_record(Observer *observer, int number, Micros arrival, Micros end)
{
    GroupPartitionSpells *group_partition = &observer->spells->group_partitions[number];
    group_partition->late_since = MIN(group_partition->late_since, arrival);
    group_partition->late_until = MAX(group_partition->late_until, end);
    if (end - arrival >= LONG_SPELL &&
        (group_partition->worst_wait > 0 || begins_delay(observer, number, arrival, end)))
        group_partition->worst_wait = MAX(group_partition->worst_wait, end - arrival);
}

void spells_note_record(Observer *observer, int number, Micros arrival, Micros end)
{
    SpellWatch *watch = observer->spells;
    GroupPartitionSpells *group_partition = &watch->group_partitions[number];
    const Micros usual = watch->usual[number].wait;
    const Micros silent_since = MAX(group_partition->last_end, arrival);
    group_partition->last_end = end;
    /* A record that arrives when the queue is long gone ends the run of late ones, however long it takes. */
    if (arrival >= group_partition->late_since &&
        (end - arrival <= usual || arrival > group_partition->late_until + LONG_SPELL))
        end_delay(watch, number);
    if (end - arrival <= usual)
        return;
    if (end - silent_since >= MAX(LONG_SPELL, usual))
        note_silence(observer, group_partition, silent_since, end);
    note_late_record(observer, number, arrival, end);
}

static void note_waiting(Observer *observer, int number, Micros age, int64_t count)
{
    const GroupPartitionSpells *group_partition = &observer->spells->group_partitions[number];
    const UsualWait *usual = &observer->spells->usual[number];
    Waiting *waiting = &observer->result->waiting;
    const Micros end = observer->scenario->duration;
    /* A short run cannot show a long wait, so a queue is also weighed by the time that it would take. */
    if (age > usual->wait || (double)count * usual->record_us > (double)usual->wait)
        waiting->in_backlog = MAX(waiting->in_backlog, age);
    if (group_partition->is_held)
        return;
    const GroupSpells *group = &observer->spells->groups[group_partition->group];
    if (group->running == 0)
        waiting->in_blackout = MAX(waiting->in_blackout, MIN(age, end - group->down_since));
    const Micros unheld =
        MIN(age, end - (group_partition->unheld_since != NEVER ? group_partition->unheld_since : 0));
    if (unheld > waiting->unheld) {
        waiting->unheld = unheld;
        waiting->unheld_cause = mishaps_find_cause(observer, group_partition->group, end - unheld);
    }
}

void spells_close_group_partition(Observer *observer, int number, Micros oldest, int64_t count)
{
    SpellWatch *watch = observer->spells;
    const Micros end = observer->scenario->duration;
    if (oldest != NEVER)
        note_waiting(observer, number, end - oldest, count);
    if (end - oldest <= watch->usual[number].wait) {
        end_delay(watch, number);
        return;
    }
    if (oldest > watch->group_partitions[number].late_until + LONG_SPELL)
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
    g_free(watch->group_partitions);
    g_free(watch->usual);
    g_free(watch->groups);
    g_clear_pointer(&observer->spells, g_free);
}
