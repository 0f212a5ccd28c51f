#include "import/settings/setting.h"

#include "engine/text.h"
#include "import/core/names.h"
#include "import/core/notes.h"
#include "import/core/state.h"
#include "import/settings/roles.h"
#include "import/settings/value.h"
#include "kafka/spelling.h"
#include "scenario/json/json.h"

#include <string.h>

bool note_if_unresolved(Import *import, const char *key, const Resolved *value, Origin origin)
{
    if (value->text != NULL)
        return false;
    if (value->missing != NULL)
        note_add(import, WARNING("unresolved-placeholder", origin, key),
                 "%s depends on ${%s}, whose value no file gives; add --env %s=VALUE", key, value->missing,
                 value->missing);
    else if (value->is_secret)
        note_add(import, WARNING("withheld", origin, key),
                 "%s is left out, as it draws on what may be a password or a host", key);
    else
        note_add(import, WARNING("unresolved-placeholder", origin, key),
                 "%s depends on a placeholder whose value no file gives", key);
    return true;
}

/* A static member stays one, whatever its id. */
static void assume_setting(Import *import, const char *name)
{
    name = spelling_kafkas(import->family, name);
    if (strcmp(name, "group.instance.id") == 0)
        fact_assume(import, name, cJSON_CreateString("{name}"));
    else if (strcmp(name, "client.id") != 0)
        fact_assume(import, name, cJSON_CreateNull());
}

static void refuse_value(Import *import, const Setting *setting, const char *text, bool has_comment,
                         Origin origin, Trust trust)
{
    cJSON *meant = setting_value_meant(import, setting, text);
    g_autofree char *printed = setting_value_text(meant);
    g_autofree char *valid = setting_value_rule(import, setting);
    ImportNote note = REFUSAL(has_comment ? "trailing-comment" : "bad-value", origin, setting->name);
    note.value = printed;
    if (has_comment)
        note_add(import, note,
                 "the client refuses to start: it takes the comment after %s as part of the value; give the "
                 "comment a line of its own",
                 setting->name);
    else
        note_add(import, note, "the client refuses to start: %s %s %s%s%s%s", setting->name,
                 text[0] == '\0' ? "is empty, and must be" : "must be", valid,
                 strpbrk(text, "\"'") != NULL ? ", without quotes" : "", meant != NULL ? "; write " : "",
                 meant != NULL ? note.value : "");
    if (meant != NULL)
        fact_state(import, setting->name, meant, origin, trust);
    else
        assume_setting(import, setting->name);
}

static void take_name(Import *import, const char *name, const char *text, bool has_comment, Origin origin,
                      Trust trust)
{
    if (has_comment)
        note_add(import, WARNING("trailing-comment", origin, name),
                 "the client takes the comment after %s as part of the value; give it a line of its own",
                 name);
    if (text[0] == '\0' && strcmp(name, "group.instance.id") == 0 &&
        !import->family->files.takes_empty_instance_id) {
        note_add(import, REFUSAL("bad-value", origin, name),
                 "the client refuses to start: %s is empty; for a dynamic member leave it out", name);
    } else if (strstr(text, "$(HOSTNAME)") != NULL && strcmp(name, "group.instance.id") == 0) {
        note_add(
            import, REFUSAL("bad-value", origin, name),
            "%s is the same text in every pod, and one that Kafka refuses: Kubernetes fills in $(NAME) only "
            "from the variables of the manifest; declare one from the fieldRef metadata.name",
            name);
        assume_setting(import, name);
    } else if (secrets_allow_name(import, text)) {
        fact_state(import, name, cJSON_CreateString(text), origin, trust);
    } else if (text[0] != '\0') {
        note_add(import, WARNING("withheld", origin, name),
                 "%s is left out: it has unusual characters, or may hold a password or a host", name);
        assume_setting(import, name);
    }
}

static bool names_foreign_class(const char *text)
{
    g_auto(GStrv) names = g_strsplit_set(text, ", []", -1);
    bool found = false;
    for (char **name = names; *name != NULL; name++)
        found |= strchr(*name, '.') != NULL && !g_str_has_prefix(*name, family_default()->assignors->package);
    return found && text_consists_of(text, TEXT_NAME "$, []");
}

/* For a value that Kafka takes and rebalsim does not model, this says what it is. Otherwise it gives NULL. */
static const char *unmodelled_value(const Setting *setting, const char *text)
{
    if (setting->type == SETTING_ASSIGNORS && names_foreign_class(text))
        return "an assignor that is not one of the consumer's own";
    if (strcmp(setting->name, "group.remote.assignor") == 0 && text_consists_of(text, TEXT_NAME))
        return "a server assignor that is not one of Kafka's own";
    return setting->type == SETTING_CHOICE && g_str_has_prefix(text, "by_duration:") ? "a reset by duration"
                                                                                     : NULL;
}

