#include "study/run_memo.h"

/* That many take some 20 MiB. */
enum { MOST_REMEMBERED_RUNS = 20000 };

struct RunMemo {
    GHashTable *outcomes;
};

RunMemo *run_memo_new(void)
{
    RunMemo *memo = g_new(RunMemo, 1);
    memo->outcomes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return memo;
}

void run_memo_free(RunMemo *memo)
{
    g_hash_table_unref(memo->outcomes);
    g_free(memo);
}

char *run_memo_key(const Variant *variant, const Runner *runner)
{
    g_assert(variant->scenario != NULL);
    g_autofree char *written = document_as_text(variant->document);
    g_autoptr(GString) all = g_string_new(written);
    g_string_append_printf(all, "\n%s %d", runner->exact ? "exact" : "fast", (int)runner->late_care);
    /* The targets decide which runs are played again exactly, and an outcome quotes its variant's caveats. */
    for (guint i = 0; runner->slos != NULL && i < runner->slos->len; i++) {
        const Bound *target = &g_array_index(runner->slos, Bound, i);
        g_string_append_printf(all, "\n%d %a %a", (int)target->metric, target->least, target->greatest);
    }
    for (guint i = 0; i < variant->caveats->len; i++)
        g_string_append_printf(all, "\n%s", (const char *)variant->caveats->pdata[i]);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, all->str, (gssize)all->len);
}

static char *key_of_run(const char *key, uint64_t seed)
{
    return g_strdup_printf("%s %" G_GUINT64_FORMAT, key, (guint64)seed);
}

const Outcome *run_memo_find(const RunMemo *memo, const char *key, uint64_t seed)
{
    g_autofree char *whole = key_of_run(key, seed);
    return g_hash_table_lookup(memo->outcomes, whole);
}

void run_memo_keep(RunMemo *memo, const char *key, uint64_t seed, const Outcome *outcome)
{
    if (outcome->refusal == NULL && g_hash_table_size(memo->outcomes) < MOST_REMEMBERED_RUNS &&
        run_memo_find(memo, key, seed) == NULL)
        g_hash_table_insert(memo->outcomes, key_of_run(key, seed), g_memdup2(outcome, sizeof *outcome));
}
