#include "study/check/rules/refusals.h"

#include "engine/failure.h"
#include "scenario/override/derive.h"
#include "scenario/override/written.h"
#include "study/check/fixes/remedies.h"
#include "study/check/fixes/wording.h"
#include "study/check/proposals.h"
#include "study/check/subject.h"

#include <string.h>

enum { MOST_MENDS = 100 };

/* GroupCoordinator.handleJoinGroup answers INVALID_SESSION_TIMEOUT. */
static bool broker_accepts_session(const Subject *subject, GError **error)
{
    const BrokerSettings *broker = &subject->scenario->cluster.settings;
    const Micros session = subject->settings->session_timeout;
    const bool is_short = session < broker->min_session_timeout;
    if (subject->settings->group_protocol == PROTOCOL_CONSUMER ||
        (!is_short && session <= broker->max_session_timeout))
        return true;
    const Micros limit = is_short ? broker->min_session_timeout : broker->max_session_timeout;
    /* The limit itself would bring short-session or long-session. */
    const Micros sound = is_short                                        ? SHORT_SESSION
                         : subject->spec->behaviour.has_heartbeat_thread ? USUAL_SESSION
                                                                         : limit;
    const Micros mended = CLAMP(MAX(sound, 3 * subject->settings->heartbeat_interval),
                                broker->min_session_timeout, broker->max_session_timeout);
    const char *key = is_short ? "group.min.session.timeout.ms" : "group.max.session.timeout.ms";
    g_autofree char *cause = g_strdup_printf("the broker refuses every join with INVALID_SESSION_TIMEOUT: %s "
                                             "is %s its %s of %s (if yours differs, say so with --set)",
                                             units_exact(session).text, is_short ? "below" : "above", key,
                                             units_exact(limit).text);
    g_autofree char *place = subject_place(subject, "session.timeout.ms");
    g_autofree char *remedy = g_strdup_printf("%" G_GINT64_FORMAT, (gint64)(mended / MILLISECOND));
    return refuse_with(error, &(Failure){.kind = FAILURE_BROKER_REJECTS,
                                         .cause = cause,
                                         .path = place,
                                         .setting = place,
                                         .remedy = remedy});
}

/* The reader lets such sessions pass, since a run shows what the broker does with them. */
static bool broker_accepts_sessions(ServiceCheck *check, const Scenario *scenario, GError **error)
{
    for (const EntrySpec *entry = scenario->entries; entry < scenario->entries + scenario->entry_count;
         entry++)
        if (!broker_accepts_session(
                &(Subject){check, scenario, entry, entry->spec, &entry->spec->settings, NULL}, error))
            return false;
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count;
         event++) {
        if (!event->has_own_spec)
            continue;
        const Subject subject = subject_of_event(check, scenario, event);
        if (!broker_accepts_session(&subject, error))
            return false;
    }
    return true;
}

/* A value that is refused twice, as by the client and then by the broker, is one finding with the last fix.
 */
static void report_refusal(ServiceCheck *check, GPtrArray *reported, const Failure *failure,
                           const Override *remedy)
{
    Finding *finding = NULL;
    for (guint i = 0; i < reported->len; i++)
        if (strcmp(((Finding *)reported->pdata[i])->place, failure->setting) == 0)
            finding = reported->pdata[i];
    if (finding == NULL) {
        finding = check_add_finding(
            check, failure->kind == FAILURE_BROKER_REJECTS ? "broker-refuses" : "client-refuses",
            SEVERITY_ERROR, failure->setting, evidence_of_message(failure->cause));
        finding->is_one_of_many = true;
        g_ptr_array_add(reported, finding);
    }
    if (failure->rival != NULL)
        finding_rests_on(check, finding, strrchr(failure->rival, '/') + 1);
    g_ptr_array_set_size(finding->fix, 0);
    if (remedy != NULL)
        finding_add_fix(check, finding, remedy);
}

Document *mend_refusals(ServiceCheck *check, GError **error)
{
    g_autoptr(Document) document = document_copy(check->given);
    g_autoptr(GPtrArray) reported = g_ptr_array_new();
    for (int mends = 0; mends < MOST_MENDS; mends++) {
        g_autoptr(GError) problem = NULL;
        g_autoptr(Scenario) scenario = scenario_read(document, &problem);
        if (scenario != NULL && broker_accepts_sessions(check, scenario, &problem)) {
            for (guint i = 0; i < reported->len; i++)
                ((Finding *)reported->pdata[i])->trial =
                    g_strdup("Kafka accepts it; the drills ran with it.");
            check->is_mended |= reported->len > 0;
            return g_steal_pointer(&document);
        }
        if (!failure_is(problem, FAILURE_CLIENT_REJECTS) && !failure_is(problem, FAILURE_BROKER_REJECTS)) {
            g_propagate_error(error, g_steal_pointer(&problem));
            return NULL;
        }
        const Failure *failure = failure_of(problem);
        g_autoptr(Override) remedy = edit_of_suggestion(failure->setting, failure->remedy);
        report_refusal(check, reported, failure, remedy);
        if (remedy == NULL || !override_apply(remedy, document, NULL))
            break;
        /* An error in the rest of the file must not be blamed on a --set that the user never gave. */
        if (!document_has_overrides(check->given))
            derive_forget_overrides(document);
    }
    return NULL;
}
