#include "scenario/read/read.h"

#include <string.h>

static void refuse_unknown_setting(const Node *node, SettingSide side)
{
    const bool is_java = setting_find(SIDE_CLIENT, node->key) != NULL;
    const bool is_rdkafka = setting_find(SIDE_RDKAFKA, node->key) != NULL;
    const char *counterpart = setting_counterpart(side, node->key);
    if (side != SIDE_BROKER && setting_find(SIDE_BROKER, node->key) != NULL)
        node_refuse(node, "this is a broker's setting; it goes under cluster/config");
    else if (side == SIDE_BROKER && (is_java || is_rdkafka))
        node_refuse(node, "this is a client's setting; it goes under a consumer's config");
    else if (side == SIDE_RDKAFKA && setting_is_known(SIDE_CLIENT, node->key))
        node_reject(node, (Remedy){.setting = node},
                    "the client refuses to start: this is the Java client's setting, not librdkafka's; %s%s",
                    counterpart != NULL ? "use " : "unset it with null",
                    counterpart != NULL ? counterpart : "");
    else if (is_rdkafka)
        node_refuse(node, "this is librdkafka's setting, not the Java client's; %s%s",
                    counterpart != NULL ? "use "
                                        : "unset it with null, or name a client such as \"librdkafka-2.6\"",
                    counterpart != NULL ? counterpart : "");
    Nearest nearest = {.typed = node->key};
    for (const Setting *setting = settings_table(side); setting->name != NULL; setting++)
        nearest_offer(&nearest, setting->name);
    for (const UnmodelledSetting *row = settings_unmodelled_table(side); row->pattern != NULL; row++)
        if (strchr(row->pattern, '*') == NULL)
            nearest_offer(&nearest, row->pattern);
    node_refuse_unknown(node, "setting", &nearest);
}

/* Kafka takes a list of classes as well as one string. */
static const char *read_value(const Node *node, const Setting *setting)
{
    if (setting->type != SETTING_ASSIGNORS || !cJSON_IsArray(node->json))
        return node_text(node, "");
    GString *joined = g_string_new("");
    for (Node item = {0}; node_next(node, &item);)
        g_string_append_printf(joined, "%s%s", item.index > 0 ? "," : "", node_text(&item, ""));
    return scenario_keep(node->reader->scenario, g_string_free(joined, FALSE));
}

/* What a value that Kafka refuses was meant to be; NULL if that is not clear. */
static const char *remedy_for(const Setting *setting, const char *text, Release release)
{
    for (const char *const *choice = setting->choices; choice != NULL && *choice != NULL; choice++)
        if (g_ascii_strcasecmp(*choice, text) == 0)
            return *choice;
    if (setting->type != SETTING_ASSIGNORS || strstr(text, "ooperative") == NULL)
        return NULL;
    const char *cooperative = assignor_name(ASSIGNOR_COOPERATIVE_STICKY, release);
    return assignor_list_parse(cooperative, release, &(AssignorList){0}, NULL) ? cooperative : NULL;
}

static void parse_setting(const Node *node, const Setting *setting, SettingSide side, Release release,
                          void *values)
{
    const char *text = read_value(node, setting);
    GError *error = NULL;
    if (setting_parse(setting, text, release, values, &error))
        return;
    const bool is_own_class = setting->type == SETTING_ASSIGNORS && strchr(text, '.') != NULL &&
                              g_str_has_prefix(error->message, "unknown");
    /* Kafka takes these, and only rebalsim does not. */
    if (is_own_class || (side == SIDE_CLIENT && g_str_has_prefix(text, "by_duration:")))
        node_adopt(node, &error);
    else
        node_adopt_rejection(
            node, (Remedy){node, remedy_for(setting, text, release), NULL, side == SIDE_BROKER}, &error);
}

/* The value is checked as the Java client's is, since the two take the same numbers. */
static void pass_over_share_setting(const Node *node, Release release)
{
    parse_setting(node, setting_find(SIDE_CLIENT, node->key), SIDE_RDKAFKA, release, &(ClientSettings){0});
    node_warn(node, "ignored, as %s ignores it in a consumer group: only share groups read it; use %s",
              release_name(release).text, setting_counterpart(SIDE_RDKAFKA, node->key));
}

static void read_setting(const Node *node, SettingSide side, Release release, void *values)
{
    const Setting *setting = setting_find(side, node->key);
    const UnmodelledSetting *unmodelled = setting_find_unmodelled(side, node->key);
    /* A change of client unsets the settings of the other family. */
    if (cJSON_IsNull(node->json) &&
        (side == SIDE_BROKER ? setting_is_known(side, node->key) : setting_is_a_clients(node->key)))
        return;
    if (side == SIDE_RDKAFKA && release >= setting_share_only_since(node->key))
        pass_over_share_setting(node, release);
    else if (setting == NULL && unmodelled == NULL)
        refuse_unknown_setting(node, side);
    else if (setting == NULL && unmodelled->effect != NULL)
        node_warn(node, "ignored: rebalsim does not model %s", unmodelled->effect);
    else if (setting != NULL && !setting_exists_in(setting, release) && side == SIDE_RDKAFKA)
        node_reject(node, (Remedy){.setting = node},
                    "the client refuses to start: %s has no such property; it came with %s",
                    release_name(release).text, release_name(setting->since).text);
    else if (setting != NULL && !setting_exists_in(setting, release))
        node_warn(node, "ignored, as Kafka %s ignores it: the setting came with %s",
                  release_name(release).text, release_name(setting->since).text);
    else if (setting != NULL)
        parse_setting(node, setting, side, release, values);
}

void read_config(const Node *config, SettingSide side, Release release, void *values)
{
    settings_fill_defaults(side, release, values);
    node_is_object(config, NULL);
    for (Node node = {0}; node_next(config, &node);)
        read_setting(&node, side, release, values);
}
