/* The findings about a group and its members, which can be told with or without the accounts of records. */
#include "kafka/family.h"
#include "kafka/pitfalls.h"
#include "observe/judge/judge.h"
#include "report/page/prose.h"
#include "report/story/incidents.h"
#include "report/story/verdict_words.h"

#include <math.h>

void telling_add_cause(const Telling *telling, const Spell *spell)
{
    g_autofree char *cause = story_spell_cause(telling->result->lineup, spell);
    if (cause != NULL)
        g_string_append_printf(telling->detail, " %s", cause);
}

bool telling_add_hung_consumer(const Telling *telling, double trouble_s)
{
    const Mishap *busy = &telling->result->busy_at_end;
    const Micros away = telling->result->lineup->duration - busy->incident.at;
    if (!busy->incident.known || away < LONG_SPELL / 2 || micros_to_seconds(away) < trouble_s / 2)
        return false;
    g_autofree char *what = story_mishap(telling->result->lineup, busy);
    const ClientFamily *family = busy->incident.client.family;
    g_string_append_printf(telling->detail, " %s, and has not %s.", what,
                           family != NULL && family->log->has_no_poll ? "finished" : "come back to poll");
    return true;
}

void tell_double_ownership(const Telling *telling)
{
    const Lineup *lineup = telling->result->lineup;
    const RunResult *result = telling->result;
    const Doubling *doubling = &result->doubling;
    g_autofree char *partition = lineup_partition_name(lineup, doubling->partition);
    if (doubling->is_of_one_id) {
        g_string_append_printf(telling->headline, ": %s and %s keep taking %s from each other, as at %s.",
                               lineup->consumers[doubling->owners[0]].name,
                               lineup->consumers[doubling->owners[1]].name, partition,
                               telling_moment(telling, doubling->at).text);
        g_string_assign(telling->detail, "They have the same static id, and neither stops when the other "
                                         "takes its place. Give each process an id of its own.");
        return;
    }
    g_string_append_printf(telling->headline, ": %s was given to both %s and %s at %s%s.", partition,
                           lineup->consumers[doubling->owners[0]].name,
                           lineup->consumers[doubling->owners[1]].name,
                           telling_moment(telling, doubling->at).text,
                           result->doubled_at_end == 0 ? ", until a later rebalance"
                           : result->accounts.known    ? ", and the duplicates do not stop"
                                                       : ", and no later rebalance mended that");
    if (result->accounts.known)
        g_string_printf(telling->detail, "The second owner has repeated %s.",
                        prose_count(result->metrics[METRIC_DOUBLE_OWNER_DUPLICATES], "record").text);
    if (!release_exists(doubling->leader_client) || doubling->assignor == TRACE_UNKNOWN_ASSIGNOR)
        return;
    const ClientSettings settings = {.assignors = {1, {doubling->assignor}}};
    const char *bug = pitfalls_find_bug(&(ClientUse){doubling->leader_client, &settings, false},
                                        BUG_LASTING_DOUBLE_OWNERSHIP);
    g_string_append_printf(telling->detail, " Both members claimed the partition, and the leader's %s %s.",
                           assignor_name(doubling->assignor, doubling->leader_client),
                           bug != NULL ? bug : "let both claims stand");
}

void tell_fatal_error(const Telling *telling)
{
    const Episode *first = &telling->result->first_fatal;
    const double count = telling->result->metrics[METRIC_FATAL_ERRORS];
    g_string_append_printf(telling->headline, ": %s failed with %s at %s.",
                           telling->result->lineup->consumers[first->consumer].name,
                           error_name_for(first->error, first->client),
                           telling_moment(telling, first->began).text);
    if (first->framework != FRAMEWORK_NONE)
        g_string_printf(telling->detail,
                        "Its %s stopped itself. The process stays up and reads nothing, so only a health "
                        "check that watches the %s would restart it.",
                        framework_facts(first->framework)->unit, framework_facts(first->framework)->unit);
    if (first->error == ERROR_UNREADABLE_SUBSCRIPTION)
        g_string_append(telling->detail,
                        " As leader it could not read the subscription of another library's member.");
    if (count > 1)
        g_string_append_printf(telling->detail, " There were %s fatal errors in all.",
                               units_count(count).text);
}

void tell_shut_out(const Telling *telling)
{
    const JoinRefusal refusal = judge_join_refusal(telling->result);
    g_string_append_printf(telling->headline, ": the coordinator refused %s with %s.",
                           prose_count((double)refusal.count, "join").text, error_code_name(refusal.error));
    g_string_printf(telling->detail,
                    "A %s member that is refused keeps running and tries again, so it looks alive while "
                    "it reads nothing.",
                    refusal.is_retried_by_framework ? framework_facts(FRAMEWORK_SPRING)->name
                                                    : refusal.family->name);
}

void tell_stuck(const Telling *telling)
{
    const double misowned_s = micros_to_seconds(telling->result->misowned);
    g_string_append_printf(telling->headline, ": a partition has had %s for the last %s.",
                           telling->result->unowned_at_end > 0 ? "no owner" : "two owners",
                           prose_seconds(misowned_s).text);
    telling_add_hung_consumer(telling, misowned_s);
}

void tell_unsettled(const Telling *telling)
{
    g_string_append_printf(telling->headline, ": the run ends with %s of rebalances, never a minute apart.",
                           prose_seconds(telling->result->metrics[METRIC_UNSETTLED_END_S]).text);
}

void tell_flapping(const Telling *telling)
{
    const Lineup *lineup = telling->result->lineup;
    int entry = 0;
    const int turns = judge_flapping_turns(telling->result, &entry);
    g_string_append_printf(telling->headline, ": the autoscaler shrank %s and grew it again %s times in %s.",
                           lineup->entries[entry].name, units_count(turns).text,
                           units_readable(lineup->duration - lineup->warmup).text);
    g_string_printf(
        telling->detail,
        "Lag says little of how many pods it takes to keep up, and each change of size adds some. It "
        "took %s pod-hours. Try a higher \"min\", \"lag_threshold\" or \"scale_up_window\".",
        prose_amount(telling->result->metrics[METRIC_CONSUMER_HOURS]).text);
}

void tell_unfinished(const Telling *telling)
{
    const Spell *unheld = run_result_unheld(telling->result);
    g_string_append_printf(
        telling->headline, ": the run ends with %s that had no running owner for the last %s.",
        prose_count(telling->result->unowned_at_end, "partition").text, units_readable(unheld->worst).text);
    telling_add_cause(telling, unheld);
    if (telling->result->accounts.known)
        g_string_append(telling->detail,
                        " The figures leave out what that goes on to cost; lengthen \"duration\" to see it.");
}

void tell_no_harm(const Telling *telling)
{
    const RunResult *result = telling->result;
    const double *metrics = result->metrics;
    g_string_append_printf(telling->headline, ": %s",
                           prose_count(metrics[METRIC_REBALANCES], "rebalance").text);
    if (result->expulsions > 0)
        g_string_append_printf(telling->headline, ", %s",
                               prose_count((double)result->expulsions, "expulsion").text);
    if (result->lineup->group_partition_count > 0)
        g_string_append(telling->headline, ", no double assignment");
    if (!isnan(metrics[METRIC_LATENCY_MAX_S]))
        g_string_append_printf(telling->headline, ", worst latency %s",
                               prose_seconds(metrics[METRIC_LATENCY_MAX_S]).text);
    g_string_append_c(telling->headline, '.');
}
