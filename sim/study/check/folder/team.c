#include "study/check/folder/team.h"

#include "engine/failure.h"
#include "engine/text.h"
#include "import/repository/paths.h"
#include "scenario/override/derive.h"
#include "study/check/finding_kinds.h"
#include "study/flags/secrets.h"

#include <stdlib.h>
#include <string.h>

Finding *finding_about_file(const char *id, Severity severity, const char *file, int line, char *evidence)
{
    Finding *finding = finding_new(id, severity);
    finding->setting = g_path_get_basename(file);
    finding->file = g_strdup(file);
    finding->line = line;
    finding->evidence = evidence;
    finding->is_advice = finding->is_about_files = true;
    g_ptr_array_add(finding->fix, g_strdup(finding_kind(id)->advice));
    return finding;
}

bool team_check_ids(const TeamFile *team, GError **error)
{
    for (guint i = 0; team != NULL && i < team->accepted->len; i++) {
        const Acceptance *entry = &g_array_index(team->accepted, Acceptance, i);
        if (!finding_kind_require(entry->id, error)) {
            g_prefix_error(error, "%s:%d: ", team->path, entry->line);
            return false;
        }
    }
    return true;
}

/* The team's file comes with the code that is checked, so it must not reach the machine's other files. */
static bool check_rate_files(const FileTree *tree, const Document *document, GError **error)
{
    g_auto(GStrv) names = document_rate_files(document);
    for (char **name = names; *name != NULL; name++) {
        g_autofree char *path = path_resolve(tree->team->folder, *name);
        g_autofree char *whole =
            path != NULL ? g_build_filename(tree->root, tree->team->folder, *name, NULL) : NULL;
        g_autofree char *real = whole != NULL ? realpath(whole, NULL) : NULL;
        if (real == NULL || !path_is_within(real, tree->root) || !g_file_test(real, G_FILE_TEST_IS_REGULAR))
            return refuse(error, "a CSV of rates must be a file inside the repository");
    }
    return true;
}

static bool apply_team_value(const FileTree *tree, const TeamValue *value, Document *document, GError **error)
{
    g_auto(GStrv) sets = g_strdupv((char *[]){(char *)value->text, NULL});
    if (!flags_withhold_secrets((AssigningFlags){.sets = sets}, error))
        return false;
    g_autoptr(Override) override = override_parse(sets[0], error);
    return override != NULL && override_apply(override, document, error) &&
           check_rate_files(tree, document, error);
}

bool team_apply_sets(const FileTree *tree, const char *name, Document *document, GError **error)
{
    g_autoptr(GPtrArray) entries = team_file_entries(tree->team, name);
    for (guint i = 0; i < entries->len; i++) {
        const GArray *sets = ((TeamService *)entries->pdata[i])->sets;
        for (guint j = 0; j < sets->len; j++)
            if (!apply_team_value(tree, &g_array_index(sets, TeamValue, j), document, error)) {
                g_prefix_error(error, "%s:%d: ", tree->team->path, g_array_index(sets, TeamValue, j).line);
                return false;
            }
    }
    if (entries->len == 0)
        return true;
    /* A CSV of rates is read from beside the document's origin, and this one belongs beside the team's file.
     */
    g_autofree char *own = g_steal_pointer(&document->origin);
    document->origin = g_strdup(tree->team->path);
    const bool is_read = document_inline_rates(document, error);
    g_free(document->origin);
    document->origin = g_steal_pointer(&own);
    return is_read;
}

static bool is_for_service(const Acceptance *entry, const char *name)
{
    return entry->service == NULL || service_name_matches(entry->service, name);
}

static bool accepts(const Acceptance *entry, const char *name, const Finding *finding)
{
    return strcmp(entry->id, finding->id) == 0 && is_for_service(entry, name) &&
           (entry->setting == NULL || strcmp(entry->setting, finding->setting) == 0);
}

static const Acceptance *acceptance_of(const TeamFile *team, const char *name, const Finding *finding)
{
    for (guint i = 0; i < team->accepted->len; i++)
        if (accepts(&g_array_index(team->accepted, Acceptance, i), name, finding))
            return &g_array_index(team->accepted, Acceptance, i);
    return NULL;
}

