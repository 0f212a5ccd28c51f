#include "scenario/rates/times.h"

#include "engine/units.h"
#include "scenario/rates/match.h"

#include <math.h>
#include <string.h>

#define OF_DAY                                                                                               \
    "(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::(?<second>\\d\\d(?:[.,]\\d+)?))?" BLANK                           \
    "*(?:(?<half>[AP])\\.?M\\.?)?" BLANK "*(?:Z|UTC|GMT)?(?<zone>[+-]\\d\\d(?::?\\d\\d)?)?(?: UTC)?"
#define AND_CLOCK "(?:,?(?:T|_|" BLANK "+(?:@ |at )?)" OF_DAY ")?$"
#define WEEKDAY "(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
#define MONTHS "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
#define MONTH_NAME "(?<name>" MONTHS ")[a-z]*\\.?"
#define YEAR "(?<year>\\d{4}|\\d\\d)"
#define PACKED_DATE "(?<year>199\\d|20\\d\\d)(?<month>\\d\\d)(?<day>\\d\\d)"
#define PACKED_CLOCK "(?<hour>\\d\\d)(?:(?<minute>\\d\\d)(?<second>\\d\\d)?)?"

enum {
    YEAR_FIRST,
    MONTH_NAME_FIRST,
    MONTH_NAME_SECOND,
    PACKED_TEXT,
    YEAR_LAST,
    CLOCK_ALONE,
    PACKED,
    NUMBER,
    PATTERN_COUNT
};

enum { SERIAL_DAY_OF_2000 = 36526 };

struct RateTimes {
    GRegex *patterns[PATTERN_COUNT];
};

RateTimes *rate_times_new(void)
{
    static const char *const patterns[PATTERN_COUNT] = {
        [YEAR_FIRST] = WEEKDAY "(?<year>\\d{4})[-/.](?<month>\\d\\d?)[-/.](?<day>\\d\\d?)" AND_CLOCK,
        [MONTH_NAME_FIRST] =
            WEEKDAY MONTH_NAME " (?<day>\\d\\d?)(?:st|nd|rd|th)?,? (?<year>\\d{4})" AND_CLOCK,
        [MONTH_NAME_SECOND] = WEEKDAY "(?<day>\\d\\d?)\\.?[- /]" MONTH_NAME "[- /]" YEAR AND_CLOCK,
        [PACKED_TEXT] = "^" PACKED_DATE "[-T_ ]" PACKED_CLOCK "Z?$",
        /* Two digits and a hyphen may as well begin with the year, so that form is not read. */
        [YEAR_LAST] = WEEKDAY
        "(?!\\d+-\\d+-\\d\\d\\b)(?<month>\\d\\d?)(?<mark>[-/.])(?<day>\\d\\d?)\\k<mark>" YEAR AND_CLOCK,
        [CLOCK_ALONE] = "(?i)^" OF_DAY "$",
        [PACKED] = "^" PACKED_DATE "(?:" PACKED_CLOCK ")?$",
        [NUMBER] = "^[0-9]+(?:[.,][0-9]+)?(?:[eE]\\+?[0-9]+)?$",
    };
    RateTimes *times = g_new(RateTimes, 1);
    for (int i = 0; i < PATTERN_COUNT; i++)
        times->patterns[i] = g_regex_new(patterns[i], 0, 0, NULL);
    return times;
}

void rate_times_free(RateTimes *times)
{
    for (int i = 0; i < PATTERN_COUNT; i++)
        g_regex_unref(times->patterns[i]);
    g_free(times);
}

/* A time without a zone is taken as UTC: only differences matter. */
static double moment_on(const GMatchInfo *match, int year, int month, int day)
{
    const char half = match_initial(match, "half");
    const int hour = (int)match_number(match, "hour");
    g_autofree char *offset = match_text(match, "zone");
    g_autoptr(GTimeZone) zone =
        offset[0] != '\0' ? g_time_zone_new_identifier(offset) : g_time_zone_new_utc();
    if (zone == NULL)
        return (double)NAN;
    g_autoptr(GDateTime) moment =
        g_date_time_new(zone, year, month, day, half != '\0' ? hour % 12 + 12 * (half == 'P') : hour,
                        (int)match_number(match, "minute"), match_number(match, "second"));
    return moment != NULL ? (double)g_date_time_to_unix(moment) * SECOND + g_date_time_get_microsecond(moment)
                          : (double)NAN;
}

