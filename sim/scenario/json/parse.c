#include "scenario/json/parse.h"

#include "engine/failure.h"
#include "engine/text.h"
#include "engine/text_file.h"
#include "engine/units.h"
#include "scenario/scenario_limits.h"

#include <string.h>

/* cJSON's parser records its last error in a global, so only one thread may be inside it. */
G_LOCK_DEFINE_STATIC(cjson_parser);

static const char *explain_syntax(const char *text, const char *place, const char *end)
{
    static const struct {
        const char *pattern; /* over the few bytes on either side of where cJSON stopped */
        const char *cause;
    } HINTS[] = {
        {",\\s*[]}]", "broken JSON: a comma before a closing bracket"},
        {"(^|\\s)(//|/\\*|#)", "broken JSON: it cannot hold comments"},
        {"[\\s{:,[]('|\xe2\x80[\x98\x9c])", "broken JSON: text goes in straight double quotes"},
        {"[\"\\d}\\]e]\\s+\"", "broken JSON: a comma or a colon is missing"},
        {"``", "broken JSON: remove the Markdown fence around it"},
        {":\\s*-?(Na|In|No|Tr|Fa)", "broken JSON: its only bare words are true, false and null"},
        {":\\s*[\\d.]+[a-z]", "broken JSON: a duration with a unit goes in double quotes"},
        {"\xc2\xa0", "broken JSON: a no-break space, as web pages have; replace it with a space"},
        {"\\\\[^\"\\\\/bfnrtu]", "broken JSON: a backslash in text is written \\\\"},
        {"[{,]\\s*[A-Za-z]|:\\s*(?![tfn][rau])[A-Za-z]", "broken JSON: keys and text go in double quotes"},
    };

    const char *from = place;
    for (int visible = 0; from > text && visible < 5; from--)
        visible += !g_ascii_isspace(from[-1]);
    g_autofree char *near = g_strndup(from, (size_t)(MIN(place + 3, end) - from));
    for (size_t i = 0; i < G_N_ELEMENTS(HINTS); i++)
        if (g_regex_match_simple(HINTS[i].pattern, near, G_REGEX_RAW, 0))
            return HINTS[i].cause;
    if (place + strspn(place, " \t\r\n") >= end)
        return "broken JSON: the text ends too early";
    return place == text + strspn(text, " \t\r\n") ? "broken JSON: it does not begin with a brace"
                                                   : "broken JSON";
}

/* cJSON would keep a repeated key twice, and answer with the first. check_size bounds the depth. */
static bool check_keys_unique(const cJSON *json, GError **error) // NOLINT(misc-no-recursion)
{
    g_autoptr(GHashTable) seen = cJSON_IsObject(json) ? g_hash_table_new(g_str_hash, g_str_equal) : NULL;
    int index = 0;
    for (const cJSON *child = json->child; child != NULL; child = child->next, index++) {
        if (seen != NULL && !g_hash_table_add(seen, child->string))
            return refuse(error, "%.100s: the key is given twice", child->string);
        if (!check_keys_unique(child, error)) {
            if (seen != NULL)
                g_prefix_error(error, "%.100s/", child->string);
            else
                g_prefix_error(error, "%d/", index);
            return false;
        }
    }
    return true;
}

/* This comes before parsing, which takes some 100 bytes of memory for each value, however short its text. */
static bool check_size(const char *text, int most_values, GError **error)
{
    int depth = 0;
    int values = 1;
    bool in_string = false;
    for (const char *c = text; *c != '\0'; c++) {
        if (*c == '\\' && c[1] != '\0') {
            c++;
        } else if (*c == '"') {
            in_string = !in_string;
        } else if (!in_string) {
            depth += (*c == '[' || *c == '{') - (*c == ']' || *c == '}');
            values += *c == '[' || *c == '{' || *c == ',';
        }
        if (depth > LIMIT_JSON_DEPTH) {
            g_autofree char *cause =
                g_strdup_printf("brackets are nested past the limit of %d", LIMIT_JSON_DEPTH);
            return text_refuse_at(error, text, c, cause);
        }
    }
    return values <= most_values ||
           refuse(error, "it has more than the limit of %s JSON values", units_count(most_values).text);
}

static bool parse_into(cJSON **json, const char *text, int most_values, GError **error)
{
    const size_t length = strlen(text);
    const char *stop = NULL;
    if (strspn(text, " \t\r\n") >= length)
        return refuse(error, "it is empty");
    if (!check_size(text, most_values, error))
        return false;
    G_LOCK(cjson_parser);
    *json = cJSON_ParseWithLengthOpts(text, length + 1, &stop, false);
    G_UNLOCK(cjson_parser);
    if (*json == NULL)
        return text_refuse_at(error, text, stop, explain_syntax(text, stop, text + length));
    stop += strspn(stop, " \t\r\n");
    if (*stop != '\0')
        return text_refuse_at(error, text, stop, "broken JSON: more follows its last closing bracket");
    return check_keys_unique(*json, error);
}

cJSON *json_parse(const char *text, size_t length, int most_values, GError **error)
{
    g_autoptr(cJSON) json = NULL;
    const bool parsed = text_check_utf8(text, length, error) &&
                        parse_into(&json, text_skip_byte_order_mark(text), most_values, error);
    return parsed ? g_steal_pointer(&json) : NULL;
}

cJSON *json_parse_unchecked(const char *text)
{
    G_LOCK(cjson_parser);
    cJSON *json = cJSON_Parse(text);
    G_UNLOCK(cjson_parser);
    return json;
}

void json_strip_texts(cJSON *json) // NOLINT(misc-no-recursion): check_size bounds the depth
{
    if (cJSON_IsString(json))
        g_strstrip(json->valuestring);
    for (cJSON *child = json->child; child != NULL; child = child->next)
        json_strip_texts(child);
}
