/* Words a change to the scenario as an edit of the user's file that it belongs in. */
#include "engine/micros.h"
#include "engine/text.h"
#include "engine/units.h"
#include "import/containers/field_homes.h"
#include "import/core/facts.h"
#include "import/core/origin.h"
#include "import/core/state.h"
#include "import/core/types.h"
#include "import/frameworks/take.h"
#include "import/import.h"
#include "import/spring/bind.h"
#include "import/spring/boot.h"
#include "import/spring/code_fixes.h"
#include "import/spring/listener.h"
#include "kafka/framework_release.h"
#include "kafka/settings.h"
#include "kafka/spelling.h"

#include <string.h>

/* Turns a value as a scenario has it into what the user must write in a file. */
static char *kafka_value(const Import *import, const char *key, const char *value)
{
    const Setting *setting = settings_find(import->family->settings, key);
    const char *package = import->family->assignors->package;
    double length_us = 0;
    const Setting *of_loop = framework_find_setting(key);
    const Origin *origin = import_origin(import, key);
    /* A key that is named after Kafka's setting takes Kafka's words. */
    if (origin != NULL && origin->leaf != NULL ? text_matches("(?i)reset|protocol", origin->leaf)
                                               : import->framework != NULL)
        value = spelling_kafkas_value(import->family, key, value);
    const bool is_time = g_str_has_suffix(key, ".ms") || g_str_has_suffix(key, "backoff") ||
                         strcmp(key, "shutdown_timeout") == 0 ||
                         (of_loop != NULL && of_loop->type == SETTING_MILLIS);
    /* A bare number would be taken in whichever unit the user's code expects. */
    if (g_hash_table_contains(import->written_with_unit, key) && text_consists_of(value, G_CSET_DIGITS))
        return g_strconcat(value, "ms", NULL);
    if (is_time && units_parse_duration(value, &length_us))
        return g_strdup_printf("%.0f%s", length_us / MILLISECOND,
                               g_hash_table_contains(import->written_with_unit, key) ? "ms" : "");
    if (strcmp(key, "commit") == 0)
        return g_strdup(strcmp(value, "sync") == 0 ? "batch" : value);
    GString *text = g_string_new(value);
    if (setting != NULL && setting->type == SETTING_ASSIGNORS && package != NULL) {
        g_autofree char *comma_and_package = g_strconcat(",", package, NULL);
        g_string_replace(text, package, "", 0);
        g_string_replace(text, "+", ",", 0);
        g_string_replace(text, ",", comma_and_package, 0);
        g_string_prepend(text, package);
    }
    g_string_replace(text, "-{thread}", "", 0); /* Spring adds the thread's number itself */
    g_string_replace(text, "{pod}", "${HOSTNAME}", 0);
    g_string_replace(text, "{name}", "${HOSTNAME}", 0);
    return g_string_free(text, FALSE);
}

static char *write_pair(Form form, const char *key, const char *value)
{
    const FormTraits *traits = form_traits(form);
    g_assert(traits->pair != NULL);
    /* YAML would read a bare key in brackets as a list. */
    const char *quote = traits->is_yaml && key[0] == '[' ? "\"" : "";
    g_autoptr(GString) text = g_string_new(value);
    /* Compose would fill in a placeholder itself. */
    if (form == FORM_COMPOSE_MAP || form == FORM_COMPOSE_LIST)
        g_string_replace(text, "$", "$$", 0);
    return g_strconcat(traits->pair->before, quote, key, quote, traits->pair->between, text->str,
                       traits->pair->after, NULL);
}

static char *change_line(const Origin *origin, const char *value)
{
    g_autofree char *place = origin_place(origin);
    if (value == NULL)
        return g_strdup_printf("%s: remove `%s`", place, origin->leaf);
    g_autofree char *pair = write_pair(origin->form, origin->leaf, value);
    return g_strdup_printf("%s: write `%s`", place, pair);
}

