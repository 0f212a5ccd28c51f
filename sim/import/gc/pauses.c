#include "import/gc/pauses.h"

#include "engine/failure.h"
#include "engine/micros.h"
#include "engine/units.h"
#include "import/core/facts.h"
#include "import/core/files.h"
#include "import/core/notes.h"
#include "import/core/origin.h"
#include "import/core/state.h"
#include "import/gc/log.h"
#include "scenario/json/json.h"
#include "scenario/scenario_limits.h"

#include <math.h>
#include <string.h>

enum { MOST_REPLAYED = 20000 }; /* so that the scenario stays within its own limits */

static int compare_lengths(const void *a, const void *b)
{
    const Micros left = ((const GcPause *)a)->length;
    const Micros right = ((const GcPause *)b)->length;
    return (left > right) - (left < right);
}

/* `pauses` are in the order of their length. */
static cJSON *kind_json(const GcPause *pauses, guint count, double running_us)
{
    g_assert(count > 0);
    static const struct {
        const char *key;
        double share;
    } POINTS[] = {{"min", 0},   {"p25", 0.25}, {"p50", 0.5}, {"p75", 0.75},
                  {"p90", 0.9}, {"p99", 0.99}, {"max", 1}};
    cJSON *kind = cJSON_CreateObject();
    cJSON *every = cJSON_AddObjectToObject(kind, "every");
    cJSON_AddStringToObject(every, "distribution", "exponential");
    const double every_ms =
        CLAMP(running_us / count, (double)MILLISECOND, (double)LIMIT_DURATION) / MILLISECOND;
    cJSON_AddItemToObject(every, "mean", json_duration(llround(every_ms) * MILLISECOND));
    if (pauses[0].length == pauses[count - 1].length) {
        cJSON_AddItemToObject(kind, "pause", json_duration(pauses[0].length));
        return kind;
    }
    cJSON *pause = cJSON_AddObjectToObject(kind, "pause");
    cJSON_AddStringToObject(pause, "distribution", "percentiles");
    /* These are the very percentiles of the logged pauses, so their mean is one that the percentiles
     * allow. */
    for (size_t i = 0; i < G_N_ELEMENTS(POINTS); i++)
        cJSON_AddItemToObject(
            pause, POINTS[i].key,
            json_duration(pauses[lround(fmax(ceil(POINTS[i].share * count), 1)) - 1].length));
    double total_us = 0;
    for (guint i = 0; i < count; i++)
        total_us += (double)pauses[i].length;
    cJSON_AddItemToObject(pause, "mean", json_duration(micros_round(total_us / count)));
    return kind;
}

/* Makes a kind of pause for each power of ten, so that one long pause among thousands keeps its length and
 * its rarity. */
static cJSON *distributions_json(GArray *pauses, double span_us)
{
    static const Micros BOUNDS[] = {10 * MILLISECOND, 100 * MILLISECOND, SECOND, 10 * SECOND, NEVER};
    g_array_sort(pauses, compare_lengths);
    for (guint i = 0; i < pauses->len; i++)
        span_us -= (double)g_array_index(pauses, GcPause, i).length;
    cJSON *kinds = cJSON_CreateArray();
    for (guint i = 0, from = 0, to = 0; i < G_N_ELEMENTS(BOUNDS); i++, from = to) {
        while (to < pauses->len && g_array_index(pauses, GcPause, to).length < BOUNDS[i])
            to++;
        if (to > from)
            cJSON_AddItemToArray(kinds, kind_json(&g_array_index(pauses, GcPause, from), to - from, span_us));
    }
    return kinds;
}

/* A log that begins and ends with a pause has one gap fewer than it has pauses. */
static double time_watched(const GcLog *log)
{
    const guint count = log->pauses->len;
    const GcPause *first = &g_array_index(log->pauses, GcPause, 0);
    const double gap = count > 1 ? (double)(first[count - 1].at - first->at) / (count - 1) : 0;
    return MAX((double)log->span, gap * count);
}

