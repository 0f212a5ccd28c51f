#include "run/run.h"

#include "model/model.h"
#include "observe/excerpt.h"
#include "observe/records/accountant.h"
#include "run/arrival_maps.h"
#include "run/scenario_lineup.h"
#include "run/traffic_drops.h"

/* A run that may be abandoned is asked about after each slice of its time. */
#define SHORTEST_SLICE (100 * MILLISECOND)
enum { MOST_SLICES = 1000000, MOST_STEPS_OF_WINDOW = 450 };

typedef struct LiveRun {
    const RunOptions *options;
    Engine engine;
    Model *model;
    Observer *observer;
    Excerpt *excerpt; /* NULL unless the view is narrowed */
    Accountant *accountant;
    Timer extra_sample;
    GArray *drops; /* of the traffic */
    guint drops_sampled;
    int points_read;
    Micros slice;
    int64_t records_timed; /* one by one, which sets no timer */
    bool is_abandoned;
} LiveRun;

static void take_extra_sample(void *owner)
{
    LiveRun *run = owner;
    model_settle(run->model);
    accountant_sample(run->accountant, run->engine.now, false);
}

static void pass_event(void *context, const TraceEvent *event)
{
    LiveRun *run = context;
    if (run->options->trace != NULL)
        run->options->trace(run->options->context, event);
    if (trace_is_message(event))
        return;
    if (observer_takes(event))
        observer_event(run->observer, event);
    if (run->excerpt != NULL && observer_takes(event))
        excerpt_event(run->excerpt, event);
    if (accountant_event(run->accountant, event))
        timer_set_by(&run->engine, &run->extra_sample, run->engine.now);
}

static void pass_records(void *context, const TraceRecords *records)
{
    LiveRun *run = context;
    run->records_timed += records->kind == RECORDS_EACH ? records->range.end - records->range.first : 1;
    const double repeats = accountant_records(run->accountant, records);
    if (repeats > 0 && run->excerpt != NULL)
        excerpt_note_repeats(run->excerpt, records->group, repeats, run->engine.now);
}

/* Under auto-commit, lag is a sawtooth. Even steps would always meet it at one phase and show a level that is
 * not there, so long steps are shifted by a golden-ratio sequence. */
static Micros time_of_point(Micros duration, int point, int points)
{
    const Micros step = duration / points;
    const Micros reach_ms = step > SECOND && point < points ? MIN(step / 2, 5 * SECOND) / MILLISECOND : 0;
    return duration * point / points + reach_ms * (point * 618 % 1000) / 1000 * MILLISECOND;
}

static double steps_so_far(const LiveRun *run)
{
    return (double)run->engine.next_order + (double)run->records_timed;
}

static void advance(LiveRun *run, Micros time)
{
    const RunOptions *options = run->options;
    if (options->may_go_on == NULL) {
        engine_run_until(&run->engine, time);
        return;
    }
    while (run->engine.now < time && !run->is_abandoned) {
        engine_run_until(&run->engine, MIN(run->engine.now + run->slice, time));
        run->is_abandoned = !options->may_go_on(options->context, run->engine.now, steps_so_far(run));
    }
}

static void pass_drops(LiveRun *run, Micros time)
{
    for (; run->drops_sampled < run->drops->len; run->drops_sampled++) {
        const Micros drop = g_array_index(run->drops, Micros, run->drops_sampled);
        if (drop >= time || run->is_abandoned)
            break;
        advance(run, drop);
        take_extra_sample(run);
    }
    advance(run, time);
}

static void pass_milestone(LiveRun *run, int point)
{
    const RunOptions *options = run->options;
    GArray *kept = options->race_log != NULL ? options->race_log->milestones : NULL;
    if (kept == NULL && options->may_pass == NULL)
        return;
    const RunMilestone milestone = {accountant_milestone(run->accountant, run->engine.now),
                                    steps_so_far(run)};
    if (kept != NULL)
        g_array_append_val(g_array_set_size(kept, (guint)point), milestone);
    if (options->may_pass != NULL && !run->is_abandoned)
        run->is_abandoned = !options->may_pass(options->context, point, &milestone.standing);
}

static void end_warmup(LiveRun *run)
{
    model_settle(run->model);
    accountant_end_warmup(run->accountant);
    observer_end_warmup(run->observer);
}

