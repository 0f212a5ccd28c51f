#include "study/pool.h"

#include "run/run.h"

/* The window lets other threads go on past one slow run. */
enum { WINDOW_PER_JOB = 64, MOST_JOBS = 1024, MOST_WARNINGS = 10 };

typedef struct Task {
    Variant *variant;
    uint64_t seed;
    int64_t tag;
    bool done;
    Outcome outcome;
    GPtrArray *warnings;
} Task;

struct Pool {
    const Runner *runner;
    OutcomeSink sink;
    void *context;
    GThreadPool *threads;
    GMutex lock; /* over each task's `done` */
    GCond finished;
    Task *window;
    int64_t window_size;
    int64_t expected;
    int64_t submitted;
    int64_t delivered;
};

static void play(void *task_pointer, void *pool_pointer)
{
    Task *task = task_pointer;
    Pool *pool = pool_pointer;
    const Scenario *scenario = task->variant->scenario;
    g_autoptr(RunResult) result =
        run_scenario(scenario, &(RunOptions){.seed = task->seed, .exact = pool->runner->exact});
    task->outcome = outcome_of_run(scenario, result);
    task->warnings = g_ptr_array_ref(result->warnings);
    g_mutex_lock(&pool->lock);
    task->done = true;
    g_cond_signal(&pool->finished);
    g_mutex_unlock(&pool->lock);
}

Pool *pool_new(const Runner *runner, int64_t expected, OutcomeSink sink, void *context)
{
    const int jobs = MIN(runner->jobs, MOST_JOBS);
    Pool *pool = g_new(Pool, 1);
    *pool = (Pool){.runner = runner,
                   .sink = sink,
                   .context = context,
                   .expected = expected,
                   .window_size = (int64_t)jobs * WINDOW_PER_JOB};
    pool->window = g_new(Task, (size_t)pool->window_size);
    g_mutex_init(&pool->lock);
    g_cond_init(&pool->finished);
    pool->threads = g_thread_pool_new(play, pool, jobs, TRUE, NULL);
    return pool;
}

static void gather(GPtrArray *gathered, const GPtrArray *warnings)
{
    for (guint i = 0; i < warnings->len && gathered->len < MOST_WARNINGS; i++)
        if (!g_ptr_array_find_with_equal_func(gathered, warnings->pdata[i], g_str_equal, NULL))
            g_ptr_array_add(gathered, g_strdup(warnings->pdata[i]));
}

static void deliver_oldest(Pool *pool)
{
    const Runner *runner = pool->runner;
    Task *task = &pool->window[pool->delivered++ % pool->window_size];
    g_mutex_lock(&pool->lock);
    while (!task->done)
        g_cond_wait(&pool->finished, &pool->lock);
    g_mutex_unlock(&pool->lock);
    pool->sink(pool->context, task->tag, &task->outcome);
    if (task->warnings != NULL) {
        gather(runner->warnings, task->variant->scenario->warnings);
        gather(runner->warnings, task->warnings);
        g_ptr_array_unref(task->warnings);
    }
    variant_unref(task->variant);
    runner->progress(runner->context, (double)pool->delivered / (double)pool->expected);
}

void pool_submit(Pool *pool, Variant *variant, uint64_t seed, int64_t tag)
{
    if (pool->submitted - pool->delivered == pool->window_size)
        deliver_oldest(pool);
    Task *task = &pool->window[pool->submitted++ % pool->window_size];
    *task = (Task){.variant = variant_ref(variant), .seed = seed, .tag = tag, .done = variant->refusal != NULL};
    if (task->done)
        task->outcome = outcome_of_refusal(variant->refusal);
    else
        g_thread_pool_push(pool->threads, task, NULL);
}

void pool_finish(Pool *pool)
{
    while (pool->delivered < pool->submitted)
        deliver_oldest(pool);
    g_thread_pool_free(pool->threads, FALSE, TRUE);
    g_cond_clear(&pool->finished);
    g_mutex_clear(&pool->lock);
    g_free(pool->window);
    g_free(pool);
}
