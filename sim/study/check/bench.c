#include "study/check/bench.h"

#include "run/run.h"
#include "scenario/scenario_limits.h"
#include "scenario/work_estimate.h"
#include "study/steady.h"

/* The most that one run may take of the steps that are left, so that later runs get some too. */
#define SHARE_OF_DRILL 0.4
#define SHARE_OF_OWN_RUN 0.75
#define SHARE_OF_LONG_SHOT 0.1 /* a run that is too long unless a fix has made it far shorter */

static void calm_topic(cJSON *json, const TopicSpec *topic)
{
    /* A service in production has committed offsets, and a backlog is what gives it some. */
    json_set(json, "backlog", cJSON_CreateNumber(traffic_most_partitions(&topic->traffic)));
    cJSON_DeleteItemFromObjectCaseSensitive(json, "poison");
}

static void calm_entry(cJSON *json, const EntrySpec *entry)
{
    cJSON_DeleteItemFromObjectCaseSensitive(json, "gc");
    cJSON_DeleteItemFromObjectCaseSensitive(json, "slow_records");
    if (entry->spec->work.slow_share > 0)
        json_set(json, "processing", json_duration(micros_round(estimate_record_work_us(entry->spec))));
}

/* A drill begins after the warm-up, by when the group must have formed and run its callbacks. */
static void allow_for_callbacks(cJSON *json, const Scenario *scenario)
{
    const Micros callbacks = drill_callback_time(scenario);
    if (callbacks < 5 * SECOND)
        return;
    Micros last_start = 0;
    const EntrySpec *entry = scenario->entries;
    for (cJSON *item = json_get(json, "consumers")->child; item != NULL; item = item->next, entry++) {
        if (entry->start < scenario->duration)
            last_start = MAX(last_start, entry->start);
        else
            json_set(item, "start", cJSON_CreateString("never"));
    }
    const Micros warmup = last_start + MINUTE + 2 * callbacks;
    if (warmup < LIMIT_DURATION) {
        json_set(json, "warmup", json_duration(warmup));
        json_set(json, "duration", json_duration(MAX(scenario->duration, warmup + 1)));
    }
}

static Document *make_calm(const Document *document, const Scenario *scenario)
{
    Document *calm = document_copy(document);
    g_clear_pointer(&calm->as_loaded, cJSON_Delete);
    cJSON_DeleteItemFromObjectCaseSensitive(calm->json, "assumed");
    cJSON_DeleteItemFromObjectCaseSensitive(calm->json, "warmup");
    json_set(json_ensure_object(calm->json, "cluster"), "version",
             cJSON_CreateString(release_name(scenario->cluster.release).text));
    steady_group(calm->json, scenario);
    steady_traffic(calm->json, scenario);
    for (int i = 0; i < scenario->topic_count; i++)
        calm_topic(json_get(json_get(calm->json, "topics"), scenario->topics[i].name), &scenario->topics[i]);
    const EntrySpec *entry = scenario->entries;
    for (cJSON *json = json_get(calm->json, "consumers")->child; json != NULL; json = json->next)
        calm_entry(json, entry++);
    steady_events(calm->json);
    allow_for_callbacks(calm->json, scenario);
    return calm;
}

static void survey_rest(Bench *bench)
{
    const Scenario *scenario = bench->rest->scenario;
    const RunResult *result = bench->rest->result;
    int most_held = -1;
    bench->runs_at_rest = play_expulsions(bench->rest) == 0 && result->unowned_at_end == 0 &&
                          play_failures(bench->rest, &(KafkaError){0}, &(int){0}) == 0;
    for (int consumer = 0; consumer < scenario->consumer_count; consumer++) {
        const PartitionList *held = result->final_assignment->pdata[consumer];
        bench->consumers += held != NULL;
        bench->idle_consumers += held != NULL && held->count == 0;
        if (held != NULL && held->count > most_held) {
            most_held = held->count;
            bench->victim = scenario_process_of(scenario, consumer)->name;
        }
    }
    for (guint i = result->series->len / 2; i < result->series->len; i++)
        bench->usual_waiting =
            fmax(bench->usual_waiting, (double)g_array_index(result->series, SeriesPoint, i).unprocessed);
}

