#include "study/check/folder/folder.h"

#include "engine/failure.h"
#include "engine/text.h"
#include "study/check/folder/team.h"

#include <glib/gstdio.h>
#include <string.h>

static void folder_row_free(void *memory)
{
    FolderRow *row = memory;
    for (guint i = 0; i < row->accepted->len; i++)
        finding_free(g_array_index(row->accepted, AcceptedFinding, i).finding);
    g_array_unref(row->accepted);
    g_clear_pointer(&row->check, check_free);
    g_clear_pointer(&row->document, document_free);
    g_free(row->failure);
    g_free(row);
}

static FolderRow *folder_row_new(const FolderCheck *folder, const FoundService *service)
{
    const FolderOptions *options = folder->options;
    FolderRow *row = g_new(FolderRow, 1);
    *row = (FolderRow){.service = service,
                       .options = options->check,
                       .failure = g_strdup(service->failure),
                       .accepted = g_array_new(FALSE, FALSE, sizeof(AcceptedFinding))};
    if (service->import == NULL)
        return row;
    row->options.import = service->import;
    row->document = import_document(service->import);
    g_free(row->document->origin);
    row->document->origin = g_strdup(service->name);
    g_autoptr(GError) error = NULL;
    if (!team_apply_sets(folder->tree, service->name, row->document, &error))
        row->failure = g_strdup(error->message);
    return row;
}

/* The command line wins over the team's file, and its paths lead from the user's own folder. */
static void adjust_rows(const FolderCheck *folder)
{
    const FolderOptions *options = folder->options;
    for (guint i = 0; i < folder->rows->len; i++) {
        FolderRow *row = folder->rows->pdata[i];
        g_autoptr(GError) error = NULL;
        if (row->failure == NULL && !options->adjust(options->context, row->document, &error))
            row->failure = g_strdup(error->message);
    }
}

/* A value that only the scenario's reader refuses may be one that the team has set. */
static char *describe_refusal(const FileTree *tree, const FolderRow *row, const GError *error)
{
    const char *path = error->domain == BAD_INPUT ? failure_of(error)->path : NULL;
    const TeamValue *value =
        path != NULL ? service_team_value(tree, row->service->name, text_last_part(path, '/')) : NULL;
    return value != NULL ? g_strdup_printf("%s:%d: %s", tree->team->path, value->line, error->message)
                         : g_strdup(error->message);
}

static void add_doubt(const FolderRow *row)
{
    GPtrArray *findings = row->check->findings;
    Finding *finding = finding_about_file("unpaired-manifest", SEVERITY_WARNING, row->service->doubted_file,
                                          0, g_strdup(row->service->doubt));
    guint place = 0;
    while (place < findings->len && ((Finding *)findings->pdata[place])->severity >= finding->severity)
        place++;
    if (!check_ignores(row->check, finding)) {
        g_ptr_array_insert(findings, (int)place, finding);
    } else {
        row->check->ignored++;
        finding_free(finding);
    }
}

typedef struct RowWork {
    const FileTree *tree;
    GAsyncQueue *done;
} RowWork;

static void check_row(void *item, void *context)
{
    FolderRow *row = item;
    const RowWork *work = context;
    g_autoptr(GError) error = NULL;
    if (row->failure == NULL)
        row->check = check_run(row->document, &row->options, &error);
    if (error != NULL)
        row->failure = describe_refusal(work->tree, row, error);
    if (row->check != NULL) {
        /* Each profile that matters has a row of its own. */
        for (const Finding *note = NULL; (note = check_finding(row->check, "inactive-profile")) != NULL;)
            g_ptr_array_remove(row->check->findings, (void *)note);
        /* A team that states the pods has answered the doubt. */
        if (row->service->doubt != NULL &&
            service_team_value(work->tree, row->service->name, "count") == NULL)
            add_doubt(row);
        team_judge_row(work->tree, row);
    }
    g_async_queue_push(work->done, row);
}

static void check_rows(FolderCheck *folder)
{
    const FolderOptions *options = folder->options;
    const GPtrArray *rows = folder->rows;
    g_autoptr(GAsyncQueue) done = g_async_queue_new();
    g_autoptr(GHashTable) ended = g_hash_table_new(NULL, NULL);
    RowWork work = {folder->tree, done};
    GThreadPool *pool = g_thread_pool_new(check_row, &work, options->jobs, FALSE, NULL);
    for (guint i = 0; i < rows->len; i++)
        g_thread_pool_push(pool, rows->pdata[i], NULL);
    for (guint i = 0; i < rows->len; i++) {
        while (!g_hash_table_contains(ended, rows->pdata[i]))
            g_hash_table_add(ended, g_async_queue_pop(done));
        options->progress(options->context, rows->pdata[i], i + 1, rows->len);
    }
    g_thread_pool_free(pool, FALSE, TRUE);
}

