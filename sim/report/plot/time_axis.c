#include "report/plot/time_axis.h"

#include <string.h>

enum { MOST_TIME_TICS = 10 };

/* Writes no more digits than tics that lie `step` apart differ in. */
static Text name_tic(const Lineup *lineup, Micros time, Micros step)
{
    const int decimals = step >= SECOND ? 0 : step >= 100 * MILLISECOND ? 1 : 3;
    const Text of_day = wall_clock_time_of_day(lineup->clock, time, decimals);
    const bool is_midnight = (lineup->clock.start + time) % DAY == 0;
    Text text = of_day;
    if (!lineup->clock.known) {
        g_snprintf(text.text, sizeof text.text, "%d%.20s", (int)(time / HOUR), of_day.text + sizeof "hh" - 1);
    } else if (step >= MINUTE && is_midnight &&
               (wall_clock_has_date(lineup->clock) || lineup->duration > DAY)) {
        text = wall_clock_in_full(lineup->clock, time, 0);
        *strrchr(text.text, ' ') = '\0';
    } else if (step >= MINUTE) {
        text.text[sizeof "hh:mm" - 1] = '\0';
    }
    return text;
}

void time_axis_label(Canvas *canvas, const Lineup *lineup, const char *what, Micros from, Micros to,
                     Micros unit)
{
    const WallClock clock = lineup->clock;
    const Micros step = units_round_step((to - from) / MOST_TIME_TICS);
    const char *separator = "";
    canvas_add(canvas, "set xtics out nomirror scale 0.5 textcolor rgb 'black' (");
    for (Micros time = micros_align_up(clock.start + from, 0, step) - clock.start; time <= to; time += step) {
        canvas_add(canvas, "%s'%s' %.15g", separator, name_tic(lineup, time, step).text,
                   (double)time / (double)unit);
        separator = ", ";
    }
    if (clock.known)
        canvas_add(canvas, ")\nset xlabel '%s by the clock, from %s'\n", what,
                   wall_clock_has_date(clock) || lineup->duration > DAY
                       ? wall_clock_in_full(clock, from, 0).text
                       : wall_clock_time_of_day(clock, from, 0).text);
    else
        canvas_add(canvas, ")\nset xlabel '%s (h:mm:ss from the start of the run)'\n", what);
}
