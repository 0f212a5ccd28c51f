#include "study/check/bench.h"

#include "run/run.h"
#include "study/steady.h"

#define SHORT_AFTERMATH (90 * SECOND)
#define LONG_AFTERMATH (40 * MINUTE)

/* librdkafka reports these and tries again, for ever. */
static const KafkaError RETRIED[] = {ERROR_INCONSISTENT_GROUP_PROTOCOL, ERROR_GROUP_MAX_SIZE_REACHED};

void play_free(Play *play)
{
    g_clear_pointer(&play->result, run_result_free);
    g_clear_pointer(&play->scenario, scenario_free);
    g_free(play->description);
    g_free(play->refusal);
    g_free(play->lost_session);
    g_free(play);
}

double play_expulsions(const Play *play)
{
    /* A member that passes the poll interval may lose its session too. */
    return fmax(play->result->metrics[METRIC_POLL_TIMEOUTS], play->result->metrics[METRIC_SESSION_EXPIRIES]);
}

double play_failures(const Play *play, KafkaError *error, int *consumer)
{
    const RunResult *result = play->result;
    double failures = result->metrics[METRIC_FATAL_ERRORS];
    *error = ERROR_NONE;
    *consumer = play->turned_away;
    for (size_t i = 0; i < G_N_ELEMENTS(RETRIED); i++) {
        failures += (double)result->errors[RETRIED[i]];
        if (result->errors[RETRIED[i]] > 0)
            *error = RETRIED[i];
    }
    for (guint i = result->episodes->len; i > 0; i--) {
        const Episode *episode = &g_array_index(result->episodes, Episode, i - 1);
        if (episode->kind == EPISODE_FATAL) {
            *error = episode->error;
            *consumer = episode->consumer;
        }
    }
    return failures;
}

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
        json_set(json, "processing", json_duration(micros_round(mean_work_us(entry->spec))));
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

Bench *bench_new(Document *document, bool exact, GError **error)
{
    g_autoptr(Bench) bench = g_new0(Bench, 1);
    bench->document = document;
    bench->exact = exact;
    bench->scenario = scenario_read(document, error);
    if (bench->scenario == NULL)
        return NULL;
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
    g_clear_pointer(&bench->rest, play_free);
    g_clear_pointer(&bench->calm, scenario_free);
    g_clear_pointer(&bench->calm_document, document_free);
    g_clear_pointer(&bench->scenario, scenario_free);
    document_free(bench->document);
    g_free(bench);
}

static bool has_unfinished_deploy(const RunResult *result)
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

static void note_who(void *context, const TraceEvent *event)
{
    Play *play = context;
    const Scenario *scenario = play->scenario;
    if (event->consumer == TRACE_NOBODY || event->at < scenario->warmup)
        return;
    if (event->kind == TRACE_MEMBER_REMOVED && event->cause == CAUSE_SESSION_EXPIRED)
        play->lost_session[scenario_process_of(scenario, event->consumer)->entry - scenario->entries] = true;
    for (size_t i = 0; i < G_N_ELEMENTS(RETRIED) && event->kind == TRACE_CLIENT_ERROR; i++)
        if (event->error == RETRIED[i])
            play->turned_away = event->consumer;
}

static Play *play_once(const Bench *bench, DrillKind kind, const DrillOptions *options)
{
    g_auto(Drill) drill = {0};
    if (kind != AS_WRITTEN)
        drill = drill_make(bench->calm_document, bench->calm, kind, options);
    const Document *document = kind == AS_WRITTEN ? bench->document : drill.document;
    Play *play = g_new(Play, 1);
    *play = (Play){.kind = kind, .description = g_strdup(drill.description), .recovery_s = (double)NAN};
    g_autoptr(GError) error = NULL;
    play->scenario = document != NULL ? scenario_read(document, &error) : NULL;
    if (play->scenario == NULL || !run_check_cost(play->scenario, bench->exact, &error)) {
        play->refusal = g_strdup(error != NULL ? error->message : "no consumer starts by itself");
        return play;
    }
    play->lost_session = g_new0(bool, (size_t)play->scenario->entry_count);
    play->result = run_scenario(play->scenario, &(RunOptions){.seed = play->scenario->seed,
                                                              .exact = bench->exact,
                                                              .trace = note_who,
                                                              .context = play});
    play->status = outcome_of_run(play->scenario, play->result).status;
    play->recovery_s = recovery_s(bench, play, drill.at);
    return play;
}

/* A short run gives the finer times, and a long one is played only if that ends too soon for a group that
 * keeps up at rest. */
Play *bench_play(const Bench *bench, DrillKind kind, int64_t amount)
{
    Play *play = play_once(bench, kind, &(DrillOptions){amount, bench->victim, SHORT_AFTERMATH, false});
    if (kind >= DRILL_REST || !play_ran(play) || !isnan(play->recovery_s) || bench->rest->status != STATUS_OK)
        return play;
    play_free(play);
    return play_once(bench, kind, &(DrillOptions){amount, bench->victim, LONG_AFTERMATH, true});
}
