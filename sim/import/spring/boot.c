/* What Spring Boot itself adds to the consumer: the keys that only some releases bind, and the shutdown. */
#include "engine/text.h"
#include "import/settings/setting.h"
#include "import/spring/spring.h"

#include <string.h>

#define SHUTDOWN_KEY "spring.lifecycle.timeout-per-shutdown-phase"
#define DEFAULT_SHUTDOWN_TIMEOUT (30 * SECOND)

/* A hundred times the major release, plus the minor. */
enum { BOOT_UNKNOWN = 0, BOOT_BINDING_POLL_INTERVAL = 305 };

/* From the banner in a log, or from the line that follows it. The last start counts. */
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

bool spring_binds_poll_interval(Import *import, const Entry *entry)
{
    int release = BOOT_UNKNOWN;
    bool is_logged = false;
    for (guint i = 0; i < import->files->len; i++) {
        const InputFile *file = import->files->pdata[i];
        if (file->form != FORM_CLIENT_LOG)
            continue;
        const int logged = logged_release(file->text);
        release = logged != BOOT_UNKNOWN ? logged : release;
        is_logged |= strstr(file->text, "max.poll.interval.ms =") != NULL;
    }
    /* A log that has the setting shows what the client got, and overrules this file anyway. */
    if (release == BOOT_UNKNOWN && !is_logged)
        note_add(import, WARNING("needs-newer-boot", entry->origin, "max.poll.interval.ms"),
                 "%s is taken here, but Spring Boot binds it only from 3.5, and before that it does nothing; "
                 "spring.kafka.consumer.properties.max.poll.interval.ms works in every release",
                 entry->key);
    if (release == BOOT_UNKNOWN || release >= BOOT_BINDING_POLL_INTERVAL)
        return true;
    note_add(import, WARNING("needs-newer-boot", entry->origin, "max.poll.interval.ms"),
             "%s is ignored: Spring Boot binds it only from 3.5, and the log is of %d.%d; write "
             "spring.kafka.consumer.properties.max.poll.interval.ms",
             entry->key, release / 100, release % 100);
    return false;
}

/* When this time is up, Spring goes on to exit whatever the listener is doing, and whatever grace is left. */
bool spring_bind_shutdown(Import *import, Lookup *lookup, GError **error)
{
    Entry *entry = lookup_find(lookup, SHUTDOWN_KEY);
    Resolved value = {.text = ""};
    if (entry != NULL && !lookup_resolve(import, lookup, entry, &value, error))
        return false;
    if (entry == NULL || g_strcmp0(value.text, "") == 0) {
        fact_state(import, "shutdown_timeout", json_duration(DEFAULT_SHUTDOWN_TIMEOUT), import->home,
                   TRUST_IMPLIED);
        return true;
    }
    if (!note_if_unknown(import, "shutdown_timeout", &value, entry->origin)) {
        g_autofree char *converted = spring_convert(SPRING_DURATION, entry, value.text);
        int64_t millis = 0;
        if (converted != NULL && text_to_integer(converted, 0, INT32_MAX, &millis))
            fact_state(import, "shutdown_timeout", json_duration(millis * MILLISECOND), entry->origin,
                       TRUST_CONFIGURED);
        else
            note_add(import, REFUSAL("bad-value", entry->origin, "shutdown_timeout"),
                     "Spring refuses to start: %s must be a duration, such as 45s", entry->key);
    }
    fact_assume(import, "shutdown_timeout", json_duration(DEFAULT_SHUTDOWN_TIMEOUT));
    return true;
}
