#include "observe/records/spells.h"

#include "observe/records/spell_list.h"

typedef struct GroupSpells {
    Micros down_since;   /* NEVER before its first process, and when an autoscaler has scaled it to zero */
    Micros blackout_end; /* of the last stretch of LEAST_BLACKOUT without a running process, or -1 */
} GroupSpells;

typedef struct PartitionSpells {
    int group;
    bool is_held;
    Micros unheld_since; /* NEVER while it has a running holder, and before its first */
    Micros outage_end;
    Micros last_end;   /* of a record */
    Micros late_since; /* the arrival of the first of a run of late records; NEVER outside one */
    Micros late_until;
    Micros worst_wait; /* 0 until that run is a spell */
} PartitionSpells;

struct SpellWatch {
    const Books *books;
    PartitionSpells *group_partitions;
    UsualWait *usual; /* by group partition */
    GroupSpells *groups;
    SpellList outages;
    SpellList delays;
    GHashTable *causes; /* by group partition: the Mishap of a delay that has not ended */
};

SpellWatch *spells_new(const Books *books, UsualWait *usual)
{
    const Lineup *lineup = books->lineup;
    Accounts *accounts = books->accounts;
    SpellWatch *watch = g_new(SpellWatch, 1);
    *watch = (SpellWatch){.books = books,
                          .group_partitions = g_new(PartitionSpells, (size_t)lineup->group_partition_count),
                          .usual = usual,
                          .groups = g_new(GroupSpells, (size_t)lineup->group_count),
                          .outages = spell_list_new(),
                          .delays = spell_list_new(),
                          .causes = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    for (int group = 0; group < lineup->group_count; group++) {
        const int first = lineup->groups[group].first_group_partition;
        watch->groups[group] = (GroupSpells){.down_since = NEVER, .blackout_end = -1};
        for (int number = first; number < first + lineup->groups[group].group_partition_count; number++) {
            watch->group_partitions[number] =
                (PartitionSpells){.group = group, .unheld_since = NEVER, .late_since = NEVER};
            usual[number].wait = MAX(usual[number].wait, SECOND);
            accounts->usual_wait = MAX(accounts->usual_wait, usual[number].wait);
        }
    }
    return watch;
}

static Mishap cause_at(const SpellWatch *watch, const PartitionSpells *partition, Micros from)
{
    return mishaps_find_cause(&watch->books->observer->mishaps, partition->group, from);
}

static void add_outage(SpellWatch *watch, PartitionSpells *partition, Micros from, Micros until, Mishap cause)
{
    partition->outage_end = until;
    spell_list_add(&watch->outages,
                   (Spell){true, from, until, until - from, .group_partitions = 1, .cause = cause});
}

static void note_holder(SpellWatch *watch, int number, bool has_holder, Micros now)
{
    PartitionSpells *partition = &watch->group_partitions[number];
    const Micros since = partition->unheld_since;
    const Micros least = watch->groups[partition->group].blackout_end >= since ? LEAST_BLACKOUT : LONG_SPELL;
    partition->is_held = has_holder;
    partition->unheld_since = has_holder ? NEVER : now;
    if (!has_holder || now - since < least)
        return;
    const int64_t next = MAX(offset_set_end(&watch->books->done[number]), watch->books->committed[number]);
    const Micros waiting_since = arrivals_time(watch->books->logs[number], next);
    if (now - waiting_since < least)
        return;
    /* It is one outage to the user even if the first record came a moment after the consumer went. */
    const Micros from = waiting_since - since < LEAST_BLACKOUT ? since : waiting_since;
    add_outage(watch, partition, from, now, cause_at(watch, partition, from));
}

static void note_running(SpellWatch *watch, const TraceEvent *event)
{
    const Observer *parts = watch->books->observer;
    GroupSpells *group = &watch->groups[event->group];
    const int running = parts->ownership.groups[event->group].running;
    const int entry = watch->books->lineup->consumers[event->consumer].entry;
    if (running == 0) {
        const bool is_scaled_to_zero =
            watch->books->lineup->entries[entry].is_autoscaled && parts->operations.entries[entry].pods == 0;
        group->down_since = is_scaled_to_zero ? NEVER : event->at;
    } else if (running == 1 && event->kind == TRACE_STARTED &&
               event->at - group->down_since >= LEAST_BLACKOUT) {
        group->blackout_end = event->at;
    }
}

void spells_event(SpellWatch *watch, const TraceEvent *event)
{
    const GArray *changes = watch->books->observer->ownership.changes;
    for (guint i = 0; i < changes->len; i++) {
        const HolderChange *change = &g_array_index(changes, HolderChange, i);
        note_holder(watch, change->group_partition, change->has_holder, event->at);
    }
    if (event->kind == TRACE_STARTED || event->kind == TRACE_CRASHED || event->kind == TRACE_CLOSED)
        note_running(watch, event);
}

/* A consumer that cannot reach its brokers may keep its partitions, but it reads them no more than if it had
 * none. */
static void note_silence(SpellWatch *watch, PartitionSpells *partition, Micros from, Micros until)
{
    const Mishap cause = cause_at(watch, partition, from);
    if (partition->outage_end < from && mishap_cuts_off(&cause))
        add_outage(watch, partition, from, until, cause);
}

/* Ends the group partition's run of late records. The spell is known only if that run was bad enough. */
static Spell take_delay(SpellWatch *watch, int number)
{
    PartitionSpells *partition = &watch->group_partitions[number];
    Spell spell = {partition->worst_wait > 0, partition->late_since, partition->late_until,
                   partition->worst_wait, .group_partitions = 1};
    if (spell.known) {
        spell.cause = *(const Mishap *)g_hash_table_lookup(watch->causes, GINT_TO_POINTER(number));
        g_hash_table_remove(watch->causes, GINT_TO_POINTER(number));
    }
    partition->late_since = NEVER;
    partition->worst_wait = 0;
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
static bool begins_delay(SpellWatch *watch, int number, Micros arrival, Micros end)
{
    const PartitionSpells *partition = &watch->group_partitions[number];
    const Mishap first = cause_at(watch, partition, partition->late_since);
    const Mishap cause = first.incident.known ? first : cause_at(watch, partition, arrival);
    if (!cause.incident.known &&
        end - MAX(arrival, watch->books->lineup->warmup) < MAX(LONG_SPELL, 2 * watch->usual[number].wait))
        return false;
    g_hash_table_insert(watch->causes, GINT_TO_POINTER(number), g_memdup2(&cause, sizeof cause));
    return true;
}

static void note_late_record(SpellWatch *watch, int number, Micros arrival, Micros end)
{
    PartitionSpells *partition = &watch->group_partitions[number];
    partition->late_since = MIN(partition->late_since, arrival);
    partition->late_until = MAX(partition->late_until, end);
    if (end - arrival >= LONG_SPELL &&
        (partition->worst_wait > 0 || begins_delay(watch, number, arrival, end)))
        partition->worst_wait = MAX(partition->worst_wait, end - arrival);
}

/* This is kept out of its caller, which most records leave at once. */
__attribute__((noinline)) static void note_record_near_delay(SpellWatch *watch, int number, Micros arrival,
                                                             Micros end)
{
    PartitionSpells *partition = &watch->group_partitions[number];
    const Micros usual = watch->usual[number].wait;
    const Micros silent_since = MAX(partition->last_end, arrival);
    partition->last_end = end;
    /* A record that arrives when the queue is long gone ends the run of late ones, however long it takes. */
    if (arrival >= partition->late_since &&
        (end - arrival <= usual || arrival > partition->late_until + LONG_SPELL))
        end_delay(watch, number);
    if (end - arrival <= usual)
        return;
    if (end - silent_since >= MAX(LONG_SPELL, usual))
        note_silence(watch, partition, silent_since, end);
    note_late_record(watch, number, arrival, end);
}

void spells_note_record(SpellWatch *watch, int number, Micros arrival, Micros end)
{
    PartitionSpells *partition = &watch->group_partitions[number];
    if (arrival < partition->late_since && end - arrival <= watch->usual[number].wait)
        partition->last_end = end;
    else
        note_record_near_delay(watch, number, arrival, end);
}

bool spells_are_over(const SpellWatch *watch, int *outages, int *delays)
{
    *outages = (int)watch->outages.spells->len + watch->outages.dropped;
    *delays = (int)watch->delays.spells->len + watch->delays.dropped;
    for (int number = 0; number < watch->books->lineup->group_partition_count; number++)
        if (watch->group_partitions[number].late_since != NEVER)
            return false;
    return true;
}

static void note_waiting(SpellWatch *watch, int number, Micros age, int64_t count)
{
    const PartitionSpells *partition = &watch->group_partitions[number];
    const UsualWait *usual = &watch->usual[number];
    Accounts *accounts = watch->books->accounts;
    const Micros end = watch->books->lineup->duration;
    /* A short run cannot show a long wait, so a queue is also weighed by the time that it would take. */
    if (age > usual->wait || (double)count * usual->record_us > (double)usual->wait)
        accounts->wait_in_backlog = MAX(accounts->wait_in_backlog, age);
    if (partition->is_held)
        return;
    const GroupSpells *group = &watch->groups[partition->group];
    if (watch->books->observer->ownership.groups[partition->group].running == 0)
        accounts->wait_in_blackout = MAX(accounts->wait_in_blackout, MIN(age, end - group->down_since));
    const Micros unheld = MIN(age, end - (partition->unheld_since != NEVER ? partition->unheld_since : 0));
    if (unheld > accounts->unheld.worst)
        accounts->unheld =
            (Spell){true, end - unheld, end, unheld, .cause = cause_at(watch, partition, end - unheld)};
}

void spells_close_group_partition(SpellWatch *watch, int number, Micros oldest, int64_t count)
{
    const Micros end = watch->books->lineup->duration;
    if (oldest != NEVER)
        note_waiting(watch, number, end - oldest, count);
    if (end - oldest <= watch->usual[number].wait) {
        end_delay(watch, number);
        return;
    }
    if (oldest > watch->group_partitions[number].late_until + LONG_SPELL)
        end_delay(watch, number);
    note_late_record(watch, number, oldest, end);
    const Spell spell = take_delay(watch, number);
    if (spell.known)
        spell_join(&watch->books->accounts->last_delay, &spell);
}

void spells_finish(SpellWatch *watch)
{
    Accounts *accounts = watch->books->accounts;
    if (accounts->last_delay.known)
        spell_list_absorb_into(&watch->delays, &accounts->last_delay);
    accounts->outages = spell_list_sum_up(&watch->outages);
    accounts->delays = spell_list_sum_up(&watch->delays);
    g_hash_table_unref(watch->causes);
    g_free(watch->group_partitions);
    g_free(watch->usual);
    g_free(watch->groups);
    g_free(watch);
}
