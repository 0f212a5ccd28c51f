#include "scenario/rates/unit.h"

#include "engine/match.h"
#include "scenario/rates/names.h"

#include <math.h>
#include <string.h>

#define TIME_WORD                                                                                            \
    "(?<word>ms|millis(?:econds?)?|s|secs?|seconds?|sek|sekunden?|secondes?|segundos?|m|mins?|minut(?:e[ns]" \
    "?|os?)|"                                                                                                \
    "h|hrs?|hours?|std|stunden?|heures?|horas?|d|days?|tage?|jours?|d[ií]as?|w|weeks?)\\b"
#define PERIOD "(?:(?<times>[1-9][0-9]{0,5}) ?)?" TIME_WORD
#define PER "(?:\\b(?:per|pro|je|par|por) +|/ *|\\ban? (?=second|minute|hour|day))"

/* Prometheus' functions, which take a range in square brackets. */
#define RATE_FUNCTION "\\b(?:i?rate|deriv) ?\\(.*\\["
#define INCREASE_FUNCTION "\\b(?:increase|delta) ?\\(.*\\["

/* New Relic's and InfluxDB's functions, which take the unit as their last argument. */
#define RATE_WITH_UNIT "(?:rate|derivative) ?\\(.*, *" PERIOD " *\\)"
#define ARITHMETIC "\\) *[*/] *[0-9]|[[:alpha:]] *[*/] *[0-9.]+ *\\)*$|^[0-9.]+ *\\*"

#define CONFLUENT_COUNT "confluent.*(?:received|sent)_(?:records|bytes)"
#define RECORDS_WORD "(?:records|messages|msgs|events|requests)"
#define FLOW_WORD "(?:in|incoming|received|sent|produced|published|consumed|written|put)"

enum { LONGEST_NAME = 1000 };

Micros rate_unit_length(const char *word)
{
    static const struct {
        const char *start;
        Micros length;
    } WORDS[] = {{"ms", MILLISECOND}, {"mil", MILLISECOND}, {"m", MINUTE}, {"st", HOUR},
                 {"s", SECOND},       {"h", HOUR},          {"w", 7 * DAY}};
    for (size_t i = 0; i < G_N_ELEMENTS(WORDS); i++)
        if (g_ascii_strncasecmp(word, WORDS[i].start, strlen(WORDS[i].start)) == 0)
            return WORDS[i].length;
    return DAY;
}

double rate_unit_bytes(const char *size)
{
    static const char PREFIXES[] = "KMGT";
    const char *prefix = strchr(PREFIXES, g_ascii_toupper(size[0]));
    const double bytes =
        prefix != NULL ? pow(size[1] == 'i' ? 1024 : 1000, (double)(prefix - PREFIXES + 1)) : 1;
    return g_str_has_suffix(size, "b") || strstr(size, "bit") != NULL ? bytes / 8 : bytes;
}

static bool has_match(const char *text, const char *pattern)
{
    return g_regex_match_simple(pattern, text, 0, 0);
}

/* The first match, or NULL. It points into `text`. */
static GMatchInfo *first_match(const char *text, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_steal_pointer(&match) : NULL;
}

static char *replace_matches(const char *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    return g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
}

/* `pattern` holds PERIOD or TIME_WORD. The result is 0 without a match. */
static Micros find_period(const char *text, const char *pattern)
{
    g_autoptr(GMatchInfo) match = first_match(text, pattern);
    if (match == NULL)
        return 0;
    g_autofree char *word = match_text(match, "word");
    return rate_unit_length(word) * (Micros)fmax(match_number(match, "times"), 1);
}

/* The labels in braces pick a series, and their values say nothing of its unit. Only the metric's name
 * does. */
static char *without_labels(const char *name)
{
    g_autofree char *head = g_utf8_make_valid(name, (gssize)strnlen(name, LONGEST_NAME));
    g_autofree char *named = replace_matches(head, "\\{[^{}]*__name__=\"?([\\w:]+)[^{}]*\\}", "\\1");
    return replace_matches(named, "\\{[^{}]*\\}?|\\b[Tt]opic(?:: ?| ?= ?)[\"']?[\\w.-]+", "");
}

