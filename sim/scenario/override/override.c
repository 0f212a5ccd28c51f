#include "scenario/override/override.h"

#include "engine/failure.h"
#include "scenario/json/parse.h"
#include "scenario/scenario_limits.h"

#include <math.h>
#include <string.h>

/* The override takes `text` over. */
static Override *make_override(const char *key, Value value, char *text)
{
    Override *override = g_rc_box_new(Override);
    *override = (Override){.key = g_strdup(key), .value = value};
    override->text = text;
    override->storage = value.kind != VALUE_FACTOR ? value_to_json(value) : NULL;
    if (value.kind == VALUE_TEXT || value.kind == VALUE_NESTED)
        override->value = value_from_json(override->storage);
    return override;
}

Override *override_new(const char *key, Value value)
{
    g_autofree char *shown = value_format(value);
    return make_override(key, value, g_strconcat(key, "=", shown, NULL));
}

/* Text is a number only where nothing is lost by that: "0.10" and "007" stay text. */
static bool reads_as_number(const char *text, double *number)
{
    char written[G_ASCII_DTOSTR_BUF_SIZE];
    *number = g_ascii_strtod(text, NULL);
    return isfinite(*number) && strcmp(g_ascii_formatd(written, sizeof written, "%.15g", *number), text) == 0;
}

/* `key` is the last step of the path. */
static cJSON *parse_typed_value(const char *key, const char *text, GError **error)
{
    const bool is_placeholder = g_str_has_prefix(text, "{name}") || g_str_has_prefix(text, "{pod}") ||
                                g_str_has_prefix(text, "{thread}");
    double number = 0;
    if ((text[0] != '\0' && strchr("{[\"", text[0]) != NULL && !is_placeholder) ||
        g_strv_contains((const char *const[]){"true", "false", "null", NULL}, text)) {
        cJSON *json = json_parse(text, strlen(text), LIMIT_JSON_VALUES, error);
        if (json == NULL)
            g_prefix_error(error, "in the value, ");
        else
            json_strip_texts(json);
        return json;
    }
    if (strcmp(key, "topics") == 0) {
        g_auto(GStrv) names = g_strsplit_set(text, ",+", -1);
        return cJSON_CreateStringArray((const char *const *)names, (int)g_strv_length(names));
    }
    if (strcmp(key, "partition.assignment.strategy") == 0) {
        g_autofree char *names = g_strdelimit(g_strdup(text), "+", ',');
        return cJSON_CreateString(names);
    }
    if (strcmp(key, "client") != 0 && strcmp(key, "version") != 0 && reads_as_number(text, &number))
        return cJSON_CreateNumber(number);
    return cJSON_CreateString(text);
}

static bool parse_factor(const char *text, double *factor, GError **error)
{
    char *end = NULL;
    *factor = g_ascii_strtod(text, &end);
    return (end != text && *end == '\0' && isfinite(*factor) && *factor >= 0) ||
           refuse(error, "after * comes a factor of 0 or more");
}

static bool parse_assignment(const char *text, Override **override, GError **error)
{
    if (!g_utf8_validate(text, -1, NULL))
        return refuse(error, "this is not UTF-8 text");
    g_auto(GStrv) sides = g_strsplit(text, "=", 2);
    if (g_strv_length(sides) != 2 || *g_strstrip(sides[0]) == '\0')
        return refuse(error, "write it as KEY=VALUE");
    const char *key = sides[0];
    const char *typed = g_strstrip(sides[1]);
    if (typed[0] == '*') {
        double factor = 0;
        if (parse_factor(typed + 1, &factor, error))
            *override = make_override(key, value_of_factor(factor), g_strdup(text));
        return *override != NULL;
    }
    const char *slash = strrchr(key, '/');
    g_autoptr(cJSON) json = parse_typed_value(slash != NULL ? slash + 1 : key, typed, error);
    if (json != NULL)
        *override =
            make_override(key, cJSON_IsNull(json) ? value_unset() : value_from_json(json), g_strdup(text));
    return *override != NULL;
}

Override *override_parse(const char *text, GError **error)
{
    Override *override = NULL;
    if (!parse_assignment(text, &override, error))
        g_prefix_error(error, "%.200s: ", text);
    return override;
}

Override *override_ref(const Override *override)
{
    return g_rc_box_acquire((Override *) override);
}

static void clear_override(void *memory)
{
    Override *override = memory;
    g_free(override->key);
    g_free(override->text);
    cJSON_Delete(override->storage);
}

void override_unref(Override *override)
{
    g_rc_box_release_full(override, clear_override);
}

Overrides *overrides_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)override_unref);
}

Overrides *overrides_copy(const Overrides *overrides)
{
    Overrides *copy = overrides_new();
    for (guint i = 0; i < overrides->len; i++)
        overrides_share(copy, overrides_at(overrides, i));
    return copy;
}

void overrides_add(Overrides *overrides, Value value, const char *key_format, ...)
{
    va_list arguments;
    va_start(arguments, key_format);
    g_autofree char *key = g_strdup_vprintf(key_format, arguments);
    va_end(arguments);
    g_ptr_array_add(overrides, override_new(key, value));
}

void overrides_share(Overrides *overrides, const Override *override)
{
    g_ptr_array_add(overrides, override_ref(override));
}

char *overrides_join(const Overrides *overrides, const char *separator)
{
    GString *text = g_string_new("");
    for (guint i = 0; i < overrides->len; i++)
        g_string_append_printf(text, "%s%s", i > 0 ? separator : "", overrides_at(overrides, i)->text);
    return g_string_free(text, FALSE);
}

bool document_override(Document *document, const char *text, GError **error)
{
    g_autoptr(Override) override = override_parse(text, error);
    if (override != NULL && override_apply(override, document, error))
        return true;
    g_prefix_error(error, "%s: --set ", document->origin);
    return false;
}
