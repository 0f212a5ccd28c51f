#include "study/compare/cases.h"

#include "engine/failure.h"
#include "study/flags/text.h"

#include <string.h>

static bool check_label(const Comparison *comparison, const char *label, GError **error)
{
    if (label[0] == '\0')
        return refuse(error, "the label is empty");
    for (int i = 0; i < comparison->case_count; i++)
        if (g_str_equal(comparison->cases[i].label, label))
            return refuse(error, "an earlier case has that label");
    return check_plain_text(label, error);
}

static bool parse_overrides(const char *text, Overrides *overrides, GError **error)
{
    g_auto(GStrv) words = split_outside_json(text, " \t\n");
    for (char **word = words; *word != NULL; word++) {
        if (**word == '\0')
            continue;
        if (g_str_has_prefix(*word, "seed="))
            return refuse(error, "all cases share their seeds; use --seed");
        g_autoptr(Override) override = override_parse(*word, error);
        if (override == NULL)
            return false;
        overrides_share(overrides, override);
    }
    return true;
}

static bool add_case(Comparison *comparison, const Document *document, const char *text, bool exact,
                     GError **error)
{
    if (comparison->case_count == LIMIT_CASES)
        return refuse(error, "there are more than the limit of %d cases; use sweep", LIMIT_CASES);
    const char *colon = case_find_colon(text);
    if (colon == NULL && strchr(text, '=') != NULL)
        return refuse(error, "write it as 'LABEL: KEY=VALUE KEY=VALUE'");
    g_autofree char *label =
        g_strstrip(colon != NULL ? g_strndup(text, (size_t)(colon - text)) : g_strdup(text));
    g_autoptr(Overrides) overrides = overrides_new();
    return check_label(comparison, label, error) &&
           parse_overrides(colon != NULL ? colon + 1 : "", overrides, error) &&
           comparison_add(comparison, label, document, overrides, exact, error);
}

static bool add_cases(Comparison *comparison, const Document *document, char *const *texts, bool exact,
                      GError **error)
{
    if (texts[1] == NULL && !add_case(comparison, document, "as written", exact, error))
        return false;
    for (; *texts != NULL; texts++) {
        if (!add_case(comparison, document, *texts, exact, error)) {
            g_prefix_error(error, "--case '%.100s': ", *texts);
            return false;
        }
    }
    return true;
}

Comparison *comparison_parse(const Document *document, char *const *texts, int runs, bool exact,
                             GError **error)
{
    g_autoptr(Comparison) comparison = comparison_new(runs);
    if (add_cases(comparison, document, texts, exact, error))
        return g_steal_pointer(&comparison);
    g_prefix_error(error, "%s: ", document->origin);
    return NULL;
}
