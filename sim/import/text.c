#include "import/text.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { SEARCHED_BYTES = 1 << 20 };

static const char *without_mark(const char *text)
{
    return g_str_has_prefix(text, BYTE_ORDER_MARK) ? text + strlen(BYTE_ORDER_MARK) : text;
}

bool text_matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

bool text_consists_of(const char *text, const char *characters)
{
    return text[0] != '\0' && text[strspn(text, characters)] == '\0';
}

bool text_to_integer(const char *text, int64_t least, int64_t greatest, int64_t *number)
{
    gint64 read = 0;
    if (!g_ascii_string_to_signed(text, 10, least, greatest, &read, NULL))
        return false;
    *number = read;
    return true;
}

bool text_to_time(const char *text, Micros *time)
{
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) moment = g_date_time_new_from_iso8601(text, utc);
    if (moment != NULL)
        *time = g_date_time_to_unix(moment) * SECOND + g_date_time_get_microsecond(moment);
    return moment != NULL;
}

static bool is_json(const char *text)
{
    text = without_mark(text);
    return text[strspn(text, " \t\r\n")] == '{';
}

bool text_is_scenario(const char *text)
{
    return is_json(text) && strstr(text, "\"apiVersion\"") == NULL &&
           text_matches("\"(consumers|topics)\"\\s*+:\\s*+{", text);
}

static Form form_by_content(const char *text)
{
    static const struct {
        const char *pattern;
        Form form;
    } SIGNS[] = {

        {"LOG[- ]END[- ]OFFSET", FORM_DESCRIBE},
        {"GC\\(\\d|\\[GC[- ]|\\[Full GC|application threads were stopped|\\[gc[] ,]", FORM_GC_LOG},
        {"(?m)^(apiVersion|kind|spring):|\"apiVersion\"", FORM_SPRING_YAML},
        /* A block that was pasted without its heading. */
        {"(?m)^[ \t]*+(key|value)\\.deserializer = class ", FORM_CLIENT_LOG},
        {"(?m)^[ \t]*+(export "
         ")?(spring\\.|SPRING_|(group|bootstrap|session|heartbeat|max|enable|auto|partition|"
         "fetch|client|metadata)\\.[a-z.]++[ \t=:])",
         FORM_JAVA_PROPERTIES},
    };
    /* A block may stand anywhere in a long log. The other forms show themselves early. */
    if (strstr(text, "ConsumerConfig values") != NULL)
        return FORM_CLIENT_LOG;
    g_autofree char *head = g_strndup(text, strnlen(text, SEARCHED_BYTES));
    for (size_t i = 0; i < G_N_ELEMENTS(SIGNS); i++)
        if (text_matches(SIGNS[i].pattern, head))
            return SIGNS[i].form;
    return FORM_ASSUMED;
}

Form text_form(const char *name, const char *text)
{
    if (text_is_scenario(text))
        return FORM_ASSUMED;
    if (text_matches("(?i)\\.ya?ml$", name))
        return FORM_SPRING_YAML;
    if (text_matches("(?i)\\.(properties|env)$", name))
        return FORM_JAVA_PROPERTIES;
    const Form form = form_by_content(without_mark(text));
    /* A scenario that is broken must get the scenario reader's message. */
    const bool may_be_json = form == FORM_CLIENT_LOG || strstr(text, "\"apiVersion\"") != NULL;
    return (is_json(text) || g_str_has_suffix(name, ".json")) && !may_be_json ? FORM_ASSUMED : form;
}

/* How many bytes at `c` are a terminal's colour code. */
static size_t colour_code_length(const char *c)
{
    const size_t length = c[0] == '\033' && c[1] == '[' ? 2 + strspn(c + 2, G_CSET_DIGITS ";") : 0;
    return length > 0 && (c[length] == 'm' || c[length] == 'K') ? length + 1 : 0;
}

char *text_clean(const char *bytes, size_t length)
{
    char *text = g_utf8_make_valid(bytes, (gssize)length);
    char *out = text;
    for (const char *c = without_mark(text); *c != '\0'; c++) {
        if (colour_code_length(c) > 0) {
            c += colour_code_length(c) - 1;
        } else if (c[0] == TEXT_NO_BREAK_SPACE[0] && c[1] == TEXT_NO_BREAK_SPACE[1]) {
            *out++ = ' ';
            c++;
        } else if (*c != '\r' || c[1] != '\n') {
            *out++ = (char)(*c == '\r' ? '\n' : *c);
        }
    }
    *out = '\0';
    return text;
}

bool lines_next(Lines *lines)
{
    if (*lines->rest == '\0')
        return false;
    lines->line = lines->rest;
    lines->rest += strcspn(lines->rest, "\n");
    if (*lines->rest == '\n')
        *lines->rest++ = '\0';
    lines->number++;
    return true;
}
