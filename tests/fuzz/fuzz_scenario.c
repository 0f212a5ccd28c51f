/* Fuzzes the scenario reader. The input is a scenario, and then a --set in each further part. */
#include "fuzz.h"
#include "run/run.h"
#include "scenario/document.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    g_auto(GStrv) parts = g_strsplit(text, FUZZ_SEPARATOR, 10);
    g_autoptr(GError) error = NULL;
    const bool is_whole = g_strv_length(parts) < 2;
    g_autoptr(Document) document =
        document_parse("fuzz", is_whole ? text : parts[0], is_whole ? size : strlen(parts[0]), &error);
    bool good = document != NULL;
    for (char **part = parts + 1; !is_whole && good && *part != NULL; part++)
        good = document_override(document, *part, &error);
    g_autoptr(Scenario) scenario = good ? scenario_read(document, &error) : NULL;
    fuzz_check(scenario != NULL, error);
    if (scenario != NULL) {
        run_check_cost(scenario, false, NULL);
        cJSON_Delete(document_resolve(document, scenario));
    }
    return 0;
}
