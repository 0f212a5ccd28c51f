#include "report/story/passage.h"

#include "report/page/prose.h"

void story_append_cost(GString *text, PassageCost cost, int count)
{
    const char *separator = count > 1 ? " Together: " : " Cost: ";
    const gsize length = text->len;
    if (cost.idle_s >= LEAST_TOLD_PARTITION_S) {
        g_string_append_printf(text, "%s%s partition-s idle", separator, prose_amount(cost.idle_s).text);
        separator = ", ";
    }
    if (cost.repeats > 0) {
        g_string_append_printf(text, "%s%s repeated", separator, prose_count(cost.repeats, "record").text);
        separator = ", ";
    }
    if (cost.moved > 0)
        g_string_append_printf(text, "%s%s moved", separator, prose_count(cost.moved, "partition").text);
    if (text->len > length)
        g_string_append_c(text, '.');
}

void story_append_timed(GString *out, const Lineup *lineup, Micros at, const char *text)
{
    g_autofree char *lead =
        g_strdup_printf(lineup->clock.known || lineup->whole_duration > HOUR ? "  %10s  " : "%8s  ",
                        prose_time(lineup, at).text);
    prose_wrap(out, lead, text);
}
