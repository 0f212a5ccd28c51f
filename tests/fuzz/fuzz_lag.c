/* Fuzzes the reading of a measured lag and of a consumed rate. One input serves as both. */
#include "fuzz.h"
#include "scenario/rates/points.h"
#include "study/calibrate/measured.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    /* A file is checked to be UTF-8 before it gets this far. */
    if (!g_utf8_validate(text, -1, NULL))
        return 0;
    RateOptions options = rate_options_of_choices(-1, -1);
    options.file_name = "lag.csv";
    g_auto(Measured) measured = measured_new();
    g_autoptr(GError) error = NULL;
    const bool is_read = measured_read_lag(&measured, text, options, 0, &error) &&
                         measured_read_consumed(&measured, text, options, &error);
    fuzz_check(is_read, error);
    return 0;
}
