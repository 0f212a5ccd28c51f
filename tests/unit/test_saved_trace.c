/* A saved trace is read back with no scenario, and told in the same words as the run that made it. A trace
 * such as logs would give is told as far as it goes, and a broken one is refused. */
#include "observe/saved/event_line.h"
#include "observe/saved/trace_file.h"
#include "report/plot/timeline.h"
#include "report/story/story.h"
#include "run/run.h"
#include "run/scenario_lineup.h"
#include "scenario/catalogue.h"
#include "scenario/document.h"

#include <glib/gstdio.h>
#include <string.h>

static char *trace_path;

static char *story_of(const RunResult *result)
{
    g_autoptr(GArray) no_checks = g_array_new(FALSE, FALSE, sizeof(Check));
    return story_tell(result, no_checks);
}

/* `edits` are KEY=VALUE, separated by spaces. */
static Scenario *built_in(const char *name, const char *edits)
{
    const CatalogueEntry *entry = CATALOGUE;
    while (strcmp(entry->name, name) != 0)
        entry++;
    g_autoptr(GError) error = NULL;
    g_autoptr(Document) document = document_parse(name, entry->text, strlen(entry->text), &error);
    g_auto(GStrv) assignments = g_strsplit(edits, " ", -1);
    for (char **assignment = assignments; *assignment != NULL && error == NULL; assignment++)
        document_override(document, *assignment, &error);
    g_assert_no_error(error);
    Scenario *scenario = scenario_read(document, &error);
    g_assert_no_error(error);
    return scenario;
}

static void save_event(void *writer, const TraceEvent *event)
{
    trace_file_add(writer, event);
}

static RunResult *play_and_save(const Scenario *scenario, bool exact)
{
    g_autoptr(Lineup) lineup = scenario_lineup(scenario);
    TraceWriter writer = {.file = g_fopen(trace_path, "w"), .lineup = lineup};
    trace_file_begin(&writer);
    RunResult *result = run_scenario(scenario, &(RunOptions){.seed = scenario->seed,
                                                             .exact = exact,
                                                             .with_timeline = true,
                                                             .trace = save_event,
                                                             .context = &writer});
    trace_file_end(&writer, result);
    g_assert_cmpint(fclose(writer.file), ==, 0);
    return result;
}

static RunResult *read_back(void)
{
    g_autoptr(GError) error = NULL;
    RunResult *result = trace_file_read(trace_path, true, &error);
    g_assert_no_error(error);
    return result;
}

static void assert_same_cells(const Raster *a, const Raster *b)
{
    g_assert_cmpint(a->rows, ==, b->rows);
    g_assert_true(memcmp(a->cells, b->cells, (size_t)a->rows * TIMELINE_COLUMNS * sizeof(int32_t)) == 0);
}

static void assert_told_alike(const RunResult *played, const RunResult *read)
{
    g_autofree char *told = story_of(played);
    g_autofree char *retold = story_of(read);
    g_assert_cmpstr(retold, ==, told);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        g_assert_true(read->metrics[metric] == played->metrics[metric] ||
                      (isnan(read->metrics[metric]) && isnan(played->metrics[metric])));
        g_assert_true(read->judged[metric] == played->judged[metric] || isnan(played->judged[metric]));
    }
    g_assert_cmpuint(read->warnings->len, ==, played->warnings->len);
    assert_same_cells(&read->timeline->consumers, &played->timeline->consumers);
    assert_same_cells(&read->timeline->group_partitions, &played->timeline->group_partitions);
}

