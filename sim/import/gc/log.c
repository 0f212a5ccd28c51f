#include "import/gc/log.h"

#include "engine/failure.h"
#include "engine/text.h"
#include "import/core/state.h"
#include "import/gc/stamps.h"
#include "import/logs/collector.h"
#include "scenario/scenario_limits.h"

#include <math.h>
#include <string.h>

enum { LIMIT_LOG_SOURCES = 1000 };

/* The reading of one pod's lines. */
typedef struct PodScan {
    GcLog *log;
    GcClock clock;
    int line;
    bool has_unstamped;
    int depth;    /* of brackets, inside a collection of JDK 8 */
    Micros began; /* that collection */
} PodScan;

static void add_pause(PodScan *scan, Micros at, Micros length)
{
    const GcPause pause = {at, MIN(length, LIMIT_DURATION), 0};
    scan->has_unstamped |= scan->clock.kind == STAMP_NONE;
    if (length > 0)
        g_array_append_val(scan->log->pauses, pause);
}

/* A safepoint's time includes the wait for threads to stop, so it replaces the collections inside it. */
static void add_safepoint(PodScan *scan, Micros length)
{
    GArray *pauses = scan->log->pauses;
    while (pauses->len > 0) {
        const GcPause *last = &g_array_index(pauses, GcPause, pauses->len - 1);
        if (last->at < scan->clock.now - length - 2 * MILLISECOND || last->length > length)
            break;
        g_array_set_size(pauses, pauses->len - 1);
    }
    add_pause(scan, scan->clock.now - length, length);
}

static bool read_safepoint(PodScan *scan, const char *line)
{
    static const char STOPPED[] = "application threads were stopped: ";
    const char *stopped = strstr(line, STOPPED);
    const char *total = strstr(line, "Safepoint \"") != NULL ? strstr(line, "Total: ") : NULL;
    double number = 0;
    if (stopped != NULL && gc_read_number(stopped + strlen(STOPPED), &number) != NULL)
        add_safepoint(scan, gc_to_micros(number * SECOND));
    else if (total != NULL && gc_read_number(total + strlen("Total: "), &number) != NULL)
        add_safepoint(scan, gc_to_micros(number / 1e3));
    return stopped != NULL || total != NULL;
}

/* "GC(7) Pause Young (Normal) 24M->3M(256M) 3.456ms" is written when the pause ends. */
static bool read_unified(PodScan *scan, const char *line)
{
    const char *collection = strstr(line, "GC(");
    double length_ms = 0;
    if (collection != NULL && strstr(collection, " Pause ") != NULL && g_str_has_suffix(line, "ms") &&
        gc_read_number_before(line, line + strlen(line) - 2, &length_ms))
        add_pause(scan, scan->clock.now - gc_to_micros(length_ms * 1e3), gc_to_micros(length_ms * 1e3));
    return collection != NULL;
}

static void count_hold_up(const PodScan *scan, HoldUps *kind, double amount)
{
    if (kind->count++ == 0)
        kind->first_line = scan->line;
    kind->worst = fmax(kind->worst, amount);
}

/* "Allocation Stall (main) 12.165ms" is written when the thread goes on. ZGC had no free memory in that time,
 * so any other thread that needed some waited too. */
static bool read_stall(PodScan *scan, const char *line)
{
    double length_ms = 0;
    if ((strstr(line, "Allocation Stall (") == NULL && strstr(line, "Relocation Stall (") == NULL) ||
        !g_str_has_suffix(line, "ms") || !gc_read_number_before(line, line + strlen(line) - 2, &length_ms))
        return false;
    const Micros length = gc_to_micros(length_ms * 1e3);
    add_pause(scan, scan->clock.now - length, length);
    count_hold_up(scan, &scan->log->stalls, (double)length);
    return true;
}

/* These lines do not say when a thread waited, or not for how long. Shenandoah gives each thread's sum for a
 * cycle, as in "29 of 56 ms ( 51.4%): main". */
static void read_other_hold_ups(PodScan *scan, const char *line)
{
    static const char *const UNTIMED[] = {"waiting for GCLocker", "stalled by JNI critical section",
                                          "Out Of Memory ("};
    const char *paced = strstr(line, " ms (") != NULL ? strstr(line, "%): ") : NULL;
    double percent = 0;
    if (paced != NULL && paced[strlen("%): ")] != '<' && gc_read_number_before(line, paced, &percent) &&
        percent > 0)
        count_hold_up(scan, &scan->log->pacing, fmin(percent, 100));
    for (size_t i = 0; i < G_N_ELEMENTS(UNTIMED); i++)
        if (strstr(line, UNTIMED[i]) != NULL)
            count_hold_up(scan, &scan->log->untimed, 0);
}

