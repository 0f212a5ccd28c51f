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
#include "import/spring/release.h"
#include "scenario/json/json.h"

#include <string.h>

#define DEFAULT_SHUTDOWN_TIMEOUT (30 * SECOND)

enum { BOOT_BINDING_POLL_INTERVAL = 305 };

bool spring_binds_poll_interval(Import *import, const Property *property)
{
    const int release = spring_boot_release(import);
    bool is_logged = false;
    for (guint i = 0; i < import->files->len; i++)
        is_logged |= files_at(import, i)->form == FORM_CLIENT_LOG &&
                     strstr(files_at(import, i)->text, "max.poll.interval.ms =") != NULL;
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