/* They are made small, and between them they come to every verdict. */
static const char *const SAVED_RUNS[][2] = {
    {"sticky-duplicate", ""},
    {"sticky-duplicate", "warmup=40s"},
    {"add-partitions", "rate=2"},
    {"zone-loss", "rate=10 budget_window=1m"},
    {"autoscaler", "duration=10m partitions=8 count=2 rate=2 processing=1s autoscale/lag_threshold=3 "
                   "autoscale/min=1 autoscale/scale_down_window=30s"},
    {"autoscaler-hot-partition", "duration=3m rate=*0.1 processing=*10"},
    {"burst", ""},
    {"consumer-protocol-crash", "rate=5"},
    {"crash-defaults", "rate=5 duration=67s"},
    {"deploy-killed", "count=3 partitions=6 rate=10"},
    {"failover-member-gone", "rate=5"},
    {"hot-partition", "duration=40s warmup=10s rate=*0.1 processing=*10"},
    {"librdkafka-auto-commit", ""},
    {"librdkafka-cooperative-roll", "count=3 partitions=6 rate=5"},
    {"librdkafka-outage-static", "rate=3"},
    {"migration-skipped-roll", "rate=3"},
    {"network-cut", "rate=5"},
    {"old-client", ""},
    {"poll-timeout-livelock", "duration=20m"},
    {"static-cooperative-orphan", "rate=2"},
    {"sticky-threads", "rate=3"},
    {"topics-20-own-groups", "rate=1 duration=15s warmup=0"},
    {"sound-group", "duration=20s"},
    {"sound-group", "duration=20s auto.offset.reset=latest"},
    {"sound-group", "duration=40s rate=2 framework=spring threads=2 "
                    "retry={\"attempts\":2,\"backoff\":\"4s\",\"exhausted\":\"stop\"} "
                    "poison=[{\"offset\":3,\"fails\":\"always\"}]"},
    {"sound-group",
     "duration=3m rate=2 calls=db dependencies={\"db\":{\"concurrency\":1,\"takes\":\"600ms\"}} "
     "retry/attempts=2 max.poll.interval.ms=8000 "
     "events=[{\"at\":\"9s\",\"do\":\"fail\",\"who\":\"db\",\"for\":\"40s\"},{\"at\":\"1m\",\"do\":\"slow\","
     "\"who\":\"db\",\"factor\":2,\"for\":\"1m\"}]"},
    {"sound-group",
     "duration=2m pattern=.* metadata.max.age.ms=90000 topics/late={\"partitions\":1,\"rate\":1} "
     "events=[{\"at\":\"9s\",\"do\":\"create_topic\",\"topic\":\"late\"}]"},
    {"sound-group", "duration=2s"},
    {"sound-group", "duration=8m rate=2 session.timeout.ms=6000 heartbeat.interval.ms=1000 "
                    "gc={\"every\":\"25s\",\"pause\":\"8s\"}"},
};

static void test_same_story(void)
{
    uint32_t verdicts = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(SAVED_RUNS); i++) {
        g_test_message("%s %s", SAVED_RUNS[i][0], SAVED_RUNS[i][1]);
        g_autoptr(Scenario) scenario = built_in(SAVED_RUNS[i][0], SAVED_RUNS[i][1]);
        for (int exact = 0; exact <= 1; exact++) {
            g_autoptr(RunResult) played = play_and_save(scenario, exact);
            g_autoptr(RunResult) read = read_back();
            assert_told_alike(played, read);
            verdicts |= read->verdict.all;
        }
    }
    g_assert_cmphex(verdicts, ==, (1U << VERDICT_COUNT) - 1);
}

static void replace_trace(const char *text)
{
    FILE *file = g_fopen(trace_path, "w");
    fputs(text, file);
    g_assert_cmpint(fclose(file), ==, 0);
}

static void rewrite_trace(const char *pattern, const char *replacement)
{
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(trace_path, &text, NULL, NULL));
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autofree char *changed = g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
    g_assert_cmpstr(changed, !=, text);
    replace_trace(changed);
}

/* The second of these has short pauses just after long ones. */
static void test_pauses_without_lengths(void)
{
    static const char *const runs[][2] = {{"sticky-duplicate", ""}, {"gc-pauses", "rate=0.1 duration=15m"}};
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        g_autoptr(Scenario) scenario = built_in(runs[i][0], runs[i][1]);
        g_autoptr(RunResult) played = play_and_save(scenario, false);
        g_assert_cmpint(played->expulsions, >, 0);
        rewrite_trace("(\"paused\".*),\"length_s\":[^,}]*", "\\1");
        g_autoptr(RunResult) read = read_back();
        assert_told_alike(played, read);
    }
}

