/* The findings about records that fail: one that blocks its partition, and those that were given up. */
#include "report/story/failures.h"
#include "report/story/verdict_words.h"

static const char *prospect_of(const Blockage *blockage)
{
    if (blockage->is_endless && blockage->stops)
        return "It fails on every attempt, and its last attempt stops whichever consumer reads it, so no "
               "restart helps. Give such records up, or send them to a dead-letter topic.";
    if (blockage->is_endless)
        return "It fails on every attempt, and the attempts are unlimited, so this never ends. Limit the "
               "attempts, or send such records to a dead-letter topic.";
    if (blockage->was_counted_afresh)
        return "Each new owner or process counts its attempts from the start, which puts off the last one.";
    return "It was still being retried; lengthen \"duration\" to see how that ends.";
}

void tell_blocked(const Telling *telling)
{
    const Blockage *blockage = &telling->result->accounts.blockage;
    g_autofree char *record = story_record(telling->result->lineup, blockage->partition, blockage->offset);
    g_string_append_printf(telling->headline, ": %s%s has failed %s from %s on, and holds its partition up.",
                           blockage->records > 1 ? "the batch that begins with " : "", record,
                           prose_count((double)blockage->attempts, "time").text,
                           telling_moment(telling, blockage->since).text);
    if (blockage->is_endless)
        g_string_assign(telling->detail, prospect_of(blockage));
    else
        g_string_printf(telling->detail, "It last failed %s. %s", story_failure_cause(blockage->cause),
                        prospect_of(blockage));
    if (blockage->group_partitions > 1)
        g_string_append_printf(telling->detail, " In all, %s are held up like this.",
                               prose_count(blockage->group_partitions, "partition").text);
}

void tell_given_up(const Telling *telling)
{
    const RunResult *result = telling->result;
    const FailureTotal *most = NULL;
    for (guint i = 0; i < result->failures->len; i++) {
        const FailureTotal *total = &g_array_index(result->failures, FailureTotal, i);
        most = most == NULL || total->given_up > most->given_up ? total : most;
    }
    g_assert(most != NULL);
    const double given_up = result->metrics[METRIC_GIVEN_UP];
    g_string_append_printf(telling->headline, ": %s %s skipped after %s last attempt.",
                           prose_count(given_up, "record").text, given_up > 1 ? "were" : "was",
                           given_up > 1 ? "their" : "its");
    const char *subject = given_up == 1                       ? "It"
                          : (double)most->given_up < given_up ? "The largest part"
                                                              : "They";
    g_string_printf(
        telling->detail,
        "%s failed %s. A record that is given up counts as processed and its offset is committed, so "
        "only a log or a dead-letter topic keeps it.",
        subject, story_failure_cause(most->cause));
}
