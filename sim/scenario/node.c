#include "scenario/node.h"

#include "scenario/scenario_limits.h"

#include <math.h>
#include <string.h>

Node node_member(const Node *object, const char *key)
{
    const cJSON *json = cJSON_IsObject(object->json) ? json_get(object->json, key) : NULL;
    return (Node){
        .reader = object->reader, .json = cJSON_IsNull(json) ? NULL : json, .parent = object, .key = key};
}

bool node_next(const Node *container, Node *child)
{
    if (!node_present(container))
        return false;
    const cJSON *json = child->json != NULL ? child->json->next : container->json->child;
    if (json == NULL)
        return false;
    *child = (Node){.reader = container->reader,
                    .json = json,
                    .parent = container,
                    .key = cJSON_IsObject(container->json) ? json->string : NULL,
                    .index = child->json != NULL ? child->index + 1 : 0};
    return true;
}

static char *with_place(const Node *node, const char *message)
{
    GString *text = g_string_new(message);
    for (const char *separator = ": "; node->parent != NULL; node = node->parent, separator = "/") {
        g_autofree char *step = node->key != NULL ? g_strdup_printf("%.100s%s", node->key, separator)
                                                  : g_strdup_printf("%d%s", node->index, separator);
        g_string_prepend(text, step);
    }
    return g_string_free(text, FALSE);
}

void node_refuse(const Node *node, const char *format, ...)
{
    if (node_failed(node))
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *message = with_place(node, cause);
    refuse(&node->reader->error, "%s", message);
}

static char *place_of(const Node *node)
{
    char *place = with_place(node, "");
    place[strlen(place) - strlen(": ")] = '\0';
    return place;
}

void node_reject(const Node *node, Remedy remedy, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!node_failed(node) && node->reader->rejection != NULL)
        *node->reader->rejection =
            (Rejection){g_strdup(cause), remedy.by_broker, place_of(remedy.setting), g_strdup(remedy.value),
                        remedy.rival != NULL ? place_of(remedy.rival) : NULL};
    node_refuse(node, "%s", cause);
}

void node_adopt_rejection(const Node *node, Remedy remedy, GError **error)
{
    if (*error != NULL)
        node_reject(node, remedy, "%s", (*error)->message);
    g_clear_error(error);
}

void node_warn(const Node *node, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(node->reader->scenario->warnings, with_place(node, cause));
}

void node_adopt(const Node *node, GError **error)
{
    if (*error != NULL)
        node_refuse(node, "%s", (*error)->message);
    g_clear_error(error);
}

void node_refuse_unknown(const Node *node, const char *kind, const Nearest *nearest)
{
    GError *error = NULL;
    refuse_unknown(&error, kind, nearest);
    node_adopt(node, &error);
}

void node_require(const Node *object, const char *key)
{
    if (node_member(object, key).json == NULL)
        node_refuse(object, "\"%s\" is missing", key);
}

bool node_is_object(const Node *node, const Field *fields)
{
    if (node_present(node) && !cJSON_IsObject(node->json))
        node_refuse(node, "expected an object, in braces");
    for (Node member = {0}; fields != NULL && node_next(node, &member);) {
        if (fields_have(fields, member.key))
            continue;
        Nearest nearest = {.typed = member.key};
        fields_offer(fields, &nearest);
        if (setting_find(SIDE_CLIENT, member.key) != NULL || setting_find(SIDE_RDKAFKA, member.key) != NULL ||
            setting_find(SIDE_BROKER, member.key) != NULL)
            node_refuse(&member, "unknown key; a Kafka setting goes under \"config\"");
        node_refuse_unknown(&member, "key", &nearest);
    }
    for (const Field *field = fields; field != NULL && field->key != NULL && node_present(node); field++)
        if (field->required)
            node_require(node, field->key);
    return node_present(node);
}

bool node_is_array(const Node *node)
{
    if (node_present(node) && !cJSON_IsArray(node->json))
        node_refuse(node, "expected a list, in square brackets");
    return node_present(node);
}

const char *node_text(const Node *node, const char *fallback)
{
    if (!node_present(node))
        return fallback;
    if (cJSON_IsBool(node->json))
        return cJSON_IsTrue(node->json) ? "true" : "false";
    if (cJSON_IsNumber(node->json))
        return scenario_keep(node->reader->scenario, g_strdup_printf("%.15g", node->json->valuedouble));
    if (cJSON_IsString(node->json))
        return g_strstrip(scenario_keep(node->reader->scenario, g_strdup(node->json->valuestring)));
    node_refuse(node, "expected a single value, not %s",
                cJSON_IsNull(node->json) ? "null" : "a list or an object");
    return fallback;
}

