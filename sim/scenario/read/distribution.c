#include "scenario/read/distribution.h"

#include "engine/units.h"

#include <stdlib.h>
#include <string.h>

/* A gap between two percentiles is wide if the mean may be off by this share on its account alone. */
#define WIDE_GAP_SHARE 0.25

/* Whether the object has `first` rather than `second`. One with both or neither is refused. */
static bool has_first_of(const Node *object, const char *first, const char *second)
{
    bool has_first = node_member(object, first).json != NULL;
    if (has_first == (node_member(object, second).json != NULL))
        node_refuse(object, "give either \"%s\" or \"%s\"", first, second);
    return has_first;
}

static Distribution read_constant(const Node *node)
{
    return distribution_constant(node_duration(MEMBER(node, "value")));
}

static Distribution read_exponential(const Node *node)
{
    return distribution_exponential(node_positive_duration(MEMBER(node, "mean")));
}

static Distribution read_lognormal(const Node *node)
{
    const char *centre_key = has_first_of(node, "mean", "median") ? "mean" : "median";
    Micros centre = node_positive_duration(MEMBER(node, centre_key));
    Micros p99 = node_positive_duration(MEMBER(node, "p99"));
    Distribution result = {0};
    if (p99 <= centre)
        node_refuse(MEMBER(node, "p99"), "it must be above the %s", centre_key);
    else if (strcmp(centre_key, "median") == 0)
        result = distribution_lognormal_by_median(centre, p99);
    else if (!distribution_lognormal_by_mean(centre, p99, &result))
        node_refuse(MEMBER(node, "p99"),
                    "no lognormal has a p99 above 15 times its mean; give the median instead");
    return result;
}

static Distribution read_uniform(const Node *node)
{
    Micros least = node_duration(MEMBER(node, "min"));
    Micros greatest = node_positive_duration(MEMBER(node, "max"));
    if (greatest < least)
        node_refuse(node, "\"min\" is above \"max\"");
    return distribution_uniform(least, greatest);
}

static Distribution read_pareto(const Node *node)
{
    double shape = node_number(MEMBER(node, "shape"));
    if (has_first_of(node, "min", "mean"))
        return distribution_pareto((double)node_positive_duration(MEMBER(node, "min")), shape);
    return distribution_pareto((double)node_positive_duration(MEMBER(node, "mean")) * (shape - 1) / shape,
                               shape);
}

/* The key is "min", "max", "median", a percentile such as "p50" or "p99.9", or a dashboard's "p999". */
static double share_of_key(const Node *node)
{
    const char *key = node->key;
    if (strcmp(key, "min") == 0 || strcmp(key, "max") == 0 || strcmp(key, "median") == 0)
        return strcmp(key, "min") == 0 ? 0 : strcmp(key, "max") == 0 ? 1 : 0.5;
    if (!g_regex_match_simple(PERCENTILE_PATTERN, key, 0, 0))
        node_refuse(node, "unknown key; a percentile is written \"min\", \"p50\", \"p99.9\" or \"max\", and "
                          "the average \"mean\"");
    double percent = node_failed(node) ? 0 : g_ascii_strtod(key + 1, NULL);
    while (percent > 100)
        percent /= 10;
    return percent / 100;
}

static int compare_shares(const void *a, const void *b)
{
    double left = ((const Percentile *)a)->share;
    double right = ((const Percentile *)b)->share;
    return (left > right) - (left < right);
}

/* Without "min" the line runs down to 0; without "max" it stays level after the last point. */
static Distribution read_straight_lines(const Node *node)
{
    Percentile points[DISTRIBUTION_MAX_POINTS] = {{0, 0}};
    Percentile *given = points + 1;
    int count = 0;
    for (Node point = {0}; node_next(node, &point);) {
        if (cJSON_IsNull(point.json) || strcmp(point.key, "distribution") == 0 ||
            strcmp(point.key, "mean") == 0)
            continue;
        if (count == DISTRIBUTION_MAX_POINTS - 2)
            node_refuse(node, "it has more than the limit of %d percentiles", count);
        else
            given[count++] = (Percentile){share_of_key(&point), (double)node_duration(&point)};
    }
    qsort(given, (size_t)count, sizeof *given, compare_shares);
    for (int i = 1; i < count; i++)
        if (given[i].share <= given[i - 1].share || given[i].value_us < given[i - 1].value_us)
            node_refuse(node, "percentiles must rise, and p%g does not", 100 * given[i].share);
    if (count < 2)
        node_refuse(node, "give at least two percentiles, such as \"p50\" and \"p99\"");
    if (node_failed(node))
        return (Distribution){0};
    if (given[count - 1].share < 1) {
        given[count] = (Percentile){1, given[count - 1].value_us};
        count++;
    }
    return given[0].share > 0 ? distribution_percentiles(points, count + 1)
                              : distribution_percentiles(given, count);
}

