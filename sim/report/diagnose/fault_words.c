#include "report/diagnose/fault_words.h"

#include "kafka/client_log.h"
#include "report/page/prose.h"

#include <string.h>

#define GC_LOG "a GC log (-Xlog:gc*:file=gc.log:time,uptime)"
#define LAST_STATE "the container's last state in `kubectl describe pod`"
#define BROKER_LOG "the coordinating broker's server.log"

/* In these, {who} is the member, {other} its rival, {limit} the timeout that ran out, {for} the fault's
 * length, {poll} the client's name for the poll interval, {partition}, {error}, and {logging} how to make it
 * log. */
static const struct FaultWords {
    const char *headline; /* it follows the pod's name, if the fault has one */
    const char *shown;
    const char *would_tell;
} FAULT_WORDS[LOGGED_FAULT_COUNT] = {
    [FAULT_POLL_TIMEOUT] =
        {"stayed away from poll for longer than {poll}{limit}",
         "{who} stayed away from poll{for}, which is longer than {poll}{limit}, and gave up its place."},
    [FAULT_LEFT_UNSAID] =
        {"left the group without closing, as after a poll timeout",
         "{who} left the group without closing, and later joined again. Inferred: it passed {poll}{limit}, "
         "for which its client leaves without saying why."},
    [FAULT_LATE_AT_WORK] = {"was too busy to answer a rebalance in time",
                            "{who} did not answer a rebalance in time{limit}, and was expelled. Inferred: it "
                            "was busy, since its "
                            "heartbeats kept its session alive meanwhile."},
    [FAULT_GC_PAUSE] = {"was stopped by its garbage collector{for}",
                        "{who} lost its place while its garbage collector had stopped it{for}."},
    [FAULT_FROZE] = {"froze{for}, and lost its place",
                     "{who} lost its place, logged nothing, and then went on as the same process. Inferred: "
                     "it was frozen{for}, "
                     "since a running client logs its timeouts as they fall due.",
                     "What froze it is not logged: " GC_LOG
                     " or the node's figures of CPU throttling and swap would show that."},
    [FAULT_DIED] = {"died without leaving the group",
                    "{who} died, as its runtime logged, and did not leave the group."},
    [FAULT_RESTARTED] = {"died without leaving the group, and started again",
                         "{who} had started again without having closed. Inferred: its process had died.",
                         "What killed it is not logged: " LAST_STATE " would show that."},
    [FAULT_VANISHED] = {"died without leaving the group",
                        "The log of {who} ends without a close, and its session{limit} expired. Inferred: "
                        "its process had died, "
                        "since it never came back{replaced}.",
                        "What killed it is not logged: " LAST_STATE " would show that."},
    [FAULT_UNHEARD] = {"missed its heartbeats while it was running",
                       "{who} was expelled for missing its heartbeats{limit}. Its process logged lines "
                       "meanwhile, so it was not "
                       "frozen for all that time.",
                       "The logs cannot tell a network fault from a client that was starved or stuck; the "
                       "node's network and CPU "
                       "figures, or a thread dump, would."},
    [FAULT_BUSY_OR_FROZEN] =
        {"missed its heartbeats, in a long handler or a freeze",
         "{who} was expelled for missing its heartbeats{limit}, and came back as the same process. Its "
         "client sends none while a handler holds it up.",
         "The logs cannot tell a long handler from a freeze or a network fault; a log of how long each "
         "handler takes would."},
    [FAULT_FROZEN_OR_CUT] =
        {"missed its heartbeats, and came back",
         "{who} lost its place for missing its heartbeats{limit}, and went on as the same process, so it did "
         "not crash.",
         "The logs cannot tell a freeze from a network fault; {confirming} would."},
    [FAULT_NEVER_BACK] =
        {"missed its heartbeats, and is not heard of again",
         "The log of {who} ends without a close, and its session{limit} expired.",
         "The logs cannot tell a crash from a freeze that outlasts them; its later lines, or " LAST_STATE
         ", would."},
    [FAULT_UNSEEN] = {"missed its heartbeats, and the logs cannot tell why",
                      "{who} was expelled for missing its heartbeats{limit}.",
                      "The logs cannot tell a crash from a freeze or a network fault; that member's own "
                      "log{logging} would."},
    [FAULT_COORDINATOR_MOVED] = {"the group's coordinator moved or restarted",
                                 "The group's coordinator moved to another broker, or restarted."},
    [FAULT_COORDINATOR_AWAY] =
        {"no member could reach the coordinator",
         "Every member with a log lost its coordinator at once. Inferred: that broker was away, or the "
         "network before it.",
         "The brokers' own logs would show which."},
    [FAULT_TOPICS_CHANGED] = {"the group's topics or partitions changed",
                              "The group's topics or their partitions changed, which set off a rebalance."},
    [FAULT_TOPICS_GREW] = {"the group's topics or partitions changed",
                           "A member asked for a rebalance, which gave out partitions that nobody had held. "
                           "Inferred: they had just "
                           "been added."},
    [FAULT_FENCED] = {"shared a group.instance.id, and one process was fenced",
                      "{who} was refused with {error}, because {other} had the same group.instance.id."},
    [FAULT_TAKING_TURNS] = {"shared a group.instance.id, and kept taking it from each other",
                            "{who} and {other} joined one generation by turns, each time under a new member "
                            "id. Inferred: they have the same group.instance.id."},
    [FAULT_DOUBLED] = {"were both given {partition}",
                       "One generation gave {partition} to BOTH {other} and {who}."},
    [FAULT_STOPPED] =
        {"",
         "{who} closed in good order without leaving, as a static member does. It was not back within its "
         "session, so its partitions had no reader until that expired."},
    [FAULT_LATE] =
        {"did not answer a rebalance in time",
         "{who} did not answer a rebalance in time{limit}, and was expelled.",
         "The logs cannot tell whether it was busy, frozen or dead; that member's own log{logging}, with the "
         "application's lines, would."},
    [FAULT_LOG_ENDS] =
        {"dropped out of the group where its log ends",
         "The log of {who} ends without a close, and the next generation went on without it.",
         "The logs cannot tell a crash from a freeze, or from a log that was saved too early; " BROKER_LOG
         " would."},
    [FAULT_FORGOTTEN] = {"was not known to the coordinator",
                         "{who} was told that it was no member, but no removal of it is logged.",
                         "The log of the broker that was the coordinator before then would show why."},
    [FAULT_CHURN] = {"was replaced again and again under its group.instance.id",
                     "{who} was replaced under its group.instance.id again and again, seconds apart.",
                     "The logs cannot tell two processes with one id from one that keeps restarting; the "
                     "members' own logs would."},
    [FAULT_FATAL] = {"gave up with {error}", "The consumer of {who} gave up with {error}."},
    [FAULT_TOO_QUIET] = {"these logs would not show a rebalance",
                         "The clients' lines show no fault, but nor do they show who joined or left."},
    [FAULT_UNEXPLAINED] = {"a rebalance began, and the logs do not show why",
                           "A rebalance began, and no line shows why.", "{explaining} would show it."},
};

