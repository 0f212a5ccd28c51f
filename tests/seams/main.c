#include "scenario/document.h"
#include "seams.h"

#include <string.h>

Scenario *seams_read(const char *json)
{
    g_autofree char *text = g_strdelimit(g_strdup(json), "'", '"');
    g_autoptr(GError) error = NULL;
    g_autoptr(Document) document = document_parse("test", text, strlen(text), &error);
    g_assert_no_error(error);
    Scenario *scenario = scenario_read(document, &error);
    g_assert_no_error(error);
    return scenario;
}

RunResult *seams_run(const char *json, bool exact)
{
    g_autoptr(Scenario) scenario = seams_read(json);
    return run_scenario(scenario, &(RunOptions){.seed = scenario->seed, .exact = exact});
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_family_tests();
    add_loop_tests();
    return g_test_run();
}
