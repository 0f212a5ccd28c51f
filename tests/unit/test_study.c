/* What the studies share: typed edits, failures, the runner, and trials of several keys. */
#include "engine/failure.h"
#include "scenario/override/derive.h"
#include "study/trial.h"

#include <string.h>

/* 40 records a second of 40 ms each keep 1.6 consumers busy. */
static Document *small_group(void)
{
    static const char text[] =
        "{\"duration\": \"90s\", \"warmup\": \"30s\","
        " \"topics\": {\"orders\": {\"partitions\": 4, \"rate\": 40, \"arrivals\": \"even\"}},"
        " \"consumers\": {\"app\": {\"count\": 1, \"processing\": \"40ms\", \"commit\": \"sync\"}}}";
    return document_parse("small.json", text, strlen(text), NULL);
}

static void test_a_derived_scenario_survives_being_saved(void)
{
    g_autoptr(Document) document = small_group();
    derive_set(document, in_entry("app"), "count", value_of_number(3));
    derive_set(document, in_entry("app"), "session.timeout.ms", value_of_duration(12 * SECOND));
    derive_add_event(document, 50 * SECOND, EVENT_DEPLOY, "app");
    const Scope pause = derive_add_event(document, 40 * SECOND, EVENT_PAUSE, "app-2");
    derive_set(document, pause, "for", value_of_duration(1500 * MILLISECOND));

    g_autofree char *saved = cJSON_Print(document->json);
    g_autoptr(Document) loaded = document_parse("saved.json", saved, strlen(saved), NULL);
    g_autoptr(Scenario) scenario = scenario_read(loaded, NULL);
    g_assert_cmpint(scenario->entries[0].count, ==, 3);
    g_assert_cmpint(scenario->entries[0].spec->settings.session_timeout, ==, 12 * SECOND);
    g_assert_cmpint(scenario->events[0].kind, ==, EVENT_PAUSE);
    g_assert_cmpfloat(scenario->events[0].length.mean_us, ==, 1500 * MILLISECOND);

    g_assert_cmpint(derive_remove_faults(loaded, DISTURBANCE_EVENTS), ==, DISTURBANCE_EVENTS);
    g_assert_cmpint(document_event_count(loaded), ==, 1);
    g_assert_cmpint(derive_remove_faults(loaded, DISTURBANCE_ALL), ==, DISTURBANCE_DEPLOYS);
    g_assert_cmpint(document_event_count(loaded), ==, 0);
}

static GError *error_of_setting(const char *key, Value value)
{
    g_autoptr(Document) document = small_group();
    GError *error = NULL;
    derive_set(document, in_entry("app"), key, value);
    g_assert_null(scenario_read(document, &error));
    return error;
}

static void test_a_failure_carries_its_kind_and_path(void)
{
    g_autoptr(GError) invalid = error_of_setting("count", value_of_number(0));
    g_assert_true(failure_is(invalid, FAILURE_INVALID));
    g_assert_cmpstr(failure_of(invalid)->path, ==, "consumers/app/count");

    g_autoptr(GError) rejected = error_of_setting("heartbeat.interval.ms", value_of_duration(MINUTE));
    g_prefix_error(&rejected, "some context: ");
    g_autoptr(GError) copy = g_error_copy(rejected);
    g_clear_error(&rejected);
    g_assert_true(failure_is(copy, FAILURE_CLIENT_REJECTS));
    g_assert_cmpstr(failure_of(copy)->setting, ==, "consumers/app/config/heartbeat.interval.ms");
    g_assert_cmpstr(failure_of(copy)->rival, ==, "consumers/app/config/session.timeout.ms");
    g_assert_null(strstr(failure_of(copy)->cause, "small.json"));
}

typedef struct StepAllowance {
    double most_steps;
    int events;
    bool has_result;
} StepAllowance;

static void count_event(void *budget, const TraceEvent *event)
{
    (void)event;
    ((StepAllowance *)budget)->events++;
}

static bool is_within_budget(void *budget, Micros now, double steps)
{
    (void)now;
    return steps <= ((StepAllowance *)budget)->most_steps;
}

static void note_end(void *budget, const RunResult *result)
{
    ((StepAllowance *)budget)->has_result = result != NULL;
}

static void test_a_queue_abandons_only_the_run_that_is_over_budget(void)
{
    g_autoptr(Variant) variant = variant_of_document(small_group(), false);
    StepAllowance budgets[] = {{.most_steps = 10, .has_result = true}, {.most_steps = 1e9}};
    const Runner runner = {.jobs = 2};
    RunQueue *queue = run_queue_new(&runner, G_N_ELEMENTS(budgets), NULL, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(budgets); i++) {
        const RunWatcher watcher = {
            .event = count_event, .may_go_on = is_within_budget, .context = &budgets[i]};
        run_queue_submit_watched(queue, variant, 1, watcher, note_end);
    }
    run_queue_finish(queue);
    g_assert_false(budgets[0].has_result);
    g_assert_true(budgets[1].has_result);
    g_assert_cmpint(budgets[0].events, <, budgets[1].events);
}

static Trial *add_pods_and_growth(GArray *trials, int pods, double growth)
{
    Overrides *point = overrides_new();
    overrides_add(point, value_of_number(pods), "count");
    overrides_add(point, value_of_factor(growth), "rate");
    return trials_add(trials, (Coordinates){{pods, growth}}, point);
}

