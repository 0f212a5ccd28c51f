#include "scenario/rates/series.h"

#include "engine/failure.h"
#include "engine/units.h"
#include "scenario/rates/counter.h"
#include "scenario/rates/layout.h"

#include <math.h>
#include <string.h>

#define STATE_THE_UNIT                                                                                       \
    "state the \"unit\": \"per second\", \"per minute\", \"per row\" for counts, or \"counter\""

/* Buckets are even if no row follows another sooner than this share of the usual step. */
#define SHORTEST_EVEN_STEP 0.9

/* A rate that is worked out from counts has fractions. Whole numbers as high as this are more likely counts,
 * unless they are as round as those that people type. */
#define HIGH_FOR_A_WHOLE_RATE 1e4
#define ROUND_FIGURE 100

/* Returns the series' heading: its column's name, and in a long table the labels that may say what is
 * measured. */
static char *heading_of(const RateLayout *layout, const RateSeries *series)
{
    GString *heading = g_string_new(layout->names->pdata[series->column]);
    for (guint i = 0; i < layout->names->len; i++)
        if (layout->roles[i] == COLUMN_LABEL &&
            !g_regex_match_simple("^topic(?:.?name)?$", layout->names->pdata[i], G_REGEX_CASELESS, 0))
            g_string_append_printf(heading, " %.500s", rate_cell(series->row, i));
    return g_string_free(heading, FALSE);
}

/* What stands around the heading fills in what that leaves open. */
static void add_context(const RateLayout *layout, const RateSeries *series, const char *file_name,
                        RateUnit *unit)
{
    g_autofree char *text = rate_layout_title(layout, series->column);
    const RateUnit title = text[0] != '\0' ? rate_unit_of_name(text) : (RateUnit){.multiple = 1};
    const char *time_name = layout->names->pdata[layout->time_column];
    const Micros bucket = strstr(time_name, " per ") != NULL ? rate_unit_of_times(time_name) : 0;
    unit->rests_on_a_name |= title.rests_on_a_name && ((unit->period == 0 && title.period > SECOND) ||
                                                       title.is_bytes || title.multiple != 1);
    if (unit->period == 0 && title.period > 0 && unit->kind != UNIT_COUNTER &&
        unit->kind != UNIT_NO_TRAFFIC) {
        unit->kind = unit->kind == UNIT_COUNT ? UNIT_COUNT : title.kind;
        unit->period = title.period;
    } else if (unit->kind == UNIT_UNNAMED && (title.kind == UNIT_COUNT || title.kind == UNIT_COUNTER)) {
        unit->kind = UNIT_UNCLEAR;
    }
    /* CloudWatch names its statistic above the header, and a sum is no rate. */
    if ((unit->kind == UNIT_UNNAMED || (unit->kind == UNIT_RATE && unit->period <= SECOND)) &&
        g_regex_match_simple("\\bSum\\b(?![(:])", text, 0, 0))
        unit->kind = UNIT_UNCLEAR;
    if (!unit->is_bytes && unit->multiple == 1) {
        unit->is_bytes = title.is_bytes;
        unit->multiple = title.multiple;
    }
    if (unit->kind == UNIT_COUNT && unit->period == 0)
        unit->period = bucket;
    /* "Per minute" in these places may be the unit, or only how often the rate was sampled. */
    if (unit->kind == UNIT_UNNAMED && (bucket > SECOND || rate_unit_of_name(file_name).period > SECOND))
        unit->kind = UNIT_UNCLEAR;
}

/* A unit in the cells says more than a vague heading, but must not contradict a clear one. */
static bool add_unit_of_cells(const RateSeries *series, bool is_stated, RateUnit *unit, GError **error)
{
    bool has_period = false;
    for (guint i = 0; i < series->samples->len; i++) {
        const RateSample *sample = series_sample(series, i);
        if (unit->rests_on_a_name && sample->value.period > 0)
            *unit = (RateUnit){.multiple = 1};
        unit->is_bytes |= sample->value.is_bytes;
        if (is_stated || has_period || sample->value.period == 0)
            continue;
        if (unit->period > 0 && unit->period != sample->value.period)
            return refuse(error, "line %d: its unit is not that of the header; " STATE_THE_UNIT,
                          sample->line);
        unit->kind = UNIT_RATE;
        unit->period = sample->value.period;
        has_period = true;
    }
    return true;
}

