/* Reads a node as text, a number, a word, a duration or a release. */
#include "scenario/json/node.h"
#include "scenario/scenario_limits.h"

#include <math.h>
#include <string.h>

const char *node_text(const Node *node, const char *fallback)
{
    if (!node_present(node))
        return fallback;
    if (cJSON_IsBool(node->json))
        return cJSON_IsTrue(node->json) ? "true" : "false";
    if (cJSON_IsNumber(node->json))
        return scenario_keep(node->reader->scenario, g_strdup_printf("%.15g", node->json->valuedouble));
    if (cJSON_IsString(node->json))
        return g_strstrip(scenario_keep(node->reader->scenario, g_strdup(node->json->valuestring)));
    node_refuse(node, "expected a single value, not %s",
                cJSON_IsNull(node->json) ? "null" : "a list or an object");
    return fallback;
}

static const Field *find_row(const Node *node) // NOLINT(misc-no-recursion): as deep as the tables
{
    static const Field ROOT = {.fields = SCENARIO_FIELDS};
    return node->parent != NULL ? field_inside(find_row(node->parent), node->key) : &ROOT;
}

/* A key that its object cannot have is absent, or has been refused. */
static const Field *row_of(const Node *node)
{
    static const Field NONE = {0};
    const Field *row = find_row(node);
    return row != NULL ? row : &NONE;
}

const char *node_text_or_default(const Node *node)
{
    return node_text(node, row_of(node)->fallback);
}

double node_number(const Node *node)
{
    const Field *row = row_of(node);
    const double fallback = row->fallback != NULL ? g_ascii_strtod(row->fallback, NULL) : row->least;
    const char *text = node_text(node, NULL);
    if (text == NULL)
        return fallback;
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);
    if (end == text || *end != '\0' || isnan(number))
        node_refuse(node, "\"%.40s\" is not a number", text);
    else if (number < row->least)
        node_refuse(node, "%s is too small; the least is %.15g", text, row->least);
    else if (number > row->most)
        node_refuse(node, "%s is past the limit of %.15g", text, row->most);
    return node_failed(node) ? fallback : number;
}

int64_t node_integer(const Node *node)
{
    const double number = node_number(node);
    if (number != floor(number))
        node_refuse(node, "%.15g is not a whole number", number);
    return (int64_t)number;
}

int node_choice_among(const Node *node, int fallback, const char *const *choices)
{
    Nearest nearest = {.typed = node_text(node, NULL)};
    if (nearest.typed == NULL)
        return fallback;
    for (int choice = 0; choices[choice] != NULL; choice++)
        if (strcmp(choices[choice], nearest.typed) == 0)
            return choice;
    nearest_offer_all(&nearest, choices);
    node_refuse_unknown(node, "value", &nearest);
    return fallback;
}

static int read_word(const Node *node, const char *const *words)
{
    int fallback = 0;
    for (int word = 0; words[word] != NULL; word++)
        if (g_strcmp0(words[word], row_of(node)->fallback) == 0)
            fallback = word;
    return node_choice_among(node, fallback, words);
}

int node_choice(const Node *node)
{
    const char *const *words = row_of(node)->words;
    g_assert(words != NULL);
    return read_word(node, words);
}

bool node_flag(const Node *node)
{
    return read_word(node, (const char *const[]){"false", "true", NULL}) != 0;
}

static void refuse_unit(const Node *node, const char *text)
{
    static const char *const SPELLINGS[][2] = {{"mil", "ms"}, {"ms", "ms"}, {"mic", "us"},
                                               {"µ", "us"},   {"u", "us"},  {"m", "m"},
                                               {"s", "s"},    {"h", "h"},   {"d", "d"}};
    char *unit = NULL;
    double number = g_ascii_strtod(text, &unit);
    const bool has_number = unit != text;
    unit += strspn(unit, " ");
    for (size_t i = 0; i < G_N_ELEMENTS(SPELLINGS) && has_number && strpbrk(unit, "0123456789") == NULL; i++)
        if (g_ascii_strncasecmp(unit, SPELLINGS[i][0], strlen(SPELLINGS[i][0])) == 0)
            node_refuse(node, "unknown unit \"%.20s\"; the nearest is \"%.15g%s\"", unit, number,
                        SPELLINGS[i][1]);
    node_refuse(
        node,
        "\"%.40s\" is not a duration; write milliseconds, or a number and one unit: us, ms, s, m, h or d",
        text);
}

Micros node_duration_or(const Node *node, Micros fallback)
{
    const char *text = node_text(node, NULL);
    double length_us = 0;
    if (text == NULL)
        return fallback;
    if (!units_parse_duration(text, &length_us))
        refuse_unit(node, text);
    else if (length_us < 0)
        node_refuse(node, "\"%s\" is a negative time", text);
    else if (length_us > (double)LIMIT_DURATION)
        node_refuse(node, "\"%s\" is past the limit of %s", text, units_exact(LIMIT_DURATION).text);
    else if (length_us > 0 && length_us < 0.5)
        node_refuse(node, "\"%s\" is shorter than the clock's step of 1us", text);
    return node_failed(node) ? fallback : micros_round(length_us);
}

Micros node_duration(const Node *node)
{
    const Field *row = row_of(node);
    double fallback_us = 0;
    if (row->takes == TAKES_DURATION_OR_NEVER && strcmp(node_text(node, row->fallback), "never") == 0)
        return NEVER;
    if (row->fallback != NULL)
        units_parse_duration(row->fallback, &fallback_us);
    return node_duration_or(node, micros_round(fallback_us));
}

Micros node_positive_duration(const Node *node)
{
    if (node_present(node) && node_duration(node) == 0)
        node_refuse(node, "it must be above 0");
    return node_text_or_default(node) != NULL ? node_duration(node) : NEVER;
}

Release node_release(const Node *node, Release fallback)
{
    const char *text = node_text(node, NULL);
    Release release = fallback;
    GError *error = NULL;
    if (text != NULL && cJSON_IsNumber(node->json))
        node_refuse(node, "write a release in double quotes: as a number, 0.10 is the same as 0.1");
    if (text != NULL && release_parse(text, &release, &error) && release_is_past_known(release))
        node_warn(node, "%s is newer than any modelled release, and behaves here as %s", text,
                  release_name(release_newest_like(release)).text);
    node_adopt(node, &error);
    return node_failed(node) ? fallback : release;
}