static double moment_of(const GMatchInfo *match, const char *month_group, const char *day_group)
{
    const int year = (int)match_number(match, "year");
    g_autofree char *written = match_text(match, "name");
    g_autofree char *name = g_ascii_strdown(written, -1);
    static const char months[] = MONTHS;
    const char *place = name[0] != '\0' ? strstr(months, name) : NULL;
    const int month = place != NULL ? (int)(place - months) / 4 + 1 : (int)match_number(match, month_group);
    return moment_on(match, year < 100 ? 2000 + year : year, month, (int)match_number(match, day_group));
}

/* From 1973 on, the seconds, milliseconds, microseconds and nanoseconds since 1970 differ in their size. */
static double since_1970(double number)
{
    if (number < 1e8 || number >= 1e20)
        return (double)NAN;
    return round(number < 1e11   ? number * SECOND
                 : number < 1e14 ? number * MILLISECOND
                 : number < 1e17 ? number
                                 : number / 1e3);
}

static TimeForm read_number(const RateTimes *times, const char *text, TimeUnit unit, Readings *time)
{
    g_autofree char *plain = g_strdelimit(g_strdup(text), ",", '.');
    const double number = g_ascii_strtod(plain, NULL);
    /* A spreadsheet's days have too few digits to give more than the second. */
    const double grain = unit.length >= MINUTE ? (double)SECOND : 1;
    const double counted = round(number * (double)unit.length / grain) * grain;
    g_autoptr(GMatchInfo) packed = NULL;
    if (unit.is_stated) {
        time->as[1] = counted < 1e17 ? counted : (double)NAN;
        return TIME_NUMBER;
    }
    if (g_regex_match(times->patterns[PACKED], text, 0, &packed))
        time->as[0] = moment_of(packed, "month", "day");
    /* A column that is named for its step, such as "minute", often holds stamps. */
    const bool is_stamp = !isnan(since_1970(number)) && unit.length != MILLISECOND;
    /* It may as well hold a spreadsheet's dates, which are days. */
    if (unit.length >= MINUTE && unit.length < DAY && number > SERIAL_DAY_OF_2000 &&
        number != floor(number) && !is_stamp)
        return TIME_NUMBER;
    time->as[1] = is_stamp ? since_1970(number) : unit.length > 0 && counted < 1e17 ? counted : (double)NAN;
    return is_stamp || !isnan(time->as[0]) ? TIME_STAMP : TIME_NUMBER;
}

static TimeForm read_calendar(int pattern, const GMatchInfo *match, Readings *time)
{
    time->as[0] = time->as[1] =
        pattern == CLOCK_ALONE ? moment_on(match, 1970, 1, 1) : moment_of(match, "month", "day");
    if (pattern == YEAR_LAST)
        time->as[1] = moment_of(match, "day", "month");
    /* Nobody who writes dots puts the month first. */
    if (match_initial(match, "mark") == '.')
        time->as[0] = (double)NAN;
    if (isnan(time->as[0]) && isnan(time->as[1]))
        return TIME_NONE;
    return pattern == CLOCK_ALONE                 ? TIME_OF_DAY
           : match_initial(match, "hour") == '\0' ? TIME_DATE
                                                  : TIME_MOMENT;
}

TimeForm rate_times_read(const RateTimes *times, const char *text, TimeUnit unit, Readings *time)
{
    *time = (Readings){{(double)NAN, (double)NAN}};
    if (g_regex_match(times->patterns[NUMBER], text, 0, NULL))
        return read_number(times, text, unit, time);
    for (int pattern = YEAR_FIRST; pattern <= CLOCK_ALONE; pattern++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(times->patterns[pattern], text, 0, &match))
            return read_calendar(pattern, match, time);
    }
    double length_us = 0;
    if (!units_parse_duration(text, &length_us) || !g_ascii_isalpha(text[strlen(text) - 1]) ||
        fabs(length_us) >= 1e17)
        return TIME_NONE;
    time->as[0] = time->as[1] = round(length_us);
    return TIME_MOMENT;
}
