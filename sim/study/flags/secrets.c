#include "study/flags/secrets.h"

#include "engine/failure.h"
#include "scenario/fields/fields.h"
#include "scenario/json/parse.h"
#include "scenario/scenario_limits.h"
#include "scenario/secrets.h"
#include "study/flags/text.h"

#include <string.h>

#define KEY_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._-"

/* A shorter secret is part of too many innocent labels. */
enum { SHORTEST_SOUGHT_IN_LABELS = 4 };

typedef struct Censor {
    const char *stand_in;
    GPtrArray *passwords; /* those that were met, for a label may repeat one */
} Censor;

static void learn(const Censor *censor, const char *key, const char *value)
{
    if (value == NULL || !key_is_secret(key))
        return;
    g_ptr_array_add(censor->passwords, g_strdup(value));
    g_autoptr(GRegex) inner =
        g_regex_new("(?i)(?:^\"|password=|secret=)[\\\\\"']*([^\\\\\"';]+)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(inner, value, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL))
        g_ptr_array_add(censor->passwords, g_match_info_fetch(match, 1));
}

/* Where the value of the first secret key in `text` begins; NULL if no such key has one of `signs` after it.
 */
static const char *find_secret(const char *text, const char *signs)
{
    for (const char *word = text; *word != '\0';) {
        const size_t length = strspn(word, KEY_CHARACTERS);
        const char *sign = word + length + strspn(word + length, "\\\"' ");
        g_autofree char *key = g_strndup(word, length);
        if (length > 0 && *sign != '\0' && strchr(signs, *sign) != NULL && field_of_key(key) == NULL &&
            setting_is_withheld(key))
            return sign + 1;
        word += MAX(length, 1);
    }
    return NULL;
}

static char *cut_at(const char *text, const char *secret, const char *stand_in)
{
    return secret != NULL ? g_strdup_printf("%.*s%s", (int)(secret - text), text, stand_in) : g_strdup(text);
}

char *text_without_secret(const char *text)
{
    return cut_at(text, find_secret(text, "="), WITHHELD);
}

/* A topic or a consumer may be named like a secret, and a field such as "brokers" is none. */
static bool names_secret(const char *parent, const char *key, const Field *field)
{
    return (field == NULL || g_strcmp0(parent, "config") == 0) && setting_is_withheld(key);
}

static bool path_names_secret(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *parent = g_path_get_basename(folder);
    g_autofree char *key = g_path_get_basename(path);
    return names_secret(parent, key, field_of_key(path));
}

// NOLINTNEXTLINE(misc-no-recursion): json_parse bounds the depth
static void censor_members(const Censor *censor, cJSON *json, const char *name, const Field *field)
{
    for (cJSON *child = json->child, *next = NULL; child != NULL; child = next) {
        next = child->next;
        const Field *inner = field_inside(field, child->string);
        g_autofree char *text = NULL;
        if (child->string != NULL && !cJSON_IsNull(child) && names_secret(name, child->string, inner)) {
            learn(censor, child->string, cJSON_GetStringValue(child));
            text = g_strdup(censor->stand_in);
        } else if (cJSON_IsString(child)) {
            text = cut_at(child->valuestring, find_secret(child->valuestring, "="), censor->stand_in);
        } else {
            censor_members(censor, child, child->string, inner);
            continue;
        }
        cJSON *replacement = cJSON_CreateString(text);
        replacement->string = g_steal_pointer(&child->string);
        cJSON_ReplaceItemViaPointer(json, child, replacement);
    }
}

static char *censor_json(const Censor *censor, const char *path, const char *text, GError **error)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(cJSON) typed = json_parse(text, strlen(text), LIMIT_JSON_VALUES, &problem);
    if (typed == NULL) {
        const char *secret = find_secret(text, "=:");
        g_autofree char *shown = cut_at(text, secret, WITHHELD);
        if (secret == NULL)
            return g_steal_pointer(&shown);
        refuse(error, "%s=%.200s: in the value, %s", path, shown, problem->message);
        return NULL;
    }
    g_autoptr(cJSON) kept = cJSON_Duplicate(typed, true);
    g_autofree char *name = g_path_get_basename(path);
    censor_members(censor, kept, name, field_of_key(path));
    return cJSON_Compare(typed, kept, true) ? g_strdup(text) : cJSON_PrintUnformatted(kept);
}

