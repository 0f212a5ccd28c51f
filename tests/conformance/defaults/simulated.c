/* Prints what rebalsim's tables say of each release, as lines of `RELEASE FACT TEXT`.
 * usage: simulated-defaults client|broker RELEASE... */
#include "kafka/settings.h"

#include <string.h>

static void print_release(const char *name, Release release)
{
    union {
        ClientSettings client;
        BrokerSettings broker;
    } values = {0};
    settings_set_defaults(release, &values);
    g_print("%s is %s\n", name, release_name(release).text);
    for (const Setting *setting = setting_table_of(release)->rows; setting->name != NULL; setting++) {
        g_autofree char *value = setting_format(setting, &values);
        if (setting_exists_in(setting, release))
            g_print("%s has %s=%s\n", name, setting->name, value != NULL ? value : "");
        else
            g_print("%s lacks %s\n", name, setting->name);
        if (setting->alias != NULL)
            g_print("%s accepts %s\n", name, setting->alias);
    }
    for (const UnmodelledSetting *row = setting_table_of(release)->unmodelled; row->pattern != NULL; row++)
        g_print("%s accepts %s\n", name, row->pattern);
}

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, >, 1);
    for (int i = 2; i < argc; i++) {
        Release release = {0};
        if (release_parse(argv[i], &release, NULL))
            print_release(argv[i], strcmp(argv[1], "broker") == 0 ? release_of_brokers(release) : release);
    }
    return 0;
}