Bench *bench_new(Document *document, const BenchOptions *options, GError **error)
{
    g_autoptr(Bench) bench = g_new0(Bench, 1);
    bench->document = document;
    bench->options = *options;
    bench->plays = g_ptr_array_new_with_free_func((GDestroyNotify)play_free);
    bench->scenario = scenario_read(document, error);
    if (bench->scenario == NULL)
        return NULL;
    bench->loads = g_new0(EntryLoad, (size_t)bench->scenario->entry_count);
    bench->calm_document = make_calm(document, bench->scenario);
    bench->calm = scenario_read(bench->calm_document, error);
    if (bench->calm == NULL)
        return NULL;
    bench->rest = bench_play(bench, DRILL_REST, 0);
    if (play_ran(bench->rest))
        survey_rest(bench);
    return g_steal_pointer(&bench);
}

void bench_free(Bench *bench)
{
    g_ptr_array_unref(bench->plays);
    g_clear_pointer(&bench->calm, scenario_free);
    g_clear_pointer(&bench->calm_document, document_free);
    g_clear_pointer(&bench->scenario, scenario_free);
    document_free(bench->document);
    g_free(bench->loads);
    g_free(bench);
}

bool has_unfinished_deploy(const RunResult *result)
{
    for (guint i = 0; i < result->operations->len; i++)
        if (g_array_index(result->operations, Operation, i).rolled_out == NEVER)
            return true;
    return false;
}

/* Until the end of the longest stretch in which a partition has no owner, or more records wait than at rest.
 * A killed pod that comes back later is a second, shorter stretch. */
static double recovery_s(const Bench *bench, const Play *play, Micros disturbed_at)
{
    const GArray *series = play->result->series;
    const double usual = 2 * bench->usual_waiting + bench->consumers + play->result->metrics[METRIC_LOST];
    Micros began = NEVER;
    Micros longest = 0;
    Micros recovered = disturbed_at;
    for (guint i = 0; i < series->len; i++) {
        const SeriesPoint *point = &g_array_index(series, SeriesPoint, i);
        const bool is_troubled =
            point->unowned > 0 || point->overlapping > 0 || (double)point->unprocessed > usual;
        if (point->at < disturbed_at || (began == NEVER && !is_troubled))
            continue;
        began = MIN(began, point->at);
        if (point->at - began > longest) {
            longest = point->at - began;
            recovered = is_troubled ? NEVER : point->at;
        }
        if (!is_troubled)
            began = NEVER;
    }
    if (recovered == NEVER || play->status != STATUS_OK || has_unfinished_deploy(play->result))
        return (double)NAN;
    return fmax(micros_to_seconds(recovered - disturbed_at), play->result->metrics[METRIC_DEPLOY_MAX_S]);
}

static double most_steps(const Bench *bench, DrillKind kind)
{
    const Allowance *allowance = bench->options.allowance;
    if (kind != AS_WRITTEN)
        return allowance_share(allowance, SHARE_OF_DRILL);
    const bool is_long_shot = bench->options.own_run_steps > allowance_share(allowance, SHARE_OF_OWN_RUN);
    return allowance_share(allowance, is_long_shot ? SHARE_OF_LONG_SHOT : SHARE_OF_OWN_RUN);
}

static Play *play_once(const Bench *bench, DrillKind kind, const DrillOptions *options, uint64_t seed_shift)
{
    Allowance *allowance = bench->options.allowance;
    const PlayOptions play_options = {.exact = bench->options.exact,
                                      .seed_shift = seed_shift,
                                      .slos = drill_has_targets(kind) ? bench->options.slos : NULL,
                                      .allowance = allowance,
                                      .most_steps = most_steps(bench, kind)};
    Play *play = g_new(Play, 1);
    *play = (Play){.kind = kind, .amount = options->amount, .recovery_s = (double)NAN};
    /* Every drill begins as the run at rest does. */
    const bool is_hopeless = kind < DRILL_REST && bench->rest->is_too_long;
    if (is_hopeless || steps_to_read(bench->scenario) > play_options.most_steps) {
        play_give_up(play, allowance);
        return play;
    }
    allowance->left -= steps_to_read(bench->scenario);
    g_auto(Drill) drill = {0};
    if (kind != AS_WRITTEN)
        drill = drill_make(bench->calm_document, bench->calm, kind, options);
    const Document *document = kind == AS_WRITTEN ? bench->document : drill.document;
    g_autoptr(GError) error = NULL;
    play->description = g_strdup(drill.description);
    play->scenario = document != NULL ? scenario_read(document, &error) : NULL;
    if (play->scenario == NULL || !run_check_cost(play->scenario, bench->options.exact, &error)) {
        play->refusal = g_strdup(error != NULL ? error->message : "no consumer starts by itself");
        return play;
    }
    play_run(play, &play_options);
    if (play_ran(play))
        play->recovery_s = recovery_s(bench, play, drill.at);
    return play;
}

