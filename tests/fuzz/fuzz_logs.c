/* Fuzzes `diagnose`, from its readers to its reports. Each part of the input is a file. */
#include "fuzz.h"
#include "report/diagnose/report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static char *const NAMES[] = {"pod-a.log", "pod-b.log", "pod-b.log.1", "gc.log", "server.log"};
    g_autofree char *text = fuzz_text(data, size);
    char *logs[G_N_ELEMENTS(NAMES) + 1] = {NULL};
    const char *part = text;
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES) && part != NULL; i++) {
        const char *end = i + 1 < G_N_ELEMENTS(NAMES) ? strstr(part, FUZZ_SEPARATOR) : NULL;
        fuzz_write(NAMES[i], part, (size_t)((end != NULL ? end : text + size) - part));
        logs[i] = NAMES[i];
        part = end != NULL ? end + strlen(FUZZ_SEPARATOR) : NULL;
    }
    /* The input's length chooses the flags. */
    const DiagnoseOptions options = {logs, size % 7 == 0 ? "billing" : NULL,
                                     size % 5 == 0 ? "23:59:55" : NULL, size % 3 == 0 ? "00:00:05" : NULL,
                                     .with_timeline = size % 11 == 0};
    g_autoptr(GError) error = NULL;
    g_autoptr(Diagnosis) diagnosis = diagnose(&options, &error);
    fuzz_check(diagnosis != NULL, error);
    if (diagnosis != NULL) {
        g_free(diagnosis_text(diagnosis, &options));
        cJSON_Delete(diagnosis_json(diagnosis));
    }
    return 0;
}
