#include "kafka/family.h"

#include <string.h>

int family_count(void)
{
    int count = 0;
    while (CLIENT_FAMILIES[count] != NULL)
        count++;
    return count;
}

Text family_example(const ClientFamily *family)
{
    const bool is_named = family->spellings != NULL;
    Text example;
    g_snprintf(example.text, sizeof example.text, "%s%s%s", is_named ? family->spellings[0] : "",
               is_named ? "-" : "", family->example_version);
    return example;
}

const ClientFamily *family_with_setting(const char *name, const ClientFamily *except)
{
    for (const ClientFamily *const *family = CLIENT_FAMILIES; *family != NULL; family++)
        if (*family != except && settings_find((*family)->settings, name) != NULL)
            return *family;
    return NULL;
}

const ClientFamily *family_accepting_setting(const char *name)
{
    for (const ClientFamily *const *family = CLIENT_FAMILIES; *family != NULL; family++)
        if (settings_accept((*family)->settings, name))
            return *family;
    return NULL;
}

const char *family_counterpart(const ClientFamily *family, const char *name)
{
    const ClientFamily *other = family_with_setting(name, family);
    if (other == NULL)
        return NULL;
    const size_t field = settings_find(other->settings, name)->field;
    /* The slots for a family's own settings mean something else in each family. */
    if (field >= CLIENT_FIELD(own))
        return NULL;
    const char *ours = settings_name_of(family->settings, field);
    if (ours == NULL && field == CLIENT_FIELD(max_poll_interval))
        return settings_name_of(family->settings, CLIENT_FIELD(rebalance_timeout));
    if (ours == NULL && field == CLIENT_FIELD(rebalance_timeout))
        return settings_name_of(family->settings, CLIENT_FIELD(max_poll_interval));
    return ours == NULL && field == CLIENT_FIELD(max_poll_records) ? "the entry's \"batch\"" : ours;
}

Release family_share_only_since(const ClientFamily *family, const char *name)
{
    for (const ShareSetting *row = family->settings->share_only; row != NULL && row->name != NULL; row++)
        if (strcmp(row->name, name) == 0)
            return (Release){family, row->since, 0};
    return (Release){0};
}

static bool lists_entry_key(const ClientFamily *family, const char *key)
{
    return family->entry_keys != NULL && g_strv_contains(family->entry_keys, key);
}

const ClientFamily *family_with_entry_key(const char *key)
{
    for (const ClientFamily *const *family = CLIENT_FAMILIES; *family != NULL; family++)
        if (lists_entry_key(*family, key))
            return *family;
    return NULL;
}

bool family_takes_entry_key(const ClientFamily *family, const char *key)
{
    return lists_entry_key(family, key) || family_with_entry_key(key) == NULL;
}