static void test_a_search_holds_two_keys(void)
{
    g_autoptr(Document) document = small_group();
    const Criteria criteria = {.share = 1};
    const Runner runner = {.jobs = 2};
    const TrialRules rules = {document, &criteria, &runner, .runs = 4};
    g_autoptr(GArray) trials = trials_new();
    for (int pods = 4; pods >= 0; pods -= 2)
        for (int growth = 2; growth >= 1; growth--)
            add_pods_and_growth(trials, pods, growth);
    g_assert_null(add_pods_and_growth(trials, 2, 1));
    g_assert_true(trials_play(trials, &rules, NULL));

    g_assert_cmpuint(trials->len, ==, 6);
    for (guint i = 0; i < trials->len; i++) {
        const Trial *trial = trial_at(trials, i);
        const int pods = 2 * (int)(i / 2);
        const int growth = 1 + (int)(i % 2);
        g_assert_true(trial == trials_find(trials, (Coordinates){{pods, growth}}));
        g_assert_cmpint(trial->refusal != NULL, ==, pods == 0);
        g_assert_cmpint(trial_holds(trial), ==, pods > 1.6 * growth);
        g_assert_cmpint(trial->summary.runs, ==, trial_holds(trial) ? 4 : 2);
    }

    Trial *chosen = trials_find(trials, (Coordinates){{4, 2}});
    g_autofree char *flags = overrides_join(chosen->point, " ");
    g_assert_cmpstr(flags, ==, "count=4 rate=*2");
    g_assert_true(trial_recheck(chosen, chosen->point, &rules, NULL));
    g_assert_true(trial_holds(chosen) && chosen->fresh_passed == 12);
    g_assert_true(trial_recheck(chosen, trials_find(trials, (Coordinates){{2, 2}})->point, &rules, NULL));
    g_assert_true(chosen->is_refuted);
}

static const Summary *play_pods(GArray *trials, int pods, const TrialRules *rules)
{
    const Trial *trial = add_pods_and_growth(trials, pods, 1);
    g_assert_true(trials_play(trials, rules, NULL));
    return &trial->summary;
}

static void test_a_trial_stops_once_its_answer_is_certain(void)
{
    g_autoptr(Document) document = small_group();
    const Criteria criteria = {.share = 0.7};
    for (int jobs = 1; jobs <= 3; jobs += 2) {
        const Runner runner = {.jobs = jobs};
        const TrialRules rules = {document, &criteria, &runner, .runs = 10, .stops_once_passed = true};
        g_autoptr(GArray) trials = trials_new();
        const Summary *too_few = play_pods(trials, 1, &rules);
        g_assert_true(too_few->runs == 4 && !too_few->passes);
        const Summary *enough = play_pods(trials, 2, &rules);
        g_assert_true(enough->runs == 7 && enough->passes);
    }
}

/* The memo is given a false outcome, which a trial can have only if it has not played that run. */
static void test_a_remembered_run_is_not_played_again(void)
{
    g_autoptr(Document) document = small_group();
    g_autoptr(RunMemo) memo = run_memo_new();
    const Criteria criteria = {.share = 1};
    const Runner runner = {.jobs = 2};
    const TrialRules rules = {document, &criteria, &runner, .runs = 3, .memo = memo};
    g_autoptr(GArray) trials = trials_new();
    g_autoptr(Variant) two = variant_new(document, add_pods_and_growth(trials, 2, 1)->point, false, NULL);
    g_autofree char *key = run_memo_key(two, &runner);
    run_memo_keep(memo, key, 2, &(Outcome){.status = STATUS_BEHIND, .verdict = VERDICT_COUNT});
    g_assert_true(play_pods(trials, 4, &rules) != NULL && trial_holds(trial_at(trials, 1)));
    g_assert_true(trial_at(trials, 0)->summary.runs == 2 && !trial_holds(trial_at(trials, 0)));
    g_assert_cmpint(run_memo_find(memo, key, 1)->status, ==, STATUS_OK);
    g_assert_null(run_memo_find(memo, key, 3));
}

static bool is_before(void *moment, Micros now, G_GNUC_UNUSED double steps)
{
    return now < *(Micros *)moment;
}

/* A queue drops a run at whatever moment its thread has reached. */
static void test_a_run_can_be_abandoned_at_any_moment(void)
{
    g_autoptr(Document) document = small_group();
    derive_set(document, in_entry("app"), "count", value_of_number(3));
    derive_set(document, in_scenario(), "deadline", value_of_duration(SECOND));
    for (int workers = 0; workers < 2; workers++) {
        if (workers > 0)
            derive_set(document, in_entry("app"), "workers", value_of_number(workers));
        g_autoptr(Scenario) scenario = scenario_read(document, NULL);
        for (Micros moment = 0; moment < scenario->duration; moment += 6300 * MILLISECOND)
            g_assert_null(runner_play(&(Runner){0}, scenario, 1,
                                      (RunWatcher){.may_go_on = is_before, .context = &moment}));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/study/derive", test_a_derived_scenario_survives_being_saved);
    g_test_add_func("/study/failure", test_a_failure_carries_its_kind_and_path);
    g_test_add_func("/study/budget", test_a_queue_abandons_only_the_run_that_is_over_budget);
    g_test_add_func("/study/two-keys", test_a_search_holds_two_keys);
    g_test_add_func("/study/early-stop", test_a_trial_stops_once_its_answer_is_certain);
    g_test_add_func("/study/memo", test_a_remembered_run_is_not_played_again);
    g_test_add_func("/study/abandon", test_a_run_can_be_abandoned_at_any_moment);
    return g_test_run();
}
