#include "scenario/rates/times.h"

#include "engine/dates.h"
#include "engine/units.h"

#include <math.h>
#include <string.h>

enum {
    WRITTEN_LAYOUTS = DATE_YEAR_FIRST | DATE_MONTH_NAME_FIRST | DATE_MONTH_NAME_SECOND | DATE_YEAR_LAST |
                      DATE_PACKED_WITH_MARK | DATE_TIME_OF_DAY,
    SERIAL_DAY_OF_2000 = 36526, /* the number that a spreadsheet gives to 1 January 2000 */
};

/* Points past the digits with which the text begins; NULL if there are none. */
static const char *after_digits(const char *text)
{
    return g_ascii_isdigit(text[0]) ? text + strspn(text, G_CSET_DIGITS) : NULL;
}

/* Whether the text is digits, perhaps with a fraction after either decimal mark, and perhaps a power of
 * ten. */
static bool is_bare_number(const char *text)
{
    const char *rest = after_digits(text);
    if (rest != NULL && (*rest == '.' || *rest == ','))
        rest = after_digits(rest + 1);
    if (rest != NULL && g_ascii_toupper(*rest) == 'E')
        rest = after_digits(rest + 1 + (rest[1] == '+'));
    return rest != NULL && *rest == '\0';
}

static double as_reading(Micros time)
{
    return time != NEVER ? (double)time : (double)NAN;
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

static TimeForm read_number(const char *text, TimeUnit unit, Readings *time)
{
    g_autofree char *plain = g_strdelimit(g_strdup(text), ",", '.');
    const double number = g_ascii_strtod(plain, NULL);
    /* A spreadsheet's days have too few digits to give more than the second. */
    const double grain = unit.length >= MINUTE ? (double)SECOND : 1;
    const double counted = round(number * (double)unit.length / grain) * grain;

    if (unit.is_stated) {
        time->as[1] = counted < 1e17 ? counted : (double)NAN;
        return TIME_NUMBER;
    }
    Micros packed = 0;
    if (date_parse_time(text, DATE_PACKED_DIGITS, &packed))
        time->as[0] = (double)packed;
    /* A column that is named for its step, such as "minute", often holds stamps. */
    const bool is_stamp = !isnan(since_1970(number)) && unit.length != MILLISECOND;
    /* A column that is named for minutes or hours may hold a spreadsheet's dates, which count days. */
    if (unit.length >= MINUTE && unit.length < DAY && number > SERIAL_DAY_OF_2000 &&
        number != floor(number) && !is_stamp)
        return TIME_NUMBER;
    time->as[1] = is_stamp ? since_1970(number) : unit.length > 0 && counted < 1e17 ? counted : (double)NAN;
    return is_stamp || !isnan(time->as[0]) ? TIME_STAMP : TIME_NUMBER;
}

TimeForm rate_time_read(const char *text, TimeUnit unit, Readings *time)
{
    *time = (Readings){{(double)NAN, (double)NAN}};
    if (is_bare_number(text))
        return read_number(text, unit, time);
    ParsedDate date;
    if (date_parse(text, WRITTEN_LAYOUTS, &date)) {
        *time = (Readings){{as_reading(date.month_first), as_reading(date.day_first)}};
        return !date.has_date ? TIME_OF_DAY : date.has_time ? TIME_MOMENT : TIME_DATE;
    }
    double length_us = 0;
    if (*text == '\0' || !units_parse_duration(text, &length_us) ||
        !g_ascii_isalpha(text[strlen(text) - 1]) || fabs(length_us) >= 1e17)
        return TIME_NONE;
    time->as[0] = time->as[1] = round(length_us);
    return TIME_MOMENT;
}