static void test_without_accounts(void)
{
    g_autoptr(Scenario) scenario = built_in("sticky-duplicate", "");
    g_autoptr(RunResult) played = play_and_save(scenario, false);
    rewrite_trace(",\"accounts\":.*", "}");
    g_autoptr(RunResult) read = read_back();
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        g_assert_true(metric_needs_accounts(metric) ? isnan(read->metrics[metric])
                                                    : read->metrics[metric] == played->metrics[metric]);
    g_assert_cmpint(read->verdict.code, ==, VERDICT_DOUBLE_OWNERSHIP);
    g_autofree char *story = story_of(read);
    g_assert_nonnull(strstr(story, "KAFKA-7026"));
    g_assert_false(g_regex_match_simple("nan|repeated|duplicates|latency|\\blag|seed", story, 0, 0));
}

typedef struct Echo {
    EventReader reader;
    bool seen[TRACE_KIND_COUNT];
} Echo;

/* Every member is compared, whether its kind is said to fill it or not. */
static void echo_event(void *context, const TraceEvent *event)
{
    Echo *echo = context;
    g_autoptr(cJSON) json = saved_event_json(echo->reader.names->lineup, event);
    g_autoptr(GError) error = NULL;
    TraceEvent read;
    event_reader_read(&echo->reader, json, &read, &error);
    g_assert_no_error(error);
    echo->seen[event->kind] = true;
#define SAME(member) g_assert_cmpint((int64_t)read.member, ==, (int64_t)event->member)
    SAME(kind);
    SAME(at);
    SAME(group);
    SAME(consumer);
    SAME(cause);
    SAME(reason);
    SAME(api);
    SAME(error);
    SAME(assignor);
    SAME(generation);
    SAME(broker);
    SAME(topic);
    SAME(topic_size);
    SAME(entry);
    SAME(lacks_probe);
    SAME(members);
    SAME(pods);
    SAME(partition_cap);
    SAME(event_number);
    SAME(records);
    SAME(lag);
    SAME(length);
    SAME(timeout);
    SAME(latency);
    SAME(spacing);
    SAME(since);
    SAME(leader);
    SAME(offset_count);
    g_assert_true(release_equal(read.release, event->release));
    g_assert_true(read.factor == event->factor && read.wanted_pods == event->wanted_pods);
    g_autoptr(PartitionList) partitions = partition_list_as_set(event->partitions);
    g_assert_true(partition_list_equal(read.partitions, partitions));
    for (int i = 0; i < event->offset_count; i++) {
        SAME(offsets[i].partition);
        SAME(offsets[i].offset);
    }
}

static void test_no_field_is_lost(void)
{
    static const char *const runs[][2] = {
        {"sound-group",
         "duration=20s rate=3 events=["
         "{\"at\":\"8s\",\"do\":\"stall\",\"who\":\"app-0\",\"for\":\"4s\"},"
         "{\"at\":\"9s\",\"do\":\"slow\",\"who\":\"app-1\",\"factor\":2.5,\"for\":\"2s\"},"
         "{\"at\":\"10s\",\"do\":\"network_slow\",\"who\":\"app-1\",\"latency\":\"30ms\",\"for\":\"2s\"},"
         "{\"at\":\"11s\",\"do\":\"start\",\"who\":\"app-1\"},"
         "{\"at\":\"13s\",\"do\":\"broker_stop\",\"broker\":\"coordinator\"},"
         "{\"at\":\"15s\",\"do\":\"broker_start\"}]"},
        {"add-partitions", "rate=2"},
        {"autoscaler", "duration=5m"},
        {"deploy", "count=3 partitions=6 rate=10"},
        {"zone-loss", "rate=10 budget_window=1m"},
        {"canary-rollback", "rate=10"},
        {"failover-member-gone", "rate=2"},
        {"failover-crash", "rate=2"},
        {"crash", "rate=2"},
        {"network-cut", "rate=2"},
        {"old-client-upgraded", ""},
        {"poll-timeout-livelock", "duration=10m"},
        {"librdkafka-outage-static", "rate=1"},
        {"sticky-duplicate", ""},
    };
    Echo echo = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        g_autoptr(Scenario) scenario = built_in(runs[i][0], runs[i][1]);
        g_autoptr(Lineup) lineup = scenario_lineup(scenario);
        SavedNames names;
        g_assert_true(saved_names_init(&names, lineup, NULL));
        event_reader_init(&echo.reader, &names);
        run_result_free(run_scenario(
            scenario,
            &(RunOptions){.seed = 1, .trace = echo_event, .context = &echo, .trace_messages = i == 0}));
        event_reader_clear(&echo.reader);
        saved_names_clear(&names);
    }
    for (TraceKind kind = 0; kind <= TRACE_REPLY; kind++)
        if (!echo.seen[kind])
            g_error("no run has a \"%s\" event", trace_kind_name(kind));
}