double node_number(const Node *node, double fallback, double least, double greatest)
{
    const char *text = node_text(node, NULL);
    if (text == NULL)
        return fallback;
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);
    if (end == text || *end != '\0' || isnan(number))
        node_refuse(node, "\"%.40s\" is not a number", text);
    else if (number < least)
        node_refuse(node, "%s is too small; the least is %.15g", text, least);
    else if (number > greatest)
        node_refuse(node, "%s is past the limit of %.15g", text, greatest);
    return node_failed(node) ? fallback : number;
}

int64_t node_integer(const Node *node, int64_t fallback, int64_t least, int64_t greatest)
{
    double number = node_number(node, (double)fallback, (double)least, (double)greatest);
    if (number != floor(number))
        node_refuse(node, "%.15g is not a whole number", number);
    return (int64_t)number;
}

int node_choice(const Node *node, int fallback, const char *const *choices)
{
    Nearest nearest = {.typed = node_text(node, NULL)};
    if (nearest.typed == NULL)
        return fallback;
    for (int choice = 0; choices[choice] != NULL; choice++)
        if (strcmp(choices[choice], nearest.typed) == 0)
            return choice;
    nearest_offer_all(&nearest, choices);
    node_refuse_unknown(node, "value", &nearest);
    return fallback;
}

static void refuse_unit(const Node *node, const char *text)
{
    static const char *const SPELLINGS[][2] = {{"mil", "ms"}, {"ms", "ms"}, {"mic", "us"},
                                               {"µ", "us"},   {"u", "us"},  {"m", "m"},
                                               {"s", "s"},    {"h", "h"},   {"d", "d"}};
    char *unit = NULL;
    double number = g_ascii_strtod(text, &unit);
    const bool has_number = unit != text;
    unit += strspn(unit, " ");
    for (size_t i = 0; i < G_N_ELEMENTS(SPELLINGS) && has_number && strpbrk(unit, "0123456789") == NULL; i++)
        if (g_ascii_strncasecmp(unit, SPELLINGS[i][0], strlen(SPELLINGS[i][0])) == 0)
            node_refuse(node, "unknown unit \"%.20s\"; the nearest is \"%.15g%s\"", unit, number,
                        SPELLINGS[i][1]);
    node_refuse(
        node,
        "\"%.40s\" is not a duration; write milliseconds, or a number and one unit: us, ms, s, m, h or d",
        text);
}

Micros node_duration(const Node *node, Micros fallback)
{
    const char *text = node_text(node, NULL);
    double length_us = 0;
    if (text == NULL)
        return fallback;
    if (!units_parse_duration(text, &length_us))
        refuse_unit(node, text);
    else if (length_us < 0)
        node_refuse(node, "\"%s\" is a negative time", text);
    else if (length_us > (double)LIMIT_DURATION)
        node_refuse(node, "\"%s\" is past the limit of %s", text, units_exact(LIMIT_DURATION).text);
    else if (length_us > 0 && length_us < 0.5)
        node_refuse(node, "\"%s\" is shorter than the clock's step of 1us", text);
    return node_failed(node) ? fallback : micros_round(length_us);
}

Micros node_duration_or_never(const Node *node, Micros fallback)
{
    return g_strcmp0(node_text(node, NULL), "never") == 0 ? NEVER : node_duration(node, fallback);
}

Release node_release(const Node *node, Release fallback)
{
    const char *text = node_text(node, NULL);
    Release release = fallback;
    GError *error = NULL;
    if (text != NULL && cJSON_IsNumber(node->json))
        node_refuse(node, "write a release in double quotes: as a number, 0.10 is the same as 0.1");
    if (text != NULL && release_parse(text, &release, &error) && release_is_past_known(release))
        node_warn(node, "%s is newer than any modelled release, and behaves here as %s", text,
                  release_name(release_newest_like(release)).text);
    node_adopt(node, &error);
    return node_failed(node) ? fallback : release;
}

void node_check_name(const Node *node)
{
    size_t length = strlen(node->key);
    if (length == 0 || length > LIMIT_NAME_LENGTH ||
        strspn(node->key, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._-") < length)
        node_refuse(node, "a name is 1 to %d letters, digits, dots, underscores or hyphens",
                    LIMIT_NAME_LENGTH);
}
