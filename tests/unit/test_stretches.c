/* A row of stretches that has been thinned says less than the whole, but nothing that is false. */
#include "observe/stretches.h"

enum { CHANGES = 5000, MANY_ROWS = 10000 };

static const RowStretch *stretch_in(const GArray *row, guint index)
{
    return &g_array_index(row, RowStretch, index);
}

/* Checks one kept stretch against the true ones from `*next` up to its end. */
static void check_kept(const RowStretch *kept, Micros end, const GArray *truth, guint *next)
{
    const guint first = *next;
    int64_t gravest = 0;
    bool has_value = false;
    g_assert_cmpint(stretch_in(truth, first)->from, ==, kept->from);
    for (; *next < truth->len && stretch_in(truth, *next)->from < end; ++*next) {
        gravest = MAX(gravest, stretch_in(truth, *next)->value);
        has_value |= stretch_in(truth, *next)->value == kept->value;
    }
    g_assert_true(has_value);
    g_assert_cmpint(kept->gravest, ==, *next - first > 1 ? gravest : NOT_MERGED);
}

static void test_thinning_keeps_the_truth(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Stretches *whole = stretches_new(1, 0, DAY);
    Stretches *thin = stretches_new(MANY_ROWS, 0, DAY);
    Micros now = 0;
    for (int i = 0; i < CHANGES; i++) {
        const int value = g_rand_int_range(random, 1, 6);
        stretches_set(whole, 0, value, now);
        stretches_set(thin, 0, value, now);
        now += i == CHANGES / 2 ? 10 * HOUR : g_rand_int_range(random, 0, 4) * SECOND;
    }
    const GArray *kept = thin->rows[0].stretches;
    g_assert_cmpuint(kept->len, <=, thin->most_in_row);
    g_assert_cmpuint(kept->len, >, thin->most_in_row / 4);
    guint next = 0;
    for (guint i = 0; i < kept->len; i++) {
        const Micros end = i + 1 < kept->len ? stretch_in(kept, i + 1)->from : DAY;
        check_kept(stretch_in(kept, i), end, whole->rows[0].stretches, &next);
        if (end - stretch_in(kept, i)->from >= HOUR)
            g_assert_cmpint(stretch_in(kept, i)->gravest, ==, NOT_MERGED);
    }
    g_assert_cmpuint(next, ==, whole->rows[0].stretches->len);
    stretches_free(whole);
    stretches_free(thin);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/stretches/thinning-keeps-the-truth", test_thinning_keeps_the_truth);
    return g_test_run();
}
