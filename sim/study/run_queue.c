/* The outstanding runs lie in a ring, in the order in which they were asked for. A worker touches only its
 * own task until it marks it done; everything else happens on the submitting thread. So what a study sees
 * does not depend on the number of threads. */
#include "study/run_queue.h"

#include "engine/text_list.h"
#include "study/caveats/caveats.h"
#include "study/caveats/missed_faults.h"

/* The window lets other threads go on past one slow run. */
enum { WINDOW_PER_JOB = 64, MOST_JOBS = 1024, MOST_WARNINGS = 100 };

typedef struct Task {
    Variant *variant;
    uint64_t seed;
    int64_t tag;
    RunWatcher watcher;
    ResultSink ended; /* NULL unless the run is watched */
    bool done;
    gint is_dropped; /* atomic; nobody wants its outcome any more */
    double most_steps;
    double earlier_steps; /* of the fast-forwarded run, if it is played again exactly */
    double steps;
    FaultWatch *faults; /* while a run that is not watched goes on */
    Outcome outcome;
    GPtrArray *warnings; /* of the run; NULL if it has no result */
} Task;

struct RunQueue {
    const Runner *runner;
    OutcomeSink sink;
    void *context;
    GThreadPool *threads;
    GMutex lock; /* over each task's `done` */
    GCond finished;
    GHashTable *dropped_tags;
    Task *window;
    int64_t window_size;
    int64_t expected;
    int64_t submitted;
    int64_t delivered;
};

static const char *caveats_of_run(const Variant *variant, const RunResult *result, const FaultWatch *faults)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < variant->caveats->len; i++)
        g_ptr_array_add(texts, g_strdup(variant->caveats->pdata[i]));
    missed_faults_of_run(variant->scenario, result, faults, texts);
    return caveats_line(texts);
}

static void pass_to_fault_watch(void *task, const TraceEvent *event)
{
    fault_watch_event(((Task *)task)->faults, event);
}

static void reset_fault_watch(void *task)
{
    fault_watch_forget(((Task *)task)->faults);
}

static bool is_still_wanted(Task *task)
{
    return !g_atomic_int_get(&task->is_dropped);
}

static bool task_may_go_on(void *context, G_GNUC_UNUSED Micros now, double steps)
{
    Task *task = context;
    if (steps < task->steps)
        task->earlier_steps += task->steps;
    task->steps = steps;
    return is_still_wanted(task) && (task->most_steps == 0 || steps <= task->most_steps);
}

/* Returns NULL if the run is dropped or given up. */
static RunResult *play_for_outcome(const Runner *runner, Task *task)
{
    if (!is_still_wanted(task))
        return NULL;
    const Scenario *scenario = task->variant->scenario;
    g_autoptr(FaultWatch) faults = task->faults = fault_watch_new(scenario);
    const RunWatcher watcher = {.event = faults != NULL ? pass_to_fault_watch : NULL,
                                .begin_again = faults != NULL ? reset_fault_watch : NULL,
                                .may_go_on = task_may_go_on,
                                .context = task};
    task->most_steps = runner->most_steps;
    RunResult *result = runner_play(runner, scenario, task->seed, watcher);
    task->outcome =
        result != NULL ? outcome_of_run(scenario, result) : outcome_of_refusal("it takes too long to play");
    task->outcome.steps = task->earlier_steps + task->steps;
    if (result != NULL)
        task->outcome.caveats = caveats_of_run(task->variant, result, faults);
    return result;
}

static RunResult *play_watched(const Runner *runner, const Task *task)
{
    RunResult *result = runner_play(runner, task->variant->scenario, task->seed, task->watcher);
    task->ended(task->watcher.context, result);
    return result;
}

static void play_task(void *task_pointer, void *queue_pointer)
{
    Task *task = task_pointer;
    RunQueue *queue = queue_pointer;
    g_autoptr(RunResult) result =
        task->ended != NULL ? play_watched(queue->runner, task) : play_for_outcome(queue->runner, task);
    task->warnings = result != NULL ? g_ptr_array_ref(result->warnings) : NULL;
    g_mutex_lock(&queue->lock);
    task->done = true;
    g_cond_signal(&queue->finished);
    g_mutex_unlock(&queue->lock);
}

RunQueue *run_queue_new(const Runner *runner, int64_t expected, OutcomeSink sink, void *context)
{
    g_assert(runner->jobs > 0);
    const int jobs = MIN(runner->jobs, MOST_JOBS);
    RunQueue *queue = g_new(RunQueue, 1);
    *queue = (RunQueue){.runner = runner,
                        .sink = sink,
                        .context = context,
                        .expected = expected,
                        .window_size = (int64_t)jobs * WINDOW_PER_JOB};
    queue->window = g_new(Task, (size_t)queue->window_size);
    queue->dropped_tags = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_mutex_init(&queue->lock);
    g_cond_init(&queue->finished);
    queue->threads = g_thread_pool_new(play_task, queue, jobs, TRUE, NULL);
    return queue;
}