/* The text has single quotes for double ones. */
static void write_trace(const char *text)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    replace_trace(json);
}

static void assert_story(const char *trace, const char *expected)
{
    write_trace(trace);
    g_autoptr(RunResult) result = read_back();
    g_autofree char *story = story_of(result);
    g_assert_cmpstr(story, ==, expected);
}

#define LINEUP_OF_LOGS                                                                                       \
    "{'at_s':0,'event':'lineup','name':'logs','duration_s':300,'groups':['billing'],'entries':['a','b'],"    \
    "'topics':[{'name':'new-orders','partitions':2}]}\n"
#define BOTH_READING                                                                                         \
    LINEUP_OF_LOGS "{'at_s':0,'event':'started','consumer':'a'}\n"                                           \
                   "{'at_s':0,'event':'started','consumer':'b'}\n"                                           \
                   "{'at_s':0,'event':'assigned','consumer':'a','partitions':['new-orders-0']}\n"            \
                   "{'at_s':0,'event':'assigned','consumer':'b','partitions':['new-orders-1']}\n"
#define B_IS_EXPELLED                                                                                        \
    "{'at_s':75,'event':'member_removed','consumer':'b','cause':'session_expired'}\n"                        \
    "{'at_s':75,'event':'rebalance_began','consumer':'b','cause':'session_expired'}\n"                       \
    "{'at_s':77,'event':'generation','generation':8,'members':1,'leader':null}\n"                            \
    "{'at_s':77,'event':'stable'}\n"                                                                         \
    "{'at_s':77,'event':'assigned','consumer':'a','partitions':['new-orders-1']}\n"
#define END "{'at_s':300,'event':'end'}\n"

static void test_trace_of_logs(void)
{
    assert_story(
        BOTH_READING "{'at_s':30,'event':'paused','consumer':'b'}\n" B_IS_EXPELLED
                     "{'at_s':90,'event':'resumed','consumer':'b'}\n"
                     "{'at_s':90,'event':'commit_failed','consumer':'b','error':'CommitFailedException'}\n"
                     "{'at_s':91,'event':'lost','consumer':'b','partitions':['new-orders-1']}\n"
                     "{'at_s':91,'event':'rebalance_began','consumer':'b','cause':'joined'}\n"
                     "{'at_s':92,'event':'generation','generation':9,'members':2,'leader':'a'}\n"
                     "{'at_s':92,'event':'stable'}\n" END,
        "NO LASTING HARM: 2 rebalances, 1 expulsion, no double assignment.\n"
        "\n"
        "What happened\n"
        "   75.0s  b paused at 30.0s for 60 s, missed its heartbeats for its session timeout and was\n"
        "          expelled. Generation 8 (1 member) took 2 s. Cost: 47.0 partition-s idle, 1 partition\n"
        "          moved.\n"
        "   91.0s  b joined. Generation 9 (2 members) took 1 s.\n"
        "\n"
        "At the end\n"
        "  uneven      a holds 2 partitions; b holds none.\n"
        "\n"
        "In the clients' logs\n"
        "      1x  CommitFailedException: the member was out of the group or rebalancing; the next owner\n"
        "          repeats its work\n"
        "\n"
        "Totals\n"
        "  records     not known, as the trace does not follow them\n"
        "  rebalances  2, 3 s in all; 47.0 partition-s idle, 1.0 held by two; 1 partition moved\n"
        "  run         logs, 5 min\n");
}

