#include "scenario/read/config.h"

#include <string.h>

static void reject_foreign_setting(const Node *node, const ClientFamily *family, const ClientFamily *owner)
{
    const char *counterpart = family_counterpart(family, node->key);
    g_autofree char *cause = g_strdup_printf("the client refuses to start: this is %s's setting, not %s's",
                                             owner->name, family->name);
    if (counterpart != NULL)
        node_reject(node, (Remedy){.setting = node}, "%s; use %s", cause, counterpart);
    else
        node_reject_with_hint(node, (Remedy){.setting = node}, "unset it with null", "%s", cause);
}

/* Such a name stands for a setting that several libraries have, and is none of theirs. */
static bool is_only_an_alias(const ClientFamily *modelling, const char *key)
{
    return modelling != NULL && strcmp(settings_find(modelling->settings, key)->name, key) != 0;
}

/* Says whose setting it is, if it is the brokers' or another family's. `family` is NULL for the brokers. */
static void refuse_misplaced_setting(const Node *node, const ClientFamily *family)
{
    const ClientFamily *modelling = family_with_setting(node->key, NULL);
    if (family == NULL) {
        if (modelling != NULL)
            node_refuse(node, "this is a client's setting; it goes under a consumer's config");
        return;
    }
    const ClientFamily *accepting = family_accepting_setting(node->key);
    const char *counterpart = family_counterpart(family, node->key);
    if (settings_find(&BROKER_SETTINGS, node->key) != NULL)
        node_refuse(node, "this is a broker's setting; it goes under cluster/config");
    else if (counterpart != NULL && is_only_an_alias(modelling, node->key))
        node_refuse(node, "%s has no such setting; %s does its job", family->name, counterpart);
    else if (accepting != NULL && family->settings->refuses_unknown)
        reject_foreign_setting(node, family, accepting);
    else if (modelling != NULL && counterpart != NULL)
        node_refuse(node, "this is %s's setting, not %s's; use %s", modelling->name, family->name,
                    counterpart);
    else if (modelling != NULL)
        node_refuse(node,
                    "this is %s's setting, not %s's; unset it with null, or name a client such as \"%s\"",
                    modelling->name, family->name, family_example(modelling).text);
}

static void refuse_unknown_setting(const Node *node, Release release)
{
    const SettingTable *table = setting_table_of(release);
    refuse_misplaced_setting(node, release.family);
    if (fields_key_means_threads(node->key))
        node_refuse(node, "write this as the entry's \"threads\"");
    Nearest nearest = {.typed = node->key};
    for (FrameworkKind kind = FRAMEWORK_NONE + 1; kind < FRAMEWORK_KIND_COUNT; kind++)
        for (const Setting *setting = framework_facts(kind)->settings->rows; setting->name != NULL; setting++)
            nearest_offer(&nearest, setting->name);
    for (const Setting *setting = table->rows; setting->name != NULL; setting++)
        nearest_offer(&nearest, setting->name);
    for (const UnmodelledSetting *row = table->unmodelled; row->pattern != NULL; row++)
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

static void parse_setting(const Node *node, const Setting *setting, Release release, void *values)
{
    const char *text = read_value(node, setting);
    GError *error = NULL;
    if (setting_parse(setting, text, release, values, &error))
        return;
    const bool is_own_class = setting->type == SETTING_ASSIGNORS && strchr(text, '.') != NULL &&
                              failure_is(error, FAILURE_UNKNOWN_NAME);
    /* The real client takes these values, and only rebalsim does not. */
    if (is_own_class ||
        (setting->unmodelled_prefix != NULL && g_str_has_prefix(text, setting->unmodelled_prefix)))
        node_adopt(node, &error);
    else
        node_adopt_rejection(
            node, (Remedy){node, remedy_for(setting, text, release), NULL, release.family == NULL}, &error);
}

/* The value is checked as it is in the family that models the setting, since both take the same values. */
static void pass_over_share_setting(const Node *node, Release release)
{
    const ClientFamily *owner = family_with_setting(node->key, NULL);
    parse_setting(node, settings_find(owner->settings, node->key), release_default_of(owner),
                  &(ClientSettings){0});
    node_warn(node, "ignored, as %s ignores it in a consumer group: only share groups read it; use %s",
              release_name(release).text, family_counterpart(release.family, node->key));
}

static void report_later_setting(const Node *node, const Setting *setting, Release release)
{
    const SettingTable *table = setting_table_of(release);
    const Text since = release_name((Release){release.family, setting->since, 0});
    if (table->refuses_unknown)
        node_reject(node, (Remedy){.setting = node},
                    "the client refuses to start: %s has no such property; it came with %s",
                    release_name(release).text, since.text);
    else
        node_warn(node, "ignored, as %s %s ignores it: the setting came with %s", table->checker,
                  release_name(release).text, since.text);
}

static void read_setting(const Node *node, Release release, void *values)
{
    const SettingTable *table = setting_table_of(release);
    const Setting *setting = settings_find(table, node->key);
    const UnmodelledSetting *unmodelled = settings_find_unmodelled(table, node->key);
    /* A change of client unsets the settings of the family that it leaves. */
    if (cJSON_IsNull(node->json) && (table == &BROKER_SETTINGS ? settings_accept(table, node->key)
                                                               : family_accepting_setting(node->key) != NULL))
        return;
    /* The framework's reader takes these. */
    if (table != &BROKER_SETTINGS && framework_with_setting(node->key) != FRAMEWORK_NONE)
        return;
    if (setting_is_share_only(node->key, release))
        pass_over_share_setting(node, release);
    else if (setting == NULL && unmodelled == NULL)
        refuse_unknown_setting(node, release);
    else if (setting == NULL && unmodelled->effect != NULL)
        node_warn(node, "ignored: rebalsim does not model %s", unmodelled->effect);
    else if (setting != NULL && !setting_exists_in(setting, release))
        report_later_setting(node, setting, release);
    else if (setting != NULL)
        parse_setting(node, setting, release, values);
}

void read_settings(const Node *config, Release release, void *values)
{
    settings_set_defaults(release, values);
    node_is_object(config, NULL);
    for (Node node = {0}; node_next(config, &node);)
        read_setting(&node, release, values);
}
