#include "kafka/behaviour.h"
#include "kafka/java_hash.h"
#include "kafka/settings.h"
#include "model/client/java/family.h"

#include <string.h>

static Release release_of(const char *text)
{
    Release release = {0};
    g_assert_true(release_parse(text, &release, NULL));
    return release;
}

static void test_a_line_stands_for_its_last_release(void)
{
    static const char *const cases[][2] = {{"2.2", "2.2.2"},         {"2.8.0", "2.8.0"},
                                           {"0.10", "0.10.2.2"},     {"0.10.0", "0.10.0.1"},
                                           {"0.10.1.0", "0.10.1.0"}, {"4.1.1", "4.1.1"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_assert_cmpstr(release_name(release_of(cases[i][0])).text, ==, cases[i][1]);
    Release release = {0};
    for (const char *const *bad =
             (const char *const[]){"", "3", "0.9.0.1", "2.9", "2.2.7", "5.0", "3.9.x", "3.9.1.1", NULL};
         *bad != NULL; bad++)
        g_assert_false(release_parse(*bad, &release, NULL));
}

static void test_a_newer_release_leaves_the_defaults_of_format_1(void)
{
    g_assert_false(release_is_past_known(release_of("4.4")));
    g_assert_true(release_is_past_known(release_of("4.99")));
    g_assert_cmpstr(release_name(release_default_client()).text, ==, "4.3.2");
    g_assert_cmpstr(release_name(release_default_broker(release_of("4.4"))).text, ==, "4.3.2");
}

static void test_fixes_reach_each_line_at_its_own_release(void)
{
    g_assert_false(java_behaviour(release_of("2.7.1")).prepares_again_after_reset);
    g_assert_true(java_behaviour(release_of("2.7.2")).prepares_again_after_reset);
    g_assert_false(java_behaviour(release_of("2.8.0")).prepares_again_after_reset);
    g_assert_true(java_behaviour(release_of("2.8.1")).prepares_again_after_reset);
}

static void test_choices_mind_case_where_the_client_does(void)
{
    static const struct {
        const char *release, *name, *value, *refusal;
    } cases[] = {
        {"3.9", "auto.offset.reset", "EARLIEST", "small letters"},
        {"librdkafka-2.6", "auto.offset.reset", "EARLIEST", NULL},
        {"4.1", "group.protocol", "CONSUMER", NULL},
        {"4.1", "group.remote.assignor", "Range", "small letters"},
        {"4.1", "auto.offset.reset", "by_duration:PT1H", "not modelled"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const Release release = release_of(cases[i].release);
        const Setting *setting = settings_find(setting_table_of(release), cases[i].name);
        g_autoptr(GError) error = NULL;
        const bool taken = setting_parse(setting, cases[i].value, release, &(ClientSettings){0}, &error);
        g_assert_true(cases[i].refusal == NULL ? taken
                                               : !taken && strstr(error->message, cases[i].refusal) != NULL);
    }
}

/* The values are Java's own. */
static void test_java_hashes(void)
{
    g_assert_cmpuint(java_string_hash("hello"), ==, 99162322);
    g_assert_cmpint(offsets_partition_of("hello", 50), ==, 22);
    g_assert_cmpuint(java_string_hash("polygenelubricants"), ==, 0x80000000U);
    g_assert_cmpint(offsets_partition_of("polygenelubricants", 50), ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/kafka/releases", test_a_line_stands_for_its_last_release);
    g_test_add_func("/kafka/format-1", test_a_newer_release_leaves_the_defaults_of_format_1);
    g_test_add_func("/kafka/behaviours", test_fixes_reach_each_line_at_its_own_release);
    g_test_add_func("/kafka/choices", test_choices_mind_case_where_the_client_does);
    g_test_add_func("/kafka/hashes", test_java_hashes);
    return g_test_run();
}