static char *add_line(const Origin *file, const char *parent, const char *leaf, const char *value)
{
    g_autofree char *key = g_strconcat(parent, parent[0] != '\0' ? "." : "", leaf, NULL);
    if (value == NULL)
        return g_strdup_printf("%s: leave `%s` unset", file->file, key);
    if (form_traits(file->form)->is_yaml && parent[0] != '\0') {
        g_autofree char *pair = write_pair(file->form, leaf, value);
        return g_strdup_printf("%s: add `%s` under %s", file->file, pair, parent);
    }
    g_autofree char *variable = g_strdelimit(g_ascii_strup(key, -1), ".-", '_');

    g_autofree char *pair =
        write_pair(file->form, form_traits(file->form)->is_variable ? variable : key, value);
    /* One file may hold many containers. */
    const bool needs_line = form_traits(file->form)->is_variable && file->form != FORM_ENVIRONMENT;
    g_autofree char *place = needs_line ? origin_place(file) : g_strdup(file->file);
    return g_strdup_printf("%s: add `%s`", place, pair);
}

static char *add_path(const Origin *file, const char *path, const char *value)
{
    const char *map = strstr(path, ".properties.");
    const char *dot = map != NULL ? map + strlen(".properties") : strrchr(path, '.');
    g_autofree char *parent = g_strndup(path, (size_t)(dot - path));
    return add_line(file, parent, dot + 1, value);
}

/* One key of Spring's stands behind both "commit" and the ack mode. */
static const Origin *origin_to_change(const Import *import, const char *key)
{
    const Origin *origin = import_origin(import, key);
    if (origin == NULL && strcmp(key, "commit") == 0)
        return import_origin(import, LISTENER_ACK_MODE);
    return origin == NULL && strcmp(key, LISTENER_ACK_MODE) == 0 ? import_origin(import, "commit") : origin;
}

static char *fix_setting(const Import *import, const char *key, const char *value)
{
    const Origin *origin = origin_to_change(import, key);
    g_autofree char *written = value != NULL ? kafka_value(import, key, value) : NULL;
    if (origin != NULL && form_traits(origin->form)->holds_settings && origin->leaf != NULL)
        return change_line(origin, written);
    key = spelling_own(import->family, key);
    if (import->settings_file.file == NULL || import->framework != NULL)
        return value != NULL ? g_strdup_printf("in the consumer's settings, write `%s=%s`", key, written)
                             : g_strdup_printf("in the consumer's settings, remove `%s`", key);
    g_autofree char *path = spring_key_for(key);
    const Origin file = import_place_to_add(import, key);
    return import->is_spring ? add_path(&file, path, written) : add_line(&file, "", key, written);
}

/* NULL if the framework has no key for it. */
static char *fix_in_framework(const Import *import, const char *key, const char *value)
{
    const Framework *framework = import->framework;
    const FrameworkDefault *fallback = framework_default(framework, key);
    if (fallback != NULL && fallback->is_forced)
        return g_strdup_printf("%s sets %s itself, and no file can change it", framework->name, key);
    const Origin *home = g_hash_table_lookup(import->homes, key);
    const Origin *origin = origin_to_change(import, key);
    g_autofree char *for_kafka = value != NULL ? kafka_value(import, key, value) : NULL;
    const bool is_stated =
        origin != NULL && form_traits(origin->form)->holds_settings && origin->leaf != NULL;
    const bool has_home = home != NULL && home->key != NULL;
    if (!has_home && !(is_stated && g_str_has_prefix(key, "retry/")))
        return NULL;
    g_autofree char *restated = value != NULL && framework->restate_value != NULL
                                    ? framework->restate_value(import, key, value)
                                    : NULL;
    g_autofree char *own = value != NULL && framework->write_value != NULL
                               ? framework->write_value(key, for_kafka, is_stated ? origin : home)
                               : NULL;
    const char *written = restated != NULL ? restated : own != NULL ? own : for_kafka;
    if (is_stated)
        return change_line(origin, written);
    g_autofree char *parent = g_strndup(home->key, (size_t)MAX(home->leaf - home->key - 1, 0));
    const Origin file = {home->form, home->file, .line = import->settings_line};
    g_autofree char *addition = add_line(&file, parent, home->leaf, written);
    return g_strconcat(
        addition,
        framework->is_convention && value != NULL ? ", and have your code hand it to the consumer" : "",
        NULL);
}

