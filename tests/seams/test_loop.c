/* The seams of the application loop and of fast-forward, tried with the loops of toy_loop.c. */
#include "seams.h"

/* One consumer takes 100 records a batch, each of 10 ms, and is killed halfway through a batch. */
static RunResult *run_crash(const char *client_id)
{
    g_autofree char *json = g_strdup_printf(
        "{'duration': '30s', 'topics': {'t': {'partitions': 1, 'rate': 0, 'backlog': 1000}},"
        " 'cluster': {'config': {'group.initial.rebalance.delay.ms': 0}},"
        " 'consumers': {'app': {'processing': '10ms', 'commit': 'sync', 'config': {'client.id': '%s',"
        "                       'max.poll.records': 100, 'session.timeout.ms': 6000}}},"
        " 'events': [{'at': '2.5s', 'do': 'crash', 'who': 'app'}, {'at': '3s', 'do': 'start', 'who': "
        "'app'}]}",
        client_id);
    return seams_run(json, false);
}

static void test_a_new_loop_has_its_own_behaviour(void)
{
    g_autoptr(RunResult) plain = run_crash("plain");
    g_autoptr(RunResult) toy = run_crash("at-most-once");
    g_assert_cmpfloat_with_epsilon(plain->metrics[METRIC_DUPLICATES], 50, 10);
    g_assert_cmpfloat(plain->metrics[METRIC_LOST], ==, 0);
    g_assert_cmpfloat(toy->metrics[METRIC_DUPLICATES], ==, 0);
    g_assert_cmpfloat_with_epsilon(toy->metrics[METRIC_LOST], 50, 10);
    g_assert_cmpfloat(toy->metrics[METRIC_PROCESSED] + toy->metrics[METRIC_LOST], ==, 1000);
}

/* It works off a backlog, where polls may be summed, and then keeps up, where they may be skipped. */
static char *steady_scenario(const char *client_id, const char *duration)
{
    return g_strdup_printf(
        "{'duration': '%s', 'seed': 7, 'topics': {'t': {'partitions': 2, 'rate': 500, 'backlog': 5000}},"
        " 'consumers': {'app': {'processing': '100us', 'config': {'client.id': '%s', 'max.poll.records': "
        "50}}}}",
        duration, client_id);
}

static RunResult *run_steady(const char *client_id, bool exact)
{
    g_autofree char *json = steady_scenario(client_id, "25s");
    return seams_run(json, exact);
}

static void test_a_loop_is_played_poll_by_poll_until_it_opts_in(void)
{
    g_autoptr(RunResult) plain = run_steady("plain", false);
    g_autoptr(RunResult) toy = run_steady("at-most-once", false);
    g_autoptr(RunResult) exact_toy = run_steady("at-most-once", true);
    g_assert_cmpint(plain->accounts.skipped_records, >, 0);
    g_assert_cmpint(toy->accounts.skipped_records, ==, 0);
    g_assert_cmpuint(toy->fingerprint, ==, exact_toy->fingerprint);
}

static bool is_affordable(const char *client_id)
{
    g_autofree char *json = steady_scenario(client_id, "300d");
    g_autoptr(Scenario) scenario = seams_read(json);
    return run_check_cost(scenario, false, NULL);
}

static void test_the_estimate_of_cost_knows_who_has_opted_in(void)
{
    g_assert_true(is_affordable("plain"));
    g_assert_false(is_affordable("at-most-once"));
}

typedef struct Meddling {
    const char *what;
    const char *assumption;
} Meddling;

static void test_a_forgotten_interrupt_ends_the_run(const void *data)
{
    const Meddling *meddling = data;
    g_autofree char *client_id =
        g_strdup_printf("meddles-%s-%s", meddling->what, g_test_subprocess() ? "forgets" : "interrupts");
    g_autoptr(RunResult) result = run_steady(client_id, false);
    if (g_test_subprocess())
        return;
    g_assert_cmpint(result->accounts.skipped_records, >, 0);
    g_autofree char *message = g_strdup_printf(
        "rebalsim: internal error at 2?.?????? s of simulated time, seed 7: *%s*", meddling->assumption);
    g_test_trap_subprocess(NULL, 0, 0);
    g_test_trap_assert_failed();
    g_test_trap_assert_stderr(message);
}

void add_loop_tests(void)
{
    static const Meddling meddlings[] = {{"slowness", "ASSUMED_SPEED"},
                                         {"stall", "ASSUMED_SPEED"},
                                         {"link", "ASSUMED_LINK"},
                                         {"pause", "ASSUMED_NO_PAUSE"}};
    g_test_add_func("/loop/own-behaviour", test_a_new_loop_has_its_own_behaviour);
    g_test_add_func("/loop/poll-by-poll", test_a_loop_is_played_poll_by_poll_until_it_opts_in);
    g_test_add_func("/loop/cost", test_the_estimate_of_cost_knows_who_has_opted_in);
    for (size_t i = 0; i < G_N_ELEMENTS(meddlings); i++) {
        g_autofree char *path = g_strconcat("/fast-forward/forgotten-interrupt/", meddlings[i].what, NULL);
        g_test_add_data_func(path, &meddlings[i], test_a_forgotten_interrupt_ends_the_run);
    }
}
