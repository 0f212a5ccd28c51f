#include "import/core/pattern.h"

#include "engine/text.h"
#include "import/core/facts.h"
#include "import/core/names.h"
#include "import/core/notes.h"
#include "import/core/state.h"
#include "import/core/topics.h"
#include "scenario/scenario_limits.h"

#include <string.h>

#define PATTERN_MARKS "*+?|()[]^$\\{},:!"

void pattern_subscribe(Import *import, const char *text, Origin origin)
{
    g_autofree char *words = g_strdup(text);
    char *out = words;
    for (const char *c = text; *c != '\0'; c++)
        if (strchr(PATTERN_MARKS, *c) == NULL)
            *out++ = *c;
    *out = '\0';
    if (strlen(text) <= LIMIT_NAME_LENGTH && text_consists_of(text, TEXT_NAME PATTERN_MARKS) &&
        (words[0] == '\0' || secrets_allow_name(import, words)))
        fact_state(import, "pattern", cJSON_CreateString(text), origin, TRUST_CONFIGURED);
    else
        note_add(
            import, WARNING("withheld", origin, "pattern"),
            "the pattern of topics is left out: it has unusual characters, or may hold a password or a host");
}

static void rewrite(char **text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    char *changed = g_regex_replace(regex, *text, -1, 0, replacement, 0, NULL);
    g_free(*text);
    *text = changed;
}

/* Returns a new name that the usual patterns match: it has the first of each choice, and each repeated part
 * once. */
static char *example_of_pattern(const char *pattern)
{
    enum { DEEPEST_GROUP = 5 };
    char *name = g_strdup(pattern);
    rewrite(&name, "\\[\\^[^]]*\\]|\\\\[dwS]|(?<!\\\\)\\.(?=[*+{])", "1");
    rewrite(&name, "\\[\\\\?(.)[^]]*\\]", "\\1");
    rewrite(&name, "(.)\\{2[,\\d]*\\}", "\\1\\1");
    rewrite(&name, "\\(\\?(?:i|![^()]*)\\)", "");
    for (int depth = 0; depth < DEEPEST_GROUP; depth++)
        rewrite(&name, "\\((?:\\?:)?([^()|]*)[^()]*\\)", "\\1");
    rewrite(&name, "\\|.*|\\{[,\\d]*\\}|[\\\\*+?^$]", "");
    return name;
}

static bool all_topics_match(const Import *import, const GRegex *regex)
{
    for (guint i = 0; i < import->topics->len; i++)
        if (!g_regex_match(regex, import->topics->pdata[i], 0, NULL))
            return false;
    return true;
}

static bool add_created_topics(Import *import, const GRegex *regex, const Origin *origin, GError **error)
{
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(import->topic_sizes), (GCompareFunc)strcmp);
    for (const GList *name = names; name != NULL; name = name->next)
        if (g_regex_match(regex, name->data, 0, NULL) &&
            topics_add(import, name->data, origin, error) == NULL)
            return false;
    return true;
}

bool pattern_settle(Import *import, GError **error)
{
    const char *text = fact_text(import, "pattern");
    if (text == NULL)
        return true;
    const Origin origin = fact_find(import, "pattern")->origin;
    g_autofree char *whole = g_strdup_printf("(*LIMIT_MATCH=20000)^(?:%s)$", text);
    g_autoptr(GRegex) alone = g_regex_new(text, G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) regex = alone != NULL ? g_regex_new(whole, G_REGEX_RAW, 0, NULL) : NULL;
    if (regex == NULL) {
        note_add(import, REFUSAL("bad-value", origin, "pattern"),
                 "the consumer cannot subscribe: its pattern of topics is not a regular expression, such as "
                 "orders-.*");
        fact_drop(import, "pattern");
        return true;
    }
    if (!add_created_topics(import, regex, &origin, error))
        return false;
    g_autofree char *example = import->topics->len == 0 ? example_of_pattern(text) : NULL;
    if (example != NULL && text_consists_of(example, TEXT_NAME) && g_regex_match(regex, example, 0, NULL))
        note_add(import, REMARK("unread-topics", origin, NULL),
                 "no file says which topics the pattern matches, so one topic, %s, stands for them",
                 topics_add(import, example, &origin, NULL));
    if (import->topics->len == 0 || !all_topics_match(import, regex)) {
        note_add(import, WARNING("not-modelled", origin, NULL),
                 IMPORT_NOT_MODELLED
                 "a pattern that does not match the scenario's topics; here they are read by name");
        fact_drop(import, "pattern");
    }
    return true;
}
