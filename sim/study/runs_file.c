#include "study/runs_file.h"

#include "engine/failure.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool fail(const RunsFile *runs, const char *action, GError **error)
{
    const int code = errno;
    g_set_error(error, G_FILE_ERROR, (int)g_file_error_from_errno(code), "cannot %s %s: %s", action,
                runs->path, g_strerror(code));
    return false;
}

/* Some network file systems have no locks, and a sweep must still run there. */
static bool is_locked_elsewhere(FILE *file)
{
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    return fcntl(fileno(file), F_SETLK, &lock) != 0 && (errno == EACCES || errno == EAGAIN);
}

RunsFile *runs_file_open(const Sweep *sweep, const char *folder, bool for_writing, GError **error)
{
    RunsFile *runs = g_new(RunsFile, 1);
    *runs = (RunsFile){
        .sweep = sweep, .path = g_build_filename(folder, RUNS_FILE, NULL), .scratch = g_string_new("")};
    if (!for_writing || g_mkdir_with_parents(folder, 0777) == 0)
        runs->file = fopen(runs->path, for_writing ? "a+" : "r");
    if (runs->file == NULL && !for_writing && errno == ENOENT)
        refuse(error, "%s: it is missing", runs->path);
    else if (runs->file == NULL)
        fail(runs, for_writing ? "write" : "read", error);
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
    free(runs->line);
    g_free(runs->header);
    g_free(runs->path);
    g_free(runs);
}

static bool read_whole_line(RunsFile *runs, GError **error)
{
    const ssize_t length = getline(&runs->line, &runs->line_capacity, runs->file);
    if (length < 0 && ferror(runs->file))
        return fail(runs, "read", error);
    if (length <= 0 || runs->line[length - 1] != '\n')
        return false;
    runs->bytes += length;
    return true;
}

static void append_key_names(GString *row, const Sweep *sweep)
{
    for (guint i = 0; i < sweep->axes->len; i++)
        csv_text(row, sweep_axis(sweep, i)->key);
    csv_text(row, "seed");
}

/* Leaves the keys and the seed of the next row in `scratch`. */
static void begin_row(RunsFile *runs)
{
    const Sweep *sweep = runs->sweep;
    const int64_t number = runs->rows * sweep->shard_count + sweep->shard;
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
    csv_end_row(row);
    return g_string_free(row, FALSE);
}

bool runs_file_rewind(RunsFile *runs, GError **error)
{
    rewind(runs->file);
    runs->rows = runs->bytes = 0;
    g_clear_pointer(&runs->header, g_free);
    g_clear_pointer(&runs->reader, outcome_reader_free);
    if (!read_whole_line(runs, error))
        return *error == NULL;
    runs->header = g_strdup(runs->line);
    append_key_names(g_string_truncate(runs->scratch, 0), runs->sweep);
    if (g_str_has_prefix(runs->header, runs->scratch->str))
        runs->reader = outcome_reader_new(runs->header + runs->scratch->len);
    return runs->reader != NULL || refuse(error, "%s: line 1: these are not the sweep's columns", runs->path);
}

bool runs_file_next(RunsFile *runs, Outcome *outcome, GError **error)
{
    if (runs->reader == NULL || !read_whole_line(runs, error))
        return false;
    begin_row(runs);
    if (runs->rows++ < sweep_shard_size(runs->sweep) && g_str_has_prefix(runs->line, runs->scratch->str) &&
        outcome_reader_parse(runs->reader, runs->line + runs->scratch->len, outcome))
        return true;
    return refuse(error,
                  "%s: line %" G_GINT64_FORMAT
                  ": this is not the run that belongs here. Delete the lines from "
                  "this one on, and the sweep's command will play them again",
                  runs->path, (gint64)runs->rows + 1);
}

bool runs_file_check(RunsFile *runs, GError **error)
{
    Outcome outcome;
    bool more = runs_file_rewind(runs, error);
    while (more)
        more = runs_file_next(runs, &outcome, error);
    return *error == NULL;
}

bool runs_file_begin_appending(RunsFile *runs, const char *header, GError **error)
{
    if (ftruncate(fileno(runs->file), (off_t)runs->bytes) != 0 || fseeko(runs->file, 0, SEEK_END) != 0)
        return fail(runs, "write", error);
    if (runs->header == NULL)
        fputs(header, runs->file);
    return runs_file_flush(runs, error);
}

void runs_file_append_line(RunsFile *runs, const char *line)
{
    fputs(line, runs->file);
    runs->rows++;
}

bool runs_file_flush(RunsFile *runs, GError **error)
{
    return (fflush(runs->file) == 0 && !ferror(runs->file)) || fail(runs, "write", error);
}

bool runs_file_append(RunsFile *runs, const Outcome *outcome, GError **error)
{
    begin_row(runs);
    csv_outcome(runs->scratch, outcome);
    csv_end_row(runs->scratch);
    runs_file_append_line(runs, runs->scratch->str);
    return runs_file_flush(runs, error);
}
