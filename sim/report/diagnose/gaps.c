#include "report/diagnose/gaps.h"

#include "report/diagnose/fault_words.h"
#include "report/page/prose.h"

enum { MOST_CLOCK_NOTES = 5, MOST_WARNINGS = 10 };

/* It takes the sentence over. */
static void add_once(GPtrArray *sentences, char *sentence)
{
    if (sentence == NULL || g_ptr_array_find_with_equal_func(sentences, sentence, g_str_equal, NULL))
        g_free(sentence);
    else
        g_ptr_array_add(sentences, sentence);
}

static void add_pods_gaps(GPtrArray *gaps, const GroupIncident *incident)
{
    for (int i = 0; i < (int)incident->members->len && gaps->len < MOST_WARNINGS; i++) {
        const IncidentMember *member = incident_member(incident, i);
        const LogPod *pod = member->pod != NOT_LOGGED ? evidence_pod(incident->evidence, member->pod) : NULL;
        const char *logging = member_vocabulary(member)->more_logging;
        if (pod == NULL || member->consumer == NOT_LOGGED)
            continue;
        if (pod->is_group_guessed)
            add_once(gaps, g_strdup_printf(
                               "No line shows which group %s is in. Inferred: this one, as no other fits.",
                               pod->name));
        if (pod->is_untimed)
            add_once(gaps, g_strdup("Some lines have no time, and were placed by their generations; `kubectl "
                                    "logs --timestamps` adds one."));
        if (!incident_life(incident, member->last_life)->logs_joins && logging != NULL && !pod->is_mixed &&
            !incident->has_coordinator_log)
            add_once(gaps, g_strdup_printf("Some pods log no joins, which %s does with %s.",
                                           member->client.family->name, logging));
    }
    for (guint i = 0; i < incident->clues->len; i++) {
        const LogPod *pod =
            evidence_pod(incident->evidence, evidence_pod_of(incident->evidence, incident->clues->pdata[i]));
        if (pod->is_mixed) {
            add_once(gaps, g_strdup_printf(
                               "The lines of several consumers are mixed in %s, and cannot be told apart; "
                               "`kubectl logs --prefix`, or a file for each pod, keeps them apart.",
                               pod->name));
            return;
        }
    }
}

GPtrArray *incident_gaps(const GroupIncident *incident)
{
    GPtrArray *gaps = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < incident->faults->len; i++)
        add_once(gaps, fault_would_tell(incident, incident_fault(incident, i)));
    if (incident_has_unseen_departure(incident))
        add_once(gaps,
                 g_strdup("A member left or came back without giving the coordinator a reason. That is taken "
                          "for a close, "
                          "but a poll timeout looks the same there, and only its own log would show one."));
    if (!incident->has_coordinator_log)
        add_once(gaps, g_strdup("No coordinator's log has this group, so its rebalances are pieced together "
                                "from the members' lines. The server.log of the broker that coordinates it "
                                "has every rebalance and every expired session, at INFO."));
    else if (incident->is_kip848 && incident->rebalances == NOT_LOGGED)
        add_once(gaps, g_strdup("The broker's log has its epochs but not its target assignments, which the "
                                "count of rebalances goes by. With org.apache.kafka.coordinator.group at "
                                "DEBUG, every release logs those."));
    add_pods_gaps(gaps, incident);
    return gaps;
}

GPtrArray *evidence_notes(const LogEvidence *evidence)
{
    GPtrArray *notes = g_ptr_array_new_with_free_func(g_free);
    g_autofree bool *is_told = g_new0(bool, evidence->streams->len + 1);
    for (guint i = 0; i < evidence->clues->len && notes->len < MOST_CLOCK_NOTES; i++) {
        const Clue *clue = evidence_clue(evidence, i);
        const LogStream *stream = evidence_stream(evidence, clue->stream);
        /* Whole days only give a date to a log that has none. */
        const Micros shift =
            stream->shift - (stream->clock == CLOCK_OF_DAY ? micros_nearest(stream->shift, DAY) : 0);
        if (shift != 0 && !is_told[clue->stream] && clue->kind >= CLUE_STARTED)
            add_once(notes, g_strdup_printf("The clock of %s is taken to be %s %s, %s.", stream->file->name,
                                            units_readable(ABS(shift)).text, shift < 0 ? "ahead" : "behind",
                                            stream->is_aligned ? "by events that another log has too"
                                                               : "which is a guess"));
        is_told[clue->stream] |= clue->kind >= CLUE_STARTED;
    }
    for (guint i = 0; i < MIN(evidence->warnings->len, MOST_WARNINGS); i++)
        g_ptr_array_add(notes, g_strconcat("Warning: ", evidence->warnings->pdata[i], ".", NULL));
    if (evidence->warnings->len > MOST_WARNINGS)
        g_ptr_array_add(
            notes, g_strdup_printf("Warning: %s could not be read in full either.",
                                   prose_count(evidence->warnings->len - MOST_WARNINGS, "more file").text));
    return notes;
}

char *gaps_more_logging(void)
{
    GString *text = g_string_new("A broker logs every rebalance in its server.log, at INFO. Of the clients,");
    const char *separator = " ";
    for (const ClientFamily *const *family = CLIENT_FAMILIES; *family != NULL; family++) {
        if ((*family)->log->lines == NULL)
            continue;
        g_string_append_printf(text, "%s%s %swith %s", separator, (*family)->name,
                               separator[0] == ' ' ? "logs them " : "", (*family)->log->lines->more_logging);
        separator = "; ";
    }
    return g_string_free(g_string_append_c(text, '.'), FALSE);
}