/* Cuts the text after its digits, for a client that reads a number as far as it goes. There a comment does no
 * harm, and "10s" is 10. */
static bool read_leading_number(Import *import, const Setting *setting, char *text, Origin origin)
{
    const size_t digits = strspn(text, "+-" G_CSET_DIGITS);
    if ((setting->type != SETTING_MILLIS && setting->type != SETTING_INTEGER) || digits == 0)
        return false;
    if (text[digits] != '\0')
        note_add(import, WARNING("cut-number", origin, setting->name),
                 "%s reads only the digits with which %s begins, and no unit", import->family->name,
                 setting->name);
    text[digits] = '\0';
    return true;
}

static void take_modelled(Import *import, const Setting *setting, const char *written, Origin origin,
                          Trust trust)
{
    const char *comment = strstr(written, " //") != NULL ? strstr(written, " //") : strchr(written, '#');
    if (comment != NULL && setting->type == SETTING_TEXT &&
        (comment == written || (*comment == '#' && !g_ascii_isspace(comment[-1]))))
        comment = NULL;
    g_autofree char *text =
        g_strchomp(g_strndup(written, comment != NULL ? (size_t)(comment - written) : strlen(written)));
    if (setting->type == SETTING_TEXT) {
        take_name(import, spelling_kafkas(import->family, setting->name), text, comment != NULL, origin,
                  trust);
        return;
    }
    if (import->family->files.reads_leading_digits && read_leading_number(import, setting, text, origin))
        comment = NULL;
    cJSON *value = comment == NULL ? setting_value_accepted(import, setting, text) : NULL;
    /* Such a library reads no file itself, and the code that does may well take "10s". */
    if (value == NULL && comment == NULL && import->family->files.assignor_rule == NULL)
        value = setting_value_meant(import, setting, text);
    const char *unmodelled = value == NULL && comment == NULL ? unmodelled_value(setting, text) : NULL;
    if (value != NULL && setting->type == SETTING_ASSIGNORS && import->family->assignors->package != NULL &&
        text_matches("(^|,)\\s*[A-Z]", text))
        note_add(
            import,
            ((ImportNote){"short-class-name", NOTE_WARNING, origin, setting->name, value->valuestring, NULL}),
            "the client finds an assignor only by its full name, %sNAME",
            family_default()->assignors->package);
    if (value != NULL) {
        fact_state(import, setting->name, value, origin, trust);
    } else if (unmodelled != NULL) {
        note_add(import, WARNING("not-modelled", origin, setting->name), "%s: " IMPORT_NOT_MODELLED "%s",
                 setting->name, unmodelled);
        assume_setting(import, setting->name);
    } else {
        refuse_value(import, setting, text, comment != NULL, origin, trust);
    }
}

static void warn_of_default_instance_id(Import *import, const Resolved *value, Origin origin)
{
    if (value->guessed_pod_name)
        note_add(
            import, REMARK("default-instance-id", origin, "group.instance.id"),
            "${POD_NAME} is taken to be the pod's name; if nothing sets it, all pods get its default and "
            "fence each other. Import the manifest too");
    else if (value->took_default && value->text[0] != '\0' && strstr(value->text, "{pod}") == NULL)
        note_add(
            import, WARNING("default-instance-id", origin, "group.instance.id"),
            "nothing here sets the placeholder in group.instance.id, so every pod gets its default, and pods "
            "with the same id fence each other; set it from the fieldRef metadata.name");
}

void setting_take(Import *import, const char *name, const Resolved *value, Origin origin, Trust trust)
{
    const Setting *setting = settings_find(import->family->settings, name);
    name = spelling_kafkas(import->family, name);
    import->has_settings |=
        setting != NULL ? setting_shows_consumer(name) : g_str_has_suffix(name, ".deserializer");
    if (setting == NULL) {
        const UnmodelledSetting *row = settings_find_unmodelled(import->family->settings, name);
        g_assert(row != NULL);
        const bool changes_nothing =
            value->text != NULL &&
            (value->text[0] == '\0' || g_ascii_strcasecmp(value->text, "read_uncommitted") == 0);
        origin.key = origin.leaf = NULL;
        if (row->effect != NULL && !changes_nothing)
            note_add(import, REMARK("not-modelled", origin, row->pattern), "%s: " IMPORT_NOT_MODELLED "%s",
                     row->pattern, row->effect);
        return;
    }
    if (note_if_unresolved(import, setting->name, value, origin)) {
        assume_setting(import, setting->name);
        return;
    }
    if (value->is_random && strcmp(name, "client.id") != 0)
        note_add(import, WARNING("random-name", origin, setting->name),
                 "%s is new at every start; here it follows the pod's name", setting->name);
    if (strcmp(name, "group.instance.id") == 0)
        warn_of_default_instance_id(import, value, origin);
    take_modelled(import, setting, value->text, origin, trust);
}
