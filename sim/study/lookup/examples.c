#include "study/lookup/examples.h"

#include "diagnose/history/rounds.h"
#include "scenario/override/derive.h"
#include "study/runner.h"

/* Each scenario is given about a hundredth of a second. */
#define MOST_STEPS 5e4

/* The event of a trace that a kind of line tells of. */
typedef struct LineSign {
    ClueKind clue;
    TraceKind kind;
    TraceCause cause; /* CAUSE_NONE stands for any */
} LineSign;

static const LineSign SIGNS[] = {
    {CLUE_COORDINATOR_LOST, TRACE_GROUP_UNLOADED, CAUSE_NONE},
    {CLUE_COORDINATOR_REFUSES, TRACE_GROUP_UNLOADED, CAUSE_NONE},
    {CLUE_COORDINATOR_DOWN, TRACE_BROKER_CRASHED, CAUSE_NONE},
    {CLUE_GROUP_UNLOADED, TRACE_GROUP_UNLOADED, CAUSE_NONE},
    {CLUE_GROUP_LOADED, TRACE_GROUP_LOADED, CAUSE_NONE},
    {CLUE_SESSION_LAPSED, TRACE_MEMBER_REMOVED, CAUSE_SESSION_EXPIRED},
    {CLUE_EXPELLED, TRACE_MEMBER_REMOVED, CAUSE_SESSION_EXPIRED},
    {CLUE_MEMBER_EXPIRED, TRACE_MEMBER_REMOVED, CAUSE_SESSION_EXPIRED},
    {CLUE_DIED, TRACE_CRASHED, CAUSE_NONE},
    {CLUE_GC_PAUSE, TRACE_PAUSED, CAUSE_NONE},
    {CLUE_LOST, TRACE_LOST, CAUSE_NONE},
    {CLUE_RETRYING, TRACE_ATTEMPT_FAILED, CAUSE_NONE},
    {CLUE_POLL_TIMEOUT, TRACE_POLL_TIMEOUT, CAUSE_NONE},
    {CLUE_POLLS_AGAIN, TRACE_POLL_TIMEOUT, CAUSE_NONE},
    {CLUE_COMMIT_FAILED, TRACE_COMMIT_FAILED, CAUSE_NONE},
    {CLUE_FENCED, TRACE_FATAL, CAUSE_NONE},
    {CLUE_MEMBER_FENCED, TRACE_FATAL, CAUSE_NONE},
    {CLUE_FATAL, TRACE_FATAL, CAUSE_NONE},
    {CLUE_LEAVING, TRACE_MEMBER_REMOVED, CAUSE_LEFT},
    {CLUE_MEMBER_LEFT, TRACE_MEMBER_REMOVED, CAUSE_LEFT},
    {CLUE_CLOSED, TRACE_CLOSED, CAUSE_NONE},
    {CLUE_MEMBER_AWAY, TRACE_MEMBER_REPLACED, CAUSE_NONE},
    {CLUE_MEMBER_REPLACED, TRACE_MEMBER_REPLACED, CAUSE_NONE},
    {CLUE_TOPICS_SEEN, TRACE_PARTITIONS_ADDED, CAUSE_NONE},
};

/* A line that shows anything else belongs to every rebalance. */
static bool is_told_by(const KnownLine *line, const TraceEvent *event)
{
    if (line->error != ERROR_NONE)
        return event->error == line->error;
    if (line->trigger != LOGGED_NO_TRIGGER)
        return (event->kind == TRACE_REBALANCE_BEGAN || event->kind == TRACE_MEMBER_REMOVED) &&
               event->cause == rounds_cause_of_trigger(line->trigger);
    if (line->motive == MOTIVE_TOPICS_CHANGED)
        return event->kind == TRACE_PARTITIONS_ADDED || event->kind == TRACE_TOPIC_CREATED;
    for (const LineSign *sign = SIGNS; sign < SIGNS + G_N_ELEMENTS(SIGNS); sign++)
        if (sign->clue == line->kind)
            return event->kind == sign->kind && (sign->cause == CAUSE_NONE || event->cause == sign->cause);
    return line->kind != CLUE_NONE && event->kind == TRACE_GENERATION && event->generation > 1;
}

typedef struct LineExample {
    const CatalogueEntry *entry;
    const KnownLine *line;
    int unlikeness; /* of its client and its protocol to the line's */
    bool is_shown;
    double steps; /* until then */
} LineExample;

static void look_at_event(void *context, const TraceEvent *event)
{
    LineExample *example = context;
    example->is_shown |= is_told_by(example->line, event);
}

static bool is_worth_going_on(void *context, G_GNUC_UNUSED Micros now, double steps)
{
    LineExample *example = context;
    example->steps = steps;
    return !example->is_shown && steps < MOST_STEPS;
}

static LineExample try_entry(const CatalogueEntry *entry, const PastedLine *line)
{
    g_autoptr(Document) document = document_of_builtin(entry);
    derive_unset(document, in_scenario(), "expect");
    g_autoptr(Scenario) scenario = scenario_read(document, NULL);
    g_assert(scenario != NULL);
    const ConsumerSpec *spec = scenario->entries[0].spec;
    const ClientFamily *family = line->family != NULL ? line->family : family_default();
    LineExample example = {
        entry, &line->known,
        .unlikeness = 2 * (spec->release.family != family) +
                      ((spec->settings.group_protocol == PROTOCOL_CONSUMER) != line->known.is_kip848)};
    RunResult *result = runner_play(
        &(Runner){.jobs = 1}, scenario, scenario->seed,
        (RunWatcher){.event = look_at_event, .may_go_on = is_worth_going_on, .context = &example});
    g_clear_pointer(&result, run_result_free);
    return example;
}

static int compare_examples(const void *a, const void *b)
{
    const LineExample *one = a;
    const LineExample *other = b;
    return one->unlikeness != other->unlikeness ? one->unlikeness - other->unlikeness
                                                : (one->steps > other->steps) - (one->steps < other->steps);
}

GPtrArray *examples_of_line(const PastedLine *line)
{
    g_autoptr(GArray) examples = g_array_new(FALSE, FALSE, sizeof(LineExample));
    for (const CatalogueEntry *entry = CATALOGUE; entry->name != NULL; entry++) {
        const LineExample example = try_entry(entry, line);
        if (example.is_shown)
            g_array_append_val(examples, example);
    }
    g_array_sort(examples, compare_examples);
    GPtrArray *entries = g_ptr_array_new();
    for (guint i = 0; i < examples->len; i++)
        g_ptr_array_add(entries, (CatalogueEntry *)g_array_index(examples, LineExample, i).entry);
    return entries;
}