static Text name_of_share(double share)
{
    Text name;
    g_snprintf(name.text, sizeof name.text, "p%g", 100 * share);
    return share == 0 ? (Text){"min"} : share == 1 ? (Text){"max"} : name;
}

static Text readable_us(double length_us)
{
    return units_readable(micros_round(length_us));
}

/* The most by which the records between a point and the one before it can move the mean, either way. */
static double uncertainty_below_us(const Percentile *point)
{
    return (point->share - point[-1].share) * (point->value_us - point[-1].value_us) / 2;
}

/* The load is the rate times the mean, and a few percentiles say little about that. */
static void warn_of_wide_gap(const Node *node, const Distribution *table)
{
    const Percentile *widest = &table->points[1];
    for (const Percentile *point = widest; point < table->points + table->point_count; point++)
        if (uncertainty_below_us(point) > uncertainty_below_us(widest))
            widest = point;
    const MeanRange range = distribution_mean_range(table);
    if (uncertainty_below_us(widest) > WIDE_GAP_SHARE * table->mean_us)
        node_warn(node,
                  "the mean of %s rests on a straight line across the wide gap from %s to %s, and any mean "
                  "from %s to %s fits these percentiles; add the measured \"mean\", or more percentiles",
                  readable_us(table->mean_us).text, name_of_share(widest[-1].share).text,
                  name_of_share(widest->share).text, readable_us(range.least_us).text,
                  readable_us(range.greatest_us).text);
}

static void take_measured_mean(const Node *mean, Distribution *table)
{
    const double mean_us = (double)node_duration(mean);
    const MeanRange range = distribution_mean_range(table);
    const bool has_max =
        node_present(MEMBER(mean->parent, "max")) || node_present(MEMBER(mean->parent, "p100"));
    /* Each figure was rounded to the clock's step of a microsecond. */
    if (mean_us < range.least_us - 1 || mean_us > range.greatest_us + 1)
        node_refuse(mean, "these percentiles allow a mean from %s to %s; %s",
                    readable_us(range.least_us).text, readable_us(range.greatest_us).text,
                    mean_us > range.greatest_us && !has_max
                        ? "add \"max\", since nothing exceeds the last of them"
                        : "take all figures from the same stretch of time");
    if (node_failed(mean))
        return;
    if (!has_max && mean_us > (1 + WIDE_GAP_SHARE) * table->mean_us)
        node_warn(mean,
                  "so high a mean may come from times beyond the last percentile, and none is played; add "
                  "\"max\"");
    distribution_bend_to_mean(table, mean_us);
}

static Distribution read_percentiles(const Node *node)
{
    Distribution table = read_straight_lines(node);
    if (node_present(MEMBER(node, "mean")))
        take_measured_mean(MEMBER(node, "mean"), &table);
    else if (!node_failed(node))
        warn_of_wide_gap(node, &table);
    return table;
}

Distribution read_distribution(const Node *node)
{
    static Distribution (*const readers[])(const Node *) = {
        read_constant, read_exponential, read_lognormal, read_uniform, read_pareto, read_percentiles};
    if (!cJSON_IsObject(node->json))
        return distribution_constant(node_duration(node));
    node_require(node, "distribution");
    const int kind = node_choice_among(MEMBER(node, "distribution"), 0, DISTRIBUTION_NAMES);
    if (readers[kind] != read_percentiles)
        node_is_object(node, DISTRIBUTION_FORMS[kind].fields);
    return readers[kind](node);
}
