/* The arrival map at a constant rate, records' work, and sets of offsets. */
#include "records/arrivals.h"
#include "records/work.h"

#include <glib.h>
#include <gsl/gsl_statistics_double.h>

static TopicSize GROWING[] = {{0, 3}, {40 * SECOND + 1, 5}};

static Traffic traffic_of(double rate, bool even)
{
    return (Traffic){.rate = rate, .even = even, .backlog = 10, .size_count = 2, .sizes = GROWING};
}

static void test_order_of_lookups_changes_nothing(void)
{
    enum { LOOKUPS = 3000 };
    const Traffic traffic = traffic_of(900, false);
    int64_t counts[LOOKUPS];
    Micros times[LOOKUPS];
    Arrivals in_order;
    Arrivals shuffled;
    arrivals_init(&in_order, &traffic, 1, 42, 100 * SECOND);
    arrivals_init(&shuffled, &traffic, 1, 42, 300 * DAY); /* nor does the length of the run */
    for (int i = 0; i < LOOKUPS; i++)
        counts[i] = arrivals_count(&in_order, (Micros)i * 33333);
    for (int i = 0; i < LOOKUPS; i++)
        times[i] = arrivals_time(&in_order, (int64_t)i * 7);
    for (uint64_t n = 0; n < 20000; n++) {
        const int64_t i = (int64_t)(random_bits(5, n) % LOOKUPS);
        if (random_bits(6, n) % 2 == 0)
            g_assert_cmpint(arrivals_count(&shuffled, i * 33333), ==, counts[i]);
        else
            g_assert_cmpint(arrivals_time(&shuffled, i * 7), ==, times[i]);
    }
    arrivals_clear(&in_order);
    arrivals_clear(&shuffled);
}

static void check_inverse(const Traffic *traffic, int partition)
{
    Arrivals log;
    arrivals_init(&log, traffic, partition, 9, 100 * SECOND);
    const int64_t total = arrivals_count(&log, 100 * SECOND);
    for (int64_t offset = 0; offset < total; offset += 1 + total / 3000) {
        const Micros time = arrivals_time(&log, offset);
        g_assert_cmpint(arrivals_count(&log, time), >, offset);
        g_assert_cmpint(arrivals_count(&log, time - 1), <=, offset);
    }
    g_assert_cmpint(arrivals_time(&log, total), ==, NEVER);
    arrivals_clear(&log);
}

static void test_time_and_count_are_inverses(void)
{
    static const double rates[] = {0, 0.7, 333, 7e6};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(rates); i++) {
        const Traffic traffic = traffic_of(rates[i / 2], i % 2 == 0);
        for (int partition = 0; partition < 5; partition++)
            check_inverse(&traffic, partition);
    }
}

/* A reader that steps back gets each answer worked out by itself, and one that goes on gets it from the
 * window. */
static void check_window(const Traffic *traffic)
{
    enum { RECORDS = 3000 };
    Micros times[RECORDS];
    Arrivals back;
    Arrivals on;
    arrivals_init(&back, traffic, 1, 9, 100 * SECOND);
    arrivals_init(&on, traffic, 1, 9, 100 * SECOND);
    for (int offset = RECORDS - 1; offset >= 0; offset--)
        times[offset] = arrivals_time(&back, offset);
    for (int offset = 0; offset < RECORDS; offset++) {
        g_assert_cmpint(arrivals_await(&on, offset), ==, times[offset]);
        const int earlier = offset - (int)(random_bits(1, (uint64_t)offset) % 40);
        if (earlier >= 0)
            g_assert_cmpint(arrivals_time(&on, earlier), ==, times[earlier]);
        const Micros time = times[MIN(earlier + 39, RECORDS - 1)] - offset % 2;
        g_assert_cmpint(arrivals_count(&on, time), ==, arrivals_count(&back, time));
    }
    g_assert_cmpint(back.window_end, ==, 0);
    g_assert_cmpint(on.window_end, >=, RECORDS);
    arrivals_clear(&back);
    arrivals_clear(&on);
}

static void test_the_window_changes_no_answer(void)
{
    static const double rates[] = {0, 0.7, 333, 7e6};
    for (size_t i = 0; i < 4 * G_N_ELEMENTS(rates); i++) {
        Traffic traffic = traffic_of(rates[i / 4], i % 2 == 0);
        traffic.size_count = i % 4 < 2 ? 1 : 2;
        check_window(&traffic);
    }
}