static char *censor_value(const Censor *censor, const char *path, const char *text, GError **error)
{
    g_autofree char *value = g_strstrip(g_strdup(text));
    if (value[0] == '\0' || strcmp(value, "null") == 0)
        return g_strdup(text);
    if (path_names_secret(path)) {
        learn(censor, path, value);
        return g_strdup(censor->stand_in);
    }
    if (value[0] == '{' || value[0] == '[')
        return censor_json(censor, path, text, error);
    const char *secret = find_secret(text, "=");
    g_autofree char *ending = g_strconcat(censor->stand_in, value[0] == '"' ? "\"" : "", NULL);
    return cut_at(text, secret, ending);
}

/* A secret may follow its key after a colon or a space. That is an error, which will quote the text. */
static char *censor_malformed(const char *text)
{
    const char *start = text + strspn(text, " \t");
    const char *end = start + strspn(start, KEY_CHARACTERS "/");
    g_autofree char *path = g_strndup(start, (size_t)(end - start));
    const char next = end[strspn(end, " \t")];
    if (next != '\0' && next != '=' && path_names_secret(path))
        return g_strconcat(path, " " WITHHELD, NULL);
    const char *secret = find_secret(text, ":");
    const bool is_in_key = secret != NULL && secret <= text + strcspn(text, "=");
    return is_in_key || strchr(text, '=') == NULL ? cut_at(text, secret, WITHHELD) : NULL;
}

static char *censor_assignment(const Censor *censor, const char *text, GError **error)
{
    char *malformed = censor_malformed(text);
    if (malformed != NULL)
        return malformed;
    const size_t length = strcspn(text, "=");
    g_autofree char *path = g_strstrip(g_strndup(text, length));
    g_autofree char *value = censor_value(censor, path, text + length + 1, error);
    return value != NULL ? g_strdup_printf("%.*s=%s", (int)length, text, value) : NULL;
}

static bool censor_values(const char *key, GPtrArray *values, bool *is_changed, GError **error)
{
    g_autoptr(GPtrArray) passwords = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < values->len; i++) {
        const guint known = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, values->pdata[i]));
        const guint number = known > 0 ? known : g_hash_table_size(numbers) + 1;
        g_autofree char *stand_in = g_strdup_printf(WITHHELD "-%u", number);
        char *value = censor_value(&(Censor){stand_in, passwords}, key, values->pdata[i], error);
        if (value == NULL)
            return false;
        *is_changed |= strcmp(value, values->pdata[i]) != 0;
        if (strstr(value, stand_in) != NULL)
            g_hash_table_insert(numbers, values->pdata[i], GUINT_TO_POINTER(number));
        else
            g_free(values->pdata[i]);
        values->pdata[i] = value;
    }
    return true;
}

void values_withhold_secrets(const char *key, GPtrArray *values)
{
    censor_values(key, values, &(bool){false}, NULL);
}

static char *censor_varied(const Censor *censor, const char *text, GError **error)
{
    (void)censor;
    char *malformed = censor_malformed(text);
    if (malformed != NULL)
        return malformed;
    const size_t length = strcspn(text, "=");
    g_autofree char *key = g_strstrip(g_strndup(text, length));
    g_auto(GStrv) items = split_outside_json(text + length + 1, ",");
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    for (char **item = items; *item != NULL; item++)
        g_ptr_array_add(values, g_strdup(*item));
    bool is_changed = false;
    if (!censor_values(key, values, &is_changed, error))
        return NULL;
    g_ptr_array_add(values, NULL);
    g_autofree char *list = g_strjoinv(",", (char **)values->pdata);
    return is_changed ? g_strconcat(key, "=", list, NULL) : g_strdup(text);
}