enum { BADNESS_LEVELS = 5 };

/* A service that is not checked comes first. A grave verdict that rests on a guess comes after the errors. */
static void measure_badness(const FolderRow *row, int badness[BADNESS_LEVELS])
{
    static const int level_of[SEVERITY_COUNT] = {
        [SEVERITY_ERROR] = 1, [SEVERITY_WARNING] = 3, [SEVERITY_NOTE] = 4};
    badness[0] = row->check == NULL;
    if (row->check == NULL)
        return;
    const DrillRun *own = check_drill(row->check, AS_WRITTEN);
    badness[2] = own != NULL && verdict_is_grave(own->result->verdict.code);
    for (guint i = 0; i < row->check->findings->len; i++)
        badness[level_of[((Finding *)row->check->findings->pdata[i])->severity]]++;
}

static int by_name(const void *a, const void *b)
{
    return strcmp((*(FolderRow *const *)a)->service->name, (*(FolderRow *const *)b)->service->name);
}

static int worst_first(const void *a, const void *b)
{
    int one[BADNESS_LEVELS] = {0};
    int other[BADNESS_LEVELS] = {0};
    measure_badness(*(FolderRow *const *)a, one);
    measure_badness(*(FolderRow *const *)b, other);
    for (int i = 0; i < BADNESS_LEVELS; i++)
        if (one[i] != other[i])
            return other[i] - one[i];
    return by_name(a, b);
}

bool folder_row_passes(const FolderCheck *folder, const FolderRow *row)
{
    return row->check != NULL && check_passes(row->check, folder->options->fail_on);
}

static bool make_rows(FolderCheck *folder, GError **error)
{
    Nearest nearest = {.typed = folder->options->only};
    for (guint i = 0; i < folder->services->len; i++) {
        const FoundService *service = folder->services->pdata[i];
        if (nearest.typed == NULL || service_name_matches(nearest.typed, service->name))
            g_ptr_array_add(folder->rows, folder_row_new(folder, service));
        else
            nearest_offer(&nearest, service->name);
    }
    g_ptr_array_sort(folder->rows, by_name);
    return folder->rows->len > 0 || folder->services->len == 0 || refuse_unknown(error, "service", &nearest);
}

/* The paths that are shown lead from the root, and files that others name are opened by those paths. */
static bool read_from_root(FolderCheck *folder, GError **error)
{
    g_autofree char *here = g_get_current_dir();
    if (g_chdir(folder->tree->root) != 0)
        return fail_with_errno(error, "enter", folder->tree->root);
    folder->services = services_find(folder->tree, &folder->options->import, error);
    const bool is_read = folder->services != NULL && make_rows(folder, error);
    if (g_chdir(here) != 0 && is_read)
        return fail_with_errno(error, "return to", here);
    return is_read;
}

FolderCheck *folder_check_run(const char *folder, const FolderOptions *options, GError **error)
{
    g_autoptr(FileTree) tree = file_tree_open(folder, error);
    if (tree == NULL || !team_check_ids(tree->team, error))
        return NULL;
    g_autoptr(FolderCheck) check = g_new(FolderCheck, 1);
    *check = (FolderCheck){.options = options,
                           .tree = g_steal_pointer(&tree),
                           .rows = g_ptr_array_new_with_free_func(folder_row_free),
                           .findings = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free)};
    if (!read_from_root(check, error))
        return NULL;
    adjust_rows(check);
    check_rows(check);
    g_ptr_array_sort(check->rows, worst_first);
    team_report_stale(check);
    check->passes = check->rows->len > 0;
    for (guint i = 0; i < check->rows->len; i++) {
        check->unchecked += ((FolderRow *)check->rows->pdata[i])->check == NULL;
        check->passes &= folder_row_passes(check, check->rows->pdata[i]);
    }
    for (guint i = 0; i < check->findings->len; i++)
        check->passes &= ((Finding *)check->findings->pdata[i])->severity < options->fail_on;
    return g_steal_pointer(&check);
}

void folder_check_free(FolderCheck *folder)
{
    g_ptr_array_unref(folder->findings);
    g_ptr_array_unref(folder->rows);
    g_clear_pointer(&folder->services, g_ptr_array_unref);
    file_tree_free(folder->tree);
    g_free(folder);
}
