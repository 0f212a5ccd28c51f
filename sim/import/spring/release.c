#include "import/spring/release.h"

#include "import/core/facts.h"
#include "import/core/files.h"
#include "import/core/state.h"
#include "kafka/framework_release.h"

/* The first release of Boot with each line of Spring for Apache Kafka (spring-boot-dependencies). */
static const struct {
    int boot;
    const char *line;
} LINES_OF_BOOT[] = {{203, "2.5"}, {204, "2.6"}, {205, "2.7"}, {206, "2.8"}, {300, "3.0"},
                     {302, "3.1"}, {303, "3.2"}, {304, "3.3"}, {400, "4.0"}, {401, "4.1"}};

/* Returns what the pattern's group captures at its last match in the logs, since the last start counts. It
 * may be NULL. */
static char *last_logged(const Import *import, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    char *last = NULL;
    for (guint i = 0; i < import->files->len; i++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (files_at(import, i)->form != FORM_CLIENT_LOG)
            continue;
        for (g_regex_match(regex, files_at(import, i)->text, 0, &match); g_match_info_matches(match);
             g_match_info_next(match, NULL)) {
            g_free(last);
            last = g_match_info_fetch(match, 1);
        }
    }
    return last;
}

/* It stands in the banner, or in the line that follows it. */
int spring_boot_release(const Import *import)
{
    g_autofree char *release = last_logged(import, "Spring Boot(?: ::\\s++\\(| )v(\\d\\d?\\.\\d\\d?)\\.");
    if (release == NULL)
        return BOOT_UNKNOWN;
    char *dot = NULL;
    const int major = (int)g_ascii_strtoll(release, &dot, 10);
    return 100 * major + (int)g_ascii_strtoll(dot + 1, NULL, 10);
}

/* A stack trace names the very jar. Boot's release gives only the line that it brings. */
static char *logged_spring_kafka(const Import *import)
{
    char *of_jar = last_logged(import, "spring-kafka-(\\d\\.\\d\\d?\\.\\d\\d?)(?:\\.RELEASE)?\\.jar");
    const int boot = spring_boot_release(import);
    for (size_t i = G_N_ELEMENTS(LINES_OF_BOOT); of_jar == NULL && i > 0; i--)
        if (boot >= LINES_OF_BOOT[i - 1].boot)
            return g_strdup(LINES_OF_BOOT[i - 1].line);
    return of_jar;
}

void spring_state_framework(Import *import, Origin origin)
{
    const char *id = framework_facts(FRAMEWORK_SPRING)->id;
    g_autofree char *release = logged_spring_kafka(import);
    g_autofree char *name = g_strconcat(id, "-", release, NULL);
    FrameworkSpec spec;
    Release client = release_default_client();
    const bool is_modelled = release != NULL && framework_parse(name, &spec, &client, NULL);
    fact_state(import, "framework", cJSON_CreateString(is_modelled ? name : id), origin, TRUST_IMPLIED);
    if (is_modelled)
        import->bundled_client = client;
}
