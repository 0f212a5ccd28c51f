#include "import/spring/boot.h"

#include "engine/micros.h"
#include "engine/text.h"
#include "import/core/facts.h"
#include "import/core/files.h"
#include "import/core/notes.h"
#include "import/core/origin.h"
#include "import/core/state.h"
#include "import/settings/placeholders.h"
#include "import/settings/setting.h"
#include "import/spring/convert.h"
#include "scenario/json/json.h"

#include <string.h>

#define DEFAULT_SHUTDOWN_TIMEOUT (30 * SECOND)

/* A release of Boot is held as a hundred times its major number, plus the minor. */
enum { BOOT_UNKNOWN = 0, BOOT_BINDING_POLL_INTERVAL = 305 };

/* Reads Boot's release from the banner in a log, or from the line that follows it. The last start counts. */
static int logged_release(const char *log)
{
    g_autoptr(GRegex) banner =
        g_regex_new("Spring Boot(?: ::\\s++\\(| )v(\\d\\d?)\\.(\\d\\d?)\\.", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int release = BOOT_UNKNOWN;
    for (g_regex_match(banner, log, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *major = g_match_info_fetch(match, 1);
        g_autofree char *minor = g_match_info_fetch(match, 2);
        release = (int)(100 * g_ascii_strtoll(major, NULL, 10) + g_ascii_strtoll(minor, NULL, 10));
    }
    return release;
}

bool spring_binds_poll_interval(Import *import, const Property *property)
{
    int release = BOOT_UNKNOWN;
    bool is_logged = false;
    for (guint i = 0; i < import->files->len; i++) {
        const InputFile *file = files_at(import, i);
        if (file->form != FORM_CLIENT_LOG)
            continue;
        const int logged = logged_release(file->text);
        release = logged != BOOT_UNKNOWN ? logged : release;
        is_logged |= strstr(file->text, "max.poll.interval.ms =") != NULL;
    }
    /* A log that has the setting shows what the client got, and overrules this file anyway. */
    if (release == BOOT_UNKNOWN && !is_logged)
        note_add(import, WARNING("needs-newer-boot", property->origin, "max.poll.interval.ms"),
                 "%s is taken here, but Spring Boot binds it only from 3.5, and before that it does nothing; "
                 "spring.kafka.consumer.properties.max.poll.interval.ms works in every release",
                 property->key);
    if (release == BOOT_UNKNOWN || release >= BOOT_BINDING_POLL_INTERVAL)
        return true;
    note_add(import, WARNING("needs-newer-boot", property->origin, "max.poll.interval.ms"),
             "%s is ignored: Spring Boot binds it only from 3.5, and the log is of %d.%d; write "
             "spring.kafka.consumer.properties.max.poll.interval.ms",
             property->key, release / 100, release % 100);
    return false;
}

/* When this time is up, Spring goes on to exit whatever the listener is doing, and whatever grace is left. */
bool spring_bind_shutdown(Import *import, PropertyLookup *lookup, GError **error)
{
    Property *property = lookup_find(lookup, SPRING_SHUTDOWN_KEY);
    Resolved value = {.text = ""};
    if (property != NULL && !lookup_resolve(import, lookup, property, &value, error))
        return false;
    if (property == NULL || g_strcmp0(value.text, "") == 0) {
        fact_state(import, "shutdown_timeout", json_duration(DEFAULT_SHUTDOWN_TIMEOUT), import->settings_file,
                   TRUST_IMPLIED);
        return true;
    }
    if (!note_if_unresolved(import, "shutdown_timeout", &value, property->origin)) {
        g_autofree char *converted = spring_convert(SPRING_DURATION, property, value.text);
        int64_t millis = 0;
        if (converted != NULL && text_to_integer(converted, 0, INT32_MAX, &millis))
            fact_state(import, "shutdown_timeout", json_duration(millis * MILLISECOND), property->origin,
                       TRUST_CONFIGURED);
        else
            note_add(import, REFUSAL("bad-value", property->origin, "shutdown_timeout"),
                     "Spring refuses to start: %s must be a duration, such as 45s", property->key);
    }
    fact_assume(import, "shutdown_timeout", json_duration(DEFAULT_SHUTDOWN_TIMEOUT));
    return true;
}
