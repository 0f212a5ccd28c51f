#include "study/sweep/runs_file.h"

#include "engine/failure.h"
#include "engine/text_file.h"
#include "scenario/secrets.h"
#include "study/tables/csv.h"
#include "study/tables/run_columns.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { LIMIT_LINE_BYTES = 4 << 20 };

/* Some network file systems have no locks, and a sweep must still run there. */
static bool is_locked_elsewhere(FILE *file)
{
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    return fcntl(fileno(file), F_SETLK, &lock) != 0 && (errno == EACCES || errno == EAGAIN);
}

RunsFile *runs_file_open(const Sweep *sweep, const char *folder, bool for_writing, GError **error)
{
    RunsFile *runs = g_new(RunsFile, 1);
    *runs = (RunsFile){.sweep = sweep,
                       .path = g_build_filename(folder, RUNS_FILE, NULL),
                       .scratch = g_string_new(""),
                       .is_own = strcmp(sweep->version, REBALSIM_VERSION) == 0};
    if (!for_writing || g_mkdir_with_parents(folder, 0777) == 0)
        runs->file = fopen(runs->path, for_writing ? "a+" : "r");
    if (runs->file == NULL && !for_writing && errno == ENOENT)
        refuse(error, "%s: it is missing", runs->path);
    else if (runs->file == NULL)
        fail_with_errno(error, for_writing ? "write" : "read", runs->path);
    else if (for_writing && is_locked_elsewhere(runs->file))
        refuse(error, "%s: another rebalsim is writing there", folder);
    else
        return runs;
    runs_file_close(runs);
    return NULL;
}

void runs_file_close(RunsFile *runs)
{
    if (runs->file != NULL)
        fclose(runs->file);
    g_clear_pointer(&runs->reader, outcome_reader_free);
    g_string_free(runs->scratch, TRUE);
    g_free(runs->line);
    g_free(runs->header);
    g_free(runs->path);
    g_free(runs);
}

static bool blame_line(const RunsFile *runs, GError **error)
{
    g_prefix_error(error, "%s: line %" G_GINT64_FORMAT ": ", runs->path, (gint64)runs->line_number);
    return false;
}

static bool read_whole_line(RunsFile *runs, GError **error)
{
    if (runs->line == NULL)
        runs->line = g_malloc(LIMIT_LINE_BYTES + 1); /* only the pages that are used take memory */
    if (fgets(runs->line, LIMIT_LINE_BYTES + 1, runs->file) == NULL)
        return ferror(runs->file) && fail_with_errno(error, "read", runs->path);
    runs->line_number++;
    const size_t length = strlen(runs->line);
    const char *carriage_return = strchr(runs->line, '\r');
    const bool is_whole = length > 0 && runs->line[length - 1] == '\n';
    if (length == LIMIT_LINE_BYTES && !is_whole)
        refuse(error, "it is longer than the limit of %d MiB", LIMIT_LINE_BYTES >> 20);
    else if (!is_whole && !feof(runs->file))
        refuse(error, "it holds a NUL byte; save the file as UTF-8");
    else if (!is_whole && carriage_return != NULL && carriage_return[1] != '\0')
        refuse(error, "its lines end in CR alone; save the file with LF or CRLF");
    if (*error != NULL)
        return blame_line(runs, error);
    runs->is_torn = !is_whole;
    runs->bytes += is_whole ? (int64_t)length : 0;
    if (g_str_has_suffix(runs->line, "\r\n"))
        g_strlcpy(runs->line + length - 2, "\n", 2);
    return is_whole;
}

/* Editors and spreadsheets add empty rows. */
static bool read_row(RunsFile *runs, GError **error)
{
    while (read_whole_line(runs, error))
        if (runs->line[strspn(runs->line, ", \t")] != '\n')
            return true;
    return false;
}

/* Steps over the cells in `scratch`, which the line must begin with. It returns NULL if the line does not. */
static const char *skip_known_cells(const RunsFile *runs, const char *line, GError **error)
{
    if (g_str_has_prefix(line, runs->scratch->str))
        return line + runs->scratch->len;
    g_autoptr(GString) wanted = g_string_new("");
    g_autoptr(GString) found = g_string_new("");
    int column = 1;
    for (const char *known = runs->scratch->str; known != NULL && *known != '\0'; column++) {
        known = csv_read_trimmed(known, wanted);
        line = csv_read_trimmed(line, found);
        /* Release 1.0.0 saved a secret where the sweep, as it is read, has a stand-in. */
        if (line != NULL && (g_string_equal(wanted, found) || strstr(wanted->str, WITHHELD) != NULL))
            continue;
        if (line == NULL && strpbrk(found->str, ";\t") != NULL)
            refuse(error, "its cells are not separated by commas");
        else if (g_string_equal(wanted, found))
            refuse(error, "it ends after column %d", column);
        else
            refuse(error, "column %d is \"%.40s\" where this sweep has \"%.40s\"", column, found->str,
                   wanted->str);
        return NULL;
    }
    return line;
}

