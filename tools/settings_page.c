/* Prints docs/settings.md from the settings table. */
#include "kafka/settings.h"

static void print_defaults(const Setting *setting)
{
    const char *separator = "";
    for (int i = 0; i < SETTING_MAX_DEFAULTS && setting->defaults[i].value != NULL; i++) {
        const SettingDefault *row = &setting->defaults[i];
        const bool has_next = i + 1 < SETTING_MAX_DEFAULTS && row[1].value != NULL;
        if (has_next && row[1].from <= setting->since)
            continue;
        g_print(row->value[0] != '\0' ? "%s`%s`" : "%s%s", separator, row->value);
        if (row->from > setting->since)
            g_print(" from %s", release_name(row->from).text);
        separator = "; ";
    }
}

static void print_side(SettingSide side, const char *heading)
{
    const Release oldest = settings_table(side)->since;
    g_print("\n## %s\n\n| setting | since | default | effect |\n| --- | --- | --- | --- |\n", heading);
    for (const Setting *setting = settings_table(side); setting->name != NULL; setting++) {
        g_print("| `%s`", setting->name);
        if (setting->alias != NULL)
            g_print(" or `%s`", setting->alias);
        g_print(" | %s | ", setting->since > oldest ? release_name(setting->since).text : "");
        print_defaults(setting);
        g_print(" | %s |\n", setting->help);
    }
    g_print("\nAccepted with a warning, because they are not modelled:\n\n");
    for (const UnmodelledSetting *row = settings_unmodelled_table(side); row->pattern != NULL; row++)
        if (row->effect != NULL)
            g_print("- `%s`: %s\n", row->pattern, row->effect);
    g_print("\nAccepted without one, as they have no bearing on rebalancing:\n");
    for (const UnmodelledSetting *row = settings_unmodelled_table(side); row->pattern != NULL; row++)
        if (row->effect == NULL)
            g_print("`%s`\n", row->pattern);
}

int main(void)
{
    g_print("# Kafka settings\n\n"
            "<!-- Made from sim/kafka/settings_*.c: meson compile -C build settings-page && "
            "build/settings-page > docs/settings.md -->\n\n"
            "These go under `config` in a [scenario](scenarios.md), or to `--set` by name. A time is "
            "milliseconds, or\n"
            "has a unit (`45s`). A setting that a release does not have yet is ignored with a warning, as "
            "Kafka ignores\n"
            "it. Any name that is not on this page is refused.\n");
    print_side(SIDE_CLIENT, "Java consumer");
    print_side(
        SIDE_RDKAFKA,
        "librdkafka\n\nLike [the real client](librdkafka.md), it refuses a property that its release lacks, "
        "and so those of the Java client.");
    print_side(SIDE_BROKER, "Broker");
    return 0;
}
