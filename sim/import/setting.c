#include "import/setting.h"

#include "import/secrets.h"
#include "import/text.h"

#include <math.h>
#include <string.h>

const Setting *client_setting(const Import *import, const char *name)
{
    (void)import;
    return setting_find(SIDE_CLIENT, name);
}

bool client_knows(const Import *import, const char *name)
{
    return client_setting(import, name) != NULL || setting_find_unmodelled(SIDE_CLIENT, name) != NULL;
}

bool note_if_unknown(Import *import, const char *key, const Resolved *value, Origin origin)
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
    if (strcmp(name, "group.instance.id") == 0)
        fact_assume(import, name, cJSON_CreateString("{name}"));
    else if (strcmp(name, "client.id") != 0)
        fact_assume(import, name, cJSON_CreateNull());
}

static bool is_valid(const Setting *setting, const char *text)
{
    ClientSettings scratch = {0};
    return setting_parse(setting, text, release_newest_known(), &scratch, NULL);
}

/* Takes "[class a.B, class c.D]" as a log prints it, too. */
static char *short_class_names(const char *text)
{
    g_autofree char *bare = g_strdelimit(g_strdup(text), "[]", ' ');
    g_auto(GStrv) names = g_strsplit(bare, ",", -1);
    GString *list = g_string_new("");
    for (char **name = names; *name != NULL; name++) {
        const char *dot = strrchr(g_strstrip(*name), '.');
        const bool is_kafkas = strstr(*name, "org.apache.kafka.clients.consumer.") != NULL;
        g_string_append_printf(list, "%s%s", name > names ? "," : "", is_kafkas ? dot + 1 : *name);
    }
    return g_string_free(list, FALSE);
}

/* NULL unless the client takes the text. What it gives is a number, or one of our own words. */
static cJSON *parse_strictly(const Setting *setting, const char *text)
{
    int64_t number = 0;
    g_autofree char *word =
        setting->type == SETTING_ASSIGNORS ? short_class_names(text) : g_ascii_strdown(text, -1);
    if (!is_valid(setting, word))
        return NULL;
    if (setting->type == SETTING_BOOLEAN)
        return cJSON_CreateBool(word[0] == 't');
    if (setting->type == SETTING_MILLIS || setting->type == SETTING_INTEGER)
        return text_to_integer(text, INT32_MIN, INT32_MAX, &number) ? cJSON_CreateNumber((double)number)
                                                                    : NULL;
    const bool minds_case = strcmp(setting->name, "auto.offset.reset") == 0;
    return !minds_case || strcmp(word, text) == 0 ? cJSON_CreateString(word) : NULL;
}

/* What the user meant by "10s", "'500'" or "EARLIEST". */
static cJSON *parse_kindly(const Setting *setting, const char *text)
{
    g_autofree char *bare = g_strstrip(g_strdelimit(g_strdup(text), "\"';", ' '));
    g_autofree char *lower = g_ascii_strdown(bare, -1);
    double length_us = 0;
    if (setting->type == SETTING_MILLIS && is_valid(setting, lower) &&
        units_parse_duration(lower, &length_us))
        return cJSON_CreateNumber(round(length_us / MILLISECOND));
    return parse_strictly(setting, setting->type == SETTING_ASSIGNORS ? bare : lower);
}

static char *describe_valid(const Setting *setting)
{
    if (setting->type == SETTING_CHOICE)
        return g_strjoinv(" or ", (char **)setting->choices + (setting->choices[0][0] == '\0'));
    if (setting->type == SETTING_BOOLEAN || setting->type == SETTING_ASSIGNORS)
        return g_strdup(setting->type == SETTING_BOOLEAN ? "true or false" : "a list of assignors");
    return g_strdup_printf("a whole number%s from %" G_GINT64_FORMAT " to %d, in digits alone",
                           setting->type == SETTING_MILLIS ? " of milliseconds" : "", (gint64)setting->least,
                           INT32_MAX);
}