static char *in_words(const char *format, Micros length)
{
    g_autoptr(GString) text = g_string_new(length != NEVER ? format : "");
    g_string_replace(text, "{}", units_readable(length != NEVER ? length : 0).text, 0);
    return g_strdup(text->str);
}

static const char *member_name(const GroupIncident *incident, int life, const char *otherwise)
{
    return life != NOT_LOGGED ? incident_member_of(incident, life)->name : otherwise;
}

/* Returns the new text for one name in braces. */
static char *fill_in(const GroupIncident *incident, const IncidentFault *fault, const char *name)
{
    const IncidentMember *member =
        fault->life != NOT_LOGGED ? incident_member_of(incident, fault->life) : NULL;
    const Release client =
        member != NULL && release_exists(member->client) ? member->client : release_default_client();
    const char *logging = member != NULL ? member_vocabulary(member)->more_logging : NULL;
    const bool is_timed =
        incident->evidence->clock != CLOCK_NONE && fault->until != NEVER && fault->at < fault->seen;
    if (g_str_equal(name, "who") || g_str_equal(name, "other"))
        return g_strdup(
            member_name(incident, name[0] == 'w' ? fault->life : fault->other, "another process"));
    if (g_str_equal(name, "limit"))
        return in_words(" ({})", fault->timeout);
    if (g_str_equal(name, "for"))
        return in_words(fault->kind == FAULT_GC_PAUSE ? " for {}" : " for about {}",
                        is_timed ? fault->until - fault->at : NEVER);
    if (g_str_equal(name, "poll")) {
        const char *own = settings_name_of(client.family->settings, CLIENT_FIELD(max_poll_interval));
        return g_strdup(own != NULL ? own : "its poll interval");
    }
    if (g_str_equal(name, "partition"))
        return g_strdup_printf("%s-%d", fault->partition.topic, fault->partition.number);
    if (g_str_equal(name, "error"))
        return g_strdup(fault->error != ERROR_NONE ? error_code_name(fault->error) : "an error");
    if (g_str_equal(name, "logging"))
        return logging != NULL ? g_strconcat(", with ", logging, ",", NULL) : g_strdup("");
    if (g_str_equal(name, "replaced"))
        return g_strdup(fault->until != NEVER ? " and another pod started" : "");
    if (g_str_equal(name, "confirming"))
        return g_strdup(incident->has_coordinator_log ? GC_LOG " or the node's network figures"
                                                      : BROKER_LOG " or " GC_LOG);
    g_assert(g_str_equal(name, "explaining"));
    return g_strdup(incident_round(incident, fault->round)->is_inferred
                        ? "The logs of the other pods, or " BROKER_LOG ","
                        : "The log of the member that rejoined, at INFO,");
}

