#include "import/gc_log.h"

#include "import/text.h"
#include "scenario/scenario_limits.h"

#include <math.h>
#include <string.h>

enum { LONGEST_STAMP = 40, LONGEST_NUMBER = 24 };

typedef struct Scan {
    GcLog *log;
    Micros stamp; /* the last one, as written; NEVER before the first */
    Micros now;
    bool has_unstamped;
    int depth;    /* of brackets, inside a collection of JDK 8 */
    Micros began; /* that collection */
} Scan;

/* Some locales write a comma for the point. Returns what follows the number, or NULL. */
static const char *read_number(const char *text, double *number)
{
    const size_t length = strspn(text, G_CSET_DIGITS ".,");
    char digits[LONGEST_NUMBER + 1] = {0};
    if (!g_ascii_isdigit(text[0]) || length > LONGEST_NUMBER)
        return NULL;
    memcpy(digits, text, length);
    *number = g_ascii_strtod(g_strdelimit(digits, ",", '.'), NULL);
    return text + length;
}

static Micros to_micros(double length_us)
{
    return llround(MIN(length_us, 1e17));
}

/* The number that ends just before `end`. */
static bool read_number_before(const char *line, const char *end, double *number)
{
    const char *start = end;
    while (start > line && end - start <= LONGEST_NUMBER && strchr(G_CSET_DIGITS ".,", start[-1]) != NULL)
        start--;
    return read_number(start + (*start == ','), number) == end;
}

/* An uptime is better than a date, which may step. `bare` is what a number without a unit counts. */
static void read_stamp(const char *text, size_t length, double bare, Micros *stamp)
{
    static const struct {
        const char *unit;
        double length_us;
    } UNITS[] = {{"s", 1e6}, {"ms", 1e3}, {"ns", 1e-3}};
    char copy[LONGEST_STAMP + 1] = {0};
    double number = 0;
    memcpy(copy, text, MIN(length, LONGEST_STAMP));
    const char *unit = read_number(g_strstrip(copy), &number);
    if (unit != NULL && *unit == '-' && *stamp == NEVER)
        text_to_time(copy, stamp);
    if (unit != NULL && *unit == '\0' && bare > 0)
        *stamp = to_micros(number * bare);
    for (size_t i = 0; unit != NULL && i < G_N_ELEMENTS(UNITS); i++)
        if (strcmp(unit, UNITS[i].unit) == 0)
            *stamp = to_micros(number * UNITS[i].length_us);
}

/* "[date][1.234s][info][gc]", or "date: 1.234: ". */
static Micros stamp_of(const char *line)
{
    Micros stamp = NEVER;
    for (const char *end = NULL; line[0] == '[' && (end = strchr(line, ']')) != NULL; line = end + 1)
        read_stamp(line + 1, (size_t)(end - line - 1), 0, &stamp);
    for (int i = 0; i < 2 && g_ascii_isdigit(line[0]) && strstr(line, ": ") != NULL; i++) {
        const char *end = strstr(line, ": ");
        read_stamp(line, (size_t)(end - line), (double)SECOND, &stamp);
        line = end + 2;
    }
    return stamp;
}

/* After a restart the uptime begins again, and the log's own time goes on. */
static void advance(Scan *scan, Micros stamp)
{
    if (stamp == NEVER ||
        (scan->stamp != NEVER && stamp < scan->stamp && stamp > scan->stamp - 10 * SECOND && stamp > SECOND))
        return;
    if (scan->stamp != NEVER && stamp > scan->stamp)
        scan->now = MIN(scan->now + (stamp - scan->stamp), 10 * LIMIT_DURATION);
    scan->stamp = stamp;
}

static void add_pause(Scan *scan, Micros at, Micros length)
{
    const Pause pause = {at, MIN(length, LIMIT_DURATION), 0};
    scan->has_unstamped |= scan->stamp == NEVER;
    if (length > 0)
        g_array_append_val(scan->log->pauses, pause);
}