/* A short run gives the finer times, so each drill is played short first. */
static const Micros AFTERMATHS[LAST_STAGE + 1] = {90 * SECOND, 8 * MINUTE, 40 * MINUTE};

static Play *play_stage(const Bench *bench, DrillKind kind, int64_t amount, int stage, uint64_t seed_shift)
{
    const DrillOptions options = {.amount = amount,
                                  .victim = bench->victim,
                                  .aftermath = AFTERMATHS[stage] + drill_patience(bench->calm),
                                  .may_go_one_by_one = stage == LAST_STAGE};
    Play *play = play_once(bench, kind, &options, seed_shift);
    play->stage = stage;
    return play;
}

Play *bench_probe(const Bench *bench, DrillKind kind, int64_t amount)
{
    return play_stage(bench, kind, amount, 0, 0);
}

Play *bench_replay(const Bench *bench, const Play *play, uint64_t seed_shift)
{
    return play_stage(bench, play->kind, play->amount, play->stage, seed_shift);
}

bool play_is_mending(const Play *play)
{
    const GArray *series = play->result->series;
    const SeriesPoint *last = &g_array_index(series, SeriesPoint, series->len - 1);
    const SeriesPoint *earlier = last;
    while (earlier > (const SeriesPoint *)(void *)series->data && earlier->at > last->at - MINUTE)
        earlier--;
    return !isnan(play->recovery_s) ||
           (last->unprocessed < earlier->unprocessed && last->unowned == 0 && last->overlapping == 0 &&
            play->status != STATUS_COMMITS_STALL && !has_unfinished_deploy(play->result));
}

bool play_ended_early(const Play *play)
{
    return isnan(play->recovery_s) && play->stage < LAST_STAGE &&
           (play->is_too_long || play_is_mending(play));
}

/* Puts a longer run in the play's place. False if there is none, or the allowance does not cover it. */
static bool lengthen(const Bench *bench, Play *play)
{
    if (play->kind >= DRILL_REST || play->stage == LAST_STAGE || bench->rest->status != STATUS_OK)
        return false;
    g_autoptr(Play) longer = play_stage(bench, play->kind, play->amount, play->stage + 1, 0);
    if (!play_ran(longer))
        return false;
    const Play shorter = *play;
    *play = *longer;
    *longer = shorter;
    return true;
}

void bench_time_recoveries(Bench *bench)
{
    for (int stage = 0; stage < LAST_STAGE; stage++) {
        for (guint i = 0; i < bench->plays->len; i++) {
            Play *play = bench->plays->pdata[i];
            if (play_ran(play) && play->stage == stage && isnan(play->recovery_s))
                lengthen(bench, play);
        }
    }
}

/* A longer run is played only while the group shows no sign of getting over the fault. */
static Play *play_until_mending(const Bench *bench, DrillKind kind, int64_t amount)
{
    Play *play = bench_probe(bench, kind, amount);
    const int refusals = bench->options.allowance->refusals;
    bool may_go_on = play_ran(play) && kind != DRILL_SLOW_DEPENDENCY;
    while (may_go_on && !play_is_mending(play))
        may_go_on = lengthen(bench, play);
    play->is_too_long |= bench->options.allowance->refusals > refusals;
    return play;
}

const Play *bench_play(Bench *bench, DrillKind kind, int64_t amount)
{
    for (guint i = 0; i < bench->plays->len; i++) {
        const Play *known = bench->plays->pdata[i];
        if (known->kind == kind && known->amount == amount)
            return known;
    }
    Play *play = play_until_mending(bench, kind, amount);
    g_ptr_array_add(bench->plays, play);
    return play;
}
