/* The search goes in chains. A chain starts with no faults and its own seed, and each of its schedules is the
 * one before with one more fault, aimed by that one's trace. Chains know nothing of each other, so it makes
 * no difference how many are played together. */
#include "study/hunt/search.h"

/* More chains at once keep the threads busy, but all may be played before a find in the first is seen. */
enum { MOST_CHAINS_PER_JOB = 16, MOST_CHAINS = 256, CHAINS_DONE_PER_CHAIN_BEGUN = 8, SEEDS = 1000000 };

/* What is kept of one schedule until those before it have been counted. */
typedef struct ChainLink {
    Aim aim;
    Phase phase;
    bool misfired;
    Provoked provoked;
    Micros duration;
} ChainLink;

typedef struct Chain {
    RandomStream random;
    int length; /* to be played */
    int played;
    ScheduleRun last; /* the longest schedule that did not misfire */
    ChainLink links[LIMIT_FAULTS];
} Chain;

static bool goes_on(const Chain *chain)
{
    return chain->played < chain->length && !chain->last.breach.broken;
}

static void take_result(Chain *chain, ScheduleRun *run)
{
    g_assert(chain->played < chain->length);
    ChainLink *link = &chain->links[chain->played++];
    const Scenario *scenario = run->variant->scenario;
    link->misfired = run->misfired && !run->breach.broken;
    if (link->misfired) {
        schedule_run_clear(run);
        return;
    }
    const int group = GPOINTER_TO_INT(g_hash_table_lookup(scenario->group_numbers, link->aim.group));
    link->phase = moments_phase(run->moments, group, link->aim.fault.at);
    link->provoked = run->provoked;
    link->duration = scenario->duration;
    schedule_run_clear(&chain->last);
    chain->last = *run;
}

/* Plays one more schedule of each chain. It returns false when no chain has anything left to play. */
static bool extend(const Hunt *hunt, const HuntRules *rules, Chain *chains, int count)
{
    g_autofree ScheduleRun *runs = g_new(ScheduleRun, (size_t)count);
    g_autofree int *owners = g_new(int, (size_t)count);
    int playing = 0;
    for (int i = 0; i < count && !chains[i].last.breach.broken; i++) {
        Chain *chain = &chains[i];
        Aim *aim = &chain->links[MIN(chain->played, LIMIT_FAULTS - 1)].aim;
        if (!goes_on(chain))
            continue;
        if (!aim_fault(hunt->baseline, &hunt->options.limits, &chain->last, &chain->random, aim)) {
            chain->length = chain->played;
            continue;
        }
        runs[playing] = (ScheduleRun){.schedule = chain->last.schedule};
        schedule_insert(&runs[playing].schedule, aim->fault);
        owners[playing++] = i;
    }
    schedule_runs_play(rules, runs, playing);
    for (int i = 0; i < playing; i++)
        take_result(&chains[owners[i]], &runs[i]);
    return playing > 0;
}

static void count_link(Coverage *coverage, const ChainLink *link)
{
    coverage->misfired += link->misfired;
    if (link->misfired)
        return;
    coverage->schedules++;
    coverage->faults[link->aim.fault.kind][link->phase]++;
    coverage->near_timeout[link->aim.fault.kind] += link->aim.near_timeout;
    coverage->poll_timeouts += link->provoked.poll_timeout;
    coverage->simulated_s += micros_to_seconds(link->duration);
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        coverage->causes[cause] += link->provoked.causes[cause];
    for (int error = 0; error < ERROR_COUNT; error++) {
        coverage->errors[error] += link->provoked.errors[error];
        coverage->fatal[error] += link->provoked.fatal[error];
    }
}

/* Counts its schedules for as long as more are wanted, and says whether it got to one that is a find. */
static bool count_chain(Hunt *hunt, const Chain *chain)
{
    int counted = 0;
    while (counted < chain->played && hunt->coverage.schedules < hunt->options.runs)
        count_link(&hunt->coverage, &chain->links[counted++]);
    return counted == chain->played && chain->last.breach.broken;
}

/* The first fault is aimed by the run without faults, whose moments hardly move with the seed. */
static void begin_chain(Chain *chain, const Hunt *hunt, const ScheduleRun *quiet, int64_t number)
{
    const RandomKey key = random_bits(random_key(hunt->baseline->seed, "hunt", "chains"), (uint64_t)number);
    *chain = (Chain){.random = {.key = key},
                     .length = hunt->options.limits.most,
                     .last = {.schedule = quiet->schedule,
                              .variant = variant_ref(quiet->variant),
                              .moments = g_array_ref(quiet->moments)}};
    chain->last.schedule.seed = 1 + random_next_bits(&chain->random) % SEEDS;
}

bool hunt_search(Hunt *hunt, const HuntRules *rules, const Runner *runner, const ScheduleRun *quiet,
                 Schedule *find)
{
    const HuntOptions *options = &hunt->options;
    const gint64 began_us = g_get_monotonic_time();
    bool found = false;
    /* Every chain but a hopeless one gives a schedule, so there is no use in more chains than runs. */
    for (int64_t next = 0; !found && next < options->runs && hunt->coverage.schedules < options->runs;) {
        const Micros spent = g_get_monotonic_time() - began_us;
        hunt->out_of_time = next > 0 && spent >= options->time;
        if (hunt->out_of_time)
            break;
        runner_show_progress(runner, MAX((double)hunt->coverage.schedules / (double)options->runs,
                                         (double)spent / (double)options->time));
        const int64_t jobs = MIN(runner->jobs, MOST_CHAINS);
        const int64_t wanted = (options->runs - hunt->coverage.schedules - 1) / options->limits.most + 1;
        const int64_t worthwhile =
            CLAMP(next / CHAINS_DONE_PER_CHAIN_BEGUN, jobs, jobs * MOST_CHAINS_PER_JOB);
        const int count = (int)MIN(MIN(wanted, worthwhile), options->runs - next);
        g_autofree Chain *chains = g_new(Chain, (size_t)count);
        for (int i = 0; i < count; i++)
            begin_chain(&chains[i], hunt, quiet, next++);
        while (extend(hunt, rules, chains, count))
            ;
        for (int i = 0; i < count; i++) {
            if (!found && count_chain(hunt, &chains[i])) {
                found = true;
                *find = chains[i].last.schedule;
            }
            schedule_run_clear(&chains[i].last);
        }
    }
    return found;
}
