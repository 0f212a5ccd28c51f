/* The order in which timers fire, the message of a failed assertion, durations, and the nearest name. */
#include "engine/engine.h"
#include "engine/failure.h"
#include "engine/random.h"
#include "engine/units.h"
#include "records/poisson.h"

enum { PROBES = 200 };

typedef struct Probe {
    struct Trial *trial;
    Timer timer;
    Micros expected; /* NEVER while it should not fire */
    uint64_t turn;
} Probe;

typedef struct Trial {
    Engine engine;
    RandomStream stream;
    Probe probes[PROBES];
    uint64_t turns;
    Micros grain;
    int fired;
} Trial;

static void meddle(Trial *trial)
{
    Probe *probe = &trial->probes[random_next_bits(&trial->stream) % PROBES];
    const uint64_t choice = random_next_bits(&trial->stream) % 8;
    if (choice == 0) {
        timer_cancel(&trial->engine, &probe->timer);
        probe->expected = NEVER;
        return;
    }
    /* Coarse times make ties, also between timers that were set from near and from far. */
    probe->expected = trial->engine.now + trial->grain * (Micros)(random_next_bits(&trial->stream) % 20);
    probe->turn = trial->turns++;
    timer_set(&trial->engine, &probe->timer, probe->expected);
}

static void check_turn(void *owner)
{
    Probe *probe = owner;
    Trial *trial = probe->trial;
    g_assert_cmpint(trial->engine.now, ==, probe->expected);
    for (const Probe *other = trial->probes; other < trial->probes + PROBES; other++)
        g_assert_true(other->expected > probe->expected ||
                      (other->expected == probe->expected && other->turn >= probe->turn));
    probe->expected = NEVER;
    trial->fired++;
    for (int i = 0; i < 3; i++)
        meddle(trial);
}

static void try_timers(Micros grain)
{
    g_autofree Trial *trial = g_new0(Trial, 1);
    trial->grain = grain;
    engine_init(&trial->engine, 1);
    for (Probe *probe = trial->probes; probe < trial->probes + PROBES; probe++) {
        *probe = (Probe){.trial = trial, .expected = NEVER};
        timer_init(&probe->timer, check_turn, probe, NULL);
    }
    for (int i = 0; i < PROBES; i++)
        meddle(trial);
    engine_run_until(&trial->engine, 1000 * grain);
    g_assert_cmpint(trial->fired, >, 5000);
    for (const Probe *probe = trial->probes; probe < trial->probes + PROBES; probe++)
        g_assert_cmpint(probe->expected, >=, 1000 * grain);
    engine_clear(&trial->engine);
}

static void test_timers_fire_by_time_then_in_the_order_set(void)
{
    const Micros grains[] = {1, 61, 1024, 5461, SECOND};
    for (size_t i = 0; i < G_N_ELEMENTS(grains); i++)
        try_timers(grains[i]);
}

typedef struct Caller {
    Engine *engine;
    GString *log;
    const char *name;
    Timer timer;
} Caller;

static void call_out(void *owner)
{
    const Caller *caller = owner;
    g_string_append_printf(caller->log, "%s@%d ", caller->name, (int)caller->engine->now);
}

static void test_a_gate_holds_timers_back_in_order(void)
{
    Engine engine;
    Gate gate = {0};
    g_autoptr(GString) log = g_string_new("");
    engine_init(&engine, 1);
    Caller callers[] = {
        {&engine, log, "late", {0}}, {&engine, log, "early", {0}}, {&engine, log, "free", {0}}};
    const Micros due[] = {7, 3, 5};
    for (int i = 0; i < 3; i++) {
        timer_init(&callers[i].timer, call_out, &callers[i], i < 2 ? &gate : NULL);
        timer_set(&engine, &callers[i].timer, due[i]);
    }
    gate_close(&engine, &gate, 10);
    engine_run_until(&engine, 9);
    gate_close(&engine, &gate, 20);
    engine_run_until(&engine, 30);
    g_assert_cmpstr(log->str, ==, "free@5 early@20 late@20 ");
    engine_clear(&engine);
}

/* The arrival map has no engine at hand, so it stands for all such code. */
static void ask_past_the_reach(void *owner G_GNUC_UNUSED)
{
    poisson_count(poisson_new(1, 100), 1e6);
}

static void *begin_another_run(void *engine)
{
    engine_init(engine, 99);
    return NULL;
}

static void test_a_failure_names_its_own_run(void)
{
    if (g_test_subprocess()) {
        Engine engine;
        Engine other;
        Timer timer;
        engine_init(&engine, 42);
        g_thread_join(g_thread_new("other", begin_another_run, &other));
        timer_init(&timer, ask_past_the_reach, NULL, NULL);
        timer_set(&engine, &timer, 1500 * MILLISECOND);
        engine_run_until(&engine, 2 * SECOND);
        engine_clear(&engine);
        return;
    }
    g_test_trap_subprocess(NULL, 0, 0);
    g_test_trap_assert_failed();
    g_test_trap_assert_stderr(
        "rebalsim: internal error at 1.500000 s of simulated time, seed 42: *poisson.c:*mass*");
}

static void test_a_failure_after_a_run_names_none(void)
{
    if (g_test_subprocess()) {
        Engine engine;
        engine_init(&engine, 42);
        engine_clear(&engine);
        ask_past_the_reach(NULL);
        return;
    }
    g_test_trap_subprocess(NULL, 0, 0);
    g_test_trap_assert_failed();
    g_test_trap_assert_stderr("rebalsim: internal error: *poisson.c:*");
}

static void test_durations_read_back_as_written(void)
{
    static const struct {
        Micros length;
        const char *text;
    } cases[] = {{0, "0s"},         {250, "250us"},       {5000, "5ms"},
                 {1500000, "1.5s"}, {90 * SECOND, "90s"}, {10 * MINUTE, "10m"},
                 {DAY, "1d"}};
    double length_us = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_assert_cmpstr(units_exact(cases[i].length).text, ==, cases[i].text);
        g_assert_true(units_parse_duration(cases[i].text, &length_us));
        g_assert_cmpint(micros_round(length_us), ==, cases[i].length);
    }
    g_assert_true(units_parse_duration("3000", &length_us) && length_us == 3e6);
    for (const char *const *bad =
             (const char *const[]){"", "s", "5sec", "1m30s", "0x10", "nan", "infs", NULL};
         *bad != NULL; bad++)
        g_assert_false(units_parse_duration(*bad, &length_us));
    g_assert_cmpstr(units_count(1234567).text, ==, "1,234,567");
    g_assert_cmpstr(units_readable(750 * SECOND).text, ==, "12 min 30 s");
}

static void test_nearest_name(void)
{
    Nearest nearest = {.typed = "Sesion.timeout"};
    nearest_offer_all(&nearest,
                      (const char *const[]){"request.timeout.ms", "session.timeout.ms", "seed", NULL});
    g_assert_cmpstr(nearest.name, ==, "session.timeout.ms");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/engine/order", test_timers_fire_by_time_then_in_the_order_set);
    g_test_add_func("/engine/gate", test_a_gate_holds_timers_back_in_order);
    g_test_add_func("/engine/assertion/in-a-run", test_a_failure_names_its_own_run);
    g_test_add_func("/engine/assertion/after-a-run", test_a_failure_after_a_run_names_none);
    g_test_add_func("/engine/durations", test_durations_read_back_as_written);
    g_test_add_func("/engine/nearest", test_nearest_name);
    return g_test_run();
}
