#include "import/spring/convert.h"

#include "engine/text.h"

#include <math.h>
#include <string.h>

typedef struct SpringUnit {
    const char *name;
    double worth;
} SpringUnit;

static char *scale_by_unit(const char *text, const SpringUnit *units)
{
    char *unit = NULL;
    const double number = (double)g_ascii_strtoll(text, &unit, 10);
    for (; unit > text && units->name != NULL; units++)
        if (g_ascii_strcasecmp(unit, units->name) == 0)
            return g_strdup_printf("%.0f", trunc(number * units->worth));
    return NULL;
}

/* Converts a duration such as "PT1M30S" to milliseconds. */
static char *convert_iso_duration(const char *text)
{
    static const char LETTERS[] = "DHMS";
    static const double MILLIS[] = {86400e3, 3600e3, 60e3, 1e3};
    if (!text_matches("(?i)^P(?=.)(\\d+D)?(T(?=.)(\\d+H)?(\\d+M)?(\\d+(\\.\\d*)?S)?)?$", text))
        return NULL;
    double total = 0;
    for (char *at = (char *)text; *at != '\0'; at++) {
        if (!g_ascii_isdigit(*at))
            continue;
        const double number = g_ascii_strtod(at, &at);
        total += number * MILLIS[strchr(LETTERS, g_ascii_toupper(*at)) - LETTERS];
    }
    return g_strdup_printf("%.0f", trunc(total + 1e-6));
}

static char *convert_boolean(const char *text)
{
    if (text_matches("(?i)^(true|on|yes|1)$", text))
        return g_strdup("true");
    return text_matches("(?i)^(false|off|no|0)$", text) ? g_strdup("false") : NULL;
}

/* Spring gets an unquoted number from YAML as a number and not as text: 50.7 is cut to 50, and 1 is no
 * boolean. */
static bool is_yaml_number(const Property *property)
{
    return property->is_unquoted_yaml && text_matches("^\\d+(\\.\\d*)?([eE][-+]?\\d+)?$", property->value);
}

char *spring_convert(SpringType type, const Property *property, const char *text)
{
    static const SpringUnit TIMES[] = {{"", 1},     {"ns", 1e-6},  {"us", 1e-3},   {"ms", 1}, {"s", 1e3},
                                       {"m", 60e3}, {"h", 3600e3}, {"d", 86400e3}, {NULL, 0}};
    static const SpringUnit SIZES[] = {{"", 1},        {"B", 1},       {"KB", 0x1p10},
                                       {"MB", 0x1p20}, {"GB", 0x1p30}, {NULL, 0}};
    if (type == SPRING_BOOLEAN)
        return is_yaml_number(property) ? NULL : convert_boolean(text);
    if (type == SPRING_INTEGER && is_yaml_number(property))
        return g_strdup_printf("%.0f", trunc(g_ascii_strtod(text, NULL)));
    if (type == SPRING_INTEGER)
        return text_matches("^([+-]?\\d+|0[xX][[:xdigit:]]+)$", text)
                   ? g_strdup_printf("%" G_GINT64_FORMAT,
                                     g_ascii_strtoll(text, NULL, strpbrk(text, "xX") != NULL ? 16 : 10))
                   : NULL;
    if (type == SPRING_DURATION)
        return g_ascii_toupper(text[0]) == 'P' ? convert_iso_duration(text) : scale_by_unit(text, TIMES);
    if (type == SPRING_WORD)
        return g_strdelimit(g_ascii_strdown(text, -1), "-", '_');
    if (type == SPRING_TEXT)
        return g_strdup(text);
    g_autoptr(GString) size = g_string_new(text);
    g_string_replace(size, " ", "", 0);
    return text_matches("[a-z]", size->str) ? NULL : scale_by_unit(size->str, SIZES);
}
