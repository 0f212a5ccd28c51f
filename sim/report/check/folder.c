#include "report/check/folder.h"

#include "report/check/report.h"
#include "report/page/prose.h"
#include "report/study_report.h"
#include "scenario/assumed.h"

#include <string.h>

/* A line break in a file's name must not start a line of the report. */
static const char *on_one_line(const FolderCheck *folder, const char *text)
{
    g_autoptr(GString) line = g_string_new(text);
    g_string_replace(line, "\n", "\\u000a", 0);
    g_autofree char *valid = g_utf8_make_valid(line->str, -1);
    return file_tree_format(folder->tree, "%s", valid);
}

/* Why the file is left out; NULL if it is used, or has nothing to do with Kafka. */
static const char *reason_skipped(const TreeFile *file)
{
    if (file->is_used || file->skipped != NULL)
        return file->is_used ? NULL : file->skipped;
    if (file->objects != NULL)
        return "no part of a consumer that was found";
    return file->speaks_of_kafka || path_is_framework_settings(file->path) ? "it holds no consumer's settings"
                                                                           : NULL;
}

static int count_other_files(const FileTree *tree)
{
    int count = tree->other_files;
    for (guint i = 0; i < tree->files->len; i++)
        count +=
            !((TreeFile *)tree->files->pdata[i])->is_used && reason_skipped(tree->files->pdata[i]) == NULL;
    return count;
}

static bool has_assumed_traffic(const FolderRow *row)
{
    return row->check != NULL &&
           (document_is_assumed(row->document, "rate") || document_is_assumed(row->document, "processing"));
}

static void append_summary(GString *out, const FolderCheck *folder)
{
    int failing = -folder->unchecked;
    for (guint i = 0; i < folder->rows->len; i++)
        failing += !folder_row_passes(folder, folder->rows->pdata[i]);
    const int passing = (int)folder->rows->len - failing - folder->unchecked;
    if (folder->rows->len == 0) {
        g_string_append(out, "No Kafka consumer was found.\n");
        return;
    }
    g_string_append_printf(out, "%s: ", prose_count(folder->rows->len, "service").text);
    if (folder->unchecked > 0)
        g_string_append_printf(out, "%d not checked, ", folder->unchecked);
    g_string_append_printf(out, "%d failing, %d passing", failing, passing);
    if (folder->findings->len > 0)
        g_string_append_printf(out, "; %s in %s", prose_count(folder->findings->len, "finding").text,
                               on_one_line(folder, folder->tree->team->path));
    g_string_append_c(out, '\n');
}

static void append_table(GString *out, const FolderCheck *folder)
{
    static const char *const HEADINGS[] = {"service", "result", "traffic", "worst finding"};
    g_autoptr(Table) table = table_new(G_N_ELEMENTS(HEADINGS));
    for (size_t i = 0; i < G_N_ELEMENTS(HEADINGS); i++)
        table_cell(table, "%s", HEADINGS[i]);
    for (guint i = 0; i < folder->rows->len; i++) {
        const FolderRow *row = folder->rows->pdata[i];
        table_row(table);
        table_cell(table, "%s", on_one_line(folder, row->service->name));
        if (row->check == NULL) {
            table_cell(table, "NOT CHECKED");
            continue;
        }
        g_autofree char *standing = check_report_standing(row->check);
        g_autofree char *accepted = g_strdup_printf(", %u accepted", row->accepted->len);
        table_cell(table, "%s%s", standing, row->accepted->len > 0 ? accepted : "");
        table_cell(table, "%s", has_assumed_traffic(row) ? "assumed" : "given");
        if (row->check->findings->len > 0)
            table_cell(table, "%s", ((Finding *)row->check->findings->pdata[0])->id);
    }
    table_append_text(out, table);
}

/* A note is told in full only where it fails the check, since fifty services have many. */
static void append_findings_in_brief(GString *out, const FolderCheck *folder, const FolderRow *row)
{
    g_autoptr(GString) notes = g_string_new("");
    g_autoptr(GString) told = g_string_new("");
    for (guint i = 0; i < row->check->findings->len; i++) {
        const Finding *finding = row->check->findings->pdata[i];
        if (finding->severity >= MIN(SEVERITY_WARNING, folder->options->fail_on) ||
            strcmp(finding->id, "slo-missed") == 0)
            finding_append_text(told, finding);
        else if (strstr(notes->str, finding->id) == NULL)
            g_string_append_printf(notes, "%s%s", notes->len > 0 ? ", " : "", finding->id);
    }
    if (notes->len > 0)
        prose_wrap(out, "  notes    ", notes->str);
    g_string_append(out, told->str);
}

static void append_service(GString *out, const FolderCheck *folder, const FolderRow *row)
{
    const GPtrArray *paths = row->service->paths;
    g_string_append_printf(out, "== %s\n", on_one_line(folder, row->service->name));
    for (guint i = 0; i < paths->len; i++)
        g_string_append_printf(out, "  %-8s %s\n", i == 0 ? "files" : "",
                               on_one_line(folder, paths->pdata[i]));
    for (guint i = 0; i < row->accepted->len; i++) {
        const AcceptedFinding *accepted = &g_array_index(row->accepted, AcceptedFinding, i);
        g_autofree char *text = g_strdup_printf("%s: %s", accepted->finding->id, accepted->entry->reason);
        prose_wrap(out, "  accepted ", g_strdelimit(text, "\n", ' '));
    }
    if (row->check == NULL) {
        g_string_append_printf(out, "\nNOT CHECKED: %s\n", on_one_line(folder, row->failure));
    } else if (folder->options->only != NULL) {
        g_autofree char *whole = check_report_text(row->check);
        g_string_append_printf(out, "\n%s", whole);
    } else {
        append_findings_in_brief(out, folder, row);
    }
    g_string_append_c(out, '\n');
}

