/* Prints docs/settings.md from the tables of settings. */
#include "kafka/family.h"
#include "kafka/framework_release.h"

static void print_defaults(const Setting *setting, Release release)
{
    const char *separator = "";
    for (int i = 0; i < SETTING_MAX_DEFAULTS && setting->defaults[i].value != NULL; i++) {
        const SettingDefault *row = &setting->defaults[i];
        const bool has_next = i + 1 < SETTING_MAX_DEFAULTS && row[1].value != NULL;
        if (has_next && row[1].from <= setting->since)
            continue;
        g_print(row->value[0] != '\0' ? "%s`%s`" : "%s%s", separator, row->value);
        if (row->from > setting->since)
            g_print(" from %s", release_name(release_at(release, row->from)).text);
        separator = "; ";
    }
}

static void print_table(const SettingTable *table, Release release)
{
    const Version oldest = table->rows[0].since;
    g_print("\n## %s\n\n", table->heading);
    if (table->preface != NULL)
        g_print("%s\n\n", table->preface);
    g_print("| setting | since | default | effect |\n| --- | --- | --- | --- |\n");
    for (const Setting *setting = table->rows; setting->name != NULL; setting++) {
        g_print("| `%s`", setting->name);
        if (setting->alias != NULL)
            g_print(" or `%s`", setting->alias);
        g_print(" | %s | ",
                setting->since > oldest ? release_name(release_at(release, setting->since)).text : "");
        print_defaults(setting, release);
        g_print(" | %s |\n", setting->help);
    }
    g_print("\nAccepted with a warning, because they are not modelled:\n\n");
    for (const UnmodelledSetting *row = table->unmodelled; row->pattern != NULL; row++)
        if (row->effect != NULL)
            g_print("- `%s`: %s\n", row->pattern, row->effect);
    g_print("\nAccepted without a warning, as they have no bearing on rebalancing:\n");
    for (const UnmodelledSetting *row = table->unmodelled; row->pattern != NULL; row++)
        if (row->effect == NULL)
            g_print("`%s`\n", row->pattern);
}

int main(void)
{
    g_print("# Kafka settings\n\n"
            "<!-- Made from the tables of settings: meson compile -C build settings-page && "
            "build/settings-page > docs/settings.md -->\n\n"
            "These go under `config` in a [scenario](scenarios.md), or to `--set` by name. A time is "
            "milliseconds, or\n"
            "has a unit (`45s`). A setting that a release does not have yet is ignored with a warning, as "
            "Kafka ignores\n"
            "it. Any name that is not on this page is refused.\n");
    for (const ClientFamily *const *family = CLIENT_FAMILIES; *family != NULL; family++)
        print_table((*family)->settings, release_default_of(*family));
    for (FrameworkKind kind = FRAMEWORK_NONE + 1; kind < FRAMEWORK_KIND_COUNT; kind++)
        print_table(framework_facts(kind)->settings, release_default_client());
    print_table(&BROKER_SETTINGS, release_newest_known());
    return 0;
}
