/* What the client or the broker would refuse. Each is mended as its fix says, so that the check can go on. */
#include "study/check/internal.h"

#include <string.h>

enum { MOST_MENDS = 100 };

static char *as_sentence(const char *cause)
{
    GString *text = g_string_new(cause);
    g_string_replace(text, "; unset it with null", "", 1);
    /* A setting's name keeps its case. */
    if (g_regex_match_simple("^(?!librdkafka|rebalsim|count |threads |commit )[a-z]+,? ", cause, 0, 0))
        text->str[0] = g_ascii_toupper(text->str[0]);
    return g_string_free(g_string_append_c(text, '.'), FALSE);
}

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

static bool reject_any_session(Audit *audit, const Scenario *scenario, Rejection *rejection)
{
    for (const EntrySpec *entry = scenario->entries; entry < scenario->entries + scenario->entry_count;
         entry++)
        if (reject_session(&(Subject){audit, scenario, entry, entry->spec, &entry->spec->settings, NULL},
                           rejection))
            return true;
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count;
         event++) {
        if (!event->has_own_spec)
            continue;
        const Subject subject = subject_of_event(audit, scenario, event);
        if (reject_session(&subject, rejection))
            return true;
    }
    return false;
}

/* A value that is refused twice, as by the client and then by the broker, is one finding with the last fix.
 */
static void report(Audit *audit, GPtrArray *reported, const Rejection *rejection)
{
    Finding *finding = NULL;
    for (guint i = 0; i < reported->len; i++)
        if (strcmp(((Finding *)reported->pdata[i])->place, rejection->place) == 0)
            finding = reported->pdata[i];
    if (finding == NULL) {
        finding = audit_add(audit, rejection->by_broker ? "broker-refuses" : "client-refuses", SEVERITY_ERROR,
                            rejection->place, as_sentence(rejection->cause));
        finding->is_one_of_many = true;
        g_ptr_array_add(reported, finding);
    }
    if (rejection->rival != NULL)
        finding_rests_on(audit, finding, strrchr(rejection->rival, '/') + 1);
    g_ptr_array_set_size(finding->fix, 0);
    finding_add_fix(audit, finding, &(Edit){rejection->place, rejection->remedy});
}

Document *refusals_mend(Audit *audit, GError **error)
{
    g_autoptr(Document) document = document_copy(audit->given);
    g_autoptr(GPtrArray) reported = g_ptr_array_new();
    for (int mends = 0; mends < MOST_MENDS; mends++) {
        g_auto(Rejection) rejection = {0};
        g_autoptr(GError) problem = NULL;
        g_autoptr(Scenario) scenario = scenario_read_or_reject(document, &rejection, &problem);
        if (scenario == NULL && rejection.cause == NULL) {
            g_propagate_error(error, g_steal_pointer(&problem));
            return NULL;
        }
        if (scenario != NULL && !reject_any_session(audit, scenario, &rejection)) {
            for (guint i = 0; i < reported->len; i++)
                ((Finding *)reported->pdata[i])->trial =
                    g_strdup("Kafka accepts it; the drills ran with it.");
            audit->is_mended |= reported->len > 0;
            return g_steal_pointer(&document);
        }
        report(audit, reported, &rejection);
        if (!place_edit(document, &(Edit){rejection.place, rejection.remedy}))
            break;
        /* An error in the rest of the file is not the doing of a --set. */
        if (audit->given->as_loaded == NULL)
            g_clear_pointer(&document->as_loaded, cJSON_Delete);
    }
    return NULL;
}

static char *place_of_note(const ImportNote *note)
{
    if (note->setting == NULL || g_str_has_prefix(note->setting, "topics/") ||
        g_str_has_prefix(note->setting, "events/"))
        return g_strdup(note->setting);
    return g_strconcat("consumers/" IMPORT_ENTRY, strchr(note->setting, '.') != NULL ? "/config/" : "/",
                       note->setting, NULL);
}

static void report_note(Audit *audit, const ImportNote *note)
{
    static const Severity severities[] = {
        [NOTE_REMARK] = SEVERITY_NOTE, [NOTE_WARNING] = SEVERITY_WARNING, [NOTE_REFUSAL] = SEVERITY_ERROR};
    g_autofree char *place = place_of_note(note);
    /* The scenario itself shows a missing probe, and the deploy drill shows what that costs. */
    if ((place != NULL && place_is_overridden(audit, place)) || strcmp(note->id, "no-readiness-probe") == 0)
        return;
    /* What the model leaves out is no fault of the user's. */
    const bool is_ours = strcmp(note->id, "not-modelled") == 0 || strcmp(note->id, "withheld") == 0;
    /* The importer forgives a short name, and the client does not. */
    const Severity severity = is_ours                                     ? SEVERITY_NOTE
                              : strcmp(note->id, "short-class-name") == 0 ? SEVERITY_ERROR
                                                                          : severities[note->level];
    Finding *finding = audit_add(audit, note->id, severity, NULL, as_sentence(note->text));
    finding->setting = g_strdup(note->setting != NULL      ? note->setting
                                : note->origin.key != NULL ? note->origin.key
                                                           : form_name(note->origin.form));
    finding->file = g_strdup(note->origin.file);
    finding->line = note->origin.line;
    finding->place = g_strdup(place);
    finding->is_one_of_many = finding->is_about_files = true;
    audit->is_mended |= note->level == NOTE_REFUSAL;
    const bool does_nothing = g_strv_contains(
        (const char *const[]){"ignored-key", "broker-key", "other-client-key", NULL}, note->id);
    g_autofree char *where = origin_place(&note->origin);
    g_autofree char *removal =
        (does_nothing || (strcmp(note->id, "bad-value") == 0 && note->value == NULL)) &&
                note->origin.leaf != NULL
            ? g_strdup_printf("%s: remove `%s`%s", where, note->origin.leaf,
                              strcmp(note->id, "ignored-key") == 0 ? ", unless your own code reads it"
                              : does_nothing                       ? ""
                                                                   : ", or write a valid value")
            : NULL;
    /* A stray key does not overrule one that works. */
    if (place == NULL || note->value == NULL ||
        (does_nothing && place_value(audit->given->json, place) != NULL)) {
        if (removal != NULL)
            g_ptr_array_add(finding->fix, g_steal_pointer(&removal));
        return;
    }
    Case *item =
        case_new(audit, finding, (Proof){DRILL_REST, .measure = MEASURE_FAILURES, .demand = DEMAND_NO_HARM});
    case_edit_place(item, 0, place, note->value);
    case_remark(item, 0, removal);
}

void notes_report(Audit *audit)
{
    const GArray *notes = audit->options->import != NULL ? import_notes(audit->options->import) : NULL;
    for (guint i = 0; notes != NULL && i < notes->len; i++)
        report_note(audit, &g_array_index(notes, ImportNote, i));
}
