#include "scenario/rates/points.h"

#include "engine/failure.h"
#include "engine/units.h"
#include "scenario/fields/fields.h"
#include "scenario/rates/rows.h"
#include "scenario/rates/series.h"
#include "scenario/rates/settle.h"
#include "scenario/rates/unit.h"
#include "scenario/scenario_limits.h"

/* RATE_FILE_TIMES begins with this many names for the order of day and month. The rest are units. */
enum { READING_NAMES = 2 };

RateOptions rate_options_of_choices(int times, int decimal)
{
    return (RateOptions){.time_unit = times >= READING_NAMES ? rate_unit_length(RATE_FILE_TIMES[times]) : 0,
                         .date_reading = times < READING_NAMES ? times : -1,
                         .decimal_reading = decimal};
}

static bool is_in_steps(const SeriesReading *reading)
{
    return reading->unit.kind == UNIT_COUNT || reading->unit.kind == UNIT_COUNTER;
}

static bool has_values(const RateSeries *series)
{
    for (guint i = 0; i < series->samples->len; i++)
        if (!series_sample(series, i)->is_gap)
            return true;
    return false;
}

/* Converts every series. `reading` becomes that of the first one, with the resets of all of them. */
static bool convert_all(const RateTable *table, const RateOptions *options, SeriesReading *reading,
                        GError **error)
{
    for (guint n = 0; n < table->series->len; n++) {
        SeriesReading own;
        if (!has_values(table->series->pdata[n]))
            return refuse(error,
                          table->series->len > 1 ? "one of the series holds no rates" : "it holds no rates");
        if (!rate_series_convert(table, table->series->pdata[n], options, &own, error))
            return false;
        if (n == 0)
            *reading = own;
        else
            reading->resets += own.resets;
        if (own.unit.period != reading->unit.period || own.unit.is_bytes != reading->unit.is_bytes ||
            is_in_steps(&own) != is_in_steps(reading))
            return refuse(error,
                          "line %d: the series seem to differ in their units; choose some of one kind as "
                          "\"column\", or state the \"unit\"",
                          table->layout.body.line);
    }
    return true;
}

/* Adds the other series to the first. */
static bool add_up(const RateTable *table, GError **error)
{
    const RateSeries *total = table->series->pdata[0];
    for (guint n = 1; n < table->series->len; n++) {
        const RateSeries *series = table->series->pdata[n];
        for (guint i = 0;; i++) {
            RateSample *sum = i < total->samples->len ? series_sample(total, i) : NULL;
            RateSample *term = i < series->samples->len ? series_sample(series, i) : NULL;
            if (sum == NULL && term == NULL)
                break;
            if (sum == NULL || term == NULL || sample_time(sum) != sample_time(term) ||
                sum->is_gap != term->is_gap)
                return refuse(
                    error,
                    "line %d: only some of the series have a value at its time; write 0 where there was "
                    "no traffic, or sum them in the query",
                    (sum == NULL || (term != NULL && sample_time(term) < sample_time(sum)) ? term : sum)
                        ->line);
            *sample_value(sum) += *sample_value(term);
        }
    }
    return true;
}

static void add_point(cJSON *list, Micros time, double rate)
{
    /* The last digits of a division would only clutter the saved scenario. */
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    cJSON *point = cJSON_CreateArray();
    cJSON_AddItemToArray(point, json_duration(time));
    cJSON_AddItemToArray(point, cJSON_CreateNumber(g_ascii_strtod(
                                    g_ascii_formatd(digits, sizeof digits, "%.15g", rate), NULL)));
    cJSON_AddItemToArray(list, point);
}

static bool add_points(const RateSeries *total, const SeriesReading *reading, cJSON *list, int *gaps,
                       GError **error)
{
    RateSample *last = NULL;
    for (guint i = 0; i < total->samples->len; i++) {
        RateSample *sample = series_sample(total, i);
        *gaps += sample->is_gap;
        if (sample->is_gap)
            continue;
        if (!(*sample_value(sample) <= LIMIT_RECORDS))
            return refuse(error, "line %d: its rate is past the limit of %g", sample->line, LIMIT_RECORDS);
        add_point(list, sample_time(sample), *sample_value(sample));
        last = sample;
    }
    g_assert(last != NULL);
    /* The last bucket covers its whole length. */
    if (reading->unit.kind == UNIT_COUNT)
        add_point(list, MIN(sample_time(last) + reading->step, LIMIT_DURATION), *sample_value(last));
    return true;
}