/* "MessagesInPerSec" and "messagesinpersec_total" become words in lower case. */
static char *words_of(const char *name)
{
    g_autofree char *parted = replace_matches(name, "(?<=[a-z])(?=[A-Z][a-z])|[-_.]", " ");
    g_autofree char *lower = g_utf8_strdown(parted, -1);
    /* "One row per minute" says how often, and not in what unit. */
    g_autofree char *plain =
        replace_matches(lower, "\\b(?:once|rows?|samples?|sampled|points?) (?:per|an?) ", "every ");
    return replace_matches(plain, "per(sec|second|min|minute|hour)\\b", " per \\1");
}

static void read_amount(const char *name, const char *words, RateUnit *unit)
{
    /* A lone B is a unit only where "per" follows it, or brackets surround it. */
    g_autoptr(GMatchInfo) size =
        first_match(name, "(?<![[:alnum:]])(?![Bb](?![yi/)\\]]|ps| per| counter))(?<size>" SIZE_PATTERN
                          ")(?:ps)?(?![[:alnum:]])(?!.*(?<![[:alnum:]])[kKMGT]i?[Bb])");
    g_autoptr(GMatchInfo) careless = first_match(words, "\\b(?<size>[kmg]i?)(?:b|(?:ilo|ega|iga)bytes?)\\b");
    g_autofree char *text = size != NULL ? match_text(size, "size") : NULL;
    unit->is_bytes = size != NULL || careless != NULL || has_match(words, "bytes|\\bbyte\\b");
    if (size != NULL) {
        /* Where the heading speaks of bytes, "Mb" is only a careless MB. */
        if (has_match(words, "bytes") && g_str_has_suffix(text, "b"))
            text[strlen(text) - 1] = 'B';
        unit->multiple = rate_unit_bytes(text);
    } else if (careless != NULL) {
        g_autofree char *prefix = match_text(careless, "size");
        unit->multiple = rate_unit_bytes(prefix);
    } else if (has_match(words, "\\bthousands?\\b|\\btsd\\b|\\b(?:x ?|in )1,? ?000s?\\b|\\b1?000s\\b|\\(k\\)|"
                                "\\bk ?(?:/|msg|messages|rec|req|ops|events)")) {
        unit->multiple = 1e3;
    } else if (has_match(words, "\\bmillions?\\b|\\bmio\\b") ||
               has_match(name, "\\(M\\)|\\bM ?(?:/|msg|messages|rec|req|ops|events)")) {
        unit->multiple = 1e6;
    }
}

/* A query that multiplies a rate by 60 gives records a minute. Other arithmetic leaves the unit in doubt. */
static void read_query(const char *query, RateUnit *unit)
{
    const bool is_rate = has_match(query, RATE_FUNCTION);
    const Micros window = is_rate ? SECOND : find_period(query, "\\[" PERIOD "[\\]:]");
    g_autoptr(GMatchInfo) step =
        first_match(query, "(?J)(?<sign>[*/]) *(?<by>[0-9.]+)|(?<by>[0-9.]+) *(?<sign>\\*)");
    unit->kind = UNIT_RATE;
    unit->period = window;
    if (step == NULL && !has_match(query, "[*/]")) {
        if (window == 0)
            unit->kind = has_match(query, "\\[\\$\\{?__interval") ? UNIT_COUNT : UNIT_UNCLEAR;
        return;
    }
    const double by = step != NULL ? match_number(step, "by") : 0;
    const double period =
        by > 0 && match_initial(step, "sign") == '/' ? (double)window / by : (double)window * by;
    if (has_match(query, "[*/].*[*/]") || (period != SECOND && period != MINUTE && period != HOUR))
        unit->kind = UNIT_UNCLEAR;
    else
        unit->period = (Micros)period;
}

