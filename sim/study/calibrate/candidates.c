#include "study/calibrate/candidates.h"

#include "scenario/override/derive.h"
#include "study/run_queue.h"

#include <math.h>
#include <string.h>

/* The clock of a real series is off by a scrape's delay and by the phase of the commits. So the runs are read
 * at times that are spread over this long, or over a longer auto-commit interval. That also averages the
 * sawtooth of the commits out of the mean, and counts it as chance. */
#define LEAST_SPREAD (5 * SECOND)

/* One run, and the moments at which it is read. */
typedef struct ReadRun {
    Micros shift;
    GArray *times;
    SeriesPoint *points;
    bool has_ended;
} ReadRun;

void fitting_clear(Fitting *fitting)
{
    for (int i = 0; i < fitting->unknown_count; i++)
        unknown_clear(&fitting->unknowns[i]);
    g_clear_pointer(&fitting->tried, g_ptr_array_unref);
    g_free(fitting->first_refusal);
}

static Micros spread_of_times(const Fitting *fitting)
{
    Micros spread = LEAST_SPREAD;
    for (int i = 0; i < fitting->scenario->entry_count; i++) {
        const ClientSettings *settings = &fitting->scenario->entries[i].spec->settings;
        spread = MAX(spread, settings->auto_commit ? settings->auto_commit_interval : 0);
    }
    return MIN(spread, fitting->measured->start);
}

static ReadRun read_run_new(const Measured *measured, Micros shift)
{
    GArray *times = g_array_new(FALSE, FALSE, sizeof(Micros));
    for (Gauge gauge = 0; gauge < GAUGE_COUNT; gauge++) {
        for (guint i = 0; i < measured->points[gauge]->len; i++) {
            const Measurement *point = measured_at(measured, gauge, i);
            const Micros ends[] = {point->to + shift, point->from + shift};
            g_array_append_vals(times, ends, point->from < point->to ? 2 : 1);
        }
    }
    g_array_sort(times, micros_compare);
    return (ReadRun){shift, times, g_new0(SeriesPoint, times->len), false};
}

static const SeriesPoint *point_at(const ReadRun *run, Micros time)
{
    const Micros shifted = time + run->shift;
    guint index = 0;
    const bool is_found = g_array_binary_search(run->times, &shifted, micros_compare, &index);
    g_assert(is_found);
    return &run->points[index];
}

static double simulated_value(const ReadRun *run, Gauge gauge, const Measurement *point)
{
    if (gauge == GAUGE_LAG)
        return (double)point_at(run, point->to)->lag;
    return (double)(point_at(run, point->to)->processed - point_at(run, point->from)->processed) /
           micros_to_seconds(point->to - point->from);
}

static void sum_up(const Fitting *fitting, const ReadRun *runs, Gauge gauge, GaugeRuns *summed)
{
    const guint count = fitting->measured->points[gauge]->len;
    const double n = fitting->runs;
    summed->runs = g_new(double, (size_t)count *(size_t)fitting->runs);
    for (guint i = 0; i < count; i++) {
        const Measurement *point = measured_at(fitting->measured, gauge, i);
        double squares = 0;
        summed->least[i] = HUGE_VAL;
        for (const ReadRun *run = runs; run < runs + fitting->runs; run++) {
            const double value = simulated_value(run, gauge, point);
            summed->runs[(size_t)(run - runs) * count + i] = value;
            summed->mean[i] += value / n;
            summed->least[i] = fmin(summed->least[i], value);
            summed->most[i] = fmax(summed->most[i], value);
        }
        for (const ReadRun *run = runs; run < runs + fitting->runs; run++)
            squares += pow(simulated_value(run, gauge, point) - summed->mean[i], 2);
        /* A further run differs from the mean by its own chance and by the mean's. */
        summed->chance += squares / (n - 1) * (1 + 1 / n) / count;
        summed->misfit += pow(summed->mean[i] - point->value, 2) / count;
    }
    summed->chance = sqrt(summed->chance);
    summed->misfit = sqrt(summed->misfit);
}

static void note_end(void *run, const RunResult *result)
{
    ((ReadRun *)run)->has_ended = result != NULL;
}