static void refuse_value(Import *import, const Setting *setting, const char *text, bool has_comment,
                         Origin origin, Trust trust)
{
    cJSON *meant = parse_kindly(setting, text);
    g_autofree char *printed = meant != NULL ? cJSON_PrintUnformatted(meant) : NULL;
    g_autofree char *valid = describe_valid(setting);
    ImportNote note = REFUSAL(has_comment ? "trailing-comment" : "bad-value", origin, setting->name);
    note.value = cJSON_IsString(meant) ? meant->valuestring : printed;
    if (has_comment)
        note_add(import, note,
                 "the client refuses to start: it takes the comment after %s as part of the value; give the "
                 "comment a line of its own",
                 setting->name);
    else
        note_add(import, note, "the client refuses to start: %s %s %s%s%s", setting->name,
                 text[0] == '\0' ? "is empty, and must be" : "must be", valid,
                 meant != NULL ? "; write " : "", meant != NULL ? note.value : "");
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
    if (text[0] == '\0' && strcmp(name, "group.instance.id") == 0) {
        note_add(import, REFUSAL("bad-value", origin, name),
                 "the client refuses to start: %s is empty; for a dynamic member leave it out", name);
    } else if (secrets_allow_name(import, text)) {
        fact_state(import, name, cJSON_CreateString(text), origin, trust);
    } else if (text[0] != '\0') {
        note_add(import, WARNING("withheld", origin, name),
                 "%s is left out: it has unusual characters, or may hold a password or a host", name);
        assume_setting(import, name);
    }
}

/* Kafka takes these, and rebalsim does not. */
static const char *unmodelled_value(const Setting *setting, const char *text)
{
    if (setting->type == SETTING_ASSIGNORS && text_matches("^[][\\w.$, ]*\\w\\.\\w[][\\w.$, ]*$", text) &&
        !text_matches("(^|, *|\\[)(class )?org\\.apache\\.kafka\\.clients\\.consumer\\.\\w*,? *\\]?$", text))
        return "an assignor that is not one of Kafka's own";
    if (strcmp(setting->name, "group.remote.assignor") == 0 && text_consists_of(text, TEXT_NAME))
        return "a server assignor that is not one of Kafka's own";
    return setting->type == SETTING_CHOICE && g_str_has_prefix(text, "by_duration:") ? "a reset by duration"
                                                                                     : NULL;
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
        take_name(import, setting->name, text, comment != NULL, origin, trust);
        return;
    }
    cJSON *value = comment == NULL ? parse_strictly(setting, text) : NULL;
    const char *unmodelled = value == NULL && comment == NULL ? unmodelled_value(setting, text) : NULL;
    if (value != NULL && setting->type == SETTING_ASSIGNORS && text_matches("(^|,)\\s*[A-Z]", text))
        note_add(
            import,
            ((ImportNote){"short-class-name", NOTE_WARNING, origin, setting->name, value->valuestring, NULL}),
            "the client finds an assignor only by its full name, org.apache.kafka.clients.consumer.NAME");
    if (value != NULL) {
        fact_state(import, setting->name, value, origin, trust);
    } else if (unmodelled != NULL) {
        note_add(import, WARNING("not-modelled", origin, setting->name), "%s: rebalsim does not model %s",
                 setting->name, unmodelled);
        assume_setting(import, setting->name);
    } else {
        refuse_value(import, setting, text, comment != NULL, origin, trust);
    }
}

void setting_take(Import *import, const char *name, const Resolved *value, Origin origin, Trust trust)
{
    const Setting *setting = client_setting(import, name);
    import->found_consumer = true;
    if (setting == NULL) {
        const UnmodelledSetting *row = setting_find_unmodelled(SIDE_CLIENT, name);
        const bool changes_nothing =
            value->text != NULL &&
            (value->text[0] == '\0' || g_ascii_strcasecmp(value->text, "read_uncommitted") == 0);
        origin.key = origin.leaf = NULL;
        if (row->effect != NULL && !changes_nothing)
            note_add(import, REMARK("not-modelled", origin, row->pattern), "%s: rebalsim does not model %s",
                     row->pattern, row->effect);
        return;
    }
    if (note_if_unknown(import, setting->name, value, origin)) {
        assume_setting(import, setting->name);
        return;
    }
    if (value->is_random && strcmp(name, "client.id") != 0)
        note_add(import, WARNING("random-name", origin, setting->name),
                 "%s is new at every start; here it follows the pod's name", setting->name);
    take_modelled(import, setting, value->text, origin, trust);
}
