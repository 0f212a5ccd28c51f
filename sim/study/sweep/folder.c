#include "study/sweep/folder.h"

#include "engine/failure.h"
#include "study/sweep/manifest.h"

#include <string.h>

/* The sweep that the folder holds, which must be this one. */
static Sweep *read_same_sweep(const Sweep *sweep, const char *folder, GError **error)
{
    g_autoptr(Sweep) held = manifest_read(folder, error);
    if (held == NULL)
        return NULL;
    const char *difference = manifest_difference(sweep, held);
    if (difference == NULL && (sweep->shard != held->shard || sweep->shard_count != held->shard_count))
        difference = "--shard";
    if (difference == NULL)
        return g_steal_pointer(&held);
    refuse(error, "%s: it holds a different sweep (%s differs); choose another --out", folder, difference);
    return NULL;
}

RunsFile *folder_claim(Sweep *sweep, const char *folder, const char *header, GError **error)
{
    g_autoptr(Sweep) held = read_same_sweep(sweep, folder, error);
    g_autoptr(RunsFile) runs = held != NULL ? runs_file_open(sweep, folder, true, error) : NULL;
    if (runs == NULL)
        return NULL;
    const bool is_same_version = strcmp(held->version, sweep->version) == 0;
    runs->is_own = runs->is_own && is_same_version;
    if (!runs_file_check(runs, error) || !runs_file_check_torn_line(runs, header, error))
        return NULL;
    if (runs->header == NULL)
        return g_steal_pointer(&runs);
    if ((!is_same_version || strcmp(runs->header, header) != 0) && runs->rows < sweep_shard_size(sweep)) {
        refuse(
            error,
            "%s: rebalsim %s began this sweep, and the results or columns of %s may differ. Finish it with "
            "the program that began it, or start again with another --out",
            folder, held->version, sweep->version);
        return NULL;
    }
    g_free(sweep->version);
    g_strfreev(sweep->played_for);
    sweep->version = g_steal_pointer(&held->version);
    sweep->played_for = g_steal_pointer(&held->played_for);
    return g_steal_pointer(&runs);
}

typedef struct Appender {
    RunsFile *runs;
    GError **error;
    bool failed;
} Appender;

static void append_outcome(void *context, int64_t number, const Outcome *outcome)
{
    Appender *appender = context;
    (void)number;
    appender->failed = appender->failed || !runs_file_append(appender->runs, outcome, appender->error);
}

bool folder_complete(RunsFile *runs, const Runner *runner, GError **error)
{
    Appender appender = {runs, error, false};
    sweep_play(runs->sweep, runs->rows, runner, append_outcome, &appender, &appender.failed);
    return !appender.failed;
}