static void test_trace_of_names_alone(void)
{
    assert_story(
        "{'at_s':0,'event':'lineup','name':'logs','duration_s':300,'groups':['billing'],'entries':['a']}\n"
        "{'at_s':10,'event':'rebalance_began'}\n"
        "{'at_s':13,'event':'generation','generation':4,'members':3,'leader':null}\n"
        "{'at_s':13,'event':'stable'}\n" END,
        "HEALTHY: 1 rebalance.\n"
        "\n"
        "What happened\n"
        "   10.0s  A rebalance began, and the trace does not say why. Generation 4 (3 members) took 3 s.\n"
        "\n"
        "Totals\n"
        "  records     not known, as the trace does not follow them\n"
        "  rebalances  1, 3 s in all\n"
        "  run         logs, 5 min\n");
}

static void assert_story_says(const char *trace, const char *pattern)
{
    write_trace(trace);
    g_autoptr(RunResult) result = read_back();
    g_autofree char *story = story_of(result);
    g_autoptr(GRegex) blanks = g_regex_new("\\s+", 0, 0, NULL);
    g_autofree char *line = g_regex_replace_literal(blanks, story, -1, 0, " ", 0, NULL);
    if (!g_regex_match_simple(pattern, line, 0, 0))
        g_error("\"%s\" is not in:\n%s", pattern, story);
}

#define OF_B(at, event) "{'at_s':" #at ",'event':'" event "','consumer':'b'}\n"

static void test_faults_without_lengths(void)
{
    assert_story_says(BOTH_READING OF_B(30, "paused") B_IS_EXPELLED END, "b paused at 30.0s, missed");
    assert_story_says(BOTH_READING OF_B(30, "paused") B_IS_EXPELLED OF_B(80, "crashed") END,
                      "b paused at 30.0s for 50 s, missed");
    assert_story_says(BOTH_READING OF_B(30, "network_cut") B_IS_EXPELLED END,
                      "b was cut off at 30.0s, missed");
    assert_story_says(BOTH_READING OF_B(30, "network_cut") B_IS_EXPELLED OF_B(100, "network_restored") END,
                      "b was cut off at 30.0s for 70 s, missed");
    assert_story_says(BOTH_READING OF_B(30, "network_slow") B_IS_EXPELLED END,
                      "b had a slow network from 30.0s, missed");
    assert_story_says(BOTH_READING OF_B(30, "busy") B_IS_EXPELLED END,
                      "b was busy with work outside poll from 30.0s, missed");

    /* A fault that was over by then is not blamed. */
    assert_story_says(BOTH_READING OF_B(10, "paused") OF_B(12, "resumed") B_IS_EXPELLED END,
                      "75.0s b missed");
    assert_story_says(BOTH_READING OF_B(10, "network_cut") OF_B(12, "network_restored") B_IS_EXPELLED END,
                      "75.0s b missed");
    assert_story_says(BOTH_READING OF_B(10, "slowed") OF_B(12, "speed_restored") OF_B(200, "crashed") END,
                      "^UNFINISHED: .* for the last 100 s. It began after b crashed at 200.0s. Totals");
}

/* Nothing is published, so the folder goes again. */
static char *draw_script(const RunResult *result)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *folder = g_strconcat(trace_path, ".out", NULL);
    g_autoptr(OutDir) out = out_dir_open(folder, "timeline\\..*", &error);
    g_assert_no_error(error);
    TimelinePlot picture = {.name = "timeline", .title = "logs"};
    timeline_scale_fit(&picture.scale, result);
    timeline_draw(out, &picture, result, &error);
    g_assert_no_error(error);
    g_autofree char *path = g_build_filename(out->staging, "timeline.gp", NULL);
    char *script = NULL;
    g_assert_true(g_file_get_contents(path, &script, NULL, NULL));
    return script;
}