static void play_candidate(const Fitting *fitting, Variant *variant, FitCandidate *candidate)
{
    const Micros spread = spread_of_times(fitting);
    g_assert(fitting->runs > 1);
    g_autofree ReadRun *runs = g_new(ReadRun, (size_t)fitting->runs);
    RunQueue *queue = run_queue_new(fitting->runner, fitting->runs, NULL, NULL);
    for (int i = 0; i < fitting->runs; i++) {
        runs[i] =
            read_run_new(fitting->measured, spread * (2 * i + 1) / (2 * (Micros)fitting->runs) - spread / 2);
        const Readout readout = {(int)runs[i].times->len, &g_array_index(runs[i].times, Micros, 0),
                                 runs[i].points};
        run_queue_submit_watched(queue, variant, fitting->scenario->seed + (uint64_t)i,
                                 (RunWatcher){.context = &runs[i], .readout = readout}, note_end);
    }
    run_queue_finish(queue);
    const SeriesPoint *first = &runs[0].points[0];
    const SeriesPoint *last = &runs[0].points[runs[0].times->len - 1];
    candidate->arrival_rate =
        (double)(last->produced - first->produced) / micros_to_seconds(MAX(last->at - first->at, SECOND));
    candidate->cost = 0;
    for (Gauge gauge = 0; gauge < GAUGE_COUNT; gauge++) {
        sum_up(fitting, runs, gauge, &candidate->gauges[gauge]);
        candidate->cost += pow(candidate->gauges[gauge].misfit / measured_size(fitting->measured, gauge), 2);
    }
    for (int i = 0; i < fitting->runs; i++) {
        candidate->cost = runs[i].has_ended ? candidate->cost : HUGE_VAL;
        g_array_unref(runs[i].times);
        g_free(runs[i].points);
    }
}

/* The run lasts as long as the series. Without a warm-up, its counts all start from time 0. */
static Variant *variant_of_guess(const Fitting *fitting, Guess guess)
{
    g_autoptr(Document) document = document_copy(fitting->document);
    derive_set(document, in_scenario(), "duration",
               value_of_duration(fitting->measured->end + spread_of_times(fitting)));
    derive_unset(document, in_scenario(), "warmup");
    g_autoptr(Overrides) overrides = overrides_new();
    for (int i = 0; i < fitting->unknown_count; i++)
        unknown_add_override(&fitting->unknowns[i], guess.of[i], overrides);
    g_autoptr(GError) error = NULL;
    Variant *variant = variant_new(document, overrides, fitting->runner->exact, &error);
    return variant != NULL ? variant : variant_new_refused(error->message);
}

static void free_candidate(void *data)
{
    FitCandidate *candidate = data;
    for (Gauge gauge = 0; gauge < GAUGE_COUNT; gauge++)
        g_free(candidate->gauges[gauge].runs);
    g_free(candidate);
}

static const FitCandidate *find_tried(const Fitting *fitting, Guess guess)
{
    for (guint n = 0; n < fitting->tried->len; n++) {
        const FitCandidate *known = fitting->tried->pdata[n];
        bool is_same = true;
        for (int i = 0; i < fitting->unknown_count; i++)
            is_same &= known->guess.of[i] == guess.of[i];
        if (is_same)
            return known;
    }
    return NULL;
}

const FitCandidate *fitting_try(Fitting *fitting, Guess guess)
{
    if (fitting->tried == NULL)
        fitting->tried = g_ptr_array_new_with_free_func(free_candidate);
    for (int i = 0; i < fitting->unknown_count; i++)
        guess.of[i] = unknown_nearest(&fitting->unknowns[i], guess.of[i]);
    const FitCandidate *known = find_tried(fitting, guess);
    if (known != NULL)
        return known;
    FitCandidate *candidate = g_new0(FitCandidate, 1);
    candidate->guess = guess;
    candidate->cost = HUGE_VAL;
    g_ptr_array_add(fitting->tried, candidate);
    g_autoptr(Variant) variant = variant_of_guess(fitting, guess);
    if (variant->scenario != NULL)
        play_candidate(fitting, variant, candidate);
    else if (fitting->first_refusal == NULL)
        fitting->first_refusal = g_strdup(variant->refusal);
    return candidate;
}

const FitCandidate *fitting_try_with(Fitting *fitting, Guess guess, int unknown, double value)
{
    guess.of[unknown] = value;
    return fitting_try(fitting, guess);
}

const FitCandidate *fitting_best(const Fitting *fitting)
{
    const FitCandidate *best = fitting->tried->pdata[0];
    for (guint n = 1; n < fitting->tried->len; n++)
        if (((const FitCandidate *)fitting->tried->pdata[n])->cost < best->cost)
            best = fitting->tried->pdata[n];
    return best;
}

double fitting_chance_towards(const Fitting *fitting, const FitCandidate *one, const FitCandidate *other,
                              Gauge gauge)
{
    const size_t count = fitting->measured->points[gauge]->len;
    const GaugeRuns *from = &one->gauges[gauge];
    const GaugeRuns *to = &other->gauges[gauge];
    double length = 0;
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        length += pow(to->mean[i] - from->mean[i], 2);
    for (size_t run = 0; run < (size_t)fitting->runs && length > 0; run++) {
        double along = 0;
        for (size_t i = 0; i < count; i++)
            along += (from->runs[run * count + i] - from->mean[i]) * (to->mean[i] - from->mean[i]);
        squares += along * along / length / (double)count;
    }
    return sqrt(squares / (fitting->runs - 1) * (1 + 1.0 / fitting->runs));
}
