/* Fuzzes the reading of a sweep's folder. The input is sweep.json, and then runs.csv. */
#include "fuzz.h"
#include "study/sweep/manifest.h"
#include "study/sweep/shards.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    const char *separator = strstr(text, FUZZ_SEPARATOR);
    const size_t length = separator != NULL ? (size_t)(separator - text) : size;
    const size_t rest = MIN(size, length + strlen(FUZZ_SEPARATOR));
    fuzz_write(MANIFEST_FILE, text, length);
    fuzz_write(RUNS_FILE, text + rest, size - rest);
    g_autoptr(GError) error = NULL;
    g_autoptr(Shards) shards = shards_open((char *const[]){".", NULL}, &error);
    fuzz_check(shards != NULL, error);
    return 0;
}