static void append_filled(GString *text, const GroupIncident *incident, const IncidentFault *fault,
                          const char *words)
{
    for (const char *open = strchr(words, '{'); open != NULL; open = strchr(words, '{')) {
        g_autofree char *name = g_strndup(open + 1, strcspn(open + 1, "}"));
        g_autofree char *filled = fill_in(incident, fault, name);
        g_string_append(g_string_append_len(text, words, open - words), filled);
        words = open + strlen(name) + 2;
        words += g_str_has_suffix(filled, ",") && *words == ',';
    }
    g_string_append(text, words);
}

char *fault_describe(const GroupIncident *incident, const IncidentFault *fault)
{
    GString *text = g_string_new("");
    append_filled(text, incident, fault, FAULT_WORDS[fault->kind].shown);
    if (fault->suspect != NULL)
        g_string_append_printf(text,
                               " Inferred: that member is %s, the only pod whose log falls silent a session "
                               "before, at %s:%" G_GINT64_FORMAT ".",
                               fault_culprit_name(incident, fault),
                               evidence_stream(incident->evidence, fault->suspect->stream)->file->name,
                               fault->suspect->line);
    if (fault->was_retrying)
        g_string_append(text, " It was retrying a failed record in that time.");
    return g_string_free(text, FALSE);
}

char *fault_would_tell(const GroupIncident *incident, const IncidentFault *fault)
{
    if (fault->kind == FAULT_UNSEEN && fault->suspect != NULL)
        return g_strdup("The logs cannot tell a crash from a freeze or a network fault; " LAST_STATE
                        " would show a crash.");
    if (fault->kind == FAULT_POLL_TIMEOUT && fault->may_be_freeze)
        return g_strdup("A member polled again at the moment of its poll timeout, so a freeze may have kept "
                        "it away; " GC_LOG " would show one.");
    if (FAULT_WORDS[fault->kind].would_tell == NULL)
        return NULL;
    GString *text = g_string_new("");
    append_filled(text, incident, fault, FAULT_WORDS[fault->kind].would_tell);
    return g_string_free(text, FALSE);
}

static void append_routine(GString *text, const GroupIncident *incident)
{
    if (incident->result->episodes->len == 0)
        g_string_append(text, "the logs show no rebalance and no fault");
    else
        g_string_append(text, "members joined, left or restarted in good order");
    if (incident_has_unseen_departure(incident))
        g_string_append(text, ", as far as the coordinator's log shows");
}

char *incident_headline(const GroupIncident *incident)
{
    g_autofree char *cause = g_strdelimit(g_ascii_strup(incident_cause_name(incident->cause), -1), "-", ' ');
    GString *text = g_string_new(cause);
    const IncidentFault *root = incident_root(incident);
    g_string_append_printf(
        text, " in %s: ", incident->name != NULL ? incident->name : "a group that the logs do not name");
    if (root == NULL) {
        append_routine(text, incident);
        return g_string_free(g_string_append_c(text, '.'), FALSE);
    }
    g_autoptr(GPtrArray) culprits = incident_culprits(incident);
    int named = 0;
    if (root->life != NOT_LOGGED) {
        const char *who = fault_culprit_name(incident, root);
        const char *other = root->other != NOT_LOGGED ? incident_culprit_name(incident, root->other) : who;
        named = 1 + (strcmp(who, other) != 0);
        const bool is_pair = fault_cause(root->kind) == CAUSED_BY_FENCING || root->kind == FAULT_DOUBLED;
        g_string_append_printf(text, "%s%s%s ", who, is_pair ? " and " : "",
                               !is_pair    ? ""
                               : named > 1 ? other
                                           : "another consumer");
    }
    append_filled(text, incident, root, FAULT_WORDS[root->kind].headline);
    if ((int)culprits->len > named)
        g_string_append_printf(text, "; %s had the same trouble",
                               prose_count((int)culprits->len - named, "other").text);
    g_string_append(text, fault_is_inferred(root->kind) || root->suspect != NULL ? " (inferred)." : ".");
    return g_string_free(text, FALSE);
}