static void play_until(LiveRun *run, Micros time)
{
    const Readout *readout = &run->options->readout;
    for (; run->points_read < readout->count && readout->times[run->points_read] <= time;
         run->points_read++) {
        pass_drops(run, readout->times[run->points_read]);
        model_settle(run->model);
        readout->points[run->points_read] = accountant_sample(run->accountant, run->engine.now, false);
    }
    pass_drops(run, time);
}

static void play(LiveRun *run, const Scenario *scenario)
{
    const int points = accountant_series_steps(run->accountant);
    bool warming_up = scenario->warmup > 0;
    for (int point = 0; point <= points && !run->is_abandoned; point++) {
        const Micros time = time_of_point(scenario->duration, point, points);
        if (warming_up && time >= scenario->warmup) {
            play_until(run, scenario->warmup);
            end_warmup(run);
            warming_up = false;
        }
        play_until(run, time);
        model_settle(run->model);
        accountant_sample(run->accountant, run->engine.now, true);
        pass_milestone(run, point);
        if (run->options->progress != NULL)
            run->options->progress(run->options->context, (double)point / points);
        run->is_abandoned |= run->options->stop != NULL && g_atomic_int_get(run->options->stop);
    }
    /* The books of a run that was abandoned in its warm-up are closed like any others. */
    if (warming_up)
        end_warmup(run);
    model_finish(run->model);
}

static void open_view(LiveRun *run, const Scenario *scenario)
{
    const RunView *view = &run->options->view;
    const Micros from = view->is_narrowed ? view->from : 0;
    const Micros to = view->is_narrowed ? view->to : scenario->duration;
    if (view->is_narrowed)
        run->excerpt = excerpt_new(scenario_lineup(scenario), from, to);
    Timeline *timeline = observer_result(run->observer)->timeline;
    if (timeline == NULL)
        return;
    timeline_narrow(timeline, from, to);
    const int points = accountant_series_steps(run->accountant);
    const bool is_runs_own = !view->is_narrowed && view->step == 0;
    const Micros step = view->step > 0 ? view->step : units_round_step((to - from) / MOST_STEPS_OF_WINDOW);
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(Micros));
    for (int point = 0; is_runs_own ? point <= points : from + (point - 1) * step < to; point++) {
        const Micros time = is_runs_own ? time_of_point(to, point, points) : MIN(from + point * step, to);
        g_array_append_val(times, time);
    }
    accountant_show_series(run->accountant, times, is_runs_own);
}

RunResult *run_scenario(const Scenario *scenario, const RunOptions *options)
{
    g_autoptr(GArray) drops = traffic_drops(scenario);
    LiveRun run = {
        .options = options, .drops = drops, .slice = MAX(scenario->duration / MOST_SLICES, SHORTEST_SLICE)};
    Arrivals *logs = arrival_maps_new(scenario, options->seed);
    engine_init(&run.engine, options->seed);
    timer_init(&run.extra_sample, take_extra_sample, &run, NULL);
    run.observer = observer_new(scenario_lineup(scenario), options->with_timeline);
    run.accountant = accountant_new(run.observer, scenario, logs);
    open_view(&run, scenario);
    RaceLog *log = options->race_log;
    RaceWatch *races =
        log != NULL || options->reversed != NULL
            ? race_watch_new(&run.engine, scenario, log != NULL ? log->reach : 0, options->reversed)
            : NULL;
    run.model = model_new(&run.engine, scenario, logs,
                          (TraceSink){pass_event, pass_records, &run, options->trace_messages}, races,
                          options->exact);
    model_scale_samples(run.model, MAX(options->sample_factor, 1));
    play(&run, scenario);
    model_free(run.model);
    if (log != NULL) {
        race_watch_list(races, g_array_set_size(log->races, 0));
        log->steps = steps_so_far(&run);
    }
    g_clear_pointer(&races, race_watch_free);

    accountant_finish(run.accountant);
    RunResult *result = observer_finish(run.observer);
    result->excerpt = run.excerpt != NULL ? excerpt_finish(run.excerpt) : NULL;
    result->seed = options->seed;
    result->exact = options->exact;
    result->sample_factor = options->sample_factor;
    engine_clear(&run.engine);
    arrival_maps_free(logs, scenario);
    if (run.is_abandoned)
        g_clear_pointer(&result, run_result_free);
    return result;
}
