#include "scenario/rates/cells.h"

#include "engine/match.h"
#include "engine/text.h"
#include "scenario/rates/unit.h"

#include <math.h>

/* These match Grafana's "short" unit, and the units that it lists under Throughput and Data rate. */
#define RECORDS                                                                                              \
    "(?<prefix>[Kk]|Mil|M|Bil)?" BLANK                                                                       \
    "*(?i:c|p|ops|reqs?|rd|wr|io|evts?|msgs?|recs?|rows|records|messages|events|requests)?"
#define UNIT                                                                                                 \
    BLANK "*(?:(?<size>" SIZE_PATTERN ")|" RECORDS ")"                                                       \
          "(?i:(?: ?/ ?| per |(?:[rmcweqto]|io)?p)(?<per>s|sec|second|m|min|minute|h|hr|hour|d|day))?$"

/* Digits are grouped in threes, or in India in twos above the thousands. */
#define NUMBER(group, mark)                                                                                  \
    "^\\+?(?<whole>[0-9]+|[1-9][0-9]{0,2}(?:(?:[" group "'’]|" BLANK ")[0-9]{3})+|[1-9][0-9]?(?:[" group     \
    "][0-9]{2})+[" group "][0-9]{3}|(?=" mark "[0-9]))(?:" mark                                              \
    "(?<part>[0-9]+))?(?<power>[eE][+-]?[0-9]+)?"

struct RateCells {
    GRegex *patterns[2]; /* in the order of the readings */
};

RateCells *rate_cells_new(void)
{
    RateCells *cells = g_new(RateCells, 1);
    cells->patterns[0] = g_regex_new(NUMBER(",", "\\.") UNIT, 0, 0, NULL);
    cells->patterns[1] = g_regex_new(NUMBER(".", ",") UNIT, 0, 0, NULL);
    return cells;
}

void rate_cells_free(RateCells *cells)
{
    g_regex_unref(cells->patterns[0]);
    g_regex_unref(cells->patterns[1]);
    g_free(cells);
}

static double number_of(const GMatchInfo *match)
{
    g_autofree char *whole = match_text(match, "whole");
    g_autofree char *part = match_text(match, "part");
    g_autofree char *power = match_text(match, "power");
    g_autoptr(GString) plain = g_string_new("0");
    for (const char *c = whole; *c != '\0'; c++)
        if (g_ascii_isdigit(*c))
            g_string_append_c(plain, *c);
    g_string_append_printf(plain, ".%s%s", part, power);
    return g_ascii_strtod(plain->str, NULL);
}

/* Returns what the number is to be multiplied by. */
static double read_unit(const GMatchInfo *match, RateValue *value)
{
    g_autofree char *size = match_text(match, "size");
    g_autofree char *per = match_text(match, "per");
    const char prefix = match_initial(match, "prefix");
    value->is_bytes = size[0] != '\0';
    value->period = per[0] != '\0' ? rate_unit_length(per) : 0;
    const double multiple = value->is_bytes ? rate_unit_bytes(size)
                            : prefix == 'B' ? 1e9
                            : prefix == 'M' ? 1e6
                            : prefix == 'K' ? 1e3
                                            : 1;
    value->is_rounded = multiple > 1;
    return multiple;
}

bool rate_cells_value(const RateCells *cells, const char *text, RateValue *value)
{
    *value = (RateValue){0};
    /* Most cells of a long file are plain, and need no pattern. */
    if (text_consists_of(text, G_CSET_DIGITS)) {
        value->number.as[0] = value->number.as[1] = g_ascii_strtod(text, NULL);
        return true;
    }
    for (int reading = 0; reading < 2; reading++) {
        g_autoptr(GMatchInfo) match = NULL;
        value->number.as[reading] = g_regex_match(cells->patterns[reading], text, 0, &match)
                                        ? number_of(match) * read_unit(match, value)
                                        : (double)NAN;
    }
    return !isnan(value->number.as[0]) || !isnan(value->number.as[1]);
}

bool rate_cells_is_gap(const char *text)
{
    static const char *const GAPS[] = {"",     "null",    "(null)",  "undefined", "nan", "n/a",
                                       "#n/a", "na",      "-",       "--",        "–",   "—",
                                       "none", "no data", "(empty)", "#div/0!",   NULL};
    return text_is_one_of(text, GAPS);
}