/* Shenandoah on JDK 8 writes "[Pause Init Mark, 0.419 ms]", stamped when it begins. */
static bool read_shenandoah_8(PodScan *scan, const char *line)
{
    double length_ms = 0;
    if (strstr(line, "[Pause ") == NULL || !g_str_has_suffix(line, " ms]") ||
        !gc_read_number_before(line, line + strlen(line) - strlen(" ms]"), &length_ms))
        return false;
    add_pause(scan, scan->clock.now, gc_to_micros(length_ms * 1e3));
    return true;
}

/* "[GC (Allocation Failure) [PSYoungGen: ...] ..., 0.0123 secs]" is stamped when it begins. It may run over
 * lines, and hold other brackets with times of their own. */
static void read_jdk_8(PodScan *scan, const char *line, bool is_stamped)
{
    const char *first = strchr(line, '[');
    for (const char *c = line; *c != '\0'; c++) {
        const bool opens = *c == '[' && (strncmp(c, "[GC", 3) == 0 || strncmp(c, "[Full GC", 8) == 0) &&
                           strncmp(c, "[GC concurrent", 14) != 0 && strncmp(c, "[GC Worker", 10) != 0;
        double seconds = 0;
        /* A stamped line begins afresh, in case the last collection was cut short. */
        if (opens &&
            (scan->depth == 0 || (is_stamped && c == first && strncmp(c, "[GC ref-proc", 12) != 0))) {
            /* After a concurrent phase's words, its own stamp stands in the middle of the line. */
            if (is_stamped && c - line > 2 && c != first && strncmp(c - 2, ": ", 2) == 0 &&
                gc_read_number_before(line, c - 2, &seconds) && scan->clock.kind == STAMP_UPTIME)
                gc_clock_advance(&scan->clock, STAMP_UPTIME, gc_to_micros(seconds * SECOND));
            scan->depth = 1;
            scan->began = scan->clock.now;
        } else if (scan->depth > 0 && *c == '[') {
            scan->depth++;
        } else if (scan->depth > 0 && *c == ']' && --scan->depth == 0 && c - line > 5 &&
                   strncmp(c - 5, " secs", 5) == 0 && gc_read_number_before(line, c - 5, &seconds)) {
            add_pause(scan, scan->began, gc_to_micros(seconds * SECOND));
        }
    }
}

static void free_log(void *log)
{
    if (log != NULL)
        g_array_unref(((GcLog *)log)->pauses);
    g_free(log);
}

GPtrArray *gc_logs_new(void)
{
    return g_ptr_array_new_with_free_func(free_log);
}

static void free_scan(void *scan)
{
    free_log(((PodScan *)scan)->log);
    g_free(scan);
}

/* `scans` has one for each source, in the order of their first lines. */
static bool scan_lines(const InputFile *file, GPtrArray *scans, GError **error)
{
    g_autoptr(Collector) collector = collector_new();
    g_autoptr(GHashTable) by_source = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (Lines lines = {.rest = file->text}; lines_next(&lines);) {
        const CollectedLine line = collector_unwrap(collector, lines.line);
        PodScan *scan = g_hash_table_lookup(by_source, line.source);
        GcClock clock = scan != NULL ? scan->clock : (GcClock){0};
        const bool is_stamped = line.text != NULL && gc_clock_read(&clock, &line);
        /* What looks like a pod's name before an application's line need not be one. */
        if (line.text == NULL || (scan == NULL && line.source[0] != '\0' && clock.kind == STAMP_NONE))
            continue;
        if (scan == NULL && scans->len == LIMIT_LOG_SOURCES)
            return refuse(error, "%s:%d: it has the lines of more pods than the limit of %d", file->name,
                          lines.number, LIMIT_LOG_SOURCES);
        if (scan == NULL) {
            const GcLog log = {.pauses = g_array_new(FALSE, FALSE, sizeof(GcPause))};
            scan = g_memdup2(&(PodScan){.log = g_memdup2(&log, sizeof log)}, sizeof(PodScan));
            g_ptr_array_add(scans, scan);
            g_hash_table_insert(by_source, g_strdup(line.source), scan);
        }
        scan->clock = clock;
        scan->line = lines.number;
        read_other_hold_ups(scan, line.text);
        if (!read_safepoint(scan, line.text) && !read_stall(scan, line.text) &&
            !read_unified(scan, line.text) && !read_shenandoah_8(scan, line.text))
            read_jdk_8(scan, line.text, is_stamped);
    }
    return true;
}

