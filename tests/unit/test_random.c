/* Keyed random numbers, the distributions, and the histogram. */
#include "engine/distribution.h"
#include "engine/histogram.h"
#include "engine/packed_histogram.h"
#include "engine/searchable_bits.h"

#include <glib.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { DRAWS = 200000 };

static void assert_close(double value, double expected, double tolerance)
{
    g_assert_cmpfloat_with_epsilon(value, expected, tolerance * expected);
}

static void check_moments(Distribution distribution, double mean_us)
{
    g_autofree double *draws = g_new(double, DRAWS);
    for (int i = 0; i < DRAWS; i++)
        draws[i] = (double)distribution_draw(&distribution, 7, (uint64_t)i);
    assert_close(distribution.mean_us, mean_us, 1e-3);
    assert_close(gsl_stats_mean(draws, 1, DRAWS), mean_us, 0.01);
    assert_close(gsl_stats_variance(draws, 1, DRAWS), distribution.variance_us2, 0.1);
    for (int i = 0; i < DRAWS / 10; i++)
        draws[i] = (double)distribution_draw_sum(&distribution, random_bits(7, (uint64_t)i), 100);
    assert_close(gsl_stats_mean(draws, 1, DRAWS / 10), 100 * mean_us, 0.01);
    assert_close(gsl_stats_variance(draws, 1, DRAWS / 10), 100 * distribution.variance_us2, 0.05);
}

static void test_distributions_have_their_moments(void)
{
    Distribution lognormal = {0};
    g_assert_true(distribution_lognormal_by_mean(5000, 20000, &lognormal));
    check_moments(lognormal, 5000);
    check_moments(distribution_exponential(5000), 5000);
    check_moments(distribution_uniform(1000, 3000), 2000);
    check_moments(distribution_pareto(1000, 6), 1200);
    check_moments(distribution_percentiles((Percentile[]){{0, 0}, {0.5, 1000}, {1, 5000}}, 3), 1750);
}

static void test_distributions_have_their_percentiles(void)
{
    Distribution by_mean = {0};
    const Distribution by_median = distribution_lognormal_by_median(1000, 90000);
    g_assert_true(distribution_lognormal_by_mean(5000, 20000, &by_mean));
    g_assert_cmpint(distribution_quantile(&by_mean, 0.99), ==, 20000);
    g_assert_cmpint(distribution_quantile(&by_median, 0.5), ==, 1000);
    g_assert_cmpint(distribution_quantile(&by_median, 0.99), ==, 90000);
    g_assert_false(distribution_lognormal_by_mean(1000, 16000, &by_mean));
    g_assert_true(isinf(distribution_pareto(1000, 1.5).variance_us2));
}

static void test_a_measured_mean_leaves_the_percentiles_in_place(void)
{
    /* The first and the last mean are out of reach of the upper half alone. */
    static const double MEANS_US[] = {700, 1200, 2400, 2900};
    for (size_t i = 0; i < G_N_ELEMENTS(MEANS_US); i++) {
        Distribution table = distribution_percentiles((Percentile[]){{0, 0}, {0.5, 1000}, {1, 5000}}, 3);
        distribution_bend_to_mean(&table, MEANS_US[i]);
        check_moments(table, MEANS_US[i]);
        g_assert_cmpint(distribution_quantile(&table, 0.5), ==, 1000);
        g_assert_true((distribution_quantile(&table, 0.25) == 500) == (i == 1 || i == 2));
    }
}

static void test_keys_differ_in_every_part(void)
{
    const RandomKey key = random_key(1, "ab", "c");
    g_assert_cmpuint(key, !=, random_key(2, "ab", "c"));
    g_assert_cmpuint(key, !=, random_key(1 + ((uint64_t)1 << 32), "ab", "c"));
    g_assert_cmpuint(key, !=, random_key(1, "a", "bc"));
}

static void test_histogram_weighs_and_merges(void)
{
    g_autofree Histogram *all = g_new0(Histogram, 1);
    g_autofree Histogram *sample = g_new0(Histogram, 1);
    for (Micros value = 1; value <= 1000; value++)
        histogram_add(all, value * SECOND, 1);
    assert_close((double)histogram_quantile(all, 0.5), 500 * SECOND, 0.004);
    assert_close((double)histogram_quantile(all, 0.99), 990 * SECOND, 0.004);
    histogram_add(sample, 37, 2);
    histogram_merge(all, sample, 4500);
    g_assert_cmpint(histogram_quantile(all, 0.89), ==, 37);
    assert_close((double)histogram_quantile(all, 0.95), 500 * SECOND, 0.004);
    g_assert_cmpint(histogram_quantile(all, 1), ==, 1000 * SECOND);
}

static void test_a_packed_histogram_loses_nothing(void)
{
    g_autofree Histogram *plain = g_new0(Histogram, 1);
    g_autofree Histogram *unpacked = g_new0(Histogram, 1);
    PackedHistogram packed = {0};
    for (uint64_t n = 0; n < 300000; n++) {
        const Micros value = n % 2 == 0 ? 5000 : (Micros)(random_bits(1, n) >> (20 + random_bits(2, n) % 44));
        histogram_add(plain, value, 1);
        packed_histogram_add(&packed, value);
    }
    packed_histogram_unpack(&packed, unpacked);
    g_assert_nonnull(packed.carried);
    g_assert_cmpfloat(unpacked->total_weight, ==, plain->total_weight);
    g_assert_cmpint(unpacked->greatest, ==, plain->greatest);
    for (int bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++)
        g_assert_cmpfloat(unpacked->weights[bucket], ==, plain->weights[bucket]);
    packed_histogram_clear(&packed);
}

/* The counts are binomial, and may be four deviations out. */
static void test_searchable_bits_are_uniform_and_found(void)
{
    const uint64_t from = 77;
    const uint64_t end = from + (1 << 23);
    for (int halvings = 10; halvings <= 18; halvings += 4) {
        const double share = ldexp(1, -halvings);
        const RandomKey key = random_bits(5, (uint64_t)halvings);
        uint64_t found = searchable_first_in_share(key, from, end, share);
        double count = 0;
        for (uint64_t n = from; n < end; n++) {
            const bool is_high = ~searchable_bits(key, n) >> (64 - halvings) == 0;
            g_assert_true(is_high == (n == found));
            count += is_high;
            found = is_high ? searchable_first_in_share(key, n + 1, end, share) : found;
        }
        const double expected = share * (double)(end - from);
        g_assert_cmpfloat_with_epsilon(count, expected, 4 * sqrt(expected));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/random/moments", test_distributions_have_their_moments);
    g_test_add_func("/random/measured-mean", test_a_measured_mean_leaves_the_percentiles_in_place);
    g_test_add_func("/random/percentiles", test_distributions_have_their_percentiles);
    g_test_add_func("/random/packed-histogram", test_a_packed_histogram_loses_nothing);
    g_test_add_func("/random/searchable", test_searchable_bits_are_uniform_and_found);
    g_test_add_func("/random/keys", test_keys_differ_in_every_part);
    g_test_add_func("/random/histogram", test_histogram_weighs_and_merges);
    return g_test_run();
}
