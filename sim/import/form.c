#include "import/form.h"

#include "engine/text.h"

#include <string.h>

enum { SEARCHED_BYTES = 1 << 20 };

static bool is_json(const char *text)
{
    return text[strspn(text, " \t\n")] == '{';
}

bool form_is_scenario(const char *text)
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
        {"LOG[- ]END[- ]OFFSET|CONSUMER-ID .*#PARTITIONS", FORM_DESCRIBE},
        {"GC\\(\\d|\\[GC[- ]|\\[Full GC|application threads were stopped|\\[gc[] ,]|"
         "Allocation Stall \\(|\\[Pause (Init|Final|Full|Degenerated)",
         FORM_GC_LOG},
        {"(?m)^(apiVersion|kind|spring):|\"apiVersion\"", FORM_SPRING_YAML},
        /* A block that was pasted without its heading. */
        {"(?m)^[ \t]*+(key|value)\\.deserializer = class ", FORM_CLIENT_LOG},
        {"(?m)^[ \t]*+(export )?(spring\\.|SPRING_|"
         "(group|bootstrap|session|heartbeat|max|enable|auto|partition|fetch|client|metadata)"
         "\\.[a-z.]++[ \t=:])",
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

Form form_of_file(const char *name, const char *text)
{
    if (form_is_scenario(text))
        return FORM_ASSUMED;
    if (text_matches("(?i)\\.ya?ml$", name))
        return FORM_SPRING_YAML;
    if (text_matches("(?i)\\.(properties|env)$", name))
        return FORM_JAVA_PROPERTIES;
    const Form form = form_by_content(text);
    /* A scenario that is broken must get the scenario reader's message. */
    const bool may_be_json =
        form == FORM_CLIENT_LOG || form == FORM_GC_LOG || strstr(text, "\"apiVersion\"") != NULL;
    return (is_json(text) || g_str_has_suffix(name, ".json")) && !may_be_json ? FORM_ASSUMED : form;
}
