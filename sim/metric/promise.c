#include "metric/promise.h"

#include "engine/failure.h"
#include "engine/units.h"

#include <string.h>

#define PROMISE_EXAMPLE "'99.9%% within 5s' or '99.9%% within 5s per 1h'"

/* No run is longer, and this keeps a length far from overflow. */
#define LONGEST_PROMISED_US (1000 * 86400e6)

bool promise_is_meant(const char *text)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    return strstr(lower, "within") != NULL || (g_ascii_isdigit(*g_strstrip(lower)) && strchr(lower, '%'));
}

/* A number without a unit is refused: a scenario would take it for milliseconds, and a reader for seconds. */
static bool read_promised_length(const char *text, Micros *length, GError **error)
{
    static const struct {
        const char *names;
        double us;
    } units[] = {{" us microsecond microseconds ", 1}, {" ms millisecond milliseconds ", 1e3},
                 {" s sec secs second seconds ", 1e6}, {" m min mins minute minutes ", 60e6},
                 {" h hr hrs hour hours ", 3600e6},    {" d day days ", 86400e6},
                 {" w week weeks ", 7 * 86400e6}};
    const size_t digits = strspn(text, "0123456789.");
    g_autofree char *number = g_strndup(text, digits);
    g_autofree char *unit = g_strconcat(" ", text + digits + strspn(text + digits, " \t"), " ", NULL);
    char *end = NULL;
    const double count = digits > 0 ? g_ascii_strtod(number, &end) : 1;
    for (size_t i = 0; i < G_N_ELEMENTS(units) && (end == NULL || *end == '\0'); i++) {
        if (strstr(units[i].names, unit) == NULL || strchr(unit + 1, ' ')[1] != '\0')
            continue;
        if (count * units[i].us < 1 || count * units[i].us > LONGEST_PROMISED_US)
            return refuse(error, "\"%.40s\" must be above 0, and at most 1000d", text);
        *length = micros_round(count * units[i].us);
        return true;
    }
    return refuse(error, "\"%.40s\" is not a length of time with its unit, such as 500ms, 5s or 1h", text);
}

bool promise_parse(const char *text, Promise *promise, GError **error)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    /* This turns the no-break spaces of a pasted text into plain ones. */
    g_autofree char *plain = g_utf8_normalize(valid, -1, G_NORMALIZE_ALL_COMPOSE);
    g_autofree char *lower = g_ascii_strdown(plain, -1);
    g_auto(GStrv) parts = g_regex_split_simple(
        "^([0-9]+(?:[.,][0-9]+)?)\\s*%\\s*(?:of\\s+(?:all\\s+)?(?:records|messages)\\s+)?within\\s+(.+?)"
        "(?:\\s*(?:\\bper\\b|/)\\s*(.*))?$",
        g_strstrip(lower), 0, 0);
    const guint count = g_strv_length(parts);
    if (count < 4)
        return refuse(error, "write it as " PROMISE_EXAMPLE ", in quotes for the shell");
    const double percent = g_ascii_strtod(g_strdelimit(parts[1], ",", '.'), NULL);
    if (percent <= 0 || percent > 100)
        return refuse(error, "the share must be above 0%%, and at most 100%%");
    const bool has_window = count > 4;
    /* Rounding makes 99.9% give the very number 0.001, so that one late record in a thousand passes. */
    *promise = (Promise){.bound = {has_window ? METRIC_LATE_SHARE_MAX : METRIC_LATE_SHARE, -HUGE_VAL,
                                   round((100 - percent) * 1e10) / 1e12, false}};
    return read_promised_length(parts[2], &promise->deadline, error) &&
           (!has_window || read_promised_length(parts[3], &promise->window, error));
}

bool promises_join(char *const *targets, Promise *joined, GError **error)
{
    joined->deadline = joined->window = 0;
    for (; targets != NULL && *targets != NULL; targets++) {
        Promise promise = {0};
        if (!promise_is_meant(*targets) || !promise_parse(*targets, &promise, NULL))
            continue;
        if (joined->deadline > 0 && joined->deadline != promise.deadline)
            return refuse(error,
                          "--slo %s: another --slo has set the deadline to %s, and a run has only one. Use a "
                          "command for each, or bound latency_p50_s, latency_p99_s or latency_max_s",
                          *targets, units_exact(joined->deadline).text);
        if (joined->window > 0 && promise.window > 0 && joined->window != promise.window)
            return refuse(error,
                          "--slo %s: another --slo has set the window to %s, and a run has only one. Use a "
                          "command for each",
                          *targets, units_exact(joined->window).text);
        joined->deadline = promise.deadline;
        joined->window = MAX(joined->window, promise.window);
    }
    return true;
}