/* The period that words such as "per minute", "msg/s" or "rpm" name, or 0. */
static Micros period_named(const char *words)
{
    const Micros period = find_period(words, PER PERIOD);
    return period > 0 ? period : find_period(words, "\\b(?!ops)(?:[rqtemoc]|io|[kmg]?i?b)p(?<word>[smh])\\b");
}

/* The length that words such as "Count (5 minutes)" name, or 0. It may be a bucket, but also a rate's window
 * or how often that was sampled. */
static Micros bucket_named(const char *words)
{
    const Micros bucket = find_period(words, "(?:\\b(?:every|each) +|\\b(?=[0-9]))" PERIOD);
    return bucket > 0                         ? bucket
           : has_match(words, "\\bhourly\\b") ? HOUR
           : has_match(words, "\\bdaily\\b")  ? DAY
                                              : 0;
}

static UnitKind kind_of(const char *name, const char *words, Micros period)
{
    /* Kafka's meters have names such as MessagesInPerSec, and yet their Count only ever grows. */
    if (has_match(name, "_total\\s*\\)*\\s*(?:$|by\\b)") &&
        !has_match(words, "\\b(?:per \\w+|diff|deriv\\w*|rate) ?\\("))
        return UNIT_COUNTER;
    if (has_match(words, "per sec\\W+count\\b|\\bcumulative\\b|\\brunning total\\b"))
        return UNIT_COUNTER;
    if (has_match(words,
                  "\\bas count\\(|\\bdiff\\(|\\bdifferences? of\\b|\\bper (?:row|bucket|interval|period)\\b"))
        return period > 0 && has_match(words, "\\bper \\w+\\(") ? UNIT_RATE : UNIT_COUNT;
    /* CloudWatch's and Kibana's sums add up however many samples a bucket holds. */
    const bool is_summed = has_match(words, "\\bsum\\b(?! ?[(:]| by\\b| without\\b)");
    const bool is_count = has_match(words, "\\b(?:counts?|cnt|number of|num|anzahl|nombre)\\b");
    if (period > 0)
        return is_summed && has_match(words, "per sec\\b") ? UNIT_UNCLEAR
               : is_count && period > SECOND               ? UNIT_COUNT
                                                           : UNIT_RATE;
    if (has_match(words, "\\b(?:lag|latency|duration|percent|backlog)\\b|%|\\(ms\\)"))
        return UNIT_NO_TRAFFIC;
    if (has_match(words, "(?:\\bper |/)(?:month|year)\\b|\\b(?:derivative|increase|delta|difference)\\b"))
        return UNIT_UNCLEAR;
    if (has_match(words, "\\b(?:\\w+minute|mean)?rate\\b"))
        return is_summed || has_match(words, "\\b(?:hourly|daily)\\b") ? UNIT_UNCLEAR : UNIT_RATE;
    if (has_match(words, "\\bcounter\\b|offsets?\\b|\\bhigh ?water ?mark\\b"))
        return UNIT_COUNTER;
    if (is_count)
        return has_match(words, "\\b(?:average|avg|mean|median|max|maximum|minimum)\\b(?!:)") ? UNIT_UNCLEAR
                                                                                              : UNIT_COUNT;
    return is_summed || bucket_named(words) > 0 ||
                   has_match(words, "\\b(?:min|minute(?:s|ly)?|hr|hours?|days?)\\b(?!:)") ||
                   has_match(
                       words,
                       "^\\W*(?:total|volume|(?:total )?(?:messages|msgs|records|events|requests))\\W*$")
               ? UNIT_UNCLEAR
               : UNIT_UNNAMED;
}

/* Confluent Cloud counts by the minute. Its API adds those counts up for longer rows, and a scrape does
 * not. */
static void read_confluent_count(const char *words, RateUnit *unit)
{
    const bool is_plain =
        period_named(words) == 0 && !has_match(words, "rate|increase|delta|deriv|diff|cumul");
    unit->kind = is_plain ? UNIT_COUNT : UNIT_UNCLEAR;
    unit->period = is_plain ? MINUTE : 0;
    unit->may_be_estimated = unit->needs_its_step = is_plain;
}