void team_judge_row(const FileTree *tree, FolderRow *row)
{
    GPtrArray *findings = row->check->findings;
    for (guint i = tree->team != NULL ? findings->len : 0; i > 0; i--) {
        Finding *finding = findings->pdata[i - 1];
        const TeamValue *value = service_team_value(tree, row->service->name, finding->setting);
        if (value != NULL && g_strcmp0(finding->file, "--set") == 0) {
            g_free(finding->file);
            finding->file = g_strdup(tree->team->path);
            finding->line = value->line;
        }
        const AcceptedFinding accepted = {finding, acceptance_of(tree->team, row->service->name, finding)};
        if (accepted.entry != NULL) {
            g_array_prepend_val(row->accepted, accepted);
            g_ptr_array_steal_index(findings, i - 1);
        }
    }
}

static void report_stale(FolderCheck *folder, Severity severity, int line, char *evidence)
{
    g_ptr_array_add(folder->findings,
                    finding_about_file("stale-entry", severity, folder->tree->team->path, line, evidence));
}

/* Returns whether the pattern names a service, and reports it if not. */
static bool check_pattern(FolderCheck *folder, const char *pattern, int line, Severity severity)
{
    Nearest nearest = {.typed = pattern};
    for (guint i = 0; i < folder->rows->len; i++) {
        const char *name = ((FolderRow *)folder->rows->pdata[i])->service->name;
        if (service_name_matches(pattern, name))
            return true;
        nearest_offer(&nearest, name);
    }
    g_autofree char *hint =
        nearest.name != NULL ? g_strdup_printf(" The nearest is %s.", nearest.name) : g_strdup("");
    report_stale(
        folder, severity, line,
        g_strdup_printf("No service is called %.100s, so this entry has no effect.%s", pattern, hint));
    return false;
}

/* An entry is given the benefit of the doubt where its finding could not have shown. */
static bool may_be_needed(const FolderCheck *folder, const Acceptance *entry)
{
    char **ignored = folder->options->check.ignored;
    bool is_needed = ignored != NULL && g_strv_contains((const char *const *)ignored, entry->id);
    for (guint i = 0; i < folder->rows->len; i++) {
        const FolderRow *row = folder->rows->pdata[i];
        is_needed |= row->check == NULL && is_for_service(entry, row->service->name);
        for (guint j = 0; j < row->accepted->len; j++)
            is_needed |=
                accepts(entry, row->service->name, g_array_index(row->accepted, AcceptedFinding, j).finding);
    }
    return is_needed;
}

static void report_unmatched_paths(FolderCheck *folder, const GArray *patterns)
{
    for (guint i = 0; i < patterns->len; i++)
        if (!g_array_index(patterns, TeamValue, i).is_matched)
            report_stale(folder, SEVERITY_NOTE, g_array_index(patterns, TeamValue, i).line,
                         g_strdup("The search met no path that matches this one."));
}

void team_report_stale(FolderCheck *folder)
{
    const TeamFile *team = folder->tree->team;
    char **ignored = folder->options->check.ignored;
    if (team == NULL || folder->options->only != NULL || strcmp(team->folder, folder->tree->scope) != 0 ||
        (ignored != NULL && g_strv_contains((const char *const *)ignored, "stale-entry")))
        return;
    /* A service whose traffic is not applied gets warnings where it should get errors, so this one is grave.
     */
    for (guint i = 0; i < team->services->len; i++) {
        const TeamService *entry = &g_array_index(team->services, TeamService, i);
        check_pattern(folder, entry->pattern, entry->line, SEVERITY_ERROR);
    }
    for (guint i = 0; i < team->accepted->len; i++) {
        const Acceptance *entry = &g_array_index(team->accepted, Acceptance, i);
        if ((entry->service == NULL ||
             check_pattern(folder, entry->service, entry->line, SEVERITY_WARNING)) &&
            !may_be_needed(folder, entry))
            report_stale(folder, SEVERITY_WARNING, entry->line,
                         g_strdup_printf("This entry accepts %s, and there is no such finding%s.", entry->id,
                                         entry->setting != NULL ? " about that setting" : ""));
    }
    report_unmatched_paths(folder, team->excluded);
    report_unmatched_paths(folder, team->included);
}
