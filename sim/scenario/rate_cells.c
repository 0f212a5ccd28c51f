#include "scenario/rate_cells.h"

#include "engine/units.h"

#include <math.h>
#include <string.h>

#define BLANK "[ \\x{a0}\\x{202f}]"
#define CLOCK                                                                                                \
    "(?:,?(?:T|" BLANK "+)(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::(?<second>\\d\\d(?:[.,]\\d+)?))?" BLANK      \
    "*(?<half>[AP]M)?" BLANK "*(?<zone>Z|UTC|[+-]\\d\\d(?::?\\d\\d)?)?)?$"

/* Grafana's "short" unit and those under Throughput. Any other, such as bytes, is not a rate of records. */
#define UNIT                                                                                                 \
    BLANK "*(?<prefix>[Kk]|Mil|M)?" BLANK                                                                    \
          "*(?:(?:c|p|ops|req|rd|wr|io|evts?|msgs?|rec|rows|records|messages)?"                              \
          "/(?<per>s|sec|m|min))?$"

#define NUMBER(group, mark)                                                                                  \
    "^(?<whole>[0-9]+|[1-9][0-9]{0,2}(?:(?:[" group "'’]|" BLANK ")[0-9]{3})+)(?:" mark                      \
    "(?<part>[0-9]+))?(?<power>[eE][+-]?[0-9]+)?"

enum { YEAR_FIRST, YEAR_LAST, DECIMAL_POINT, DECIMAL_COMMA, PATTERN_COUNT };

struct RateCells {
    GRegex *patterns[PATTERN_COUNT];
};

RateCells *rate_cells_new(void)
{
    static const char *const patterns[PATTERN_COUNT] = {
        "(?i)^(?<year>\\d{4})[-/.](?<one>\\d\\d?)[-/.](?<other>\\d\\d?)" CLOCK,
        "(?i)^(?<one>\\d\\d?)(?<mark>[-/.])(?<other>\\d\\d?)\\k<mark>(?<year>\\d{4})" CLOCK,
        NUMBER(",", "\\.") UNIT, NUMBER(".", ",") UNIT};
    RateCells *cells = g_new(RateCells, 1);
    for (int i = 0; i < PATTERN_COUNT; i++)
        cells->patterns[i] = g_regex_new(patterns[i], 0, 0, NULL);
    return cells;
}

void rate_cells_free(RateCells *cells)
{
    for (int i = 0; i < PATTERN_COUNT; i++)
        g_regex_unref(cells->patterns[i]);
    g_free(cells);
}

/* Empty where the group took no part. */
static char *text_of(const GMatchInfo *match, const char *group)
{
    char *text = g_match_info_fetch_named(match, group);
    return text != NULL ? text : g_strdup("");
}

static char initial_of(const GMatchInfo *match, const char *group)
{
    g_autofree char *text = text_of(match, group);
    return g_ascii_toupper(text[0]);
}

static double number_of(const GMatchInfo *match, const char *group)
{
    g_autofree char *text = text_of(match, group);
    return g_ascii_strtod(g_strdelimit(text, ",", '.'), NULL);
}

/* A time without a zone is taken as UTC: only differences matter. */
static double moment_of(const GMatchInfo *match, const char *month, const char *day)
{
    const char half = initial_of(match, "half");
    const int hour = (int)number_of(match, "hour");
    g_autofree char *offset = text_of(match, "zone");
    g_autoptr(GTimeZone) zone =
        offset[0] == '+' || offset[0] == '-' ? g_time_zone_new_identifier(offset) : g_time_zone_new_utc();
    if (zone == NULL)
        return (double)NAN;
    g_autoptr(GDateTime) moment =
        g_date_time_new(zone, (int)number_of(match, "year"), (int)number_of(match, month),
                        (int)number_of(match, day), half != '\0' ? hour % 12 + 12 * (half == 'P') : hour,
                        (int)number_of(match, "minute"), number_of(match, "second"));
    return moment != NULL ? (double)g_date_time_to_unix(moment) * SECOND + g_date_time_get_microsecond(moment)
                          : (double)NAN;
}

/* Since 1970, from 1973 on, when seconds and milliseconds cannot be mistaken for each other; or with a unit.
 */
static double count_of_time(const char *text)
{
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);
    if (*end != '\0')
        return units_parse_duration(text, &number) && fabs(number) < 1e17 ? round(number) : (double)NAN;
    return number >= 1e8 && number < 1e14 ? round(number * (double)(number < 1e11 ? SECOND : MILLISECOND))
                                          : (double)NAN;
}

bool rate_cells_time(const RateCells *cells, const char *text, Readings *time)
{
    g_autoptr(GMatchInfo) year_first = NULL;
    g_autoptr(GMatchInfo) year_last = NULL;
    if (g_regex_match(cells->patterns[YEAR_FIRST], text, 0, &year_first)) {
        time->as[0] = time->as[1] = moment_of(year_first, "one", "other");
    } else if (g_regex_match(cells->patterns[YEAR_LAST], text, 0, &year_last)) {
        /* Nobody who writes dots puts the month first. */
        time->as[0] =
            initial_of(year_last, "mark") == '.' ? (double)NAN : moment_of(year_last, "one", "other");
        time->as[1] = moment_of(year_last, "other", "one");
    } else {
        time->as[0] = time->as[1] = count_of_time(text);
    }
    return !isnan(time->as[0]) || !isnan(time->as[1]);
}

static double rate_of(const GRegex *pattern, const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, text, 0, &match))
        return (double)NAN;
    g_autofree char *whole = text_of(match, "whole");
    g_autofree char *part = text_of(match, "part");
    g_autofree char *power = text_of(match, "power");
    g_autoptr(GString) plain = g_string_new("");
    for (const char *c = whole; *c != '\0'; c++)
        if (g_ascii_isdigit(*c))
            g_string_append_c(plain, *c);
    g_string_append_printf(plain, ".%s%s", part, power);
    const char prefix = initial_of(match, "prefix");
    const double multiple = prefix == 'M' ? 1e6 : prefix == 'K' ? 1e3 : 1;
    return g_ascii_strtod(plain->str, NULL) * multiple / (initial_of(match, "per") == 'M' ? 60 : 1);
}

bool rate_cells_rate(const RateCells *cells, const char *text, Readings *rate)
{
    rate->as[0] = rate_of(cells->patterns[DECIMAL_POINT], text);
    rate->as[1] = rate_of(cells->patterns[DECIMAL_COMMA], text);
    return !isnan(rate->as[0]) || !isnan(rate->as[1]);
}

bool rate_cells_is_gap(const char *text)
{
    return g_strv_contains(
        (const char *const[]){"", "null", "NULL", "undefined", "NaN", "n/a", "N/A", "#N/A", "-", NULL}, text);
}
