#include "import/gc/stamps.h"

#include "engine/dates.h"
#include "engine/text.h"
#include "scenario/scenario_limits.h"

#include <math.h>
#include <string.h>

enum { LONGEST_STAMP = 40, LONGEST_NUMBER = 24 };

typedef struct Stamp {
    StampKind kind;
    Micros time;
} Stamp;

const char *gc_read_number(const char *text, double *number)
{
    const size_t length = strspn(text, G_CSET_DIGITS ".,");
    char digits[LONGEST_NUMBER + 1] = {0};
    if (!g_ascii_isdigit(text[0]) || length > LONGEST_NUMBER)
        return NULL;
    memcpy(digits, text, length);
    *number = g_ascii_strtod(g_strdelimit(digits, ",", '.'), NULL);
    return text + length;
}

Micros gc_to_micros(double length_us)
{
    return llround(MIN(length_us, 1e17));
}

bool gc_read_number_before(const char *line, const char *end, double *number)
{
    const char *start = end;
    while (start > line && end - start <= LONGEST_NUMBER && strchr(G_CSET_DIGITS ".,", start[-1]) != NULL)
        start--;
    return gc_read_number(start + (*start == ','), number) == end;
}

/* `bare` is what a number without a unit counts, or 0 if such a number is no stamp. */
static void read_stamp(const char *text, size_t length, double bare, Stamp *stamp)
{
    static const struct {
        const char *unit;
        double length_us;
    } UNITS[] = {{"s", 1e6}, {"ms", 1e3}, {"ns", 1e-3}};
    char copy[LONGEST_STAMP + 1] = {0};
    double number = 0;
    memcpy(copy, text, MIN(length, LONGEST_STAMP));
    const char *unit = gc_read_number(g_strstrip(copy), &number);
    if (unit != NULL && *unit == '-' && stamp->kind == STAMP_NONE &&
        date_parse_time(copy, DATE_ISO_8601, &stamp->time))
        stamp->kind = STAMP_DATE;
    if (unit != NULL && *unit == '\0' && bare > 0 && strpbrk(copy, ".,") != NULL)
        *stamp = (Stamp){STAMP_UPTIME, gc_to_micros(number * bare)};
    for (size_t i = 0; unit != NULL && i < G_N_ELEMENTS(UNITS); i++)
        if (strcmp(unit, UNITS[i].unit) == 0)
            *stamp = (Stamp){STAMP_UPTIME, gc_to_micros(number * UNITS[i].length_us)};
}

/* A line begins with "[date][1.234s][info][gc]", or on JDK 8 with "date: 1.234: ". */
static Stamp stamp_of(const char *line)
{
    Stamp stamp = {STAMP_NONE};
    for (const char *end = NULL; line[0] == '[' && (end = strchr(line, ']')) != NULL; line = end + 1)
        read_stamp(line + 1, (size_t)(end - line - 1), 0, &stamp);
    for (int i = 0; i < 2 && g_ascii_isdigit(line[0]) && strstr(line, ": ") != NULL; i++) {
        const char *end = strstr(line, ": ");
        read_stamp(line, (size_t)(end - line), (double)SECOND, &stamp);
        line = end + 2;
    }
    return stamp;
}

/* A pod's output also has the application's lines, whose stamps may be of another clock or zone. */
static bool is_the_jvms(const char *line)
{
    static const char *const SIGNS[] = {"[gc",
                                        "GC(",
                                        "[GC",
                                        "[Full GC",
                                        "[CMS",
                                        "[Pause ",
                                        "[Concurrent ",
                                        "] Using ",
                                        "afepoint",
                                        "threads were stopped",
                                        " Stall (",
                                        "Application time: ",
                                        NULL};
    return text_contains_any(line, SIGNS);
}

/* After a restart the uptime begins again, and the log's own time goes on. */
void gc_clock_advance(GcClock *clock, StampKind kind, Micros stamp)
{
    if (kind < clock->kind)
        return;
    if (kind == clock->kind && stamp < clock->stamp && stamp > clock->stamp - 10 * SECOND && stamp > SECOND)
        return;
    if (kind == clock->kind && stamp > clock->stamp)
        clock->now = MIN(clock->now + (stamp - clock->stamp), 10 * LIMIT_DURATION);
    clock->kind = kind;
    clock->stamp = stamp;
}

bool gc_clock_read(GcClock *clock, const CollectedLine *line)
{
    if (!is_the_jvms(line->text))
        return false;
    const Stamp stamp = stamp_of(line->text);
    if (stamp.kind != STAMP_NONE)
        gc_clock_advance(clock, stamp.kind, stamp.time);
    else if (line->collected != NEVER)
        gc_clock_advance(clock, STAMP_COLLECTED, line->collected);
    return stamp.kind != STAMP_NONE;
}