static bool check_unit(const RateSeries *series, const char *heading, bool is_stated, const RateUnit *unit,
                       GError **error)
{
    if (unit->rests_on_a_name && unit->kind != UNIT_UNCLEAR)
        return refuse(error,
                      "\"%.100s\" may be just a name, and a word in a name is no unit; " STATE_THE_UNIT,
                      heading);
    if (unit->kind == UNIT_NO_TRAFFIC)
        return refuse(error,
                      "\"%.100s\" does not measure the records that arrive; export their rate, or if it "
                      "does, " STATE_THE_UNIT,
                      heading);
    if (unit->kind == UNIT_UNCLEAR || (unit->kind == UNIT_UNNAMED && unit->is_bytes))
        return refuse(error, "\"%.100s\" may be a rate or a count; " STATE_THE_UNIT "%s", heading,
                      unit->is_bytes ? ", after the size, as in \"MB per second\"" : "");
    if (unit->kind == UNIT_COUNTER && !rate_counter_is_possible(series, is_stated))
        return refuse(error,
                      "\"%.100s\" should be a counter, but its values do not count upwards; " STATE_THE_UNIT,
                      heading);
    if (!is_stated && unit->kind != UNIT_COUNTER && rate_counter_is_likely(series, unit))
        return refuse(error, "\"%.100s\" only rises, as a counter does; " STATE_THE_UNIT, heading);
    for (guint i = 0; i < series->samples->len && unit->kind == UNIT_COUNTER; i++)
        if (series_sample(series, i)->value.is_rounded)
            return refuse(error,
                          "the counter in line %d is rounded, which hides its growth; export with "
                          "\"Formatted data\" off",
                          series_sample(series, i)->line);
    return true;
}

typedef struct RowSpacing {
    Micros usual; /* the median step, which missing rows do not stretch; 0 for a single row */
    Micros shortest;
} RowSpacing;

static RowSpacing spacing_of(const RateSeries *series)
{
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(Micros));
    for (guint i = 1; i < series->samples->len; i++) {
        const Micros step = sample_time(series_sample(series, i)) - sample_time(series_sample(series, i - 1));
        g_array_append_val(steps, step);
    }
    g_array_sort(steps, micros_compare);
    return steps->len > 0 ? (RowSpacing){g_array_index(steps, Micros, (steps->len - 1) / 2),
                                         g_array_index(steps, Micros, 0)}
                          : (RowSpacing){0};
}

/* Where the header names no bucket, the usual step between rows is taken as its length. */
static bool find_bucket(const RateSeries *series, const char *heading, SeriesReading *reading, GError **error)
{
    const RowSpacing spacing = spacing_of(series);
    reading->step = spacing.usual > 0 ? spacing.usual : reading->unit.period;
    if (reading->unit.needs_its_step && spacing.usual > reading->unit.period)
        return refuse(error, "\"%.100s\" may count a minute or the whole time between rows; " STATE_THE_UNIT,
                      heading);
    if (reading->unit.period > 0)
        return true;
    reading->unit.period = reading->step;
    return (spacing.usual > 0 && (double)spacing.shortest >= SHORTEST_EVEN_STEP * (double)spacing.usual) ||
           refuse(error,
                  "the rows are not evenly spaced, so they do not show what time a count covers; state the "
                  "\"unit\", as in \"per 5m\"");
}

