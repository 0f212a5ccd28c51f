/* The list of runs in librdkafka's queue gives back what it was given, and is small when it is long. */
#include "engine/random.h"
#include "model/client/rdkafka/run_list.h"

enum { RUNS = 20000, MOST_HOLDINGS = 400 };

static Holding holdings[MOST_HOLDINGS];

static void check_order(uint64_t holding_count, uint64_t longest)
{
    g_autofree QueuedRun *runs = g_new(QueuedRun, RUNS);
    RandomStream stream = {.key = holding_count + longest};
    RunList list = {0};
    for (int added = 0, dropped = 0; dropped < RUNS;) {
        for (uint64_t n = random_next_bits(&stream) % 900; n > 0 && added < RUNS; n--) {
            Holding *holding = &holdings[random_next_bits(&stream) % holding_count];
            holding->buffered_end += (int64_t)(1 + random_next_bits(&stream) % longest);
            runs[added] = (QueuedRun){holding, holding->buffered_end};
            run_list_append(&list, runs[added++]);
            g_assert_cmpint(run_list_last(&list)->end, ==, holding->buffered_end);
        }
        for (uint64_t n = random_next_bits(&stream) % 900; n > 0 && dropped < added; n--, dropped++) {
            g_assert_true(run_list_first(&list).holding == runs[dropped].holding);
            g_assert_cmpint(run_list_first(&list).end, ==, runs[dropped].end);
            run_list_drop_first(&list);
        }
        g_assert_true(run_list_is_empty(&list) == (dropped == added));
    }
    run_list_clear(&list);
}

static void test_runs_come_back_in_order(void)
{
    check_order(1, 3);
    check_order(6, 300);
    check_order(MOST_HOLDINGS, 3);
    check_order(6, (uint64_t)1 << 40);
}

static void test_short_runs_take_under_three_bytes(void)
{
    RunList list = {0};
    for (int n = 0; n < RUNS; n++)
        run_list_append(&list, (QueuedRun){&holdings[n % 6], n});
    size_t bytes = 0;
    for (const GList *page = list.packed.head; page != NULL; page = page->next)
        bytes += g_bytes_get_size(page->data);
    g_assert_cmpint(list.front.count + list.back.count, <=, (int64_t)2 * RUNS_IN_PAGE);
    g_assert_cmpuint(bytes, <, (size_t)3 * RUNS);
    run_list_clear(&list);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/runs/order", test_runs_come_back_in_order);
    g_test_add_func("/runs/size", test_short_runs_take_under_three_bytes);
    return g_test_run();
}
