#include "study/sweep/manifest.h"

#include "engine/failure.h"
#include "engine/text_file.h"
#include "scenario/json/parse.h"
#include "scenario/scenario_limits.h"
#include "scenario/secrets.h"
#include "study/flags/secrets.h"
#include "study/range.h"
#include "study/tables/key_columns.h"

#include <math.h>
#include <string.h>

/* Room for the largest scenario, indented, and for the most values that a sweep can vary. */
enum { LIMIT_MANIFEST_BYTES = 32 << 20, LIMIT_MANIFEST_VALUES = LIMIT_JSON_VALUES + 2 * LIMIT_AXIS_VALUES };

bool manifest_exists(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, MANIFEST_FILE, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static cJSON *manifest_json(const Sweep *sweep)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "format", SWEEP_FORMAT);
    cJSON_AddStringToObject(json, "version", sweep->version);
    cJSON_AddStringToObject(json, "name", sweep->name);
    cJSON_AddStringToObject(json, "command", sweep->command);
    cJSON_AddNumberToObject(json, "shard", sweep->shard);
    cJSON_AddNumberToObject(json, "shards", sweep->shard_count);
    cJSON_AddNumberToObject(json, "runs", (double)sweep->runs);
    cJSON_AddNumberToObject(json, "seed", (double)sweep->seed);
    cJSON_AddBoolToObject(json, "exact", sweep->exact);
    cJSON *axes = cJSON_AddArrayToObject(json, "vary");
    for (guint i = 0; i < sweep->axes->len; i++) {
        const Axis *axis = sweep_axis(sweep, i);
        cJSON *item = cJSON_CreateObject();
        cJSON_AddStringToObject(item, "key", axis->key);
        json_set(item, "values", json_texts(axis->values));
        cJSON_AddItemToArray(axes, item);
    }
    json_set(json, "played_for", json_words(sweep->played_for));
    json_set(json, "slo", json_words(sweep->slos));
    json_set(json, "metric", json_words(sweep->metrics));
    cJSON_AddItemToObject(json, "share",
                          sweep->share != NULL ? cJSON_CreateString(sweep->share) : cJSON_CreateNull());
    cJSON *scenario = cJSON_Duplicate(sweep->document->json, true);
    cJSON_DeleteItemFromObjectCaseSensitive(scenario, "seed");
    cJSON_AddItemToObject(json, "scenario", scenario);
    return json;
}

char *manifest_text(const Sweep *sweep)
{
    g_autoptr(cJSON) json = manifest_json(sweep);
    g_autofree char *printed = cJSON_Print(json);
    return g_strconcat(printed, "\n", NULL);
}

const char *manifest_difference(const Sweep *a, const Sweep *b)
{
    static const char *const parts[][2] = {{"scenario", "the scenario or its --set"},
                                           {"vary", "--vary"},
                                           {"runs", "--runs"},
                                           {"seed", "--seed"},
                                           {"exact", "--exact"}};
    g_autoptr(cJSON) left = manifest_json(a);
    g_autoptr(cJSON) right = manifest_json(b);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        /* The parts are compared as text, because the order of consumers matters and cJSON_Compare ignores
         * it. */
        g_autofree char *left_text = cJSON_PrintUnformatted(json_get(left, parts[i][0]));
        g_autofree char *right_text = cJSON_PrintUnformatted(json_get(right, parts[i][0]));
        if (strcmp(left_text, right_text) != 0)
            return parts[i][1];
    }
    return NULL;
}

/* Returns -1 unless the member is a whole number from 0 to `greatest`. */
static int64_t read_whole(const cJSON *json, const char *key, double greatest)
{
    const double number = cJSON_GetNumberValue(json_get(json, key));
    return number >= 0 && number <= greatest && number == floor(number) ? (int64_t)number : -1;
}

static char *read_text(const cJSON *json, const char *key)
{
    return g_strdup(cJSON_GetStringValue(json_get(json, key)));
}

/* Returns NULL if the list has no text. */
static char **read_texts(const cJSON *json, const char *key)
{
    g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
    const cJSON *item = NULL;
    bool any = false;
    cJSON_ArrayForEach(item, json_get(json, key))
    {
        if (cJSON_IsString(item))
            g_strv_builder_add(texts, item->valuestring);
        any |= cJSON_IsString(item);
    }
    return any ? g_strv_builder_end(texts) : NULL;
}