/* Checks a unit that nobody stated against the values: counts are whole, and measured rates seldom are. */
static bool check_wholeness(const RateSeries *series, const char *heading, SeriesReading *reading,
                            GError **error)
{
    const RateUnit *unit = &reading->unit;
    int fraction_line = 0;
    double highest = 0;
    bool is_round = true;
    for (guint i = 0; i < series->samples->len; i++) {
        RateSample *sample = series_sample(series, i);
        if (sample->is_gap || sample->value.is_rounded)
            continue;
        const double value = *sample_value(sample);
        if (fraction_line == 0 && value != floor(value))
            fraction_line = sample->line;
        highest = fmax(highest, value);
        is_round &= fmod(value, ROUND_FIGURE) == 0;
    }
    if (unit->kind == UNIT_COUNT && fraction_line > 0 && unit->multiple == 1 && !unit->may_be_estimated)
        return refuse(error, "\"%.100s\" should be a count, but line %d has a fraction; " STATE_THE_UNIT,
                      heading, fraction_line);
    if (unit->kind != UNIT_UNNAMED || unit->multiple != 1 || fraction_line > 0 || isinf(highest))
        return true;
    const Micros step = spacing_of(series).usual;
    if (step == 0 || step == SECOND)
        return true;
    reading->step_if_counts = step;
    return (!unit->speaks_of_records && (highest < HIGH_FOR_A_WHOLE_RATE || is_round)) ||
           refuse(error,
                  "\"%.100s\" names no unit, and its whole numbers may be a rate or a count for each "
                  "%s; " STATE_THE_UNIT,
                  heading, units_readable(step).text);
}

static bool work_out_unit(const RateLayout *layout, const RateSeries *series, const RateOptions *options,
                          SeriesReading *reading, GError **error)
{
    g_autofree char *heading = heading_of(layout, series);
    const bool is_stated = options->unit != NULL;
    RateUnit *unit = &reading->unit;
    *unit = is_stated ? *options->unit : rate_unit_of_name(heading);
    if (!is_stated)
        add_context(layout, series, options->file_name, unit);
    if (!add_unit_of_cells(series, is_stated, unit, error))
        return false;
    const bool good = check_unit(series, heading, is_stated, unit, error) &&
                      (is_stated || check_wholeness(series, heading, reading, error)) &&
                      (!unit->is_bytes || options->record_bytes > 0 ||
                       refuse(error,
                              "\"%.100s\" is in bytes, which give records only with a record's size; state "
                              "the topic's \"record_bytes\"",
                              heading)) &&
                      (unit->kind != UNIT_COUNT || find_bucket(series, heading, reading, error));
    if (!good)
        g_prefix_error(error, "line %d: ", layout->body.line);
    return good;
}

/* A lag is taken as it stands, unless its heading says that it is a time or gives it in thousands. */
static bool convert_lag(const RateLayout *layout, const RateSeries *series, SeriesReading *reading,
                        GError **error)
{
    g_autofree char *heading = heading_of(layout, series);
    if (g_regex_match_simple(
            "lag.?[ _(\\[](?:in[ _])?(?:s|ms|seconds|millis|milliseconds)\\b|time.?lag|lag.?time\\b", heading,
            G_REGEX_CASELESS, 0))
        return refuse(error, "line %d: \"%.100s\" is a time; export the lag as a number of records",
                      layout->body.line, heading);
    const RateUnit named = rate_unit_of_name(heading);
    reading->unit.multiple = named.rests_on_a_name || named.is_bytes ? 1 : fmax(named.multiple, 1);
    for (guint i = 0; i < series->samples->len; i++)
        *sample_value(series_sample(series, i)) *= reading->unit.multiple;
    return true;
}

bool rate_series_convert(const RateTable *table, const RateSeries *series, const RateOptions *options,
                         SeriesReading *reading, GError **error)
{
    *reading = (SeriesReading){0};
    if (options->is_lag)
        return convert_lag(&table->layout, series, reading, error);
    if (!work_out_unit(&table->layout, series, options, reading, error))
        return false;
    RateUnit *unit = &reading->unit;
    if (unit->kind == UNIT_COUNTER)
        reading->resets = rate_counter_differentiate(series);
    if (unit->period == 0)
        unit->period = SECOND;
    for (guint i = 0; i < series->samples->len; i++) {
        RateSample *sample = series_sample(series, i);
        const Micros period =
            options->unit == NULL && sample->value.period > 0 ? sample->value.period : unit->period;
        *sample_value(sample) *= sample->value.is_bytes ? 1 : unit->multiple;
        *sample_value(sample) /= micros_to_seconds(period) * (unit->is_bytes ? options->record_bytes : 1);
    }
    return true;
}
