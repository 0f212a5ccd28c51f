#include "report/page/prose.h"

#include <math.h>
#include <string.h>

void prose_wrap(GString *out, const char *lead, const char *text)
{
    const int indent = (int)g_utf8_strlen(lead, -1);
    g_auto(GStrv) words = g_strsplit_set(text, " \n\t", -1);
    int column = indent;
    g_string_append(out, lead);
    for (char **word = words; *word != NULL; word++) {
        const int width = (int)g_utf8_strlen(*word, -1);
        /* A number stays with its unit. */
        const int next = word[1] != NULL && g_ascii_isdigit((*word)[**word == '(']) && strlen(word[1]) <= 4
                             ? (int)strlen(word[1]) + 1
                             : 0;
        if (width == 0)
            continue;
        if (column > indent && column + 1 + width + next > PROSE_WIDTH) {
            g_string_append_printf(out, "\n%*s", indent, "");
            column = indent;
        }
        g_string_append_printf(out, "%s%s", column > indent ? " " : "", *word);
        column += width + (column > indent);
    }
    g_string_append_c(out, '\n');
}

Text prose_count(double count, const char *noun)
{
    Text text;
    g_snprintf(text.text, sizeof text.text, "%s %s%s", units_count(count).text, noun,
               round(count) == 1 ? "" : "s");
    return text;
}

Text prose_moment(Micros time, Micros duration)
{
    Text text;
    const long tenths = lround(10 * micros_to_seconds(time));
    if (duration <= 10 * MINUTE)
        g_snprintf(text.text, sizeof text.text, "%ld.%lds", tenths / 10, tenths % 10);
    else if (duration <= HOUR)
        g_snprintf(text.text, sizeof text.text, "%ld:%02ld.%ld", tenths / 600, tenths / 10 % 60, tenths % 10);
    else
        g_snprintf(text.text, sizeof text.text, "%ld:%02ld:%02ld", tenths / 36000, tenths / 600 % 60,
                   tenths / 10 % 60);
    return text;
}

Text prose_time(const Lineup *lineup, Micros time)
{
    const Micros whole = lineup->is_excerpt ? lineup->whole_duration : lineup->duration;
    const bool has_tenths = lineup->duration - (lineup->is_excerpt ? lineup->warmup : 0) <= HOUR;
    const Micros rounded = time + 50 * MILLISECOND;
    if (lineup->clock.known)
        return whole > DAY ? wall_clock_in_full(lineup->clock, rounded, has_tenths)
                           : wall_clock_time_of_day(lineup->clock, rounded, has_tenths);
    Text text = prose_moment(time, whole);
    if (whole > HOUR && has_tenths)
        g_snprintf(text.text, sizeof text.text, "%.40s.%d", prose_moment(time, whole).text,
                   (int)(rounded % SECOND / (100 * MILLISECOND)));
    return text;
}

Text prose_instant(const Lineup *lineup, Micros time)
{
    Text text;
    g_snprintf(text.text, sizeof text.text, "%.3f", micros_to_seconds(time));
    return lineup->clock.known ? wall_clock_time_of_day(lineup->clock, time + MILLISECOND / 2, 3) : text;
}

Text prose_seconds(double seconds)
{
    return units_readable(micros_round(seconds * SECOND));
}

Text prose_amount(double amount)
{
    Text text = units_count(amount);
    if (amount < 100)
        g_snprintf(text.text, sizeof text.text, "%.1f", amount);
    return text;
}
