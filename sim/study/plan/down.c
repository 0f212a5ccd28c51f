#include "study/plan/down.h"

#include "scenario/override/derive.h"

#include <string.h>

static bool sizes_every_entry(const Plan *plan)
{
    return strchr(plan->key, '/') == NULL;
}

const EntrySpec *plan_entry(const Plan *plan)
{
    const Scenario *scenario = plan->example->scenario;
    for (int i = 0; i < scenario->entry_count; i++) {
        g_autofree char *prefix = g_strdup_printf("consumers/%s/", scenario->entries[i].name);
        if (g_str_has_prefix(plan->key, prefix))
            return &scenario->entries[i];
    }
    return &scenario->entries[0];
}

static bool befalls(const EventSpec *event, int first_consumer, int consumer_count)
{
    return event->consumer_count > 0 && event->first_consumer < first_consumer + consumer_count &&
           first_consumer < event->first_consumer + event->consumer_count;
}

/* This goes by the entry's start and the events up to that time. A pod of a deploy may in truth still be
 * starting. */
static bool is_running_at(const Scenario *scenario, const ProcessSpec *process, Micros time)
{
    const EntrySpec *entry = process->entry;
    bool runs = entry->start <= time;
    for (const EventSpec *event = scenario->events;
         event < scenario->events + scenario->event_count && event->at <= time; event++) {
        if (!befalls(event, process->first_consumer, entry->threads) ||
            (entry->start <= time && event->at < entry->start))
            continue;
        if (event->kind == EVENT_CRASH || event->kind == EVENT_STOP)
            runs = false;
        else if (event->kind == EVENT_START || event->kind == EVENT_DEPLOY)
            runs = true;
        else if (event->kind == EVENT_SCALE)
            runs = process->replica < event->count;
    }
    return runs;
}

static bool is_singled_out(const Scenario *scenario, const ProcessSpec *process)
{
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count; event++)
        if (event->consumer_count <= process->entry->threads &&
            befalls(event, process->first_consumer, process->entry->threads))
            return true;
    return false;
}

/* Prefers a process that no event of the scenario singles out. It returns NULL if none of the entry runs
 * then. */
static const ProcessSpec *running_process(const Scenario *scenario, const EntrySpec *entry, Micros time)
{
    const ProcessSpec *found = NULL;
    for (int replica = 0; replica < entry->count; replica++) {
        const ProcessSpec *process = scenario_replica(scenario, entry, replica);
        if (!is_running_at(scenario, process, time))
            continue;
        if (!is_singled_out(scenario, process))
            return process;
        found = found != NULL ? found : process;
    }
    return found;
}

static bool has_events(const Scenario *scenario, const EntrySpec *entry)
{
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count; event++)
        if (befalls(event, entry->first_consumer, entry->consumer_count))
            return true;
    return false;
}

static bool is_gone_by_the_end(const Scenario *scenario, const EntrySpec *entry)
{
    return running_process(scenario, entry, scenario->duration) == NULL;
}

/* Whether the loss of a process is as hard a test in another entry. That one has the same fields and no
 * events, and this one either dies anyway or has no events and comes later. */
static bool has_stand_in(const Variant *example, const EntrySpec *entry)
{
    const Scenario *scenario = example->scenario;

    const bool is_plain = !has_events(scenario, entry);
    if (!is_plain && !is_gone_by_the_end(scenario, entry))
        return false;
    const EntrySpec *end = is_plain ? entry : scenario->entries + scenario->entry_count;
    for (const EntrySpec *other = scenario->entries; other < end; other++)
        if (!has_events(scenario, other) &&
            document_parts_are_alike(example->document, in_entry(entry->name), in_entry(other->name)))
            return true;
    return false;
}

static bool share_a_group(const Scenario *scenario, const EntrySpec *one, const EntrySpec *other)
{
    return scenario_group_of(scenario, one->spec, one->first_consumer) ==
           scenario_group_of(scenario, other->spec, other->first_consumer);
}

/* The entries that may lose the process: those that the key sizes, and if it names one that is gone by the
 * end, also the others of its group. */
static GPtrArray *list_losers(const Plan *plan)
{
    const Scenario *scenario = plan->example->scenario;
    const EntrySpec *sought = plan_entry(plan);
    const bool is_gone = is_gone_by_the_end(scenario, sought);
    GPtrArray *losers = g_ptr_array_new();
    if (!sizes_every_entry(plan))
        g_ptr_array_add(losers, (void *)sought);
    for (const EntrySpec *entry = scenario->entries; entry < scenario->entries + scenario->entry_count;
         entry++)
        if ((sizes_every_entry(plan) ||
             (is_gone && entry != sought && share_a_group(scenario, sought, entry))) &&
            !has_stand_in(plan->example, entry))
            g_ptr_array_add(losers, (void *)entry);
    g_assert(losers->len > 0);
    return losers;
}

/* Returns NULL if the entry would have no process left. */
static Overrides *point_with_one_down(const Plan *plan, double value, const EntrySpec *loser)
{
    const double size = sizes_every_entry(plan) || loser == plan_entry(plan) ? value : loser->count;
    if (size <= 1)
        return NULL;
    Overrides *point = plan_point(plan, value);
    overrides_add(point, value_of_number(size - 1), "consumers/%s/count", loser->name);
    return point;
}

