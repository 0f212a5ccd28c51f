#include "report/check/sarif.h"

#include "report/check/report.h"
#include "study/check/finding_kinds.h"
#include "study/check/places.h"

#include <string.h>

#define SARIF_SCHEMA                                                                                         \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

typedef struct Sarif {
    cJSON *document;
    cJSON *rules;
    cJSON *results;
} Sarif;

static cJSON *append_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

/* In a message, braces mark an argument and [TEXT](TARGET) is a link. */
static void add_message(cJSON *object, const char *key, const char *text)
{
    g_autoptr(GString) plain = g_string_new(text);
    g_string_replace(plain, "{", "{{", 0);
    g_string_replace(plain, "}", "}}", 0);
    g_string_replace(plain, "](", "] (", 0);
    json_add_text(cJSON_AddObjectToObject(object, key), "text", plain->str);
}

static Sarif sarif_begin(bool is_complete)
{
    cJSON *document = cJSON_CreateObject();
    json_add_text(document, "$schema", SARIF_SCHEMA);
    json_add_text(document, "version", "2.1.0");
    cJSON *run = append_object(cJSON_AddArrayToObject(document, "runs"));
    cJSON *driver = cJSON_AddObjectToObject(cJSON_AddObjectToObject(run, "tool"), "driver");
    json_add_text(driver, "name", "rebalsim");
    json_add_text(driver, "version", REBALSIM_VERSION);
    cJSON_AddBoolToObject(append_object(cJSON_AddArrayToObject(run, "invocations")), "executionSuccessful",
                          is_complete);
    cJSON *rules = cJSON_AddArrayToObject(driver, "rules");
    return (Sarif){document, rules, cJSON_AddArrayToObject(run, "results")};
}

/* Adds the rule if it is new. */
static int index_of_rule(const Sarif *sarif, const char *id)
{
    int index = 0;
    for (const cJSON *rule = sarif->rules->child; rule != NULL; rule = rule->next, index++)
        if (strcmp(json_get(rule, "id")->valuestring, id) == 0)
            return index;
    cJSON *rule = append_object(sarif->rules);
    g_autofree char *title = g_strdelimit(g_strdup(id), "-", ' ');
    title[0] = g_ascii_toupper(title[0]);
    json_add_text(rule, "id", id);
    add_message(rule, "shortDescription", title);
    if (finding_kind(id) != NULL) {
        g_autofree char *help = evidence_of_message(finding_kind(id)->advice);
        add_message(rule, "help", help);
    }
    return index;
}

/* `place.file` leads from the repository's root, is absolute, or is NULL. `service` may be NULL. */
static cJSON *add_result(const Sarif *sarif, const char *id, Severity severity, const char *text,
                         Origin place, const char *service)
{
    cJSON *result = append_object(sarif->results);
    g_autofree char *message = service != NULL ? g_strdup_printf("%s: %s", service, text) : g_strdup(text);
    json_add_text(result, "ruleId", id);
    cJSON_AddNumberToObject(result, "ruleIndex", index_of_rule(sarif, id));
    json_add_text(result, "level", severity_name(severity));
    add_message(result, "message", message);
    if (service != NULL)
        json_add_text(cJSON_AddObjectToObject(result, "properties"), "service", service);
    if (place.file == NULL)
        return result;
    cJSON *location = cJSON_AddObjectToObject(append_object(cJSON_AddArrayToObject(result, "locations")),
                                              "physicalLocation");
    cJSON *artifact = cJSON_AddObjectToObject(location, "artifactLocation");
    g_autofree char *path = g_uri_escape_string(place.file, "/", FALSE);
    g_autofree char *uri = g_strconcat(path[0] == '/' ? "file://" : "", path, NULL);
    json_add_text(artifact, "uri", uri);
    if (path[0] != '/')
        json_add_text(artifact, "uriBaseId", "%SRCROOT%");
    cJSON_AddNumberToObject(cJSON_AddObjectToObject(location, "region"), "startLine", MAX(place.line, 1));
    return result;
}

