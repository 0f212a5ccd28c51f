#include "study/check/rules/refusals.h"

#include "study/check/fixes/remedies.h"
#include "study/check/fixes/wording.h"
#include "study/check/places.h"
#include "study/check/proposals.h"
#include "study/check/subject.h"

#include <string.h>

enum { MOST_MENDS = 100 };

/* GroupCoordinator.handleJoinGroup answers INVALID_SESSION_TIMEOUT. */
static bool reject_session(const Subject *subject, Rejection *rejection)
{
    const BrokerSettings *broker = &subject->scenario->cluster.settings;
    const Micros session = subject->settings->session_timeout;
    const bool is_short = session < broker->min_session_timeout;
    if (subject->settings->group_protocol == PROTOCOL_CONSUMER ||
        (!is_short && session <= broker->max_session_timeout))
        return false;
    const Micros limit = is_short ? broker->min_session_timeout : broker->max_session_timeout;
    /* The limit itself would bring short-session or long-session. */
    const Micros sound = is_short                                        ? SHORT_SESSION
                         : subject->spec->behaviour.has_heartbeat_thread ? USUAL_SESSION
                                                                         : limit;
    const Micros mended = CLAMP(MAX(sound, 3 * subject->settings->heartbeat_interval),
                                broker->min_session_timeout, broker->max_session_timeout);
    const char *key = is_short ? "group.min.session.timeout.ms" : "group.max.session.timeout.ms";
    *rejection = (Rejection){
        g_strdup_printf(
            "the broker refuses every join with INVALID_SESSION_TIMEOUT: %s is %s its %s of %s (if "
            "yours differs, say so with --set)",
            units_exact(session).text, is_short ? "below" : "above", key, units_exact(limit).text),
        true, subject_place(subject, "session.timeout.ms"),
        g_strdup_printf("%" G_GINT64_FORMAT, (gint64)(mended / MILLISECOND)), NULL};
    return true;
}

static bool reject_any_session(ServiceCheck *check, const Scenario *scenario, Rejection *rejection)
{
    for (const EntrySpec *entry = scenario->entries; entry < scenario->entries + scenario->entry_count;
         entry++)
        if (reject_session(&(Subject){check, scenario, entry, entry->spec, &entry->spec->settings, NULL},
                           rejection))
            return true;
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count;
         event++) {
        if (!event->has_own_spec)
            continue;
        const Subject subject = subject_of_event(check, scenario, event);
        if (reject_session(&subject, rejection))
            return true;
    }
    return false;
}

/* A value that is refused twice, as by the client and then by the broker, is one finding with the last fix.
 */
static void report_refusal(ServiceCheck *check, GPtrArray *reported, const Rejection *rejection)
{
    Finding *finding = NULL;
    for (guint i = 0; i < reported->len; i++)
        if (strcmp(((Finding *)reported->pdata[i])->place, rejection->place) == 0)
            finding = reported->pdata[i];
    if (finding == NULL) {
        finding = check_add_finding(check, rejection->by_broker ? "broker-refuses" : "client-refuses",
                                    SEVERITY_ERROR, rejection->place, evidence_of_message(rejection->cause));
        finding->is_one_of_many = true;
        g_ptr_array_add(reported, finding);
    }
    if (rejection->rival != NULL)
        finding_rests_on(check, finding, strrchr(rejection->rival, '/') + 1);
    g_ptr_array_set_size(finding->fix, 0);
    finding_add_fix(check, finding, &(Edit){rejection->place, rejection->remedy});
}

Document *mend_refusals(ServiceCheck *check, GError **error)
{
    g_autoptr(Document) document = document_copy(check->given);
    g_autoptr(GPtrArray) reported = g_ptr_array_new();
    for (int mends = 0; mends < MOST_MENDS; mends++) {
        g_auto(Rejection) rejection = {0};
        g_autoptr(GError) problem = NULL;
        g_autoptr(Scenario) scenario = scenario_read_or_reject(document, &rejection, &problem);
        if (scenario == NULL && rejection.cause == NULL) {
            g_propagate_error(error, g_steal_pointer(&problem));
            return NULL;
        }
        if (scenario != NULL && !reject_any_session(check, scenario, &rejection)) {
            for (guint i = 0; i < reported->len; i++)
                ((Finding *)reported->pdata[i])->trial =
                    g_strdup("Kafka accepts it; the drills ran with it.");
            check->is_mended |= reported->len > 0;
            return g_steal_pointer(&document);
        }
        report_refusal(check, reported, &rejection);
        if (!place_edit(document, &(Edit){rejection.place, rejection.remedy}))
            break;
        /* An error in the rest of the file is not the doing of a --set. */
        if (check->given->as_loaded == NULL)
            g_clear_pointer(&document->as_loaded, cJSON_Delete);
    }
    return NULL;
}
