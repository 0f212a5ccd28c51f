/* Two loops that the simulator does not know. Settings choose them by their client.id.
 *
 * "at-most-once" commits each batch before it processes it, and has not opted in to fast-forward.
 *
 * "meddles" makes the same moves, which under auto-commit are the usual ones, and so opts in. At 20 s it
 * changes something that a skip assumes. It interrupts first, unless its id goes on with "forgets". */
#include "model/app/batch_work.h"
#include "model/app/plain/plain.h"
#include "model/app/workers/workers.h"

#include <string.h>

typedef struct ToyLoop {
    BatchWork work;
    App *app;
    const Batch *batch;
    Timer meddling;
} ToyLoop;

static bool id_has(const ConsumerSpec *spec, const char *word)
{
    return strstr(spec->settings.client_id, word) != NULL;
}

static bool is_at_most_once(const ConsumerSpec *spec)
{
    return id_has(spec, "at-most-once");
}

static bool meddles(const ConsumerSpec *spec)
{
    return id_has(spec, "meddles");
}

static LoopShape shape(const ConsumerSpec *spec)
{
    return (LoopShape){.threads = 1, .commits = commit_policy_of(spec)};
}

static void go_on(void *loop)
{
    const ToyLoop *toy = loop;
    if (toy->app->stopping)
        app_close(toy->app);
    else
        app_poll(toy->app, false);
}

static void polled(void *loop, const Batch *batch)
{
    ToyLoop *toy = loop;
    toy->batch = batch;
    if (batch->records > 0)
        app_commit_after_batch(toy->app);
    else
        app_move_later(toy->app, 0, go_on);
}

static void committed(void *loop, KafkaError error G_GNUC_UNUSED)
{
    ToyLoop *toy = loop;
    batch_work_begin(&toy->work, toy->batch);
}

static void failed(void *loop, KafkaError error)
{
    app_fail(((ToyLoop *)loop)->app, error);
}

static Micros rebalanced(void *loop, TraceKind kind, const PartitionList *partitions G_GNUC_UNUSED)
{
    return app_draw_callback_length(((ToyLoop *)loop)->app, kind);
}

static void meddle(void *owner)
{
    App *app = owner;
    Engine *engine = app->world->engine;
    if (!id_has(app->spec, "forgets"))
        app_interrupt(app, ASSUMED_NOTHING);
    if (id_has(app->spec, "slowness"))
        app->process->slow_factor = 2;
    else if (id_has(app->spec, "stall"))
        app->stall = SECOND;
    else if (id_has(app->spec, "link"))
        app->process->link.cut_until = engine->now + MILLISECOND;
    else
        gate_close(engine, &app->process->link.pause, engine->now + MILLISECOND);
}

static void *create(App *app)
{
    ToyLoop *toy = g_new(ToyLoop, 1);
    *toy = (ToyLoop){.app = app};
    batch_work_init(&toy->work, app, (BatchListener){.batch_finished = go_on});
    timer_init(&toy->meddling, meddle, app, NULL);
    if (meddles(app->spec))
        timer_set(app->world->engine, &toy->meddling, 20 * SECOND);
    return toy;
}

static void destroy(void *loop)
{
    ToyLoop *toy = loop;
    timer_cancel(toy->app->world->engine, &toy->meddling);
    batch_work_clear(&toy->work);
    g_free(toy);
}

#define TOY_MOVES                                                                                            \
    .shape = shape, .create = create, .destroy = destroy, .go_on = go_on, .polled = polled,                  \
    .committed = committed, .failed = failed, .rebalanced = rebalanced, .catch_up = batch_work_catch_up,     \
    .postpone = batch_work_postpone, .report_pending = batch_work_report_pending,                            \
    .settle = batch_work_settle, .retime = batch_work_retime

static const Loop AT_MOST_ONCE_LOOP = {.takes = is_at_most_once, TOY_MOVES};
static const Loop MEDDLING_LOOP = {.takes = meddles, .fast_forward = &LOOP_HOLDS_NOTHING, TOY_MOVES};

const Loop *const LOOPS[] = {&AT_MOST_ONCE_LOOP, &MEDDLING_LOOP, &WORKERS_LOOP, &PLAIN_LOOP, NULL};
