#include "scenario/assumed.h"

#include "scenario/fields/fields.h"
#include "scenario/scenario_limits.h"

#include <string.h>

enum { MOST_MEMBERS = 20 };

/* Whether the value is no deeper or larger than a distribution. Only such values are compared, since cJSON's
 * comparison takes twice as long for each level of an object. */
static bool is_flat(const cJSON *mark)
{
    int members = 0;
    for (const cJSON *member = mark->child; member != NULL; member = member->next)
        if (member->child != NULL || ++members > MOST_MEMBERS)
            return false;
    return true;
}

static bool mark_holds(const cJSON *root, const cJSON *mark)
{
    const cJSON *value = json_at(root, mark->string);
    if (cJSON_IsNull(mark))
        return value == NULL || cJSON_IsNull(value);
    return value != NULL && is_flat(mark) && cJSON_Compare(value, mark, true);
}

static cJSON *first_mark(const Document *document)
{
    const cJSON *marks = json_get(document->json, "assumed");
    return cJSON_IsObject(marks) && cJSON_GetArraySize(marks) <= LIMIT_MARKS ? marks->child : NULL;
}

GPtrArray *document_assumed(const Document *document)
{
    GPtrArray *places = g_ptr_array_new();
    for (const cJSON *mark = first_mark(document); mark != NULL; mark = mark->next)
        if (mark_holds(document->json, mark))
            g_ptr_array_add(places, mark->string);
    return places;
}

/* The key as a path, with "*" for every topic or consumer entry, and an event by its id. */
static char **steps_of_key(const Document *document, const char *key)
{
    g_autofree char *first = g_strndup(key, strcspn(key, "/"));
    const char *section = strcmp(key, "topics") != 0 && fields_have(SCENARIO_FIELDS, first) ? ""
                          : fields_have(TOPIC_FIELDS, first)                                ? "topics/*/"
                          : fields_have(CLUSTER_FIELDS, first) && strcmp(first, "config") != 0
                              ? "cluster/"
                              : "consumers/*/";
    g_autofree char *path = g_strconcat(section, key, NULL);
    char **steps = g_strsplit(path, "/", -1);
    if (strcmp(first, "events") == 0 && steps[1] != NULL) {
        const cJSON *event = json_step(json_get(document->json, "events"), steps[1]);
        const char *id = cJSON_GetStringValue(json_step(event, "id"));
        if (id != NULL) {
            g_free(steps[1]);
            steps[1] = g_strdup(id);
        }
    }
    return steps;
}

/* Whether the key's path begins with the place's, or the place's with the key's. A key may leave "config"
 * out. */
static bool reaches(char *const *key, const char *place)
{
    g_auto(GStrv) steps = g_strsplit(place, "/", -1);
    for (char **step = steps; *step != NULL && *key != NULL; step++) {
        if (strcmp(*key, "*") == 0 || strcmp(*key, *step) == 0)
            key++;
        else if (strcmp(*step, "config") != 0)
            return false;
    }
    return true;
}

bool document_is_assumed(const Document *document, const char *key)
{
    g_auto(GStrv) steps = steps_of_key(document, key);
    for (const cJSON *mark = first_mark(document); mark != NULL; mark = mark->next)
        if (reaches(steps, mark->string) && mark_holds(document->json, mark))
            return true;
    return false;
}

void document_forget_assumed(Document *document, const char *key)
{
    cJSON *mark = first_mark(document);
    if (mark == NULL)
        return;
    cJSON *marks = json_get(document->json, "assumed");
    g_auto(GStrv) steps = steps_of_key(document, key);
    for (cJSON *next = NULL; mark != NULL; mark = next) {
        next = mark->next;
        if (reaches(steps, mark->string))
            cJSON_Delete(cJSON_DetachItemViaPointer(marks, mark));
    }
    if (marks->child == NULL)
        cJSON_DeleteItemFromObjectCaseSensitive(document->json, "assumed");
}

static void mark_place(Document *document, char *const *steps, bool is_field)
{
    g_autofree char *place = g_strjoinv("/", (char **)steps);
    const cJSON *value = json_at(document->json, place);
    if (value != NULL ? is_flat(value) : is_field)
        json_set(json_ensure_object(document->json, "assumed"), place,
                 value != NULL ? cJSON_Duplicate(value, true) : cJSON_CreateNull());
}

void document_assume(Document *document, const char *key)
{
    g_auto(GStrv) steps = steps_of_key(document, key);
    const bool is_field = field_of_key(key) != NULL && strchr(key, '/') == NULL;
    if (g_strcmp0(steps[1], "*") != 0) {
        mark_place(document, steps, is_field);
        return;
    }
    for (const cJSON *owner = json_get(document->json, steps[0])->child; owner != NULL; owner = owner->next) {
        g_free(steps[1]);
        steps[1] = g_strdup(owner->string);
        mark_place(document, steps, is_field);
    }
}

char *document_assumed_assignment(const Document *document, const char *place)
{
    const char *key = place;
    g_auto(GStrv) steps = g_strsplit(place, "/", 3);
    if (g_strv_length(steps) == 3 && strcmp(steps[0], "events") != 0 &&
        cJSON_GetArraySize(json_get(document->json, steps[0])) == 1)
        key = steps[2] + (g_str_has_prefix(steps[2], "config/") ? strlen("config/") : 0);
    const cJSON *value = json_at(document->json, place);
    if (value == NULL || cJSON_IsString(value))
        return g_strdup_printf("%s=%s", key, value != NULL ? value->valuestring : "null");
    g_autofree char *text = cJSON_PrintUnformatted(value);
    return g_strdup_printf("%s=%s", key, text);
}

GPtrArray *document_assumed_assignments(const Document *document)
{
    GPtrArray *assumed = document_assumed(document);
    for (guint i = 0; i < assumed->len; i++)
        assumed->pdata[i] = document_assumed_assignment(document, assumed->pdata[i]);
    g_ptr_array_set_free_func(assumed, g_free);
    return assumed;
}
