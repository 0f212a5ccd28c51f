#include "diagnose/input/stamps.h"

#include "engine/dates.h"

#include <glib.h>
#include <math.h>
#include <string.h>

enum { STAMP_REACH = 120 };

/* Whether the text begins with the shape, in which 9 stands for any digit. */
static bool has_shape(const char *text, const char *shape)
{
    for (; *shape != '\0'; shape++, text++)
        if (*shape == '9' ? !g_ascii_isdigit(*text) : *text != *shape)
            return false;
    return true;
}

static int two_digits(const char *text)
{
    return 10 * (text[0] - '0') + (text[1] - '0');
}

LogStamp log_stamp_of_number(double count)
{
    /* From 2001 to 2096. */
    for (int unit = 0; unit < 4; unit++) {
        const double seconds = count / pow(1000, unit);
        if (seconds >= 1e9 && seconds < 4e9)
            return (LogStamp){CLOCK_ZONED, llround(seconds * 1e6), unit > 0 || seconds != floor(seconds)};
    }
    return (LogStamp){0};
}

/* Reads what follows the seconds: their fraction, the half of the day, and the zone. */
static void read_stamp_end(const char *c, LogStamp *stamp)
{
    stamp->has_fraction = (*c == '.' || *c == ',' || *c == ':') && g_ascii_isdigit(c[1]);
    c += stamp->has_fraction;
    for (Micros digit = SECOND / 10; stamp->has_fraction && g_ascii_isdigit(*c); digit /= 10)
        stamp->at += (*c++ - '0') * digit;
    if ((has_shape(c, " AM") || has_shape(c, " PM")) && !g_ascii_isalnum(c[3])) {
        stamp->at = stamp->at % (12 * HOUR) + (c[1] == 'P' ? 12 * HOUR : 0);
        c += 3;
    }
    const bool is_apart = *c == ' ';
    c += is_apart;
    const bool is_utc = (*c == 'Z' && !is_apart) || has_shape(c, "UTC") || has_shape(c, "GMT");
    c += is_utc && *c != 'Z' ? 3 : 0;
    const bool is_signed = (*c == '+' || *c == '-') && has_shape(c + 1, "99");
    const char *minutes = is_signed ? c + 3 + (c[3] == ':') : "";
    const bool has_offset = is_signed && two_digits(c + 1) <= 14 && (!is_apart || has_shape(minutes, "99"));
    if (has_offset)
        stamp->at -= (*c == '+' ? 1 : -1) * (two_digits(c + 1) * HOUR +
                                             (has_shape(minutes, "99") ? two_digits(minutes) * MINUTE : 0));
    stamp->clock = is_utc || has_offset ? CLOCK_ZONED : CLOCK_LOCAL;
}

/* The day that is written just before `end`, or NEVER. One that may be read in two ways is not taken. */
static Micros day_before(const char *text, const char *end)
{
    while (end > text && strchr(" T_,@:", end[-1]) != NULL)
        end--;
    Micros day = NEVER;
    if (end - text >= 10 && has_shape(end - 10, "9999") && has_shape(end - 5, "99") &&
        has_shape(end - 2, "99")) {
        char iso[] = "YYYY-MM-DDT00:00:00";
        memcpy(iso, end - 10, 10);
        iso[4] = iso[7] = '-';
        date_parse_time(iso, DATE_ISO_8601, &day);
        return day;
    }
    const char *start = end;
    for (int words = 0; words < 3 && start > text && g_ascii_isdigit(end[-1]); words++) {
        for (start -= words > 0; start > text && strchr(" [\"=|\t", start[-1]) == NULL;)
            start--;
        g_autofree char *written = g_strndup(start, (size_t)(end - start));
        ParsedDate date;
        if (words != 1 && g_str_is_ascii(written) &&
            date_parse(written, DATE_MONTH_NAME_FIRST | DATE_MONTH_NAME_SECOND | DATE_YEAR_LAST, &date))
            return date.month_first == date.day_first || MAX(date.month_first, date.day_first) == NEVER
                       ? MIN(date.month_first, date.day_first)
                       : NEVER;
    }
    return NEVER;
}

/* `colon` follows the hour. */
static LogStamp read_clock(const char *text, const char *colon)
{
    const char *hour = colon - 1 - (colon - text >= 2 && g_ascii_isdigit(colon[-2]));
    const int hours = colon - hour == 2 ? two_digits(hour) : *hour - '0';
    if (hours > 23 || two_digits(colon + 1) > 59 || two_digits(colon + 4) > 60 ||
        (hour > text && g_ascii_isdigit(hour[-1])))
        return (LogStamp){0};
    LogStamp stamp = {.at = hours * HOUR + two_digits(colon + 1) * MINUTE + two_digits(colon + 4) * SECOND};
    read_stamp_end(colon + 6, &stamp);
    const Micros day = day_before(text, hour);
    if (day == NEVER || day < 0 || day > LATEST_STAMP)
        stamp.clock = CLOCK_OF_DAY;
    else
        stamp.at += day;
    return stamp;
}

/* Log4j's COMPACT and ISO8601_BASIC, which have no colons. */
static LogStamp read_compact(const char *text)
{
    const char *time = text + 8 + (text[8] == 'T');
    g_autofree char *spelt =
        g_strdup_printf("%.4s-%.2s-%.2sT%.2s:%.2s:%.2s%s%.16s", text, text + 4, text + 6, time, time + 2,
                        time + 4, g_ascii_isdigit(time[6]) ? "." : "", time + 6);
    const LogStamp stamp = read_clock(spelt, strchr(spelt, ':'));
    return stamp.clock >= CLOCK_LOCAL ? stamp : (LogStamp){0};
}

LogStamp log_stamp_find(const char *text)
{
    LogStamp stamp = {0};
    for (const char *c = text;
         *c != '\0' && *c != '\n' && c - text < STAMP_REACH && stamp.clock == CLOCK_NONE; c++) {
        /* A bare count is taken only where it stands in the place of a stamp. */
        const bool opens_field = c == text || (c - text == 1 && text[0] == '[') || c[-1] == '|' ||
                                 (c - text >= 3 && has_shape(c - 3, "ts="));
        if (*c == ':' && c > text && has_shape(c - 1, "9:99:99"))
            stamp = read_clock(text, c);
        else if (opens_field && *c == '2' &&
                 (has_shape(c, "20999999999999") || has_shape(c, "20999999T999999")))
            stamp = read_compact(c);
        else if (opens_field && (has_shape(c, "9999999999") || has_shape(c, "9.999999999")))
            stamp = log_stamp_of_number(g_ascii_strtod(c, NULL));
    }
    return stamp;
}

LogStamp log_stamp_join(LogStamp own, LogStamp collected)
{
    if (own.clock == CLOCK_NONE ||
        (!own.has_fraction && collected.has_fraction && collected.clock >= own.clock))
        return collected;
    if (collected.clock > own.clock)
        return (LogStamp){collected.clock, own.at + micros_nearest(collected.at - own.at, ZONE_STEP),
                          own.has_fraction};
    return own;
}
