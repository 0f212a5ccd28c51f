/* The drills that do one common thing to a running service: a backlog, a pause, a restart, a slow dependency.
 */
#include "scenario/in_force.h"
#include "scenario/work_estimate.h"
#include "study/drills/draft.h"

#define BROKER_DOWN (30 * SECOND)
#define CRASHED_BROKER_DOWN MINUTE
#define USUAL_PAUSE (30 * SECOND)
#define CONTAINER_RESTART (10 * SECOND)
#define HIGHEST_DRAINING_LOAD 0.95

enum { USUAL_BROKERS = 3 };

void draft_backlog(DrillDraft *draft)
{
    const Scenario *scenario = draft->scenario;
    const int64_t records = draft->options->amount > 0 ? draft->options->amount : drill_backlog(scenario);
    const Micros aftermath = draft->aftermath;
    draft_begin_behind(draft, records, true);
    draft->aftermath = aftermath + drill_callback_time(scenario);
    for (const EntrySpec *entry = NULL; next_starting_entry(scenario, &entry);) {
        const double batch_us = estimate_full_batch_us(scenario, entry->spec);
        const double partitions = ceil((double)scenario->partition_count / (entry->count * entry->threads));
        const double handlers = estimate_handlers(entry->spec, partitions);
        const double batches =
            (double)records / (double)estimate_full_batch(scenario, entry->spec) * partitions / handlers;
        const double load =
            estimate_busy_threads(scenario, entry).mean /
            (entry->count * entry->threads * estimate_working_threads(entry->spec) * handlers);
        const double spare = load < HIGHEST_DRAINING_LOAD ? 1 - load : 1;
        /* The drill lasts twice the time to drain the backlog beside the traffic, and at least long enough to
         * see a batch fail several times. */
        const double length_us = fmax(fmin(2 * batches * batch_us / spare, (double)(6 * HOUR)), 4 * batch_us);
        draft->length = MAX(draft->length, micros_round(fmin(length_us, (double)DAY)));
    }
    g_string_printf(draft->description, "the group starts %s records behind",
                    units_count((double)records * scenario->partition_count).text);
}

void draft_pause(DrillDraft *draft)
{
    draft->length = draft->options->amount > 0 ? draft->options->amount : USUAL_PAUSE;
    draft_set_length(draft, draft_add_event(draft, EVENT_PAUSE, draft_victim(draft), 0), "for",
                     draft->length);
    g_string_printf(draft->description, "%s freezes for %s", draft_victim(draft),
                    units_readable(draft->length).text);
}

static void restart_coordinator(DrillDraft *draft, EventKind how, Micros down)
{
    if (document_value(draft->document, in_cluster(), "brokers").kind == VALUE_UNSET)
        derive_set(draft->document, in_cluster(), "brokers", value_of_number(USUAL_BROKERS));
    draft->length = down;
    derive_set(draft->document, draft_add_event(draft, how, NULL, 0), "broker", value_of_text("coordinator"));
    draft_add_event(draft, EVENT_BROKER_START, NULL, down);
    g_string_printf(draft->description, "its broker restarts in %s", units_readable(down).text);
}

void draft_coordinator(DrillDraft *draft)
{
    restart_coordinator(draft, EVENT_BROKER_STOP, BROKER_DOWN);
}

void draft_broker_crash(DrillDraft *draft)
{
    draft->at += draft->options->amount;
    restart_coordinator(draft, EVENT_BROKER_CRASH, CRASHED_BROKER_DOWN);
}

static void add_slowdown(DrillDraft *draft, const char *who)
{
    const Scope event = draft_add_event(draft, EVENT_SLOW, who, 0);
    derive_set(draft->document, event, "factor", value_of_number(DRILL_SLOWDOWN));
    draft_set_length(draft, event, "for", draft->length);
}

/* The slowness lasts long enough for batches to fill, and for a full one to end or pass its limit several
 * times. */
void draft_slow_dependency(DrillDraft *draft)
{
    double length_us = (double)(2 * MINUTE);
    for (const EntrySpec *entry = NULL; next_starting_entry(draft->scenario, &entry);)
        length_us =
            fmax(length_us, 4 * fmin(DRILL_SLOWDOWN * estimate_full_batch_us(draft->scenario, entry->spec),
                                     (double)spec_poll_limit(entry->spec)));
    draft->length = micros_align_up(micros_round(fmin(length_us, (double)(2 * HOUR))), 0, MINUTE);
    for (const EntrySpec *entry = NULL; next_starting_entry(draft->scenario, &entry);)
        add_slowdown(draft, entry->name);
    for (int i = 0; i < draft->scenario->dependency_count; i++)
        add_slowdown(draft, draft->scenario->dependencies[i].name);
    g_string_printf(draft->description, "work is %d times slower for %s", DRILL_SLOWDOWN,
                    units_readable(draft->length).text);
}

/* One pod of each entry of static members is killed, as for want of memory, and starts again in place. */
void draft_restart(DrillDraft *draft)
{
    for (const EntrySpec *entry = NULL; next_starting_entry(draft->scenario, &entry);) {
        const char *name = scenario_replica(draft->scenario, entry, 0)->name;
        const Micros down = MIN(CONTAINER_RESTART, spec_session(draft->scenario, entry->spec) / 3);
        if (entry->spec->settings.instance_id == NULL)
            continue;
        draft_add_event(draft, EVENT_CRASH, name, 0);
        draft_add_event(draft, EVENT_START, name, down);
        draft->length = MAX(draft->length, down);
    }
    g_string_printf(draft->description, "a pod is killed, and back in %s",
                    units_readable(draft->length).text);
}
