#include "engine/wall_clock.h"

#include "engine/dates.h"

#include <glib.h>

/* A run that begins before this, which is in the year 8307, ends in a year of four digits. */
#define LATEST_START ((Micros)200000000000 * SECOND)

enum { DECIMALS_OF_MICROS = 6 };

bool wall_clock_parse(const char *text, WallClock *clock)
{
    Micros start = 0;
    if (!date_parse_time(text, DATE_ISO_8601 | DATE_YEAR_FIRST | DATE_TIME_OF_DAY, &start) || start < 0 ||
        start > LATEST_START)
        return false;
    *clock = (WallClock){true, start};
    return true;
}

Text wall_clock_time_of_day(WallClock clock, Micros time, int decimals)
{
    const Micros of_day = (clock.start + time) % DAY;
    Text text;
    const int length =
        g_snprintf(text.text, sizeof text.text, "%02d:%02d:%02d.%06d", (int)(of_day / HOUR),
                   (int)(of_day / MINUTE % 60), (int)(of_day / SECOND % 60), (int)(of_day % SECOND));
    text.text[length - DECIMALS_OF_MICROS + (decimals > 0 ? decimals : -1)] = '\0';
    return text;
}

Text wall_clock_in_full(WallClock clock, Micros time, int decimals)
{
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc((clock.start + time) / SECOND);
    g_autofree char *day = wall_clock_has_date(clock) && date != NULL
                               ? g_date_time_format(date, "%F")
                               : g_strdup_printf("day %d", (int)((clock.start + time) / DAY) + 1);
    Text text;
    g_snprintf(text.text, sizeof text.text, "%s %.20s", day,
               wall_clock_time_of_day(clock, time, decimals).text);
    return text;
}

Text wall_clock_text(WallClock clock)
{
    const int decimals = clock.start % SECOND == 0        ? 0
                         : clock.start % MILLISECOND == 0 ? 3
                                                          : DECIMALS_OF_MICROS;
    return wall_clock_has_date(clock) ? wall_clock_in_full(clock, 0, decimals)
                                      : wall_clock_time_of_day(clock, 0, decimals);
}
