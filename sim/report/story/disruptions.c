#include "report/story/disruptions.h"

#include "report/page/prose.h"
#include "report/story/passage.h"

static void append_pods(GString *text, const Lineup *lineup, const Disruption *disruption)
{
    g_string_append(text, prose_count(disruption->pods, "pod").text);
    if (disruption->entry != TRACE_NOBODY)
        g_string_append_printf(text, " of %s", lineup->entries[disruption->entry].name);
}

static void tell_loss(GString *text, const Lineup *lineup, const Disruption *loss)
{
    const bool is_zone = loss->cause == CAUSE_ZONE_LOST;
    g_string_append_printf(text, "A %s was lost", is_zone ? "zone" : "node");
    if (loss->length != NEVER)
        g_string_append_printf(text, " for %s", units_readable(loss->length).text);
    g_string_append(text, ", with ");
    append_pods(text, lineup, loss);
    if (is_zone)
        g_string_append_printf(text, " and %s",
                               loss->brokers > 0 ? prose_count(loss->brokers, "broker").text : "no broker");
    g_string_append_c(text, '.');
    if (loss->pods == 0)
        return;
    if (loss->evicted_after != NEVER)
        g_string_append_printf(text,
                               " Kubernetes gives such pods up after %s, and only then creates new ones.",
                               units_readable(loss->evicted_after).text);
    else if (loss->length != NEVER)
        g_string_append(text, " The pods are not replaced, and start again when it is back.");
    else
        g_string_append(
            text, " Nothing replaces them. A StatefulSet waits until somebody deletes the pod or its node.");
}

static void tell_disruption(GString *text, const Lineup *lineup, const Disruption *disruption)
{
    const Text length = units_readable(disruption->length != NEVER ? disruption->length : 0);
    switch (disruption->cause) {
    case CAUSE_SPOT_NOTICE:
        g_string_append_printf(text, "A spot node got %s of notice and was drained, which sent SIGTERM to ",
                               length.text);
        append_pods(text, lineup, disruption);
        g_string_append_c(text, '.');
        break;
    case CAUSE_BROKER_ROLL:
        g_string_append_printf(
            text,
            "A rolling restart of %s began. Each hands its partitions and groups over, and is down for %s.",
            prose_count(disruption->brokers, "broker").text, length.text);
        break;
    case CAUSE_CANARY:
        g_string_append_printf(text, "The deploy halted for %s, with the new version on ", length.text);
        append_pods(text, lineup, disruption);
        g_string_append_c(text, '.');
        break;
    case CAUSE_ROLLBACK:
        g_string_append(text, "The deploy was rolled back, to the old version on all ");
        append_pods(text, lineup, disruption);
        g_string_append_c(text, '.');
        break;
    default:
        tell_loss(text, lineup, disruption);
    }
}

/* Of many, those with one cause are told as the first of them. */
void story_add_disruptions(GArray *passages, const RunResult *result)
{
    enum { MOST_TOLD_APART = 3 };
    const GArray *all = result->disruptions;
    bool is_folded[CAUSE_COUNT] = {0};
    for (guint i = 0; i < all->len; i++) {
        const Disruption *first = &g_array_index(all, Disruption, i);
        const Micros until =
            first->at + (first->length != NEVER || first->cause == CAUSE_ZONE_LOST ? first->length : 0);
        if (is_folded[first->cause] || (result->lineup->is_excerpt && until < result->lineup->warmup))
            continue;
        is_folded[first->cause] = all->len > MOST_TOLD_APART && !result->lineup->is_excerpt;
        Passage passage = {first->at, passages->len, 1, G_MAXDOUBLE, g_string_new(""), 0};
        Micros last = first->at;
        for (guint later = i + 1; later < all->len && is_folded[first->cause]; later++) {
            if (g_array_index(all, Disruption, later).cause == first->cause) {
                last = g_array_index(all, Disruption, later).at;
                passage.count++;
            }
        }
        tell_disruption(passage.text, result->lineup, first);
        if (passage.count > 1)
            g_string_append_printf(passage.text, " In all, %s of this kind, the last at %s.",
                                   units_count(passage.count).text, prose_time(result->lineup, last).text);
        g_array_append_val(passages, passage);
    }
}
