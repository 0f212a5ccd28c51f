#include "import/logs/kafka_version.h"

#include "engine/text.h"
#include "import/core/facts.h"
#include "import/core/notes.h"
#include "scenario/json/json.h"

#include <string.h>

/* From Confluent Platform 5.3 on, "-ccs" and "-ce" jars carry the platform's number. */
static char *line_of_confluent(const char *numbers)
{
    static const struct {
        const char *platform;
        const char *kafka; /* with no second number, it is the platform's */
    } LINES[] = {{"5.", "2."}, {"6.0.", "2.6"}, {"6.1.", "2.7"}, {"6.2.", "2.8"}, {"7.", "3."}, {"8.", "4."}};
    for (size_t i = 0; i < G_N_ELEMENTS(LINES); i++) {
        if (!g_str_has_prefix(numbers, LINES[i].platform))
            continue;
        const char *rest = numbers + strlen(LINES[i].platform);
        return g_strdup_printf("%s%.*s", LINES[i].kafka,
                               g_str_has_suffix(LINES[i].kafka, ".") ? (int)strcspn(rest, ".") : 0, rest);
    }
    return g_strdup("");
}

bool kafka_version_read(const char *text, Release *release)
{
    g_autofree char *head = g_strndup(text, strnlen(text, 40));
    g_autofree char *numbers = g_strndup(head, strspn(head, G_CSET_DIGITS "."));
    const bool is_confluent = text_matches("^[\\d.]+-(ccs|ce)\\b", head);
    g_autofree char *name = is_confluent ? line_of_confluent(numbers) : g_strdup(numbers);
    /* Other vendors add numbers of their own, so the longest part that is a release counts. */
    for (; strchr(name, '.') != NULL; *strrchr(name, '.') = '\0')
        if (release_parse(name, release, NULL))
            return true;
    return false;
}

void kafka_version_take(Import *import, const char *text, Origin origin)
{
    Release release = {0};
    if (kafka_version_read(text, &release))
        fact_state(import, "client", cJSON_CreateString(release_name(release).text), origin, TRUST_LOGGED);
    else
        note_add(import, WARNING("unknown-release", origin, "client"),
                 "this is not a release that rebalsim models");
}