static char *fix_shutdown_timeout(const Import *import, const char *value)
{
    const Origin *origin = import_origin(import, "shutdown_timeout");
    double length_us = 0;
    units_parse_duration(value, &length_us);
    g_autofree char *seconds = g_strdup_printf("%.0fs", length_us / SECOND);
    return origin != NULL && form_traits(origin->form)->holds_settings && origin->leaf != NULL
               ? change_line(origin, seconds)
           : import->settings_file.file != NULL
               ? add_path(&import->settings_file, SPRING_SHUTDOWN_KEY, seconds)
               : g_strdup_printf("in Spring's settings, write `%s=%s`", SPRING_SHUTDOWN_KEY, seconds);
}

static char *fix_auto_commit(const Import *import)
{
    char *fix = fix_in_framework(import, "enable.auto.commit", "false");
    return fix != NULL ? fix : fix_setting(import, "enable.auto.commit", "false");
}

bool import_is_fixed_by_framework(const Import *import, const char *key)
{
    if (import->framework == NULL)
        return false;
    const FrameworkDefault *fallback =
        framework_default(import->framework, spelling_kafkas(import->family, key));
    /* A framework's own loop commits in its own way, unless one of its keys chooses that. */
    if (strcmp(key, "commit") == 0)
        return !import->framework->is_convention && !g_hash_table_contains(import->homes, key);
    return fallback != NULL && fallback->is_forced;
}

char *import_fix(const Import *import, const char *key, const char *value)
{
    key = spelling_kafkas(import->family, key);
    const bool is_left_to_client = strcmp(key, "commit") == 0 && g_strcmp0(value, "auto") == 0;
    char *in_framework =
        import->framework != NULL && !is_left_to_client ? fix_in_framework(import, key, value) : NULL;
    if (in_framework != NULL)
        return in_framework;
    const char *loop = fact_text(import, "framework");
    const bool is_in_container =
        loop != NULL && g_str_has_prefix(loop, framework_facts(FRAMEWORK_SPRING)->id);
    char *in_code = is_in_container && value != NULL ? spring_fix_in_code(key, value) : NULL;
    if (in_code != NULL)
        return in_code;
    /* A framework that has no key for its commits makes them itself once the client does not. */
    if (import->framework != NULL && strcmp(key, "commit") == 0 && value != NULL &&
        strcmp(value, "auto") != 0 && fact_find(import, "commit") == NULL)
        return fix_auto_commit(import);
    if (strcmp(key, "shutdown_timeout") == 0 && (is_in_container || import->framework == NULL) &&
        value != NULL)
        return fix_shutdown_timeout(import, value);
    const bool is_listeners =
        strcmp(key, "threads") == 0 ||
        (strcmp(key, "commit") == 0 && (value == NULL || text_matches("^(sync|record)$", value)));
    if (family_with_setting(key, NULL) != NULL ||
        (strchr(key, '.') != NULL && strchr(key, '/') == NULL &&
         settings_find(&BROKER_SETTINGS, key) == NULL) ||
        (is_listeners && import->is_spring && import->settings_file.file != NULL))
        return fix_setting(import, key, value);
    if (field_home(import, key) != NULL)
        return field_fix(import, key, value);
    return g_strdup_printf("outside these files, make the change that `--set %s=%s` stands for", key,
                           value != NULL ? value : "null");
}