static void test_even_arrivals_go_to_the_partitions_in_turn(void)
{
    const Traffic traffic = traffic_of(10, true);
    Arrivals logs[5];
    int64_t next[5] = {4, 3, 3, 0, 0}; /* the backlog of 10 */
    for (int partition = 0; partition < 5; partition++)
        arrivals_init(&logs[partition], &traffic, partition, 1, 100 * SECOND);
    for (int n = 0; n < 1000; n++) {
        const int partition = n % (n <= 400 ? 3 : 5);
        g_assert_cmpint(arrivals_time(&logs[partition], next[partition]++), ==, 100 * MILLISECOND * n);
    }
    for (int partition = 0; partition < 5; partition++)
        arrivals_clear(&logs[partition]);
}

/* At every scale the variance of a count equals its mean, and neighbouring counts are independent. */
static void test_counts_are_poisson(void)
{
    enum { WINDOWS = 40000 };
    static const double masses[] = {0.3, 5, 23, 70, 1000, 3e6};
    g_autofree double *counts = g_new(double, WINDOWS);
    for (size_t i = 0; i < G_N_ELEMENTS(masses); i++) {
        PoissonProcess *process = poisson_new(random_bits(3, i), masses[i] * WINDOWS);
        for (int window = 0; window < WINDOWS; window++) {
            const int64_t before = poisson_count(process, masses[i] * window);
            counts[window] = (double)(poisson_count(process, masses[i] * (window + 1)) - before);
        }
        g_assert_cmpfloat_with_epsilon(gsl_stats_mean(counts, 1, WINDOWS) / masses[i], 1, 0.03);
        g_assert_cmpfloat_with_epsilon(gsl_stats_variance(counts, 1, WINDOWS) / masses[i], 1, 0.04);
        g_assert_cmpfloat_with_epsilon(gsl_stats_lag1_autocorrelation(counts, 1, WINDOWS), 0, 0.02);
        poisson_free(process);
    }
}

static void test_offset_set_matches_a_bitmap(void)
{
    enum { SIZE = 300 };
    bool present[SIZE] = {false};
    OffsetSet set = {0};
    RandomStream stream = {.key = 11};
    for (int round = 0; round < 400; round++) {
        const int64_t first = (int64_t)(random_next_bits(&stream) % (SIZE - 40));
        const OffsetRange asked = {first, first + (int64_t)(random_next_bits(&stream) % 40)};
        int64_t missing = 0;
        for (int64_t offset = asked.first; offset < asked.end; offset++)
            missing += !present[offset];
        g_assert_cmpint(offset_set_count_missing(&set, asked), ==, missing);
        const OffsetRange added = {first, first + (int64_t)(random_next_bits(&stream) % 4)};
        offset_set_add(&set, added);
        for (int64_t offset = added.first; offset < added.end; offset++)
            present[offset] = true;
        for (int i = 1; i < set.count; i++)
            g_assert_cmpint(set.ranges[i - 1].end, <, set.ranges[i].first);
    }
    offset_set_clear(&set);
}

static void test_work_is_keyed_by_offset_and_attempt(void)
{
    enum { RECORDS = 100000 };
    const WorkModel model = {distribution_uniform(1, 1000), 0.01, distribution_constant(MINUTE)};
    const PoisonRecord poison = {.offset = 500, .takes = HOUR};
    Work forwards = work_begin(&model, 3, 0, &poison, 1);
    Work backwards = forwards;
    Work again = work_begin(&model, 3, 1, &poison, 1);
    g_autofree Micros *times = g_new(Micros, RECORDS);
    int slow = 0;
    int repeated = 0;
    for (int offset = 0; offset < RECORDS; offset++) {
        times[offset] = work_of_record(&forwards, offset);
        slow += times[offset] == MINUTE;
        repeated += times[offset] == work_of_record(&again, offset);
    }
    for (int offset = RECORDS - 1; offset >= 0; offset--)
        g_assert_cmpint(work_of_record(&backwards, offset), ==, times[offset]);
    g_assert_cmpint(ABS(slow - 1000), <, 100);
    g_assert_cmpint(repeated, <, 200);
    g_assert_cmpint(times[500], ==, HOUR);
    g_assert_cmpint(work_of_record(&again, 500), ==, HOUR);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/arrivals/order", test_order_of_lookups_changes_nothing);
    g_test_add_func("/arrivals/inverse", test_time_and_count_are_inverses);
    g_test_add_func("/arrivals/window", test_the_window_changes_no_answer);
    g_test_add_func("/arrivals/even", test_even_arrivals_go_to_the_partitions_in_turn);
    g_test_add_func("/arrivals/poisson", test_counts_are_poisson);
    g_test_add_func("/offsets/bitmap", test_offset_set_matches_a_bitmap);
    g_test_add_func("/work/keyed", test_work_is_keyed_by_offset_and_attempt);
    return g_test_run();
}