static bool read_axes(Sweep *sweep, const cJSON *list)
{
    for (const cJSON *item = cJSON_IsArray(list) ? list->child : NULL; item != NULL; item = item->next) {
        g_autofree char *key = read_text(item, "key");
        g_auto(GStrv) values = read_texts(item, "values");
        if (key == NULL || values == NULL)
            return false;
        Axis *axis = axis_new(key);
        for (char **value = values; *value != NULL; value++)
            g_ptr_array_add(axis->values, g_strdup(*value));
        values_withhold_secrets(key, axis->values); /* release 1.0.0 saved them */
        axis->column = key_column_kind(key, axis->values);
        g_ptr_array_add(sweep->axes, axis);
    }
    return cJSON_IsArray(list) && sweep->axes->len <= LIMIT_SWEEP_KEYS;
}

/* Returns the key that is missing or wrong, or NULL. */
static const char *read_fields(Sweep *sweep, const cJSON *json, const char *path)
{
    const int64_t seed = read_whole(json, "seed", LIMIT_SEED);
    sweep->seed = (uint64_t)seed;
    sweep->runs = read_whole(json, "runs", LIMIT_SWEEP_RUNS);
    sweep->shard = (int)read_whole(json, "shard", LIMIT_SHARDS);
    sweep->shard_count = (int)read_whole(json, "shards", LIMIT_SHARDS);
    sweep->exact = cJSON_IsTrue(json_get(json, "exact"));
    sweep->version = read_text(json, "version");
    sweep->name = read_text(json, "name");
    sweep->command = read_text(json, "command");
    sweep->share = read_text(json, "share");
    sweep->slos = read_texts(json, "slo");
    sweep->played_for = read_texts(json, "played_for");
    sweep->metrics = read_texts(json, "metric");
    sweep->document = document_new(path, cJSON_Duplicate(json_get(json, "scenario"), true));
    secrets_withhold(sweep->document->json);
    const struct {
        const char *key;
        bool is_sound;
    } fields[] = {
        {"seed", seed >= 0},
        {"shards", sweep->shard_count > 0},
        {"shard", sweep->shard >= 0 && sweep->shard < sweep->shard_count},
        {"version", sweep->version != NULL},
        {"name", sweep->name != NULL},
        {"command", sweep->command != NULL},
        {"scenario", cJSON_IsObject(sweep->document->json)},
        {"vary", read_axes(sweep, json_get(json, "vary"))},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        if (!fields[i].is_sound)
            return fields[i].key;
    return sweep->runs > 0 && sweep_point_count(sweep) * sweep->runs <= LIMIT_SWEEP_RUNS ? NULL : "runs";
}

static cJSON *read_json(const char *path, GError **error)
{
    g_autofree char *text = text_read_own_file(path, LIMIT_MANIFEST_BYTES, error);
    cJSON *json = text != NULL ? json_parse(text, strlen(text), LIMIT_MANIFEST_VALUES, error) : NULL;
    if (json == NULL)
        g_prefix_error(error, "%s: ", path);
    return json;
}

Sweep *manifest_read(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, MANIFEST_FILE, NULL);
    if (!manifest_exists(folder)) {
        refuse(error, "%s: it is not a sweep's folder: there is no " MANIFEST_FILE, folder);
        return NULL;
    }
    g_autoptr(cJSON) json = read_json(path, error);
    if (json == NULL)
        return NULL;
    g_autoptr(Sweep) sweep = sweep_new();
    const int64_t format = read_whole(json, "format", INT32_MAX);
    const char *wrong = format < 1 ? "format" : read_fields(sweep, json, path);
    if (format > SWEEP_FORMAT)
        refuse(error, "%s: this rebalsim reads sweeps up to format %d; a newer one wrote it", path,
               SWEEP_FORMAT);
    else if (wrong != NULL)
        refuse(error, "%s: \"%s\" is missing, or not as rebalsim writes it", path, wrong);
    else
        return g_steal_pointer(&sweep);
    return NULL;
}

bool manifest_is_plain(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, MANIFEST_FILE, NULL);
    g_autoptr(Sweep) sweep = manifest_read(folder, NULL);
    g_autoptr(cJSON) held = sweep != NULL ? read_json(path, NULL) : NULL;
    if (held == NULL)
        return false;
    g_autoptr(cJSON) written = manifest_json(sweep);
    for (const cJSON *member = held->child; member != NULL; member = member->next)
        if (json_get(written, member->string) == NULL)
            return false;
    return true;
}
