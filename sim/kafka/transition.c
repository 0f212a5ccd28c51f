/* TRANSITION: the old names, until their callers have moved to kafka/family.h. */
#include "kafka/family.h"

Release release_make(const ClientFamily *family, Version version, int binding)
{
    return (Release)(family != NULL ? family_index(family) + 1 : 0) << 40 | (Release)binding << 32 | version;
}

const ClientFamily *release_family(Release release)
{
    return release >> 40 != 0 ? CLIENT_FAMILIES[(release >> 40) - 1] : NULL;
}

bool release_is_rdkafka(Release release)
{
    return release >> 40 == 2;
}

Release release_default_rdkafka(void)
{
    return release_default_of(CLIENT_FAMILIES[1]);
}

static const SettingTable *table_of_side(SettingSide side)
{
    return side == SIDE_BROKER ? &BROKER_SETTINGS : CLIENT_FAMILIES[side == SIDE_RDKAFKA]->settings;
}

const Setting *settings_table(SettingSide side)
{
    return table_of_side(side)->rows;
}

const Setting *setting_find(SettingSide side, const char *name)
{
    return settings_find(table_of_side(side), name);
}

const UnmodelledSetting *setting_find_unmodelled(SettingSide side, const char *name)
{
    return settings_find_unmodelled(table_of_side(side), name);
}

bool setting_is_known(SettingSide side, const char *name)
{
    return settings_accept(table_of_side(side), name);
}

bool setting_is_a_clients(const char *name)
{
    return family_accepting_setting(name) != NULL;
}

Release setting_share_only_since(const char *name)
{
    const Release since = family_share_only_since(CLIENT_FAMILIES[1], name);
    return since != 0 ? since : RELEASE_UNENDING;
}

const char *setting_counterpart(SettingSide side, const char *name)
{
    return side == SIDE_BROKER ? NULL : family_counterpart(CLIENT_FAMILIES[side == SIDE_RDKAFKA], name);
}

void settings_fill_defaults(SettingSide side, Release release, void *values)
{
    settings_set_defaults(side == SIDE_BROKER ? release_version(release) : release, values);
}
