/* Rate curves, and the arrival map over a rate that changes. */
#include "records/arrivals.h"
#include "records/curve_draft.h"

#include <math.h>

#define LENGTH (100 * SECOND)

static TopicSize GROWING[] = {{0, 3}, {40 * SECOND + 1, 5}};
static const double WEIGHT_SUMS[] = {0, 6, 6, 8, 9, 10};

/* Silent until 10 s, up to 1,000 at 30 s, down to nothing at 50 s, silent, and 250 from 70 s. */
static RateCurve uneven_curve(double scale)
{
    g_auto(CurveDraft) draft = curve_draft_new(100);
    curve_draft_ramp_to(&draft, 10 * SECOND, 0);
    curve_draft_ramp_to(&draft, 30 * SECOND, 1000);
    curve_draft_ramp_to(&draft, 50 * SECOND, 0);
    curve_draft_step_to(&draft, 70 * SECOND, 250);
    curve_draft_cut(&draft, 0, LENGTH, NEVER);
    return curve_draft_finish(&draft, scale);
}

static double uneven_integral(double t)
{
    if (t < 30)
        return 25 * pow(fmax(t - 10, 0), 2);
    return 20000 - 25 * pow(fmax(50 - t, 0), 2) + 250 * fmax(t - 70, 0);
}

static void test_mass_is_the_integral(void)
{
    const RateCurve curve = uneven_curve(1);
    for (Micros time = 0; time < 2 * LENGTH; time += 250 * MILLISECOND) {
        int hint = (int)(random_bits(1, (uint64_t)time) % (uint64_t)curve.count);
        g_assert_cmpfloat_with_epsilon(curve_mass(&curve, time, &hint),
                                       uneven_integral(micros_to_seconds(time)), 1e-7);
    }
    const CurveExcess peak = curve_above(&curve, 500);
    g_assert_cmpint(peak.length, ==, 20 * SECOND);
    g_assert_cmpfloat_with_epsilon(peak.mass, 15000, 1e-7);
    g_free(curve.pieces);
}

/* Three days from 05:00, with a peak at 14:00, and ten minutes at three times the rate every 7 hours. */
static void test_bursts_on_a_daily_cycle(void)
{
    g_auto(CurveDraft) draft = curve_draft_new(1000);
    curve_draft_wave(&draft, 100, 900, 14 * HOUR, DAY);
    curve_draft_cut(&draft, 5 * HOUR, 3 * DAY, DAY);
    curve_draft_burst(&draft, (Burst){HOUR, 10 * MINUTE, 7 * HOUR, 3, 20}, 3 * DAY);
    const RateCurve curve = curve_draft_finish(&draft, 2);
    double sum = 0;
    int hint = 0;
    for (Micros time = 5 * SECOND; time < 3 * DAY; time += 10 * SECOND) {
        const double cycle = 500 + 400 * cos(2 * G_PI * (double)(time - 9 * HOUR) / (double)DAY);
        const bool bursting = time >= HOUR && (time - HOUR) % (7 * HOUR) < 10 * MINUTE;
        const double rate = 2 * (bursting ? 3 * cycle + 20 : cycle);
        g_assert_cmpfloat_with_epsilon(curve_rate(&curve, time, &hint), rate, 0.0025 * rate);
        sum += 10 * rate;
        g_assert_cmpfloat_with_epsilon(curve_mass(&curve, time + 5 * SECOND, &hint), sum, 0.001 * sum);
    }
    g_free(curve.pieces);
}

static void test_a_rate_holds_within_its_tolerance(void)
{
    const RateCurve curve = uneven_curve(1);
    int hint = 0;
    g_assert_cmpint(curve_holds_until(&curve, 20 * SECOND, 0.1, &hint), ==, 21 * SECOND);
    g_assert_cmpint(curve_holds_until(&curve, 29 * SECOND, 0.1, &hint), ==, 32900 * MILLISECOND);
    g_assert_cmpint(curve_holds_until(&curve, 60 * SECOND, 0.1, &hint), ==, 70 * SECOND);
    g_assert_cmpint(curve_holds_until(&curve, 70 * SECOND, 0.1, &hint), ==, NEVER);
    g_free(curve.pieces);
}

