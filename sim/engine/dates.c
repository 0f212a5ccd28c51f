#include "engine/dates.h"

#include "engine/match.h"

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

static const struct DatePattern {
    DateLayout layout;
    const char *pattern;
} DATE_PATTERNS[] = {
    {DATE_UNIX_COMMAND,
     "^\\S+ +(?=[A-Z][a-z]{2})(?i:(?<name>" MONTHS ")) +(?<day>\\d\\d?) +"
     "(?<hour>\\d\\d):(?<minute>\\d\\d):(?<second>\\d\\d(?:[.,]\\d+)?)"
     "(?:Z|(?<zone>[+-]\\d\\d(?::?\\d\\d)?))?(?: +(?<half>[AP])M)?(?: +\\S+)* +(?<year>\\d{4})$"},
    {DATE_YEAR_FIRST, WEEKDAY "(?<year>\\d{4})[-/.](?<month>\\d\\d?)[-/.](?<day>\\d\\d?)" AND_CLOCK},
    {DATE_MONTH_NAME_FIRST,
     WEEKDAY MONTH_NAME " (?<day>\\d\\d?)(?:st|nd|rd|th)?,? (?<year>\\d{4})" AND_CLOCK},
    {DATE_MONTH_NAME_SECOND, WEEKDAY "(?<day>\\d\\d?)\\.?[- /]" MONTH_NAME "[- /]" YEAR AND_CLOCK},
    /* Two digits and a hyphen may as well begin with the year, so that form is not read. */
    {DATE_YEAR_LAST,
     WEEKDAY "(?!\\d+-\\d+-\\d\\d\\b)(?<month>\\d\\d?)(?<mark>[-/.])(?<day>\\d\\d?)\\k<mark>" YEAR AND_CLOCK},
    {DATE_PACKED_WITH_MARK, "^" PACKED_DATE "[-T_ ]" PACKED_CLOCK "Z?$"},
    {DATE_PACKED_DIGITS, "^" PACKED_DATE "(?:" PACKED_CLOCK ")?$"},
    {DATE_TIME_OF_DAY, "(?i)^" OF_DAY "$"},
};

/* A pattern is compiled when it is first needed, and kept for the life of the process. */
static const GRegex *compiled_date_pattern(size_t row)
{
    static gsize compiled[G_N_ELEMENTS(DATE_PATTERNS)];
    if (g_once_init_enter(&compiled[row]))
        g_once_init_leave(&compiled[row], (gsize)g_regex_new(DATE_PATTERNS[row].pattern, 0, 0, NULL));
    return (const GRegex *)compiled[row];
}

/* Frees the moment. NULL gives NEVER. */
static Micros take_moment(GDateTime *moment)
{
    if (moment == NULL)
        return NEVER;
    const Micros time = g_date_time_to_unix(moment) * SECOND + g_date_time_get_microsecond(moment);
    g_date_time_unref(moment);
    return time;
}

/* The match's time of day on the given day, or NEVER. */
static Micros time_on_day(const GMatchInfo *match, int year, int month, int day)
{
    const char half = match_initial(match, "half");
    const int hour = (int)match_number(match, "hour");
    g_autofree char *offset = match_text(match, "zone");
    g_autoptr(GTimeZone) zone =
        offset[0] != '\0' ? g_time_zone_new_identifier(offset) : g_time_zone_new_utc();
    if (zone == NULL)
        return NEVER;
    return take_moment(g_date_time_new(zone, year, month, day,
                                       half != '\0' ? hour % 12 + 12 * (half == 'P') : hour,
                                       (int)match_number(match, "minute"), match_number(match, "second")));
}

/* The match's date and time, with the month and the day taken from the groups of those names, or NEVER. */
static Micros time_of_match(const GMatchInfo *match, const char *month_group, const char *day_group)
{
    static const char MONTH_NAMES[] = MONTHS;
    const int year = (int)match_number(match, "year");
    g_autofree char *written = match_text(match, "name");
    g_autofree char *name = g_ascii_strdown(written, -1);
    const char *place = name[0] != '\0' ? strstr(MONTH_NAMES, name) : NULL;
    const int month = place != NULL ? (int)((size_t)(place - MONTH_NAMES) / strlen("jan|")) + 1
                                    : (int)match_number(match, month_group);
    return time_on_day(match, year < 100 ? 2000 + year : year, month, (int)match_number(match, day_group));
}

static ParsedDate date_of_match(const GMatchInfo *match, DateLayout layout)
{
    ParsedDate date = {.has_date = layout != DATE_TIME_OF_DAY,
                       .has_time = match_initial(match, "hour") != '\0'};
    date.month_first = date.has_date ? time_of_match(match, "month", "day") : time_on_day(match, 1970, 1, 1);
    date.day_first = layout == DATE_YEAR_LAST ? time_of_match(match, "day", "month") : date.month_first;
    /* Nobody who writes dots puts the month first. */
    if (match_initial(match, "mark") == '.')
        date.month_first = NEVER;
    return date;
}

/* Logs have a stamp of this layout on every line, and GLib reads it without a pattern. */
static ParsedDate date_of_iso_8601(const char *text)
{
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    const Micros time = take_moment(g_date_time_new_from_iso8601(text, utc));
    return (ParsedDate){time, time, .has_date = true, .has_time = true};
}

static bool date_exists(const ParsedDate *date)
{
    return date->month_first != NEVER || date->day_first != NEVER;
}

bool date_parse(const char *text, unsigned layouts, ParsedDate *date)
{
    ParsedDate found = {.month_first = NEVER, .day_first = NEVER};
    if ((layouts & DATE_ISO_8601) != 0)
        found = date_of_iso_8601(text);
    for (size_t row = 0; row < G_N_ELEMENTS(DATE_PATTERNS) && !date_exists(&found); row++) {
        g_autoptr(GMatchInfo) match = NULL;
        if ((layouts & DATE_PATTERNS[row].layout) != 0 &&
            g_regex_match(compiled_date_pattern(row), text, 0, &match))
            found = date_of_match(match, DATE_PATTERNS[row].layout);
    }
    if (date_exists(&found))
        *date = found;
    return date_exists(&found);
}

bool date_parse_time(const char *text, unsigned layouts, Micros *time)
{
    g_assert((layouts & DATE_YEAR_LAST) == 0);
    ParsedDate date;
    if (!date_parse(text, layouts, &date))
        return false;
    *time = date.month_first;
    return true;
}