static void gather_one(GPtrArray *gathered, const char *warning)
{
    if (gathered->len < MOST_WARNINGS)
        text_list_add_once(gathered, warning);
}

static void gather(GPtrArray *gathered, const GPtrArray *warnings)
{
    for (guint i = 0; i < warnings->len; i++)
        gather_one(gathered, warnings->pdata[i]);
}

static void gather_warnings(StudyWarnings *gathered, const Task *task)
{
    if (task->variant->overridden_count != NULL)
        gather_one(gathered->others, task->variant->overridden_count);
    if (task->warnings == NULL)
        return;
    const Scenario *scenario = task->variant->scenario;
    g_autoptr(GPtrArray) others = scenario_warnings_of(scenario, ~(unsigned)WARNING_ASSUMED);
    gather(gathered->others, others);
    gather(gathered->others, task->warnings);
    g_autoptr(GPtrArray) assumed = scenario_warnings_of(scenario, WARNING_ASSUMED);
    if (gathered->assumed->len == 0)
        gather(gathered->assumed, assumed);
}

static void deliver_oldest(RunQueue *queue)
{
    g_assert(queue->delivered < queue->submitted);
    const Runner *runner = queue->runner;
    Task *task = &queue->window[queue->delivered++ % queue->window_size];
    g_mutex_lock(&queue->lock);
    while (!task->done)
        g_cond_wait(&queue->finished, &queue->lock);
    g_mutex_unlock(&queue->lock);
    /* Whether a dropped run was played depends on the threads, so nothing of it may be seen. */
    const bool counts = is_still_wanted(task);
    if (counts && task->ended == NULL && !runner_is_stopped(runner))
        queue->sink(queue->context, task->tag, &task->outcome);
    if (counts && runner->warnings != NULL)
        gather_warnings(runner->warnings, task);
    g_clear_pointer(&task->warnings, g_ptr_array_unref);
    variant_unref(task->variant);
    runner_show_progress(runner, (double)queue->delivered / (double)queue->expected);
}

static void enqueue(RunQueue *queue, Task wanted)
{
    if (queue->submitted - queue->delivered == queue->window_size)
        deliver_oldest(queue);
    wanted.is_dropped = wanted.ended == NULL && g_hash_table_contains(queue->dropped_tags, &wanted.tag);
    Task *task = &queue->window[queue->submitted++ % queue->window_size];
    *task = wanted;
    if (task->variant->refusal != NULL)
        task->outcome = outcome_of_refusal(task->variant->refusal);
    task->done |= task->variant->refusal != NULL || task->is_dropped;
    if (!task->done)
        g_thread_pool_push(queue->threads, task, NULL);
}

void run_queue_submit(RunQueue *queue, Variant *variant, uint64_t seed, int64_t tag)
{
    g_assert(queue->sink != NULL);
    enqueue(queue, (Task){.variant = variant_ref(variant), .seed = seed, .tag = tag});
}

void run_queue_submit_known(RunQueue *queue, Variant *variant, const Outcome *outcome, int64_t tag)
{
    g_assert(queue->sink != NULL);
    enqueue(queue, (Task){.variant = variant_ref(variant), .tag = tag, .done = true, .outcome = *outcome});
}

void run_queue_drop(RunQueue *queue, int64_t tag)
{
    g_hash_table_add(queue->dropped_tags, g_memdup2(&tag, sizeof tag));
    for (int64_t i = queue->delivered; i < queue->submitted; i++) {
        Task *task = &queue->window[i % queue->window_size];
        if (task->ended == NULL && task->tag == tag)
            g_atomic_int_set(&task->is_dropped, TRUE);
    }
}

void run_queue_submit_watched(RunQueue *queue, Variant *variant, uint64_t seed, RunWatcher watcher,
                              ResultSink ended)
{
    g_assert(variant->scenario != NULL && ended != NULL);
    enqueue(queue, (Task){.variant = variant_ref(variant), .seed = seed, .watcher = watcher, .ended = ended});
}

void run_queue_finish(RunQueue *queue)
{
    while (queue->delivered < queue->submitted)
        deliver_oldest(queue);
    g_thread_pool_free(queue->threads, FALSE, TRUE);
    g_cond_clear(&queue->finished);
    g_mutex_clear(&queue->lock);
    g_hash_table_unref(queue->dropped_tags);
    g_free(queue->window);
    g_free(queue);
}