static void append_skipped(GString *out, const FolderCheck *folder)
{
    g_autoptr(GPtrArray) reasons = g_ptr_array_new();
    g_autoptr(GHashTable) lists = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < folder->tree->files->len; i++) {
        const TreeFile *file = folder->tree->files->pdata[i];
        const char *reason = reason_skipped(file);
        if (reason == NULL)
            continue;
        if (!g_hash_table_contains(lists, reason)) {
            g_hash_table_insert(lists, (void *)reason, g_string_new(""));
            g_ptr_array_add(reasons, (void *)reason);
        }
        g_string_append_printf(g_hash_table_lookup(lists, reason), "    %s\n",
                               on_one_line(folder, file->path));
    }
    g_string_append(out, "== Skipped\n");
    for (guint i = 0; i < reasons->len; i++) {
        g_autoptr(GString) list = g_hash_table_lookup(lists, reasons->pdata[i]);
        prose_wrap(out, "  ", on_one_line(folder, reasons->pdata[i]));
        g_string_append(out, list->str);
    }
    g_string_append_printf(out, "  %s with no Kafka settings\n",
                           prose_count(count_other_files(folder->tree), "other file").text);
}

static void append_hints(GString *out, const FolderCheck *folder)
{
    bool is_assumed = false;
    for (guint i = 0; i < folder->rows->len; i++)
        is_assumed |= has_assumed_traffic(folder->rows->pdata[i]);
    if (is_assumed)
        g_string_append(out, "A finding that rests on assumed traffic is never an error. Give the real "
                             "traffic in " TEAM_FILE_NAME
                             ",\nas in `services: {NAME: {set: {rate: 800, processing: 20ms}}}`.\n");
    if (folder->rows->len > 0)
        g_string_append(out, "--service NAME shows all of one service's notes, drills and margins.\n");
}

char *folder_report_text(const FolderCheck *folder)
{
    GString *out = g_string_new("");
    append_summary(out, folder);
    if (folder->rows->len > 0)
        append_table(out, folder);
    for (guint i = 0; i < folder->rows->len; i++)
        append_service(out, folder, folder->rows->pdata[i]);
    if (folder->findings->len > 0) {
        g_string_append_printf(out, "== %s\n", on_one_line(folder, folder->tree->team->path));
        for (guint i = 0; i < folder->findings->len; i++)
            finding_append_text(out, folder->findings->pdata[i]);
        g_string_append_c(out, '\n');
    }
    if (folder->options->only == NULL) {
        append_skipped(out, folder);
        g_string_append(out, folder->rows->len > 0 ? "\n" : "");
        append_hints(out, folder);
    }
    return g_string_free(out, FALSE);
}

static void add_folder_finding(cJSON *findings, cJSON *finding, const char *service)
{
    json_add_text(finding, "service", service);
    cJSON_AddItemToArray(findings, finding);
}

static cJSON *service_json(const FolderCheck *folder, const FolderRow *row)
{
    cJSON *json = cJSON_CreateObject();
    json_add_text(json, "name", row->service->name);
    cJSON *files = cJSON_AddArrayToObject(json, "files");
    for (guint i = 0; i < row->service->paths->len; i++) {
        g_autofree char *path = g_utf8_make_valid(row->service->paths->pdata[i], -1);
        cJSON_AddItemToArray(files, cJSON_CreateString(path));
    }
    json_add_text(json, "error", row->failure);
    if (row->check == NULL) {
        cJSON_AddFalseToObject(json, "passes");
        cJSON_AddArrayToObject(json, "findings");
    } else {
        g_autoptr(cJSON) own = check_report_json(row->check, folder_row_passes(folder, row));
        for (const cJSON *member = own->child; member != NULL; member = member->next)
            if (strcmp(member->string, "format") != 0)
                json_set(json, member->string, cJSON_Duplicate(member, true));
    }
    cJSON *list = cJSON_AddArrayToObject(json, "accepted");
    for (guint i = 0; i < row->accepted->len; i++) {
        const AcceptedFinding *accepted = &g_array_index(row->accepted, AcceptedFinding, i);
        cJSON *finding = finding_json(row->check, accepted->finding);
        json_add_text(finding, "reason", accepted->entry->reason);
        cJSON_AddItemToArray(list, finding);
    }
    return json;
}

cJSON *folder_report_json(const FolderCheck *folder)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "format", STUDY_FORMAT);
    cJSON_AddBoolToObject(json, "passes", folder->passes);
    cJSON *services = cJSON_AddArrayToObject(json, "services");
    cJSON *findings = cJSON_AddArrayToObject(json, "findings");
    for (guint i = 0; i < folder->rows->len; i++) {
        const FolderRow *row = folder->rows->pdata[i];
        cJSON_AddItemToArray(services, service_json(folder, row));
        for (guint j = 0; row->check != NULL && j < row->check->findings->len; j++)
            add_folder_finding(findings, finding_json(row->check, row->check->findings->pdata[j]),
                               row->service->name);
    }
    for (guint i = 0; i < folder->findings->len; i++)
        add_folder_finding(findings, finding_json(NULL, folder->findings->pdata[i]), NULL);
    cJSON *skipped = cJSON_AddArrayToObject(json, "skipped");
    for (guint i = 0; i < folder->tree->files->len; i++) {
        const TreeFile *file = folder->tree->files->pdata[i];
        if (reason_skipped(file) == NULL)
            continue;
        cJSON *item = cJSON_CreateObject();
        json_add_text(item, "path", file->path);
        json_add_text(item, "reason", reason_skipped(file));
        cJSON_AddItemToArray(skipped, item);
    }
    cJSON_AddNumberToObject(json, "other_files", count_other_files(folder->tree));
    return json;
}
