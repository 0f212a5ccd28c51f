#include "study/sweep/shards.h"

#include "engine/failure.h"
#include "study/sweep/manifest.h"

#include <string.h>
#include <sys/resource.h>

static void free_sweep(void *sweep)
{
    if (sweep != NULL)
        sweep_free(sweep);
}

static void close_file(void *runs)
{
    if (runs != NULL)
        runs_file_close(runs);
}

void shards_free(Shards *shards)
{
    g_ptr_array_unref(shards->files);
    g_ptr_array_unref(shards->sweeps);
    free_sweep(shards->whole);
    g_free(shards);
}

/* Every shard is open at once, and macOS starts a process with room for 256 files. */
static void allow_open_files(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < LIMIT_SHARDS + 64) {
        limit.rlim_cur = MIN(limit.rlim_max, LIMIT_SHARDS + 64);
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static bool check_belongs(const Sweep *sweep, const Sweep *reference, GError **error)
{
    const char *difference = manifest_difference(sweep, reference);
    if (difference != NULL)
        return refuse(error, "foreign: it is of a different sweep (%s differs)", difference);
    if (sweep->shard_count != reference->shard_count)
        return refuse(error, "foreign: it is one of %d shards, not of %d", sweep->shard_count,
                      reference->shard_count);
    return strcmp(sweep->version, reference->version) == 0 ||
           refuse(error, "foreign: rebalsim %s played it, and %s the others", sweep->version,
                  reference->version);
}

/* The sweep that most folders hold, by Boyer and Moore's vote, so that the odd one out gets the blame. */
static int commonest(const GPtrArray *sweeps)
{
    int leader = -1;
    for (int i = 0, lead = 0; i < (int)sweeps->len; i++) {
        if (sweeps->pdata[i] == NULL)
            continue;
        if (lead == 0)
            leader = i;
        lead += check_belongs(sweeps->pdata[i], sweeps->pdata[leader], NULL) ? 1 : -1;
    }
    return leader;
}

static bool add_shard(Shards *shards, const Sweep *sweep, const char *folder, GError **error)
{
    void **place = &shards->files->pdata[MIN((guint)sweep->shard, shards->files->len - 1)];
    if (check_belongs(sweep, shards->whole, error) && *place != NULL)
        refuse(error, "shard %d/%d is given twice", sweep->shard, sweep->shard_count);
    if (*error != NULL) {
        g_prefix_error(error, "%s: ", folder);
        return false;
    }
    /* The whole was played for some targets only if every shard was. */
    char ***played_for = &shards->whole->played_for;
    if (*played_for != NULL &&
        (sweep->played_for == NULL ||
         !g_strv_equal((const char *const *)*played_for, (const char *const *)sweep->played_for)))
        g_clear_pointer(played_for, g_strfreev);
    RunsFile *runs = *place = runs_file_open(sweep, folder, false, error);
    if (runs == NULL || !runs_file_check(runs, error))
        return false;
    return (runs->header != NULL && runs->rows == sweep_shard_size(sweep)) ||
           refuse(error, "%s: shard %d/%d is unfinished, with %s of %s runs%s; its command resumes it",
                  folder, sweep->shard, sweep->shard_count, units_count((double)runs->rows).text,
                  units_count((double)sweep_shard_size(sweep)).text,
                  runs->is_torn ? " (a last line without a line break does not count)" : "");
}

static void note_problem(GString *problems, GError **problem)
{
    if (*problem != NULL)
        g_string_append_printf(problems, "\n  %s", (*problem)->message);
    g_clear_error(problem);
}

static void note_gaps(GString *problems, const GPtrArray *files)
{
    const RunsFile *first = NULL;
    g_autoptr(GString) missing = g_string_new("");
    for (guint i = 0; i < files->len; i++) {
        const RunsFile *runs = files->pdata[i];
        if (runs == NULL)
            g_string_append_printf(missing, "%s%u/%u", missing->len > 0 ? ", " : "", i, files->len);
        else if (runs->header != NULL && first == NULL)
            first = runs;
        else if (runs->header != NULL && strcmp(runs->header, first->header) != 0)
            g_string_append_printf(problems, "\n  %s: its columns are not those of %s", runs->path,
                                   first->path);
    }
    if (missing->len > 0)
        g_string_append_printf(problems, "\n  missing: shard %s", missing->str);
}

Shards *shards_open(char *const *folders, GError **error)
{
    Shards *shards = g_new(Shards, 1);
    g_autoptr(GString) problems = g_string_new("");
    GError *problem = NULL;
    *shards = (Shards){NULL, g_ptr_array_new_with_free_func(free_sweep),
                       g_ptr_array_new_with_free_func(close_file)};
    allow_open_files();
    for (char *const *folder = folders; *folder != NULL; folder++) {
        g_ptr_array_add(shards->sweeps, manifest_read(*folder, &problem));
        note_problem(problems, &problem);
    }
    const int reference = commonest(shards->sweeps);
    shards->whole = reference >= 0 ? manifest_read(folders[reference], &problem) : NULL;
    note_problem(problems, &problem);
    if (shards->whole != NULL) {
        g_ptr_array_set_size(shards->files, shards->whole->shard_count);
        for (guint i = 0; i < shards->sweeps->len; i++)
            if (shards->sweeps->pdata[i] != NULL &&
                !add_shard(shards, shards->sweeps->pdata[i], folders[i], &problem))
                note_problem(problems, &problem);
        note_gaps(problems, shards->files);
        shards->whole->shard = 0;
        shards->whole->shard_count = 1;
    }
    if (problems->len == 0)
        return shards;
    shards_free(shards);
    refuse(error, "these folders do not make one whole sweep:%s", problems->str);
    return NULL;
}

static RunsFile *file_of_run(const Shards *shards, int64_t number)
{
    const RunsFile *first = shards->files->pdata[0];
    return shards->files->pdata[number % first->sweep->shard_count];
}

bool shards_read(Shards *shards, OutcomeSink sink, void *context, GError **error)
{
    for (guint i = 0; i < shards->files->len; i++)
        if (!runs_file_rewind(shards->files->pdata[i], error))
            return false;
    const int64_t size = sweep_shard_size(shards->whole);
    for (int64_t number = 0; number < size; number++) {
        RunsFile *runs = file_of_run(shards, number);
        Outcome outcome;
        if (!runs_file_next(runs, &outcome, error))
            return *error == NULL && refuse(error, "%s: it changed while it was read", runs->path);
        sink(context, number, &outcome);
    }
    return true;
}

typedef struct RowCopier {
    const Shards *shards;
    RunsFile *into;
} RowCopier;

/* The results are copied as text, so that columns which this release does not know survive. */
static void copy_row(void *context, int64_t number, const Outcome *outcome)
{
    const RowCopier *copy = context;
    const RunsFile *from = file_of_run(copy->shards, number);
    (void)outcome;
    if (number == copy->into->rows)
        runs_file_append_copy(copy->into, from);
}

const char *shards_header(const Shards *shards)
{
    return ((const RunsFile *)shards->files->pdata[0])->header;
}

bool shards_merge_into(Shards *shards, RunsFile *into, GError **error)
{
    return shards_read(shards, copy_row, &(RowCopier){shards, into}, error) && runs_file_flush(into, error);
}
