/* From a key, or a path of keys, to its row in the tables. */
#include "scenario/fields/fields.h"

#include <string.h>

const Field *fields_find(const Field *fields, const char *key)
{
    for (const Field *field = fields; field->key != NULL; field++)
        if (strcmp(field->key, key) == 0)
            return field;
    return NULL;
}

bool fields_have(const Field *fields, const char *key)
{
    return fields_find(fields, key) != NULL;
}

void fields_offer(const Field *fields, Nearest *nearest)
{
    for (const Field *field = fields; field->key != NULL; field++)
        nearest_offer(nearest, field->key);
}

/* A key means the same in every form that has it. */
static const Field *find_in_forms(const FieldSet *forms, int count, const char *key)
{
    const Field *field = NULL;
    for (int i = 0; i < count && field == NULL; i++)
        field = fields_find(forms[i].fields, key);
    return field;
}

static const Field *find_member(const Field *object, const char *key)
{
    static const Field PERCENTILE = {.takes = TAKES_DURATION};
    if (object->takes == TAKES_CONSUMER || object->takes == TAKES_CONSUMER_CHANGE)
        return fields_find(CONSUMER_FIELDS, key);
    if (object->takes == TAKES_EVENT)
        return find_in_forms(EVENT_FORMS, EVENT_KIND_COUNT, key);
    if (object->takes != TAKES_DISTRIBUTION)
        return object->fields != NULL ? fields_find(object->fields, key) : object->named;
    const Field *field =
        find_in_forms(DISTRIBUTION_FORMS, (int)g_strv_length((char **)DISTRIBUTION_NAMES), key);
    static const Field OF_TOPIC = {.takes = TAKES_DISTRIBUTION};
    if (field == NULL && object->by_topic && !g_regex_match_simple(PERCENTILE_PATTERN, key, 0, 0))
        return &OF_TOPIC;
    return field != NULL ? field : &PERCENTILE;
}

const Field *field_inside(const Field *container, const char *key)
{
    if (container == NULL)
        return NULL;
    const Field *member = key != NULL ? find_member(container, key) : NULL;
    return member != NULL ? member : container->items;
}

const Field *field_of_key(const char *key)
{
    static const Field *const SECTIONS[] = {SCENARIO_FIELDS, CONSUMER_FIELDS, TOPIC_FIELDS, CLUSTER_FIELDS};
    g_auto(GStrv) steps = g_strsplit(key, "/", -1);
    const Field *field = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(SECTIONS) && field == NULL && steps[0] != NULL; i++)
        field = fields_find(SECTIONS[i], steps[0]);
    for (int i = 1; field != NULL && steps[i] != NULL; i++)
        field = field_inside(field, steps[i]);
    return field;
}

bool key_takes_whole_numbers(const char *key)
{
    const Field *field = field_of_key(key);
    return field == NULL || field->takes == TAKES_WHOLE || field->takes == TAKES_SHARE;
}

bool key_takes_durations(const char *key)
{
    const Field *field = field_of_key(key);
    const char *slash = strrchr(key, '/');
    const Setting *setting = framework_find_setting(slash != NULL ? slash + 1 : key);
    if (field == NULL)
        return setting != NULL ? setting->type == SETTING_MILLIS : g_str_has_suffix(key, ".ms");
    return field->takes == TAKES_DURATION || field->takes == TAKES_DURATION_OR_NEVER ||
           field->takes == TAKES_DISTRIBUTION;
}

bool fields_key_means_threads(const char *key)
{
    return g_str_equal(key, "concurrency") || g_str_has_suffix(key, ".concurrency") ||
           g_str_equal(key, "num.stream.threads");
}
