/* The seam of the client families, tried with the family of toy_family.c. */
#include "report/story/story.h"
#include "scenario/document.h"
#include "scenario/schema/schema.h"
#include "seams.h"
#include "toy_family.h"

#include <string.h>

/* `consumers` and `events` are the insides of those two keys. The topic holds 100 records and gets no more.
 */
static char *scenario_with(const char *consumers, const char *events)
{
    return g_strdup_printf(
        "{'duration': '30s', 'topics': {'t': {'partitions': 2, 'rate': 0, 'backlog': 100}},"
        " 'cluster': {'config': {'group.initial.rebalance.delay.ms': 0}},"
        " 'consumers': {%s}, 'events': [%s]}",
        consumers, events);
}

static RunResult *run_with(const char *consumers, const char *events)
{
    g_autofree char *json = scenario_with(consumers, events);
    return seams_run(json, false);
}

static void test_a_new_family_has_its_own_releases_and_defaults(void)
{
    g_autofree char *json = scenario_with("'a': {'client': 'toy-0.8'}, 'b': {'client': 'toy'},"
                                          "'c': {'client': 'toy', 'config': {'session.timeout.ms': 7000}}",
                                          "");
    g_autoptr(Scenario) scenario = seams_read(json);
    const EntrySpec *entries = scenario->entries;
    g_assert_cmpstr(release_name(entries[0].spec->release).text, ==, "toy-0.8.2");
    g_assert_cmpstr(release_name(entries[1].spec->release).text, ==, "toy-1.0.1");
    g_assert_cmpint(entries[0].spec->settings.session_timeout, ==, 6 * SECOND);
    g_assert_cmpint(entries[1].spec->settings.session_timeout, ==, 8 * SECOND);
    g_assert_cmpint(entries[2].spec->settings.session_timeout, ==, 7 * SECOND);
    g_assert_cmpstr(release_name(scenario->cluster.release).text, ==, "3.9.2");
}

static void test_bad_input_is_refused_in_its_words(void)
{
    static const char *const cases[][2] = {
        {"'client': 'toy-0.7'", "the nearest is \"toy-0.8.2\""},
        {"'client': 'toy-0.8', 'config': {'joinDelay': 1}", "it came with toy-0.9.0"},
        {"'client': 'toy', 'config': {'max.poll.records': 1}", "not the toy client's; use batchSize"},
        {"'client': 'toy', 'config': {'assigners': 'range'}", "knows \"range\" as \"slices\""},
        {"'client': 'toy', 'commit': 'auto'", "the toy client does not commit by itself"},
        {"'config': {'joinDelay': 1}", "name a client such as \"toy-0.9\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *entry = g_strdup_printf("'app': {%s}", cases[i][0]);
        g_autofree char *json = g_strdelimit(scenario_with(entry, ""), "'", '"');
        g_autoptr(GError) error = NULL;
        g_autoptr(Document) document = document_parse("test", json, strlen(json), &error);
        g_assert_null(scenario_read(document, &error));
        g_assert_nonnull(strstr(error->message, cases[i][1]));
    }
}

static void test_its_own_setting_reaches_its_driver(void)
{
    g_autoptr(RunResult) prompt = run_with("'app': {'client': 'toy'}", "");
    g_autoptr(RunResult) late = run_with("'app': {'client': 'toy', 'config': {'joinDelay': '5s'}}", "");
    g_assert_cmpfloat(prompt->metrics[METRIC_PROCESSED], ==, 100);
    g_assert_cmpfloat(late->metrics[METRIC_PROCESSED], ==, 100);
    g_assert_cmpfloat(prompt->metrics[METRIC_UNOWNED_PARTITION_S], <, 0.2);
    g_assert_cmpfloat_with_epsilon(late->metrics[METRIC_UNOWNED_PARTITION_S], 2 * 5, 0.2);
}

/* The first batch takes 15 s, which is longer than either release's session. */
static void test_its_releases_differ_and_the_story_has_its_log(void)
{
    const char *stall = "{'at': '1ms', 'do': 'stall', 'who': 'app', 'for': '15s'}";
    g_autoptr(RunResult) mended = run_with("'app': {'client': 'toy-1.0'}", stall);
    g_assert_cmpfloat(mended->metrics[METRIC_SESSION_EXPIRIES], ==, 0);
    g_assert_cmpfloat(mended->metrics[METRIC_DUPLICATES], ==, 0);

    g_autoptr(RunResult) result = run_with("'app': {'client': 'toy-0.9'}", stall);
    g_assert_cmpfloat(result->metrics[METRIC_SESSION_EXPIRIES], ==, 1);
    g_assert_cmpfloat(result->metrics[METRIC_UNPROCESSED], ==, 0);
    g_assert_cmpfloat(result->metrics[METRIC_DUPLICATES], >=, 10);
    g_autoptr(GArray) checks = g_array_new(FALSE, FALSE, 1);
    g_autofree char *story = story_tell(result, checks);
    g_assert_nonnull(strstr(story, "toy was left out: it was busy for a whole session"));
    g_assert_nonnull(strstr(story, "toy could not save: UNKNOWN_MEMBER_ID: its batch is repeated"));
}

/* The group goes by the name on the wire, so "slices" and RangeAssignor agree. */
static void test_it_shares_a_group_with_another_family(void)
{
    g_autoptr(RunResult) result = run_with("'toy': {'client': 'toy', 'processing': '400ms'},"
                                           "'java': {'start': '3s', 'commit': 'sync'}",
                                           "{'at': '15s', 'do': 'stop', 'who': 'toy'}");
    g_assert_cmpfloat(result->metrics[METRIC_REBALANCES], ==, 3);
    g_assert_cmpfloat(result->metrics[METRIC_DOUBLE_ASSIGNED], ==, 0);
    g_assert_cmpfloat(result->metrics[METRIC_UNPROCESSED], ==, 0);
}

static void test_a_driver_is_played_poll_by_poll_until_it_opts_in(void)
{
    const char *json = "{'duration': '25s', 'topics': {'t': {'partitions': 2, 'rate': 200, 'backlog': 2000}},"
                       " 'consumers': {'app': {'client': 'toy', 'processing': '100us'}}}";
    g_autoptr(RunResult) usual = seams_run(json, false);
    g_autoptr(RunResult) exact = seams_run(json, true);
    g_assert_cmpfloat(usual->metrics[METRIC_PROCESSED], >, 6000);
    g_assert_cmpint(usual->accounts.skipped_records, ==, 0);
    g_assert_cmpuint(usual->fingerprint, ==, exact->fingerprint);
}

static void test_the_schema_has_its_settings(void)
{
    g_autoptr(cJSON) schema = scenario_schema();
    const cJSON *config = json_get(json_get(schema, "definitions"), "toy_config");
    g_assert_nonnull(json_get(json_get(config, "properties"), "joinDelay"));
}

void add_family_tests(void)
{
    g_test_add_func("/family/releases", test_a_new_family_has_its_own_releases_and_defaults);
    g_test_add_func("/family/refusals", test_bad_input_is_refused_in_its_words);
    g_test_add_func("/family/own-setting", test_its_own_setting_reaches_its_driver);
    g_test_add_func("/family/story", test_its_releases_differ_and_the_story_has_its_log);
    g_test_add_func("/family/mixed-group", test_it_shares_a_group_with_another_family);
    g_test_add_func("/family/poll-by-poll", test_a_driver_is_played_poll_by_poll_until_it_opts_in);
    g_test_add_func("/family/schema", test_the_schema_has_its_settings);
}
