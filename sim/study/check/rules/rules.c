#include "study/check/rules/rules.h"

#include "engine/text_list.h"

enum { FEW_ENTRIES = 100 };

static void (*const RULES_OF_SETTINGS[])(const Subject *subject) = {
    rules_of_release,        rules_of_timeouts,   rules_of_assignors,
    rules_of_new_partitions, rules_of_static_ids, rules_of_commits,
};

/* A row has one of the two functions. */
typedef struct RuleRow {
    void (*of_entry)(const Subject *subject);
    void (*of_service)(ServiceCheck *check);
    bool is_cheap; /* it is applied even where there are too many entries for the others */
} RuleRow;

/* The order matters. A rule may stay silent where an earlier one has named the cause, and the last two lay
 * what the runs showed at the findings that explain it. */
static const RuleRow LATER_RULES[] = {
    {.of_service = rules_of_groups},
    {.of_service = rules_of_failures},
    {.of_entry = rules_of_batches},
    {.of_entry = rules_of_rejoins},
    {.of_entry = rules_of_backoffs},
    {.of_service = rules_of_failing_records},
    {.of_entry = rules_of_deploys},
    {.of_entry = rules_of_sessions},
    {.of_entry = rules_of_habits},
    {.of_entry = rules_of_broker_crashes},
    {.of_service = rules_of_uneven_load},
    {.of_service = rules_of_capacity},
    {.of_service = rules_of_targets, .is_cheap = true},
    {.of_service = rules_of_verdicts, .is_cheap = true},
    {.of_service = rules_of_outages},
};

static void apply_to_settings(Subject subject)
{
    for (size_t i = 0; i < G_N_ELEMENTS(RULES_OF_SETTINGS); i++)
        RULES_OF_SETTINGS[i](&subject);
}

static void apply_to_all_settings(ServiceCheck *check)
{
    const Scenario *scenario = check->service->scenario;
    for (int i = 0; i < scenario->entry_count; i++)
        apply_to_settings(subject_of(check, i));
    for (int i = 0; i < scenario->event_count; i++)
        if (scenario->events[i].has_own_spec)
            apply_to_settings(subject_of_event(check, scenario, &scenario->events[i]));
}

static void apply_row(ServiceCheck *check, const RuleRow *row)
{
    if (row->of_service != NULL) {
        row->of_service(check);
        return;
    }
    for (int i = 0; i < check->service->scenario->entry_count; i++) {
        const Subject subject = subject_of(check, i);
        row->of_entry(&subject);
    }
}

void rules_apply(ServiceCheck *check)
{
    /* A rule for one entry may look at all the others. */
    const int entries = check->service->scenario->entry_count;
    const double steps = 2.0 * entries * entries;
    const bool affords_all = entries <= FEW_ENTRIES || steps <= work_budget_share(check->budget, 0.5);
    if (affords_all) {
        check->budget->left -= steps;
        apply_to_all_settings(check);
    } else {
        text_list_add_once(check->left_out, "the rules for each consumer entry");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(LATER_RULES); i++)
        if (affords_all || LATER_RULES[i].is_cheap)
            apply_row(check, &LATER_RULES[i]);
}