static char *describe_finding(const Finding *finding)
{
    GString *text = g_string_new(finding->evidence);
    for (guint i = 0; i < finding->assumed->len; i++)
        g_string_append_printf(text, "%s%s%s", i == 0 ? " This assumes " : ", ",
                               (char *)finding->assumed->pdata[i], i + 1 == finding->assumed->len ? "." : "");
    for (guint i = 0; i < finding->fix->len; i++)
        g_string_append_printf(text, "\n%s%s",
                               i > 0                ? ""
                               : finding->is_advice ? "Advice: "
                                                    : "Fix: ",
                               (char *)finding->fix->pdata[i]);
    if (finding->trial != NULL)
        g_string_append_printf(text, "\nTried: %s", finding->trial);
    return g_string_free(text, FALSE);
}

cJSON *check_report_sarif(const ServiceCheck *check)
{
    const Sarif sarif = sarif_begin(true);
    for (guint i = 0; i < check->findings->len; i++) {
        const Finding *finding = check->findings->pdata[i];
        Origin place = finding_place_to_change(check, finding);
        const char *typed = place.file != NULL ? place.file : check->given->origin;
        /* Standard input and a built-in scenario are no files. */
        g_autofree char *path = g_file_test(typed, G_FILE_TEST_IS_REGULAR) ? repository_path_of(typed) : NULL;
        g_autofree char *text = describe_finding(finding);
        place.file = path;
        add_result(&sarif, finding->id, finding->severity, text, place, NULL);
    }
    return sarif.document;
}

static cJSON *add_row_finding(const Sarif *sarif, const FolderRow *row, const Finding *finding,
                              Severity severity)
{
    Origin place = finding_place_to_change(row->check, finding);
    g_autofree char *text = describe_finding(finding);
    if (place.file == NULL)
        place.file = row->service->paths->pdata[0];
    return add_result(sarif, finding->id, severity, text, place, row->service->name);
}

/* A message about a file begins with its path, and with the line if there is one. */
static Origin place_of_failure(const FileTree *tree, const FolderRow *row)
{
    g_autofree char *path = g_strndup(row->failure, strcspn(row->failure, ":"));
    const TreeFile *file = g_hash_table_lookup(tree->by_path, path);
    if (file != NULL && row->failure[strlen(path)] == ':')
        return (Origin){.file = file->path,
                        .line = (int)g_ascii_strtoll(row->failure + strlen(path) + 1, NULL, 10)};
    return (Origin){.file = row->service->paths->len > 0 ? row->service->paths->pdata[0] : NULL};
}

static void add_row(const Sarif *sarif, const FileTree *tree, const FolderRow *row)
{
    if (row->check == NULL) {
        add_result(sarif, "not-checked", SEVERITY_ERROR, row->failure, place_of_failure(tree, row),
                   row->service->name);
        return;
    }
    for (guint i = 0; i < row->check->findings->len; i++) {
        const Finding *finding = row->check->findings->pdata[i];
        add_row_finding(sarif, row, finding, finding->severity);
    }
    /* An accepted finding is a note, so that it blocks nothing in a viewer that ignores suppressions. */
    for (guint i = 0; i < row->accepted->len; i++) {
        const AcceptedFinding *accepted = &g_array_index(row->accepted, AcceptedFinding, i);
        cJSON *result = add_row_finding(sarif, row, accepted->finding, SEVERITY_NOTE);
        cJSON *suppression = append_object(cJSON_AddArrayToObject(result, "suppressions"));
        json_add_text(suppression, "kind", "external");
        json_add_text(suppression, "status", "accepted");
        json_add_text(suppression, "justification", accepted->entry->reason);
    }
}

cJSON *folder_report_sarif(const FolderCheck *folder)
{
    const Sarif sarif = sarif_begin(folder->unchecked == 0 && folder->rows->len > 0);
    for (guint i = 0; i < folder->rows->len; i++)
        add_row(&sarif, folder->tree, folder->rows->pdata[i]);
    for (guint i = 0; i < folder->findings->len; i++) {
        const Finding *finding = folder->findings->pdata[i];
        g_autofree char *text = describe_finding(finding);
        add_result(&sarif, finding->id, finding->severity, text,
                   (Origin){.file = finding->file, .line = finding->line}, NULL);
    }
    return sarif.document;
}