/* A quote or a bracket in a password would hide the spaces after it, and so the next assignments. */
static bool runs_on(const char *assignment)
{
    const char *value = assignment + strcspn(assignment, "=");
    return strpbrk(value, " \t\n") != NULL && !(value[1] == '"' && g_str_has_suffix(value, "\"")) &&
           value[1] != '{' && value[1] != '[';
}

static char *censor_case(const Censor *censor, const char *text, GError **error)
{
    const char *colon = case_find_colon(text);
    if (colon == NULL)
        return text_without_secret(text);
    g_autofree char *typed_label = g_strndup(text, (size_t)(colon - text));
    g_autofree char *label = text_without_secret(typed_label);
    g_autoptr(GString) kept = g_string_append_c(g_string_new(label), ':');
    g_auto(GStrv) words = split_outside_json(colon + 1, " \t\n");
    bool is_changed = strcmp(label, typed_label) != 0;
    for (char **word = words; *word != NULL; word++) {
        g_autofree char *assignment = censor_assignment(censor, *word, error);
        if (assignment == NULL)
            return NULL;
        const bool is_secret = strcmp(assignment, *word) != 0;
        const bool is_bare = **word != '\0' && !g_regex_match_simple("^[\\w./-]+=", *word, G_REGEX_RAW, 0);
        /* A word that assigns nothing may be the rest of a secret that has spaces. */
        const bool is_unclear =
            is_secret ? is_bare || runs_on(*word) : is_bare && (is_changed || path_names_secret(*word));
        if (is_unclear) {
            refuse(error,
                   "'%.200s %s': write it as 'LABEL: KEY=VALUE KEY=VALUE', with a value that has spaces in "
                   "double quotes",
                   kept->str, is_secret ? assignment : "...");
            return NULL;
        }
        g_string_append_printf(kept, "%s%s", **word != '\0' ? " " : "", assignment);
        is_changed |= is_secret;
    }
    return g_strdup(is_changed ? kept->str : text);
}

static void censor_labels(const Censor *censor, char **cases)
{
    for (int i = 0; cases != NULL && cases[i] != NULL; i++) {
        const char *colon = case_find_colon(cases[i]);
        const char *rest = colon != NULL ? colon : cases[i] + strlen(cases[i]);
        g_autoptr(GString) label = g_string_new_len(cases[i], rest - cases[i]);
        for (guint known = 0; known < censor->passwords->len; known++)
            if (strlen(censor->passwords->pdata[known]) >= SHORTEST_SOUGHT_IN_LABELS)
                g_string_replace(label, censor->passwords->pdata[known], WITHHELD, 0);
        /* Labels that differed only in a secret must still differ. */
        if (g_regex_match_simple(WITHHELD "(?!.*-\\d+$)", label->str, G_REGEX_RAW, 0))
            g_string_append_printf(label, "-%d", i + 1);
        char *whole = g_strconcat(label->str, rest, NULL);
        g_free(cases[i]);
        cases[i] = whole;
    }
}

typedef char *(*TextCensor)(const Censor *censor, const char *text, GError **error);

static bool censor_each(const Censor *censor, const char *flag, char **texts, TextCensor censor_one,
                        GError **error)
{
    for (; texts != NULL && *texts != NULL; texts++) {
        char *kept = censor_one(censor, *texts, error);
        if (kept == NULL) {
            g_prefix_error(error, "%s ", flag);
            return false;
        }
        g_free(*texts);
        *texts = kept;
    }
    return true;
}

bool flags_withhold_secrets(AssigningFlags flags, GError **error)
{
    g_autoptr(GPtrArray) passwords = g_ptr_array_new_with_free_func(g_free);
    const Censor censor = {WITHHELD, passwords};
    if (!censor_each(&censor, "--set", flags.sets, censor_assignment, error) ||
        !censor_each(&censor, flags.varying_flag, flags.varied, censor_varied, error) ||
        !censor_each(&censor, "--case", flags.cases, censor_case, error))
        return false;
    censor_labels(&censor, flags.cases);
    return true;
}
