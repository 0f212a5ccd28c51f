#include "report/story/operations.h"
#include "report/story/habits.h"

#include "report/page/prose.h"
#include "report/story/causes.h"
#include "report/story/passage.h"

enum { MOST_UNFOLDED_OPERATIONS = 4 };

/* Operations of one kind on one entry, which are told together. */
typedef struct OperationFold {
    const Operation *first;
    const Operation *last;
    const Episode *longest;
    int count;
    int unfinished;
    int growths;
    int fewest;
    int most;
    int killed;
    int rebalances;
    Micros rebalancing;
    Micros slowest;
    PassageCost cost;
} OperationFold;

static bool operations_are_alike(const Operation *a, const Operation *b)
{
    return a->is_deploy == b->is_deploy && a->entry == b->entry && (a->lag >= 0) == (b->lag >= 0);
}

static void extend_fold(OperationFold *fold, const Operation *operation)
{
    if (fold->count++ == 0)
        *fold = (OperationFold){.first = operation,
                                .longest = &operation->longest,
                                .count = 1,
                                .fewest = operation->from,
                                .most = operation->from};
    fold->last = operation;
    if (operation->longest.rebalancing > fold->longest->rebalancing)
        fold->longest = &operation->longest;
    if (operation->rolled_out == NEVER)
        fold->unfinished++;
    else
        fold->slowest = MAX(fold->slowest, operation_end(operation) - operation->began);
    fold->growths += operation->to > operation->from;
    fold->fewest = MIN(fold->fewest, operation->to);
    fold->most = MAX(fold->most, operation->to);
    fold->killed += operation->killed;
    fold->rebalances += operation->rebalances;
    fold->rebalancing += operation->rebalancing;
    fold->cost.idle_s += operation->idle_s;
    fold->cost.repeats += operation->repeats;
    fold->cost.moved += operation->moved;
}

static void tell_deploys(GString *text, const Lineup *lineup, const OperationFold *fold)
{
    const char *name = lineup->entries[fold->first->entry].name;
    if (fold->count > 1)
        g_string_append_printf(text, "%s was deployed %d times, the last at %s.", name, fold->count,
                               prose_time(lineup, fold->last->began).text);
    else
        g_string_append_printf(text, "%s was deployed (%s).", name, prose_count(fold->first->to, "pod").text);
    if (fold->first->lacks_probe)
        g_string_append(text,
                        " Without a readiness probe, a new pod counts as ready before it has subscribed.");
    if (fold->unfinished < fold->count)
        g_string_append_printf(text, " %s %s later.",
                               fold->count > 1 ? "Each was over at most" : "It was over",
                               units_readable(fold->slowest).text);
    if (fold->unfinished > 0)
        g_string_append_printf(text, " %s not finished when the next deploy began or the %s ended.",
                               fold->count == 1        ? "It was"
                               : fold->unfinished == 1 ? "One was"
                                                       : "Several were",
                               lineup->is_excerpt ? "window" : "run");
}

static Text how_often(int count)
{
    return count == 1 ? (Text){"once"} : prose_count(count, "time");
}

static void tell_scalings(GString *text, const Lineup *lineup, const OperationFold *fold)
{
    const Operation *first = fold->first;
    const char *name = lineup->entries[first->entry].name;
    if (first->lag >= 0)
        g_string_append_printf(text, "The autoscaler saw a lag of %s and took %s",
                               units_count((double)first->lag).text, name);
    else
        g_string_append_printf(text, "%s was scaled", name);
    g_string_append_printf(text, " from %d to %s.", first->from, prose_count(first->to, "pod").text);
    if (fold->count > 1)
        g_string_append_printf(
            text, " In all it went up %s and down %s, between %d and %d pods, and last to %d at %s.",
            how_often(fold->growths).text, how_often(fold->count - fold->growths).text, fold->fewest,
            fold->most, fold->last->to, prose_time(lineup, fold->last->began).text);
}

static void tell_kills(GString *text, const LineupEntry *entry, int killed)
{
    g_string_append_printf(text, " %s %s killed at the end of the grace period",
                           prose_count(killed, "pod").text, killed == 1 ? "was" : "were");
    if (entry->shutdown_timeout != NEVER)
        g_string_append_printf(text, ", or of the application's shutdown timeout (%s) if that came first",
                               units_readable(entry->shutdown_timeout).text);
    g_string_append_c(text, '.');
}

bool story_tells_episodes_apart(const RunResult *result)
{
    return result->lineup->is_excerpt &&
           result->episodes->len + result->operations->len <= MOST_TOLD_IN_WINDOW;
}

static GString *tell_operations(const Lineup *lineup, const OperationFold *fold)
{
    GString *text = g_string_new("");
    (fold->first->is_deploy ? tell_deploys : tell_scalings)(text, lineup, fold);
    if (fold->killed > 0)
        tell_kills(text, &lineup->entries[fold->first->entry], fold->killed);
    if (fold->rebalances == 0)
        g_string_append(text, " That brought no rebalance");
    else
        g_string_append_printf(text, " That brought %s, %s in all",
                               prose_count(fold->rebalances, "rebalance").text,
                               units_readable(fold->rebalancing).text);
    g_autofree char *wait = fold->longest->rebalancing > 0 ? story_wait(lineup, fold->longest) : NULL;
    if (wait != NULL && fold->rebalances == 1 && fold->rebalancing == fold->longest->rebalancing)
        g_string_append_printf(text, ", waiting for %s", wait);
    else if (wait != NULL)
        g_string_append_printf(text, "; one took %s, waiting for %s",
                               units_readable(fold->longest->rebalancing).text, wait);
    g_string_append_c(text, '.');
    if (wait != NULL)
        story_append_habits(text, lineup, fold->longest);
    story_append_cost(text, fold->cost, fold->count);
    return text;
}

void story_add_operations(GArray *passages, const RunResult *result)
{
    const Lineup *lineup = result->lineup;
    const GArray *operations = result->operations;
    const bool is_apart = story_tells_episodes_apart(result);
    g_autoptr(GArray) all = g_array_new(FALSE, TRUE, sizeof(OperationFold));
    for (guint i = 0; i < operations->len; i++) {
        const Operation *operation = &g_array_index(operations, Operation, i);
        if (!operation_counts(operation, lineup->warmup))
            continue;
        guint place = operations->len > MOST_UNFOLDED_OPERATIONS && !is_apart ? 0 : all->len;
        while (place < all->len &&
               !operations_are_alike(g_array_index(all, OperationFold, place).first, operation))
            place++;
        g_array_set_size(all, MAX(all->len, place + 1));
        extend_fold(&g_array_index(all, OperationFold, place), operation);
    }
    for (guint i = 0; i < all->len; i++) {
        OperationFold *fold = &g_array_index(all, OperationFold, i);
        fold->cost = is_apart ? (PassageCost){0} : fold->cost;
        const Passage passage = {
            fold->first->began, passages->len, fold->count, G_MAXDOUBLE, tell_operations(lineup, fold),
            fold->cost.idle_s};
        g_array_append_val(passages, passage);
    }
}
