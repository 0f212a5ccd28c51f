#include "report/diagnose/places.h"

#include <time.h>

static struct tm calendar_of(Micros time, int *milliseconds)
{
    const Micros within = (time % SECOND + SECOND) % SECOND;
    const time_t seconds = (time_t)((time - within) / SECOND);
    struct tm calendar = {0};
    gmtime_r(&seconds, &calendar);
    *milliseconds = (int)(within / MILLISECOND);
    return calendar;
}

Text logged_time_of_day(Micros time)
{
    Text text;
    int milliseconds = 0;
    const struct tm calendar = calendar_of(time, &milliseconds);
    g_snprintf(text.text, sizeof text.text, "%02d:%02d:%02d.%03d", calendar.tm_hour, calendar.tm_min,
               calendar.tm_sec, milliseconds);
    return text;
}

Text logged_time(const LogEvidence *evidence, Micros time)
{
    Text text = {""};
    int milliseconds = 0;
    const struct tm calendar = calendar_of(time, &milliseconds);
    if (evidence->clock == CLOCK_OF_DAY)
        return logged_time_of_day(time);
    if (evidence->clock != CLOCK_NONE)
        g_snprintf(text.text, sizeof text.text, "%04d-%02d-%02dT%.12s%s", calendar.tm_year + 1900,
                   calendar.tm_mon + 1, calendar.tm_mday, logged_time_of_day(time).text,
                   evidence->clock == CLOCK_ZONED ? "Z" : "");
    return text;
}

const char *logged_file(const LogEvidence *evidence, const Clue *clue)
{
    return evidence_stream(evidence, clue->stream)->file->name;
}

void logged_append_places(GString *text, const LogEvidence *evidence, const Clue *const *clues, int count)
{
    const char *separator = "";
    for (int i = 0; i < count; i++) {
        bool is_new = clues[i] != NULL;
        for (int j = 0; is_new && j < i; j++)
            is_new =
                clues[j] == NULL || clues[j]->stream != clues[i]->stream || clues[j]->line != clues[i]->line;
        if (!is_new)
            continue;
        g_string_append_printf(text, "%s%s:%" G_GINT64_FORMAT, separator, logged_file(evidence, clues[i]),
                               clues[i]->line);
        separator = ", ";
    }
}