static void append_key_names(GString *row, const Sweep *sweep)
{
    for (guint i = 0; i < sweep->axes->len; i++)
        csv_text(row, sweep_axis(sweep, i)->key);
    csv_text(row, "seed");
}

static int64_t next_run_number(const RunsFile *runs)
{
    return runs->rows * runs->sweep->shard_count + runs->sweep->shard;
}

/* Leaves the keys and the seed of the next row in `scratch`. */
static void begin_row(RunsFile *runs)
{
    const Sweep *sweep = runs->sweep;
    const int64_t number = next_run_number(runs);
    g_string_truncate(runs->scratch, 0);
    for (guint i = 0; i < sweep->axes->len; i++)
        csv_text(runs->scratch, sweep_value(sweep, number / sweep->runs, i));
    csv_number(runs->scratch, (double)(sweep->seed + (uint64_t)(number % sweep->runs)));
}

char *runs_file_header(const Sweep *sweep)
{
    GString *row = g_string_new("");
    append_key_names(row, sweep);
    csv_outcome_header(row);
    sweep_append_number_header(row, sweep);
    csv_end_row(row);
    return g_string_free(row, FALSE);
}

bool runs_file_rewind(RunsFile *runs, GError **error)
{
    rewind(runs->file);
    runs->rows = runs->bytes = runs->line_number = 0;
    g_clear_pointer(&runs->header, g_free);
    g_clear_pointer(&runs->reader, outcome_reader_free);
    if (!read_row(runs, error))
        return *error == NULL;
    runs->header = g_strdup(text_skip_byte_order_mark(runs->line));
    append_key_names(g_string_truncate(runs->scratch, 0), runs->sweep);
    const char *names = skip_known_cells(runs, runs->header, error);
    if (names != NULL)
        runs->reader = outcome_reader_new(names, runs->is_own, error);
    return runs->reader != NULL || blame_line(runs, error);
}

bool runs_file_next(RunsFile *runs, Outcome *outcome, GError **error)
{
    if (runs->reader == NULL || !read_row(runs, error))
        return false;
    begin_row(runs);
    g_autoptr(GError) cause = NULL;
    const char *cells = NULL;
    if (runs->rows++ < sweep_shard_size(runs->sweep))
        cells = skip_known_cells(runs, runs->line, &cause);
    runs->results = cells;
    if (cells != NULL && outcome_reader_parse(runs->reader, cells, outcome, &cause))
        return true;
    refuse(error, "%s. Delete the lines from this one on, and the sweep's command will play what is missing",
           cause != NULL ? cause->message : "the sweep has no more runs");
    return blame_line(runs, error);
}

bool runs_file_check(RunsFile *runs, GError **error)
{
    Outcome outcome;
    bool more = runs_file_rewind(runs, error);
    while (more)
        more = runs_file_next(runs, &outcome, error);
    return *error == NULL;
}

bool runs_file_check_torn_line(RunsFile *runs, const char *header, GError **error)
{
    if (!runs->is_torn || runs->line[strspn(runs->line, ", \t\r")] == '\0')
        return true;
    begin_row(runs);
    const char *expected = runs->header != NULL ? runs->scratch->str : header;
    if (runs->rows < sweep_shard_size(runs->sweep) &&
        (g_str_has_prefix(runs->line, expected) || g_str_has_prefix(expected, runs->line) ||
         (runs->header != NULL && skip_known_cells(runs, runs->line, NULL) != NULL)))
        return true;
    refuse(error, "it is no run of this sweep; delete it, or choose another --out");
    return blame_line(runs, error);
}

bool runs_file_begin_appending(RunsFile *runs, const char *header, GError **error)
{
    if (ftruncate(fileno(runs->file), (off_t)runs->bytes) != 0 || fseeko(runs->file, 0, SEEK_END) != 0)
        return fail_with_errno(error, "write", runs->path);
    if (runs->header == NULL)
        fputs(header, runs->file);
    return runs_file_flush(runs, error);
}

void runs_file_append_copy(RunsFile *runs, const RunsFile *from)
{
    begin_row(runs);
    fputs(g_string_append(runs->scratch, from->results)->str, runs->file);
    runs->rows++;
}

bool runs_file_flush(RunsFile *runs, GError **error)
{
    return (fflush(runs->file) == 0 && !ferror(runs->file)) || fail_with_errno(error, "write", runs->path);
}

bool runs_file_append(RunsFile *runs, const Outcome *outcome, GError **error)
{
    g_assert(runs->rows < sweep_shard_size(runs->sweep));
    begin_row(runs);
    csv_outcome(runs->scratch, outcome);
    sweep_append_numbers(runs->scratch, runs->sweep, next_run_number(runs) / runs->sweep->runs);
    csv_end_row(runs->scratch);
    fputs(runs->scratch->str, runs->file);
    runs->rows++;
    return runs_file_flush(runs, error);
}