static GString *describe_unit(const SeriesReading *reading, const RateOptions *options)
{
    const RateUnit *unit = &reading->unit;
    const char *things = unit->is_bytes ? "bytes" : "records";
    const Text period = unit->period == SECOND   ? (Text){"second"}
                        : unit->period == MINUTE ? (Text){"minute"}
                        : unit->period == HOUR   ? (Text){"hour"}
                                                 : units_readable(unit->period);
    GString *words = g_string_new("");
    if (options->is_lag)
        g_string_assign(words, "a lag in records");
    else if (unit->kind == UNIT_COUNTER)
        g_string_printf(words, "the growth of a counter of %s", things);
    else if (unit->kind == UNIT_COUNT)
        g_string_printf(words, "a count of %s for each %s", things, period.text);
    else
        g_string_printf(words, "%s per %s", things, period.text);
    if (unit->multiple > 1)
        g_string_append_printf(words, ", in units of %s", units_count(unit->multiple).text);
    if (unit->multiple < 1)
        g_string_append(words, ", given in bits");
    if (unit->is_bytes)
        g_string_append_printf(words, ", at %s bytes a record", units_count(options->record_bytes).text);
    if (reading->resets > 0)
        g_string_append_printf(words, ", bridging %d reset%s", reading->resets,
                               reading->resets > 1 ? "s" : "");
    return words;
}

/* A moment may also be a duration, but none of those is ten years long. */
static WallClock clock_of_table(const RateTable *table)
{
    const double origin = table->earliest.as[0];
    const bool is_date = table->time_form != TIME_NUMBER && origin > 3660.0 * DAY && origin < 1e17;
    return is_date || (table->time_form == TIME_OF_DAY && origin >= 0) ? (WallClock){true, (Micros)origin}
                                                                       : (WallClock){0};
}

bool rate_points_read(const char *text, const RateOptions *options, RatePoints *points, GError **error)
{
    g_auto(RateTable) table = {0};
    SeriesReading reading = {0};
    bool assumes_thousands = false;
    int gaps = 0;
    *points = (RatePoints){.list = cJSON_CreateArray()};
    if (!rate_table_read(text, options, &table, error) ||
        !rate_table_settle(&table, options, &assumes_thousands, error) ||
        !convert_all(&table, options, &reading, error) || !add_up(&table, error) ||
        !add_points(table.series->pdata[0], &reading, points->list, &gaps, error))
        return false;
    GString *words = describe_unit(&reading, options);
    if (table.series->len > 1)
        g_string_append_printf(words, ", summed over %u series", table.series->len);
    if (gaps > 0)
        g_string_append_printf(words, ", bridging %d row%s without a value", gaps, gaps > 1 ? "s" : "");
    if (assumes_thousands)
        g_string_append(words, ", with commas between thousands (\"decimal\" can say otherwise)");
    if (reading.step_if_counts > 0)
        g_string_append_printf(
            words, " (it names no unit; if these are counts for each %s, state \"unit\": \"per row\")",
            units_readable(reading.step_if_counts).text);
    else if (reading.unit.kind == UNIT_UNNAMED && !options->is_lag)
        g_string_append(words, " (it names no unit; \"unit\" can state another)");
    points->origin = table.earliest.as[0];
    points->clock = clock_of_table(&table);
    points->are_steps = is_in_steps(&reading);
    points->read_as = g_string_free(words, FALSE);
    return true;
}

GArray *rate_points_as_array(const RatePoints *points)
{
    GArray *array = g_array_new(FALSE, FALSE, sizeof(RatePoint));
    for (const cJSON *point = points->list->child; point != NULL; point = point->next) {
        double time = 0;
        units_parse_duration(point->child->valuestring, &time);
        g_array_append_vals(array, &(RatePoint){micros_round(time), point->child->next->valuedouble}, 1);
    }
    return array;
}

void rate_points_clear(RatePoints *points)
{
    cJSON_Delete(points->list);
    g_free(points->read_as);
}