static bool is_worse(const Summary *a, const Summary *b)
{
    if (a->passed * b->runs != b->passed * a->runs)
        return a->passed * b->runs < b->passed * a->runs;
    return a->metrics[METRIC_LATENCY_MAX_S].mean > b->metrics[METRIC_LATENCY_MAX_S].mean;
}

/* Plays `rivals`, and lets each take the place of the trial of its value if it does worse. */
static bool keep_worst(GArray *kept, GArray *rivals, const TrialRules *rules, GError **error)
{
    if (!trials_play(rivals, rules, error))
        return false;
    for (guint i = 0; i < rivals->len; i++) {
        Trial *rival = trial_at(rivals, i);
        Trial *trial = find_tried(kept, tried_value(rival));
        if (is_worse(&rival->summary, &trial->summary)) {
            const Trial better = *trial;
            *trial = *rival;
            *rival = better;
        }
    }
    return true;
}

/* A group of one entry with a process down is a group of one fewer, which has mostly been played already. */
static void add_with_one_down(Plan *plan, double value, const EntrySpec *loser, GArray *added)
{
    const bool is_one_entry = plan->example->scenario->entry_count == 1 || !sizes_every_entry(plan);
    const Trial *known = is_one_entry ? find_tried(plan->trials, value - 1) : NULL;
    Trial *trial = trials_add(plan->one_down, at_value(value), point_with_one_down(plan, value, loser));
    if (trial == NULL)
        return;
    g_array_append_val(added, value);
    if (known != NULL) {
        trial->refusal = g_strdup(known->refusal);
        trial->summary = known->summary;
        trial->played = true;
    }
}

bool plan_play_one_down(Plan *plan, GError **error)
{
    g_autoptr(GPtrArray) losers = list_losers(plan);
    g_autoptr(GArray) added = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < plan->trials->len; i++)
        add_with_one_down(plan, tried_value(trial_at(plan->trials, i)), losers->pdata[0], added);
    if (!trials_play(plan->one_down, &plan->rules, error))
        return false;
    for (guint loser = 1; loser < losers->len; loser++) {
        g_autoptr(GArray) rivals = trials_new();
        for (guint i = 0; i < added->len; i++) {
            const double value = g_array_index(added, double, i);
            if (find_tried(plan->one_down, value)->summary.passes)
                trials_add(rivals, at_value(value), point_with_one_down(plan, value, losers->pdata[loser]));
        }
        if (!keep_worst(plan->one_down, rivals, &plan->rules, error))
            return false;
    }
    return true;
}

bool plan_recheck_one_down(Plan *plan, GError **error)
{
    g_autoptr(GPtrArray) losers = list_losers(plan);
    Trial *trial = find_tried(plan->one_down, plan->advice.value);
    for (guint i = 0; i < losers->len && trial_holds(trial); i++) {
        g_autoptr(Overrides) point = point_with_one_down(plan, tried_value(trial), losers->pdata[i]);
        if (!trial_recheck(trial, point, &plan->rules, error))
            return false;
    }
    return true;
}

/* The example's events already name pods that this size has. */
static Overrides *point_with_crash(const Plan *plan, const ProcessSpec *victim)
{
    g_autoptr(Document) crashed = document_copy(plan->example->document);
    derive_add_event(crashed, plan->crash_at, EVENT_CRASH, victim->name);
    Overrides *point = plan_point(plan, plan->advice.value);
    overrides_add(point, document_value(crashed, in_scenario(), "events"), "events");
    return point;
}

/* The added crash is the last of the events. */
static bool has_skipped_crash(const Plan *plan, const Trial *trial)
{
    return trial->skipped_until > document_event_count(plan->example->document);
}

/* Leaves `plan->crash` NULL unless a running process was killed in every run. */
static bool play_crash_at(Plan *plan, const GPtrArray *losers, Micros time, GError **error)
{
    GPtrArray *warnings = plan->rules.runner->warnings->others;
    const guint warned = warnings->len;
    plan->crash_at = time;
    for (guint i = 0; i < losers->len; i++) {
        const ProcessSpec *victim = running_process(plan->example->scenario, losers->pdata[i], time);
        if (victim == NULL)
            continue;
        g_autoptr(GArray) rival = trials_new();
        trials_add(rival, at_value(plan->advice.value), point_with_crash(plan, victim));
        if (!trials_play(rival, &plan->rules, error))
            return false;
        if (has_skipped_crash(plan, trial_at(rival, 0))) {
            /* The user's scenario has no such event to be warned of. */
            g_ptr_array_set_size(warnings, (int)warned);
            g_clear_pointer(&plan->crash, g_array_unref);
            return true;
        }
        if (plan->crash == NULL)
            plan->crash = g_array_ref(rival);
        if (!keep_worst(plan->crash, rival, &plan->rules, error))
            return false;
    }
    return true;
}

/* Deploys and random faults decide by the seed whether a pod runs, so only the runs can tell. */
bool plan_play_crash(Plan *plan, GError **error)
{
    static const int eighths[] = {2, 4, 6, 1};
    const Scenario *scenario = plan->example->scenario;
    g_autoptr(GPtrArray) losers = list_losers(plan);
    for (size_t i = 0; i < G_N_ELEMENTS(eighths) && plan->crash == NULL; i++)
        if (!play_crash_at(plan, losers,
                           scenario->warmup + (scenario->duration - scenario->warmup) * eighths[i] / 8,
                           error))
            return false;
    return true;
}