/* Returns false if the heading is no query or metric with a rule of its own. */
static bool read_known_form(const char *bare, const char *words, RateUnit *unit)
{
    const Micros argument = find_period(words, RATE_WITH_UNIT);
    const bool is_prometheus = has_match(bare, RATE_FUNCTION "|" INCREASE_FUNCTION);
    if (!is_prometheus && has_match(bare, ARITHMETIC)) {
        unit->kind = UNIT_UNCLEAR;
    } else if (argument > 0) {
        unit->kind = UNIT_RATE;
        unit->period = argument;
    } else if (has_match(bare, CONFLUENT_COUNT)) {
        read_confluent_count(words, unit);
    } else if (is_prometheus) {
        read_query(bare, unit);
        unit->may_be_estimated = true;
    } else {
        return false;
    }
    return true;
}

static RateUnit unit_of_words(const char *bare)
{
    g_autofree char *words = words_of(bare);
    RateUnit unit = {.multiple = 1};
    read_amount(bare, words, &unit);
    if (read_known_form(bare, words, &unit))
        return unit;
    const Micros period = period_named(words);
    unit.kind = kind_of(bare, words, period);
    /* People write "Mb/s" for megabits and for megabytes. */
    if (has_match(bare, "\\b[kKMG]b\\b") && !has_match(words, "bytes"))
        unit.kind = UNIT_UNCLEAR;
    if (unit.kind == UNIT_RATE)
        unit.period = period;
    if (unit.kind == UNIT_COUNT && !has_match(words, "\\bas count\\("))
        unit.period = period > 0 ? period : bucket_named(words);
    unit.may_be_estimated = period > 0 || has_match(words, "\\b(?:as count|diff)\\(|\\bdifferences? of\\b");
    unit.speaks_of_records =
        has_match(words, "\\b(?:total|" FLOW_WORD " " RECORDS_WORD "|" RECORDS_WORD " " FLOW_WORD ")\\b");
    return unit;
}

static bool is_per_second(const RateUnit *unit)
{
    return unit->kind == UNIT_UNNAMED || (unit->kind == UNIT_RATE && unit->period <= SECOND);
}

RateUnit rate_unit_of_name(const char *name)
{
    g_autofree char *bare = without_labels(name);
    g_autofree char *nameless = rate_names_removed(bare);
    RateUnit unit = unit_of_words(bare);
    if (strcmp(bare, nameless) == 0)
        return unit;
    const RateUnit rest = unit_of_words(nameless);
    const bool same_time = unit.period > SECOND   ? unit.period == rest.period
                           : is_per_second(&unit) ? is_per_second(&rest)
                                                  : unit.kind == rest.kind;
    unit.rests_on_a_name = !same_time || unit.is_bytes != rest.is_bytes || unit.multiple != rest.multiple;
    return unit;
}

bool rate_unit_parse(const char *text, RateUnit *unit)
{
    g_autoptr(GMatchInfo) match =
        first_match(text, "^(?:(?<size>" SIZE_PATTERN ")|records?|messages?|msgs?)? ?(?:(?:per |/)(?:" PERIOD
                          "|(?<row>row|bucket))|(?<counter>counter))$");
    if (match == NULL)
        return false;
    g_autofree char *size = match_text(match, "size");
    const UnitKind kind = match_initial(match, "counter") != '\0' ? UNIT_COUNTER
                          : match_initial(match, "row") != '\0'   ? UNIT_COUNT
                                                                  : UNIT_RATE;
    *unit = (RateUnit){.kind = kind,
                       .period = find_period(text, PER PERIOD),
                       .multiple = size[0] != '\0' ? rate_unit_bytes(size) : 1,
                       .is_bytes = size[0] != '\0'};
    return true;
}

Micros rate_unit_of_times(const char *name)
{
    g_autofree char *bare = without_labels(name);
    g_autofree char *words = words_of(bare);
    return find_period(words, "\\b" PERIOD "\\W*(?:of day|since .*)?$");
}
