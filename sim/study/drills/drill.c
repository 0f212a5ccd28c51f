#include "study/drills/drill.h"

#include "study/drills/draft.h"

#define FORMING MINUTE
#define LEAD_IN (10 * SECOND)

static const struct {
    const char *name;
    void (*write)(DrillDraft *draft);
    int least_processes;
} DRILLS[DRILL_KIND_COUNT] = {
    [DRILL_DEPLOY] = {"deploy", draft_deploy, 1},
    [DRILL_CRASH] = {"crash", draft_crash, 1},
    [DRILL_SCALE_DOWN] = {"scale-down", draft_scale_down, 2},
    [DRILL_PAUSE] = {"pause", draft_pause, 1},
    [DRILL_BACKLOG] = {"backlog", draft_backlog, 1},
    [DRILL_COORDINATOR] = {"coordinator", draft_coordinator, 1},
    [DRILL_SLOW_DEPENDENCY] = {"slow-dependency", draft_slow_dependency, 1},
    [DRILL_FAILING_DEPENDENCY] = {"failing-dependency", draft_failing_dependency, 1},
    [DRILL_RESTART] = {"restart", draft_restart, 1},
    [DRILL_REST] = {"rest", draft_rest, 1},
    [DRILL_GROWTH] = {"growth", draft_growth, 1},
    [DRILL_BUSY_CRASH] = {"busy-crash", draft_busy_crash, 1},
    [DRILL_RESTART_AND_FAILOVER] = {"restart-and-failover", draft_restart_and_failover, 1},
    [DRILL_BROKER_CRASH] = {"broker-crash", draft_broker_crash, 1},
    [DRILL_PAUSES] = {"pauses", draft_pauses, 1},
    [DRILL_SLOW_RECORD] = {"slow-record", draft_slow_record, 1},
    [DRILL_SLOW_BATCH] = {"slow-batch", draft_slow_batch, 1},
    [DRILL_SLOW_JOIN] = {"slow-join", draft_slow_join, 1},
    [DRILL_FAILING_RECORD] = {"failing-record", draft_failing_record, 1},
    [DRILL_FAILING_JOIN] = {"join-in-backoff", draft_failing_join, 1},
    [DRILL_LATE_FAILURE] = {"late-failure", draft_late_failure, 1},
    [DRILL_FLOOD] = {"flood", draft_flood, 1},
};

const char *drill_name(DrillKind kind)
{
    g_assert(kind < DRILL_KIND_COUNT);
    return DRILLS[kind].name;
}

void drill_clear(Drill *drill)
{
    g_clear_pointer(&drill->document, document_free);
    g_free(drill->description);
}

void drill_keep_late_entries_out(Document *document, const Scenario *scenario)
{
    for (const EntrySpec *entry = scenario->entries; entry < scenario->entries + scenario->entry_count;
         entry++)
        if (entry->start >= scenario->duration)
            derive_set(document, in_entry(entry->name), "start", value_of_duration(NEVER));
}

void drill_add_jitter(Document *document)
{
    if (document_value(document, in_cluster(), "jitter").kind == VALUE_UNSET)
        derive_set(document, in_cluster(), "jitter", value_of_text("typical"));
}

Drill drill_make(const Document *document, const Scenario *scenario, DrillKind kind,
                 const DrillOptions *options)
{
    g_assert(kind < DRILL_KIND_COUNT);
    if (drill_process_count(scenario) < DRILLS[kind].least_processes)
        return (Drill){.description = g_strdup("")};
    const Micros warmup = MAX(scenario->warmup, drill_last_start(scenario) + FORMING);
    DrillDraft draft = {.original = document,
                        .scenario = scenario,
                        .options = options,
                        .document = document_copy(document),
                        .warmup = warmup,
                        .at = warmup + LEAD_IN,
                        .aftermath = options->aftermath,
                        .description = g_string_new("")};
    derive_remove_faults(draft.document, DISTURBANCE_ALL);
    derive_unset(draft.document, in_scenario(), "expect");
    drill_add_jitter(draft.document);
    drill_keep_late_entries_out(draft.document, scenario);
    DRILLS[kind].write(&draft);
    draft_set_length(&draft, in_scenario(), "warmup", draft.warmup);
    draft_set_length(&draft, in_scenario(), "duration", draft.at + draft.length + draft.aftermath);
    return (Drill){draft.document, g_string_free(draft.description, FALSE), draft.at};
}
