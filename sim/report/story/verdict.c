/* The judge's verdict in words. Each code that applies is a headline and an explanation, the gravest first.
 */
#include "report/page/prose.h"
#include "report/story/sections.h"
#include "report/story/story.h"
#include "report/story/verdict_words.h"

static void (*const TELLERS[VERDICT_COUNT])(const Telling *telling) = {
    [VERDICT_DOUBLE_OWNERSHIP] = tell_double_ownership,
    [VERDICT_LOST] = tell_lost,
    [VERDICT_BLOCKED] = tell_blocked,
    [VERDICT_LIVELOCK] = tell_livelock,
    [VERDICT_FATAL_ERROR] = tell_fatal_error,
    [VERDICT_SHUT_OUT] = tell_shut_out,
    [VERDICT_NOTHING_PROCESSED] = tell_nothing_processed,
    [VERDICT_STUCK] = tell_stuck,
    [VERDICT_UNSETTLED] = tell_unsettled,
    [VERDICT_BEHIND] = tell_behind,
    [VERDICT_STALLED] = tell_stalled,
    [VERDICT_GIVEN_UP] = tell_given_up,
    [VERDICT_SKIPPED] = tell_skipped,
    [VERDICT_OUTAGE] = tell_outage,
    [VERDICT_FLAPPING] = tell_flapping,
    [VERDICT_RECOVERED] = tell_recovered,
    [VERDICT_UNFINISHED] = tell_unfinished,
    [VERDICT_NO_LASTING_HARM] = tell_no_harm,
    [VERDICT_SKIPPED_AT_START] = tell_skipped_at_start,
    [VERDICT_HEALTHY] = tell_no_harm,
};

char *story_headline(const RunResult *result)
{
    g_autoptr(GString) detail = g_string_new("");
    GString *headline = g_string_new(verdict_word(result->verdict.code));
    TELLERS[result->verdict.code](&(Telling){result, headline, detail});
    return g_string_free(headline, FALSE);
}

/* Whether a graver paragraph has said the same. */
static bool is_told_already(const RunResult *result, VerdictCode code)
{
    const Verdict *verdict = &result->verdict;
    if (code == VERDICT_STALLED)
        return verdict_has(verdict, VERDICT_BLOCKED) || verdict_has(verdict, VERDICT_LIVELOCK) ||
               verdict_has(verdict, VERDICT_STUCK) || verdict_has(verdict, VERDICT_NOTHING_PROCESSED) ||
               (verdict_has(verdict, VERDICT_BEHIND) && result->metrics[METRIC_OLDEST_UNPROCESSED_S] >=
                                                            result->metrics[METRIC_COMMIT_STALL_END_S] / 2);
    return code == VERDICT_RECOVERED && delay_is_of_outage(result, &result->accounts.delays.worst);
}

static void append_repeats(GString *out, const RunResult *result)
{
    const double lasting = result->metrics[METRIC_DOUBLE_OWNER_DUPLICATES];
    const double once = result->metrics[METRIC_DUPLICATES] - lasting;
    if (!result->accounts.known || once == 0 || verdict_has(&result->verdict, VERDICT_LIVELOCK))
        return;
    g_autofree char *text =
        g_strdup_printf("%s%s repeated at a hand-over: the next owner starts from the last commit. Any "
                        "expulsion, crash or failed commit does that, and it ends by itself.",
                        lasting > 0 ? "Apart from that, " : "", prose_count(once, "record").text);
    prose_wrap(out, "  ", text);
}

void story_append_verdict(GString *out, const RunResult *result)
{
    bool repeats_told = false;
    for (VerdictCode code = result->verdict.code; code < VERDICT_COUNT;
         code = verdict_next(&result->verdict, code)) {
        if (is_told_already(result, code))
            continue;
        if (code == VERDICT_SKIPPED_AT_START) {
            append_repeats(out, result);
            repeats_told = true;
        }
        g_autoptr(GString) headline = g_string_new(verdict_word(code));
        g_autoptr(GString) detail = g_string_new("");
        TELLERS[code](&(Telling){result, headline, detail});
        prose_wrap(out, "", headline->str);
        if (detail->len > 0)
            prose_wrap(out, "  ", detail->str);
    }
    if (!repeats_told)
        append_repeats(out, result);
}