static void test_timeline_of_logs(void)
{
    write_trace(BOTH_READING OF_B(30, "network_cut") B_IS_EXPELLED OF_B(100, "network_restored") END);
    g_autoptr(RunResult) result = read_back();
    const int32_t *b = raster_row(&result->timeline->consumers, 1);
    const ptrdiff_t columns_a_second = TIMELINE_COLUMNS / 300;
    g_assert_cmpint(b[29 * columns_a_second], ==, STATE_READING);
    g_assert_cmpint(b[99 * columns_a_second], ==, STATE_CUT_OFF);
    g_assert_cmpint(b[101 * columns_a_second], ==, STATE_EXPELLED);
    g_autofree char *script = draw_script(result);
    g_assert_nonnull(strstr(script, "new-orders-1"));
    g_assert_nonnull(strstr(script, "time (seconds)"));
    g_assert_null(strstr(script, "Records"));
}

static void test_partitions_named_twice(void)
{
#define B_NAMES_ITS_OWN(at, event)                                                                           \
    "{'at_s':" #at ",'event':'" event "','consumer':'b','partitions':['new-orders-1']}\n"
    write_trace(BOTH_READING B_NAMES_ITS_OWN(5, "assigned") B_NAMES_ITS_OWN(10, "revoked") B_NAMES_ITS_OWN(
        20, "lost") B_NAMES_ITS_OWN(25, "revoked") B_NAMES_ITS_OWN(30, "assigned") END);
    g_autoptr(RunResult) result = read_back();
    g_assert_cmpfloat(result->metrics[METRIC_UNOWNED_PARTITION_S], ==, 20);
    g_assert_cmpfloat(result->metrics[METRIC_OVERLAP_S], ==, 0);
    g_assert_cmpfloat(result->metrics[METRIC_MISOWNED_END_S], ==, 0);
}

/* The poll timeout falls inside a revoked callback, so the lost callback names the revoked partitions again.
 */
static void test_loss_after_revocation(void)
{
    g_autoptr(Scenario) scenario =
        built_in("sound-group", "rate=1 group.protocol=consumer max.poll.interval.ms=4000 on_revoked=15s");
    g_autoptr(RunResult) result = play_and_save(scenario, false);
    g_assert_cmpfloat(result->metrics[METRIC_POLL_TIMEOUTS], >, 0);
    int unowned = 0;
    int overlapping = 0;
    for (int partition = 0; partition < scenario->partition_count; partition++) {
        int holders = 0;
        for (int consumer = 0; consumer < scenario->consumer_count; consumer++)
            holders += partition_list_has(result->final_assignment->pdata[consumer], partition);
        unowned += holders == 0;
        overlapping += holders > 1;
    }
    const SeriesPoint *last = &g_array_index(result->series, SeriesPoint, result->series->len - 1);
    g_assert_cmpint(last->unowned, ==, unowned);
    g_assert_cmpint(last->overlapping, ==, overlapping);
}