/* It includes the wait for threads to stop, so it replaces the collections inside it. */
static void add_safepoint(Scan *scan, Micros length)
{
    GArray *pauses = scan->log->pauses;
    while (pauses->len > 0) {
        const Pause *last = &g_array_index(pauses, Pause, pauses->len - 1);
        if (last->at < scan->now - length - 2 * MILLISECOND || last->length > length)
            break;
        g_array_set_size(pauses, pauses->len - 1);
    }
    add_pause(scan, scan->now - length, length);
}

static bool read_safepoint(Scan *scan, const char *line)
{
    static const char STOPPED[] = "application threads were stopped: ";
    const char *stopped = strstr(line, STOPPED);
    const char *total = strstr(line, "Safepoint \"") != NULL ? strstr(line, "Total: ") : NULL;
    double number = 0;
    if (stopped != NULL && read_number(stopped + strlen(STOPPED), &number) != NULL)
        add_safepoint(scan, to_micros(number * SECOND));
    else if (total != NULL && read_number(total + strlen("Total: "), &number) != NULL)
        add_safepoint(scan, to_micros(number / 1e3));
    return stopped != NULL || total != NULL;
}

/* "GC(7) Pause Young (Normal) 24M->3M(256M) 3.456ms", which is written when the pause ends. */
static bool read_unified(Scan *scan, const char *line)
{
    const char *collection = strstr(line, "GC(");
    double length_ms = 0;
    if (collection != NULL && strstr(collection, " Pause ") != NULL && g_str_has_suffix(line, "ms") &&
        read_number_before(line, line + strlen(line) - 2, &length_ms))
        add_pause(scan, scan->now - to_micros(length_ms * 1e3), to_micros(length_ms * 1e3));
    return collection != NULL;
}

/* "[GC (Allocation Failure) [PSYoungGen: ...] ..., 0.0123 secs]" is stamped when it begins. It may run over
 * lines, and hold other brackets with times of their own. */
static void read_jdk_8(Scan *scan, const char *line, bool is_stamped)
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
                read_number_before(line, c - 2, &seconds) && scan->stamp < LIMIT_DURATION)
                advance(scan, to_micros(seconds * SECOND));
            scan->depth = 1;
            scan->began = scan->now;
        } else if (scan->depth > 0 && *c == '[') {
            scan->depth++;
        } else if (scan->depth > 0 && *c == ']' && --scan->depth == 0 && c - line > 5 &&
                   strncmp(c - 5, " secs", 5) == 0 && read_number_before(line, c - 5, &seconds)) {
            add_pause(scan, scan->began, to_micros(seconds * SECOND));
        }
    }
}

bool gc_log_read(const InputFile *file, GcLog *log, GError **error)
{
    Scan scan = {.log = log, .stamp = NEVER};
    for (Lines lines = {.rest = file->text}; lines_next(&lines);) {
        const char *line = g_strstrip(lines.line);
        const Micros stamp = stamp_of(line);
        advance(&scan, stamp);
        if (!read_safepoint(&scan, line) && !read_unified(&scan, line))
            read_jdk_8(&scan, line, stamp != NEVER);
    }
    if (log->pauses->len == 0)
        return refuse(
            error, "%s: this GC log has no pauses; write one with -Xlog:gc*, or on JDK 8 with -Xloggc:FILE",
            file->name);
    if (scan.has_unstamped)
        return refuse(error,
                      "%s: its pauses have no time stamps; log them with the uptime, or on JDK 8 with "
                      "-XX:+PrintGCTimeStamps",
                      file->name);
    const Micros early = MAX(0, -g_array_index(log->pauses, Pause, 0).at);
    for (guint i = 0; i < log->pauses->len; i++) {
        Pause *pause = &g_array_index(log->pauses, Pause, i);
        pause->at = MAX(0, pause->at + early);
        log->span = MAX(log->span, MAX(scan.now + early, pause->at + pause->length));
    }
    return log->span <= LIMIT_DURATION || refuse(error, "%s: it spans more than the limit of %d days",
                                                 file->name, (int)(LIMIT_DURATION / DAY));
}
