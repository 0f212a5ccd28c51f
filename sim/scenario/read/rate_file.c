/* Replaces the name of a CSV file by its points, so that whatever is saved of a scenario is whole. */
#include "engine/text_file.h"
#include "engine/units.h"
#include "scenario/json/node.h"
#include "scenario/rates/points.h"
#include "scenario/scenario_limits.h"

#include <string.h>

/* If the scenario states a unit, it is written to `unit`, and the options point there. */
static RateOptions read_rate_options(const Node *rate, RateUnit *unit)
{
    if (!cJSON_IsString(json_get(rate->json, "csv")) ||
        (node_present(MEMBER(rate, "column")) && !cJSON_IsString(json_get(rate->json, "column"))))
        node_refuse(rate, "\"csv\" and \"column\" are names, in double quotes");
    if (node_present(MEMBER(rate, "points")) || node_present(MEMBER(rate, "steps")))
        node_refuse(rate, "give \"csv\" or \"%s\", not both",
                    node_present(MEMBER(rate, "points")) ? "points" : "steps");
    /* A mistyped key would otherwise show as a refusal of the file. */
    node_is_object(rate, CURVE_FIELDS);
    const char *unit_text = node_text(MEMBER(rate, "unit"), NULL);
    if (unit_text != NULL && !rate_unit_parse(unit_text, unit))
        node_refuse(
            MEMBER(rate, "unit"),
            "\"%.40s\" is not a unit, such as \"per second\", \"per minute\", \"per 5m\", \"per row\", "
            "\"counter\", \"MB/s\" or \"bytes counter\"",
            unit_text);
    const int times = node_choice_among(MEMBER(rate, "times"), -1, RATE_FILE_TIMES);
    const Node record_bytes = node_member(rate->parent, "record_bytes");
    RateOptions options =
        rate_options_of_choices(times, node_choice_among(MEMBER(rate, "decimal"), -1, RATE_FILE_DECIMALS));
    options.unit = unit_text != NULL ? unit : NULL;
    options.column = cJSON_GetStringValue(json_get(rate->json, "column"));
    options.record_bytes = node_present(&record_bytes) ? node_number(&record_bytes) : 0;
    return options;
}

static bool read_rate_file(const char *path, const RateOptions *options, RatePoints *points, int *rows_left,
                           GError **error)
{
    g_autofree char *text = text_read_file(path, LIMIT_CSV_BYTES, error);
    if (text == NULL || !rate_points_read(text, options, points, error))
        return false;
    *rows_left -= cJSON_GetArraySize(points->list);
    return *rows_left >= 0 || refuse(error, "the topics together are past the limit of %s rows",
                                     units_count(LIMIT_CSV_ROWS).text);
}

/* `json` is the node's own object, as a pointer through which it may be changed. */
static void inline_rate_file(const Node *rate, cJSON *json, int *rows_left)
{
    RateUnit unit;
    RateOptions options = read_rate_options(rate, &unit);
    if (node_failed(rate))
        return;
    const char *name = cJSON_GetStringValue(json_get(json, "csv"));
    g_autofree char *folder = g_path_get_dirname(rate->reader->document->origin);
    g_autofree char *path = g_path_is_absolute(name) || strcmp(folder, ".") == 0
                                ? g_strdup(name)
                                : g_build_filename(folder, name, NULL);
    /* The folder is left out, since it differs between the machines of a sweep. */
    g_autofree char *source = g_path_get_basename(name);
    options.file_name = source;
    g_auto(RatePoints) points = {0};
    g_autoptr(GError) error = NULL;
    if (!read_rate_file(path, &options, &points, rows_left, &error)) {
        node_refuse(rate, "%.500s: %s", path, error->message);
        return;
    }
    for (const char *const *key = RATE_FILE_KEYS; *key != NULL; key++)
        cJSON_DeleteItemFromObjectCaseSensitive(json, *key);
    json_set(json, "source", cJSON_CreateString(source));
    json_set(json, "read_as", cJSON_CreateString(points.read_as));
    if (points.clock.known && json_given(json, "start_time") == NULL)
        json_set(json, "start_time", cJSON_CreateString(wall_clock_text(points.clock).text));
    json_set(json, points.are_steps ? "steps" : "points", g_steal_pointer(&points.list));
}

bool document_inline_rates(Document *document, GError **error)
{
    /* The readers of nodes keep their texts in a scenario, which is of no other use here. */
    g_autoptr(Scenario) scratch = scenario_new();
    Reader reader = {.document = document, .scenario = scratch};
    const Node root = {.reader = &reader, .json = document->json};
    const Node topics = node_member(&root, "topics");
    int rows_left = LIMIT_CSV_ROWS;
    for (Node topic = {0}; cJSON_IsObject(topics.json) && node_next(&topics, &topic);) {
        const Node rate = node_member(&topic, "rate");
        if (node_present(MEMBER(&rate, "csv")))
            inline_rate_file(&rate, json_get(topic.json, "rate"), &rows_left);
    }
    if (reader.error == NULL)
        return true;
    g_propagate_prefixed_error(error, reader.error, "%s: ", document->origin);
    return false;
}
