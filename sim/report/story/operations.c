/* A deploy or a change of size, told as one episode with its total cost. */
#include "report/page/prose.h"
#include "report/story/story.h"

enum { MOST_UNFOLDED_OPERATIONS = 4 };

/* Operations of one kind on one entry. */
typedef struct Series {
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
    Toll toll;
} Series;

static bool operations_are_alike(const Operation *a, const Operation *b)
{
    return a->is_deploy == b->is_deploy && a->entry == b->entry && (a->lag >= 0) == (b->lag >= 0);
}

static void extend(Series *series, const Operation *operation)
{
    if (series->count++ == 0)
        *series = (Series){.first = operation,
                           .longest = &operation->longest,
                           .count = 1,
                           .fewest = operation->from,
                           .most = operation->from};
    series->last = operation;
    if (operation->longest.rebalancing > series->longest->rebalancing)
        series->longest = &operation->longest;
    if (operation->rolled_out == NEVER)
        series->unfinished++;
    else
        series->slowest = MAX(series->slowest, operation_end(operation) - operation->began);
    series->growths += operation->to > operation->from;
    series->fewest = MIN(series->fewest, operation->to);
    series->most = MAX(series->most, operation->to);
    series->killed += operation->killed;
    series->rebalances += operation->rebalances;
    series->rebalancing += operation->rebalancing;
    series->toll.idle_s += operation->idle_s;
    series->toll.repeats += operation->repeats;
    series->toll.moved += operation->moved;
}

static bool lacks_readiness_probe(const Scenario *scenario, const Operation *deploy)
{
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count; event++)
        if (event->kind == EVENT_DEPLOY && event->at == deploy->began &&
            event->first_consumer == scenario->entries[deploy->entry].first_consumer)
            return event->times->lacks_probe;
    return false;
}

static void tell_deploys(GString *text, const Scenario *scenario, const Series *series)
{
    const char *name = scenario->entries[series->first->entry].name;
    if (series->count > 1)
        g_string_append_printf(text, "%s was deployed %d times, the last at %s.", name, series->count,
                               prose_moment(series->last->began, scenario->duration).text);
    else
        g_string_append_printf(text, "%s was deployed (%s).", name,
                               prose_count(series->first->to, "pod").text);
    if (lacks_readiness_probe(scenario, series->first))
        g_string_append(text,
                        " Without a readiness probe, a new pod counts as ready before it has subscribed.");
    if (series->unfinished < series->count)
        g_string_append_printf(text, " %s %s later.",
                               series->count > 1 ? "Each was over at most" : "It was over",
                               units_readable(series->slowest).text);
    if (series->unfinished > 0)
        g_string_append_printf(text, " %s not finished when the next deploy began or the run ended.",
                               series->count == 1        ? "It was"
                               : series->unfinished == 1 ? "One was"
                                                         : "Several were");
}

static Text how_often(int count)
{
    return count == 1 ? (Text){"once"} : prose_count(count, "time");
}

static void tell_scalings(GString *text, const Scenario *scenario, const Series *series)
{
    const Operation *first = series->first;
    const char *name = scenario->entries[first->entry].name;
    if (first->lag >= 0)
        g_string_append_printf(text, "The autoscaler saw a lag of %s and took %s",
                               units_count((double)first->lag).text, name);
    else
        g_string_append_printf(text, "%s was scaled", name);
    g_string_append_printf(text, " from %d to %s.", first->from, prose_count(first->to, "pod").text);
    if (series->count > 1)
        g_string_append_printf(
            text, " In all it went up %s and down %s, between %d and %d pods, and last to %d at %s.",
            how_often(series->growths).text, how_often(series->count - series->growths).text, series->fewest,
            series->most, series->last->to, prose_moment(series->last->began, scenario->duration).text);
}

static void tell_kills(GString *text, const EntrySpec *entry, int killed)
{
    g_string_append_printf(text, " %s %s killed at the end of the grace period",
                           prose_count(killed, "pod").text, killed == 1 ? "was" : "were");
    if (entry->shutdown_timeout != NEVER)
        g_string_append_printf(text, ", or of the application's shutdown timeout (%s) if that came first",
                               units_readable(entry->shutdown_timeout).text);
    g_string_append_c(text, '.');
}

static GString *tell(const Scenario *scenario, const Series *series)
{
    GString *text = g_string_new("");
    (series->first->is_deploy ? tell_deploys : tell_scalings)(text, scenario, series);
    if (series->killed > 0)
        tell_kills(text, &scenario->entries[series->first->entry], series->killed);
    if (series->rebalances == 0)
        g_string_append(text, " That brought no rebalance");
    else
        g_string_append_printf(text, " That brought %s, %s in all",
                               prose_count(series->rebalances, "rebalance").text,
                               units_readable(series->rebalancing).text);
    g_autofree char *wait = series->longest->rebalancing > 0 ? story_wait(scenario, series->longest) : NULL;
    if (wait != NULL)
        g_string_append_printf(text, "; one took %s, waiting for %s",
                               units_readable(series->longest->rebalancing).text, wait);
    g_string_append_c(text, '.');
    story_append_toll(text, series->toll, series->count);
    return text;
}

void story_add_operations(GArray *passages, const Scenario *scenario, const RunResult *result)
{
    const GArray *operations = result->operations;
    g_autoptr(GArray) all = g_array_new(FALSE, TRUE, sizeof(Series));
    for (guint i = 0; i < operations->len; i++) {
        const Operation *operation = &g_array_index(operations, Operation, i);
        if (!operation_counts(scenario, operation))
            continue;
        guint place = operations->len > MOST_UNFOLDED_OPERATIONS ? 0 : all->len;
        while (place < all->len && !operations_are_alike(g_array_index(all, Series, place).first, operation))
            place++;
        g_array_set_size(all, MAX(all->len, place + 1));
        extend(&g_array_index(all, Series, place), operation);
    }
    for (guint i = 0; i < all->len; i++) {
        const Series *series = &g_array_index(all, Series, i);
        const Passage passage = {series->first->began, passages->len, series->count, G_MAXDOUBLE,
                                 tell(scenario, series)};
        g_array_append_val(passages, passage);
    }
}
