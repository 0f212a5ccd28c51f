/* Fuzzes the reading of rates. The input is a topic's CSV, and then the column's name. */
#include "fuzz.h"
#include "scenario/document.h"

static const char SCENARIO[] =
    "{\"duration\": \"1h\", \"consumers\": {\"app\": {}}, "
    "\"topics\": {\"t\": {\"partitions\": 2, \"rate\": {\"csv\": \"rates.csv\"}}}}";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    const char *separator = strstr(text, FUZZ_SEPARATOR);
    fuzz_write("rates.csv", text, separator != NULL ? (size_t)(separator - text) : size);
    g_autoptr(Document) document = document_parse("fuzz", SCENARIO, strlen(SCENARIO), NULL);
    /* A scenario and a --set are checked to be UTF-8 before they get this far. */
    if (separator != NULL && g_utf8_validate(separator, -1, NULL))
        json_set(json_get(json_get(json_get(document->json, "topics"), "t"), "rate"), "column",
                 cJSON_CreateString(separator + strlen(FUZZ_SEPARATOR)));
    g_autoptr(GError) error = NULL;
    g_autoptr(Scenario) scenario =
        document_inline_rates(document, &error) ? scenario_read(document, &error) : NULL;
    fuzz_check(scenario != NULL, error);
    return 0;
}
