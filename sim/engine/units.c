#include "engine/units.h"

#include <glib.h>
#include <math.h>
#include <string.h>

static const struct TimeSuffix {
    const char *name;
    Micros length;
} UNITS[] = {{"d", DAY}, {"h", HOUR}, {"m", MINUTE}, {"s", SECOND}, {"ms", MILLISECOND}, {"us", 1}};

bool units_parse_duration(const char *text, double *length_us)
{
    char *unit = NULL;
    double number = g_ascii_strtod(text, &unit);
    if (unit == text || !isfinite(number) || strpbrk(text, "xX") != NULL)
        return false;
    unit += strspn(unit, " ");
    for (size_t i = 0; i < G_N_ELEMENTS(UNITS); i++) {
        if (strcmp(*unit == '\0' ? "ms" : unit, UNITS[i].name) == 0) {
            *length_us = number * (double)UNITS[i].length;
            return true;
        }
    }
    return false;
}

Text units_exact(Micros length)
{
    Text result = {"0s"};
    for (size_t i = 0; i < G_N_ELEMENTS(UNITS) && length != 0; i++) {
        Micros unit = UNITS[i].length;
        Micros grain = unit == SECOND ? MILLISECOND : unit;
        if (length >= unit && length % grain == 0) {
            g_snprintf(result.text, sizeof result.text, "%.15g%s", (double)length / (double)unit,
                       UNITS[i].name);
            break;
        }
    }
    return result;
}

Text units_readable(Micros length)
{
    Text result;
    long seconds = lround(micros_to_seconds(length));
    if (length < SECOND - MILLISECOND / 2)
        g_snprintf(result.text, sizeof result.text, "%.3g ms", (double)length / (double)MILLISECOND);
    else if (length < 3 * MINUTE)
        g_snprintf(result.text, sizeof result.text, "%.3g s", micros_to_seconds(length));
    else if (length < HOUR && seconds % 60 != 0)
        g_snprintf(result.text, sizeof result.text, "%ld min %ld s", seconds / 60, seconds % 60);
    else if (length < HOUR)
        g_snprintf(result.text, sizeof result.text, "%ld min", seconds / 60);
    else if (seconds / 60 % 60 != 0)
        g_snprintf(result.text, sizeof result.text, "%ld h %ld min", seconds / 3600, seconds / 60 % 60);
    else
        g_snprintf(result.text, sizeof result.text, "%ld h", seconds / 3600);
    return result;
}

Text units_count(double count)
{
    char digits[24];
    g_snprintf(digits, sizeof digits, "%.0f", count);
    Text result = {{0}};
    char *out = result.text;
    for (const char *digit = digits; *digit != '\0'; digit++) {
        if (digit > digits && digit[-1] != '-' && strlen(digit) % 3 == 0)
            *out++ = ',';
        *out++ = *digit;
    }
    return result;
}

Micros units_round_step(Micros least)
{
    static const Micros steps_ms[] = {1,       2,       5,        10,       20,      50,     100,
                                      200,     500,     1000,     2000,     5000,    10000,  15000,
                                      30000,   60000,   120000,   300000,   600000,  900000, 1800000,
                                      3600000, 7200000, 10800000, 21600000, 43200000};
    for (size_t i = 0; i < G_N_ELEMENTS(steps_ms); i++)
        if (steps_ms[i] * MILLISECOND >= least)
            return steps_ms[i] * MILLISECOND;
    return micros_align_up(least, 0, DAY);
}