static bool take_replay(Import *import, GArray *pauses, int logs, Origin origin, GError **error)
{
    fact_assume_count(import, logs);
    if (logs > fact_number(import, "count", logs))
        return refuse(error, "--gc replay gives each log to a process of its own, but there are fewer "
                             "processes; join the parts of one JVM's log");
    if (pauses->len > MOST_REPLAYED) {
        g_array_sort(pauses, compare_lengths);
        g_array_remove_range(pauses, 0, pauses->len - MOST_REPLAYED);
        note_add(import, REMARK("short-pauses-dropped", origin, NULL),
                 "only the %d longest pauses are replayed, of %s and more", MOST_REPLAYED,
                 units_readable(g_array_index(pauses, GcPause, 0).length).text);
    }
    g_array_sort(pauses, gc_pause_compare_starts);
    g_array_append_vals(import->pauses, pauses->data, pauses->len);
    return true;
}

static void add_hold_ups(HoldUps *total, const HoldUps *part)
{
    if (total->count == 0)
        total->first_line = part->first_line;
    total->count += part->count;
    total->worst = fmax(total->worst, part->worst);
}

static void note_hold_ups(Import *import, const InputFile *file, const GPtrArray *logs)
{
    GcLog total = {0};
    for (guint i = 0; i < logs->len; i++) {
        const GcLog *log = logs->pdata[i];
        add_hold_ups(&total.stalls, &log->stalls);
        add_hold_ups(&total.pacing, &log->pacing);
        add_hold_ups(&total.untimed, &log->untimed);
    }
    if (total.stalls.count > 0)
        note_add(
            import, WARNING("thread-stalls", origin_at(file, total.stalls.first_line), "gc"),
            "threads waited for ZGC in %s stall%s, the longest of %s; each is played as a pause of the whole "
            "process, though a thread that needs no memory runs on",
            units_count(total.stalls.count).text, total.stalls.count > 1 ? "s" : "",
            units_readable(micros_round(total.stalls.worst)).text);
    if (total.pacing.count > 0)
        note_add(
            import, WARNING("not-modelled", origin_at(file, total.pacing.first_line), "processing"),
            "Shenandoah's pacing held a thread back for up to %.3g%% of a cycle, in delays too short to be "
            "pauses; they are not played, so measure \"processing\" under the same load",
            total.pacing.worst);
    if (total.untimed.count > 0)
        note_add(import, WARNING("not-modelled", origin_at(file, total.untimed.first_line), "gc"),
                 "a thread waited for the GC locker or got no memory at all, in %s line%s; the log does not "
                 "say for "
                 "how long, so that is not played",
                 units_count(total.untimed.count).text, total.untimed.count > 1 ? "s" : "");
}

bool gc_read_files(Import *import, GError **error)
{
    const char *use = import->options->gc;
    if (use != NULL && strcmp(use, "replay") != 0 && strcmp(use, "distribution") != 0)
        return refuse(error, "--gc %s: give distribution or replay", use);
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(GcPause));
    Origin origin = {0};
    double watched_us = 0;
    double paused_us = 0;
    int logs = 0;
    for (guint i = 0; i < import->files->len; i++) {
        const InputFile *file = files_at(import, i);
        if (file->form != FORM_GC_LOG)
            continue;
        g_autoptr(GPtrArray) pods = gc_logs_new();
        if (!gc_log_read(file, pods, error))
            return false;
        for (guint n = 0; n < pods->len; n++, logs++) {
            const GcLog *log = pods->pdata[n];
            for (guint j = 0; j < log->pauses->len; j++) {
                g_array_index(log->pauses, GcPause, j).process = logs;
                paused_us += (double)g_array_index(log->pauses, GcPause, j).length;
            }
            g_array_append_vals(all, log->pauses->data, log->pauses->len);
            watched_us += time_watched(log);
        }
        note_hold_ups(import, file, pods);
        origin = origin_at(file, 0);
    }
    if (logs == 0)
        return use == NULL || refuse(error, "--gc %s: none of the files is a GC log", use);
    import->found_consumer = true;
    if (g_strcmp0(use, "replay") == 0)
        return take_replay(import, all, logs, origin, error);
    if (watched_us <= paused_us)
        return refuse_in(
            error, &origin,
            "it is too short to tell how often pauses come; --gc replay plays them as they were");
    fact_state(import, "gc", distributions_json(all, watched_us), origin, TRUST_LOGGED);
    return true;
}
