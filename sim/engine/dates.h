/* Reads dates and times of day as logs, tools, dashboards and spreadsheets write them.
 *
 * A caller names the layouts that its kind of file can hold, so that a line of another kind is never taken
 * for a date. Each layout is a pattern that cuts the text into fields, and GDateTime checks and converts
 * those. A time without a zone is taken as UTC. Any thread may call this. */
#pragma once

#include "engine/micros.h"

#include <stdbool.h>

/* The layouts are tried in this order. Those from DATE_YEAR_FIRST to DATE_YEAR_LAST may lack the time of
 * day. */
typedef enum DateLayout {
    DATE_ISO_8601 = 1 << 0,          /* 2026-03-01T14:00:00.123+0100, or with a space for the T */
    DATE_UNIX_COMMAND = 1 << 1,      /* Sun Mar  1 14:00:00 CET 2026; the zone's name is passed over */
    DATE_YEAR_FIRST = 1 << 2,        /* 2026/3/1 2:00 PM */
    DATE_MONTH_NAME_FIRST = 1 << 3,  /* March 1st, 2026 @ 14:00 */
    DATE_MONTH_NAME_SECOND = 1 << 4, /* 1-Mar-26 14:00 */
    DATE_YEAR_LAST = 1 << 5,         /* 03/01/2026 14:00, or 01.03.2026 14:00 */
    DATE_PACKED_WITH_MARK = 1 << 6,  /* 20260301T1400 */
    DATE_PACKED_DIGITS = 1 << 7,     /* 20260301, or 2026030114 */
    DATE_TIME_OF_DAY = 1 << 8,       /* 14:00:00, which is taken to be on 1 January 1970 */
} DateLayout;

/* Times are microseconds since 1970. Only DATE_YEAR_LAST leaves the order of day and month open, so in every
 * other layout the two times are equal. At most one of them is NEVER, which means that no such date
 * exists. */
typedef struct ParsedDate {
    Micros month_first;
    Micros day_first;
    bool has_date;
    bool has_time;
} ParsedDate;

/* `text` is valid UTF-8, and the date must be all of it. `layouts` is DateLayout values joined with |. On a
 * failure `date` stays as it was. */
bool date_parse(const char *text, unsigned layouts, ParsedDate *date);

/* Reads a date in one of the layouts that fix the order of day and month, as microseconds since 1970. On a
 * failure `time` stays as it was. */
bool date_parse_time(const char *text, unsigned layouts, Micros *time);