static void test_refusals(void)
{
    static const char *const cases[][2] = {
        {"", "it is cut short: no \"end\" follows line 0"},
        {BOTH_READING, "it is cut short: no \"end\" follows line 5"},
        {OF_B(1, "started"), "line 1: a trace begins with its \"lineup\""},
        {LINEUP_OF_LOGS END END, "line 3: more follows the \"end\""},
        {LINEUP_OF_LOGS "\n{'at_s':1,}", "line 3: broken JSON at column"},
        {LINEUP_OF_LOGS "[1]", "line 2: it must be a JSON object"},
        {LINEUP_OF_LOGS "\xff", "line 2: it is not UTF-8 text"},
        {"{'event':'lineup','name':'x','duration_s':0}", "line 1: duration_s: it must be above 0"},
        {"{'event':'lineup','name':'x','duration_s':9}", "line 1: a lineup lists at least one of"},
        {"{'event':'lineup','name':'x','duration_s':9,'groups':['g'],'entries':['a','a']}",
         "line 1: the consumer \"a\" is listed twice"},
        {"{'event':'lineup','name':'x','duration_s':9,'topics':[{'name':'t','partitions':2e6}]}",
         "line 1: topics: t: it passes the limit"},
        {"{'event':'lineup','name':'x','duration_s':9,'groups':[{'name':'g','topics':['t']}]}",
         "line 1: groups: g: topics: each must be"},
        {"{'event':'lineup','name':'x','duration_s':9,'entries':[{'name':'e','processes':[{'name':'p','is_"
         "spare':true}]}]}",
         "line 1: entries: e: processes: p: a spare process must follow"},
        {LINEUP_OF_LOGS OF_B(1, "exploded"), "line 2: event: unknown event \"exploded\""},
        {LINEUP_OF_LOGS OF_B(-1, "started"), "line 2: at_s: it must be a number from 0"},
        {LINEUP_OF_LOGS OF_B(301, "started"), "line 2: it is later than the end"},
        {LINEUP_OF_LOGS OF_B(2, "started") OF_B(1, "closed"),
         "line 3: it is earlier than the event before it"},
        {LINEUP_OF_LOGS "{'at_s':1,'event':'started'}", "line 2: consumer: it is missing"},
        {LINEUP_OF_LOGS "{'at_s':1,'event':'started','consumer':'c'}",
         "line 2: consumer: the lineup has no consumer \"c\""},
        {LINEUP_OF_LOGS "{'at_s':1,'event':'started','consumer':'a','client':'x'}", "line 2: client: "},
        {LINEUP_OF_LOGS "{'at_s':1,'event':'generation','generation':1,'members':0.5}",
         "line 2: members: it must be a whole"},
        {LINEUP_OF_LOGS OF_B(1, "leaders_moved"), "line 2: \"leaders_moved\" is no event of a consumer"},
        {LINEUP_OF_LOGS OF_B(1, "crashed"), "line 2: b is not running"},
        {BOTH_READING OF_B(1, "started"), "line 6: b is running already"},
        {BOTH_READING OF_B(1, "lost"), "line 6: partitions: it must be a list"},
        {BOTH_READING OF_B(1, "paused") "{'at_s':2,'event':'assigned','consumer':'b','partitions':[]}",
         "line 7: b is paused"},
        {BOTH_READING "{'at_s':1,'event':'lost','consumer':'b','partitions':['new-orders-2']}",
         "line 6: partitions: the lineup has no partition \"new-orders-2\""},
        {BOTH_READING "{'at_s':1,'event':'partitions_added','topic':'new-orders','partitions':3}",
         "line 6: new-orders cannot grow from 2 to 3"},
        {BOTH_READING "{'at_s':300,'event':'end','accounts':{'seed':1,'exact':true}}",
         "line 6: accounts: metrics: produced: it must be a number"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_trace(cases[i][0]);
        g_autoptr(GError) error = NULL;
        g_assert_null(trace_file_read(trace_path, true, &error));
        g_autofree char *expected = g_strconcat(trace_path, ": ", cases[i][1], NULL);
        g_autofree char *beginning = g_strndup(error->message, strlen(expected));
        g_assert_cmpstr(beginning, ==, expected);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_close(g_file_open_tmp("trace-XXXXXX.jsonl", &trace_path, NULL), NULL);
    g_test_add_func("/saved/same-story", test_same_story);
    g_test_add_func("/saved/no-field-is-lost", test_no_field_is_lost);
    g_test_add_func("/saved/pauses-without-lengths", test_pauses_without_lengths);
    g_test_add_func("/saved/without-accounts", test_without_accounts);
    g_test_add_func("/logs/story", test_trace_of_logs);
    g_test_add_func("/logs/names-alone", test_trace_of_names_alone);
    g_test_add_func("/logs/faults-without-lengths", test_faults_without_lengths);
    g_test_add_func("/logs/timeline", test_timeline_of_logs);
    g_test_add_func("/owners/partitions-named-twice", test_partitions_named_twice);
    g_test_add_func("/owners/loss-after-revocation", test_loss_after_revocation);
    g_test_add_func("/logs/refusals", test_refusals);
    const int status = g_test_run();
    g_remove(trace_path);
    g_free(trace_path);
    return status;
}