/* The weights are 6, 0 and 2, and then also 1 and 1. */
static void test_counts_follow_curve_and_weights(void)
{
    static const double before[] = {0.75, 0, 0.25, 0, 0};
    static const double after[] = {0.6, 0, 0.2, 0.1, 0.1};
    Traffic traffic = {.curve = uneven_curve(1),
                       .backlog = 100,
                       .size_count = 2,
                       .sizes = GROWING,
                       .weight_sums = WEIGHT_SUMS};
    for (int i = 0; i < 10; i++) {
        Arrivals log;
        const int partition = i / 2;
        traffic.even = i % 2 == 0;
        arrivals_init(&log, &traffic, partition, 7, LENGTH);
        for (int t = 0; t <= 100; t++) {
            const double early = uneven_integral(MIN(t, 40));
            const double mass = before[partition] * early + after[partition] * (uneven_integral(t) - early);
            const double count = (double)arrivals_count(&log, t * SECOND) - 100 * before[partition];
            g_assert_cmpfloat(fabs(count - mass), <=, mass == 0 ? 0 : traffic.even ? 2 : 4 * sqrt(mass));
        }
        arrivals_clear(&log);
    }
    g_free(traffic.curve.pieces);
}

/* One map is read in order, and the other anywhere. */
static void check_lookups(const Traffic *traffic, int partition)
{
    enum { LOOKUPS = 500 };
    Arrivals in_order;
    Arrivals shuffled;
    arrivals_init(&in_order, traffic, partition, 9, LENGTH);
    arrivals_init(&shuffled, traffic, partition, 9, LENGTH);
    const int64_t total = arrivals_count(&in_order, LENGTH);
    Micros times[LOOKUPS];
    for (int i = 0; i < LOOKUPS; i++)
        times[i] = arrivals_time(&in_order, total * i / LOOKUPS);
    for (uint64_t n = 0; n < LOOKUPS && total > 0; n++) {
        const int64_t i = (int64_t)(random_bits(5, n) % LOOKUPS);
        const int64_t offset = total * i / LOOKUPS;
        g_assert_cmpint(arrivals_time(&shuffled, offset), ==, times[i]);
        g_assert_cmpint(arrivals_count(&shuffled, times[i]), >, offset);
        g_assert_cmpint(arrivals_count(&shuffled, times[i] - 1), <=, offset);
    }
    /* Around the silence, where a guess can be 20 s out. */
    const int64_t first_after = arrivals_count(&shuffled, 60 * SECOND);
    g_assert_cmpint(arrivals_time(&shuffled, first_after), >=, 70 * SECOND);
    g_assert_cmpint(arrivals_time(&shuffled, first_after - 1), <=, 50 * SECOND);
    g_assert_cmpint(arrivals_time(&shuffled, total), ==, NEVER);
    arrivals_clear(&in_order);
    arrivals_clear(&shuffled);
}

static void test_time_and_count_are_inverses_in_any_order(void)
{
    static const double scales[] = {0, 0.003, 1, 3e7};
    for (size_t i = 0; i < 4 * G_N_ELEMENTS(scales); i++) {
        const Traffic traffic = {.curve = uneven_curve(scales[i / 4]),
                                 .even = i % 2 == 0,
                                 .size_count = 2,
                                 .sizes = GROWING,
                                 .weight_sums = i % 4 < 2 ? WEIGHT_SUMS : NULL};
        for (int partition = 0; partition < 5; partition++)
            check_lookups(&traffic, partition);
        g_free(traffic.curve.pieces);
    }
}

/* A reader that goes on gets its times a block at a time, and one that steps back gets each by a search. */
static void test_blocks_of_times_are_those_of_the_search(void)
{
    enum { RECORDS = 2000, PLACES = 12 };
    static const double scales[] = {1, 3e3, 3e7};
    for (size_t i = 0; i < PLACES * G_N_ELEMENTS(scales); i++) {
        const Traffic traffic = {
            .curve = uneven_curve(scales[i / PLACES]), .size_count = 1, .sizes = GROWING};
        Arrivals back;
        Arrivals on;
        Micros times[RECORDS];
        arrivals_init(&back, &traffic, 1, i, LENGTH);
        arrivals_init(&on, &traffic, 1, i, LENGTH);
        const int64_t first = arrivals_count(&back, LENGTH * (Micros)(i % PLACES) / PLACES);
        for (int n = RECORDS - 1; n >= 0; n--)
            times[n] = arrivals_time(&back, first + n);
        for (int n = 0; n < RECORDS; n++)
            g_assert_cmpint(arrivals_time(&on, first + n), ==, times[n]);
        arrivals_clear(&back);
        arrivals_clear(&on);
        g_free(traffic.curve.pieces);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/curve/integral", test_mass_is_the_integral);
    g_test_add_func("/curve/bursts-on-a-daily-cycle", test_bursts_on_a_daily_cycle);
    g_test_add_func("/curve/holds", test_a_rate_holds_within_its_tolerance);
    g_test_add_func("/curve/counts", test_counts_follow_curve_and_weights);
    g_test_add_func("/curve/blocks", test_blocks_of_times_are_those_of_the_search);
    g_test_add_func("/curve/inverses", test_time_and_count_are_inverses_in_any_order);
    return g_test_run();
}
