#include "scenario/rates/settle.h"

#include "engine/failure.h"
#include "engine/units.h"
#include "scenario/rates/cells.h"
#include "scenario/rates/times.h"
#include "scenario/scenario_limits.h"

#include <math.h>

/* What a column shows of its two readings. Each line is the first of its kind, or 0 if there is none. */
typedef struct ColumnEvidence {
    int misfit_line[2]; /* that reading is not possible there */
    int unclear_line;   /* the readings differ there */
    bool has_comma;     /* the first reading is the greater somewhere, as it is for 1,234 */
} ColumnEvidence;

static void keep_first(int *first, int line)
{
    *first = *first > 0 ? MIN(*first, line) : line;
}

static ColumnEvidence gather_evidence(const RateTable *table, bool of_times)
{
    ColumnEvidence evidence = {0};
    const Readings origin = of_times ? series_sample(table->series->pdata[0], 0)->time : (Readings){{0}};
    for (guint n = 0; n < table->series->len; n++) {
        const RateSeries *series = table->series->pdata[n];
        for (guint i = 0; i < series->samples->len; i++) {
            const RateSample *sample = series_sample(series, i);
            const double *as = of_times ? sample->time.as : sample->value.number.as;
            for (int reading = 0; reading < 2; reading++)
                if (isnan(as[reading]))
                    keep_first(&evidence.misfit_line[reading], sample->line);
            if (as[0] - origin.as[0] != as[1] - origin.as[1] && as[0] != as[1])
                keep_first(&evidence.unclear_line, sample->line);
            evidence.has_comma |= as[0] > as[1];
        }
    }
    return evidence;
}

/* What a refusal calls the unclear matter, the key that would state it, and that key's values. */
typedef struct RefusalWords {
    const char *what;
    const char *key;
    const char *choices;
} RefusalWords;

/* Returns the reading that holds, or -1 with the error set. `stated` is the one that the scenario names, or
 * -1. `usual` holds where both fit, unless it is -1. */
static int decide_reading(const ColumnEvidence *evidence, int stated, int usual, RefusalWords words,
                          GError **error)
{
    const int *misfits = evidence->misfit_line;
    if (stated >= 0 && misfits[stated] == 0)
        return stated;
    if (misfits[0] > 0 && misfits[1] > 0)
        refuse(error, "line %d: %s differs from that in line %d; write the whole column in one way",
               MAX(misfits[0], misfits[1]), words.what, MIN(misfits[0], misfits[1]));
    else if (stated >= 0)
        refuse(error, "line %d: %s is not what \"%s\" says", misfits[stated], words.what, words.key);
    else if (misfits[0] + misfits[1] > 0 || evidence->unclear_line == 0)
        return misfits[0] > 0;
    else if (usual >= 0)
        return usual;
    else
        refuse(error, "line %d: %s is unclear; state it as \"%s\": %s", evidence->unclear_line, words.what,
               words.key, words.choices);
    return -1;
}

static int compare_times(const void *a, const void *b)
{
    const double left = ((const RateSample *)a)->time.as[0];
    const double right = ((const RateSample *)b)->time.as[0];
    return (left > right) - (left < right);
}

/* Hours of the day that pass midnight would be sorted into nonsense, and nothing else jumbles bare
 * numbers. */
static bool check_one_direction(const RateSeries *series, GError **error)
{
    for (guint i = 2; i < series->samples->len; i++) {
        const RateSample *sample = series_sample(series, i);
        if (compare_times(sample, sample - 1) * compare_times(sample - 1, sample - 2) < 0)
            return refuse(error,
                          "line %d: its time turns back; write times that begin again with their dates",
                          sample->line);
    }
    return true;
}

static bool check_times(const RateSeries *series, GError **error)
{
    for (guint i = 0; i < series->samples->len; i++) {
        const RateSample *sample = series_sample(series, i);
        if (i > 0 && compare_times(sample, sample - 1) == 0)
            return refuse(
                error,
                "line %d: its time is that of line %d. Give each series a column or a label; if clocks "
                "were put back or digits cut off, export the times in UTC and in full",
                sample->line, sample[-1].line);
        if (sample->time.as[0] > (double)LIMIT_DURATION)
            return refuse(error, "line %d: its time is more than the limit of %s after the earliest row",
                          sample->line, units_exact(LIMIT_DURATION).text);
    }
    return true;
}

bool rate_table_settle(RateTable *table, const RateOptions *options, bool *assumes_thousands, GError **error)
{
    /* A whole column of stamps that are also valid packed dates is no accident. */
    const bool is_numeric = table->time_form == TIME_STAMP || table->time_form == TIME_NUMBER;
    const ColumnEvidence times = gather_evidence(table, true);
    const RefusalWords order = {is_numeric ? "the form of the time" : "the order of day and month", "times",
                                "\"day-first\" or \"month-first\""};
    const int time_reading =
        decide_reading(&times, is_numeric ? -1 : options->date_reading, is_numeric ? 0 : -1, order, error);
    if (time_reading < 0)
        return false;
    /* Where the comma is the decimal mark, exports part their cells with semicolons. */
    const ColumnEvidence values = gather_evidence(table, false);
    const RefusalWords mark = {"the decimal mark", "decimal", "\"point\" or \"comma\""};
    const int value_reading = decide_reading(&values, options->decimal_reading,
                                             table->layout.separator == ',' ? 0 : -1, mark, error);
    if (value_reading < 0)
        return false;
    *assumes_thousands = options->decimal_reading < 0 && values.has_comma &&
                         values.misfit_line[0] + values.misfit_line[1] == 0;
    for (guint n = 0; n < table->series->len; n++) {
        const RateSeries *series = table->series->pdata[n];
        for (guint i = 0; i < series->samples->len; i++) {
            RateSample *sample = series_sample(series, i);
            sample->time.as[0] = sample->time.as[time_reading] - table->earliest.as[time_reading];
            sample->value.number.as[0] = sample->value.number.as[value_reading];
        }
        if (table->time_form == TIME_NUMBER && !check_one_direction(series, error))
            return false;
        g_array_sort(series->samples, compare_times);
        if (!check_times(series, error))
            return false;
    }
    table->earliest.as[0] = table->earliest.as[time_reading];
    return true;
}