int gc_pause_compare_starts(const void *a, const void *b)
{
    return (((const GcPause *)a)->at > ((const GcPause *)b)->at) -
           (((const GcPause *)a)->at < ((const GcPause *)b)->at);
}

/* Many threads stall at once, and a young collection's time may include that of a full one. Such time counts
 * once. */
static void join_overlaps(GArray *pauses)
{
    g_assert(pauses->len > 0);
    g_array_sort(pauses, gc_pause_compare_starts);
    GcPause *last = &g_array_index(pauses, GcPause, 0);
    for (const GcPause *next = last + 1; next < &g_array_index(pauses, GcPause, pauses->len); next++) {
        if (next->at < last->at + last->length)
            last->length = MAX(last->length, next->at + next->length - last->at);
        else
            *++last = *next;
    }
    g_array_set_size(pauses, (guint)(last - &g_array_index(pauses, GcPause, 0)) + 1);
}

static bool finish_log(const InputFile *file, const PodScan *scan, GError **error)
{
    GcLog *log = scan->log;
    if (scan->has_unstamped)
        return refuse(
            error,
            "%s: its pauses have no time stamps at the start of their lines; cut off any prefix, and log "
            "them with the uptime, or on JDK 8 with -XX:+PrintGCTimeStamps",
            file->name);
    join_overlaps(log->pauses);
    const Micros early = MAX(0, -g_array_index(log->pauses, GcPause, 0).at);
    for (guint i = 0; i < log->pauses->len; i++) {
        GcPause *pause = &g_array_index(log->pauses, GcPause, i);
        pause->at += early;
        log->span = MAX(log->span, MAX(scan->clock.now + early, pause->at + pause->length));
    }
    return log->span <= LIMIT_DURATION || refuse(error, "%s: it spans more than the limit of %d days",
                                                 file->name, (int)(LIMIT_DURATION / DAY));
}

bool gc_log_read(const InputFile *file, GPtrArray *logs, GError **error)
{
    g_autoptr(GPtrArray) scans = g_ptr_array_new_with_free_func(free_scan);
    const guint before = logs->len;
    if (!scan_lines(file, scans, error))
        return false;
    for (guint i = 0; i < scans->len; i++) {
        PodScan *scan = scans->pdata[i];
        if (scan->log->pauses->len == 0)
            continue;
        if (!finish_log(file, scan, error))
            return false;
        g_ptr_array_add(logs, g_steal_pointer(&scan->log));
    }
    return logs->len > before ||
           refuse(error,
                  "%s: this GC log has no pauses; write one with -Xlog:gc*, or on JDK 8 with -Xloggc:FILE",
                  file->name);
}

const char *const GC_PAUSE_SIGNS[] = {
    "Pause Full",         "Pause Young", "Pause Remark",       "Pause Degenerated",
    "Pause Init",         "Pause Final", "[Full GC",           "[GC pause",
    "[GC (Allocation",    "[GC (CMS",    "Allocation Stall (", "threads were stopped",
    "Reaching safepoint", NULL};

bool gc_line_read_pause(const char *line, GcLinePause *pause)
{
    g_autoptr(GArray) pauses = g_array_new(FALSE, FALSE, sizeof(GcPause));
    PodScan scan = {.log = &(GcLog){.pauses = pauses}};
    const bool is_stamped = gc_clock_read(&scan.clock, &(CollectedLine){line, "", NEVER});
    if (!read_safepoint(&scan, line) && !read_stall(&scan, line) && !read_unified(&scan, line) &&
        !read_shenandoah_8(&scan, line))
        read_jdk_8(&scan, line, is_stamped);
    if (pauses->len == 0)
        return false;
    const GcPause *last = &g_array_index(pauses, GcPause, pauses->len - 1);
    *pause = (GcLinePause){last->length, last->at - scan.clock.now,
                           scan.clock.kind == STAMP_UPTIME ? scan.clock.stamp : NEVER};
    return true;
}
