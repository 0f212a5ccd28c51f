#include "study/check/fixes/verdicts.h"

#include "study/check/fixes/try_fixes.h"
#include "study/check/recovery.h"
#include "study/check/rules/backlog.h"
#include "study/check/rules/rules.h"

#include <string.h>

#define EXPELLERS                                                                                            \
    "record-outlasts-poll", "batch-outlasts-poll", "callback-outlasts-poll", "flush-outlasts-poll",          \
        "backoff-outlasts-poll", "work-outlasts-rebalance", "commits-pile-up", "heartbeat-too-slow"
#define FAILURES                                                                                             \
    "static-id-shared", "static-restart-refused", "no-common-assignor", "no-offset", "fatal-error",          \
        "fenced-after-outage", "fenced-after-failover", "failure-stops-consumer"
#define STOPPERS                                                                                             \
    EXPELLERS, FAILURES, "slow-member-stalls-group", "backoff-holds-up-join", "record-blocks-partition",     \
        "new-partitions-unread", "shared-group"
#define OVERLOADS "dependency-over-capacity", "over-capacity"

enum { MOST_CAUSES = 32 };

/* The ids of the findings that can explain each verdict, the likeliest first. */
static const char *const CAUSES[VERDICT_COUNT][MOST_CAUSES] = {
    [VERDICT_DOUBLE_OWNERSHIP] = {"ownership-bug", "record-outlasts-poll", "callback-outlasts-poll",
                                  "batch-outlasts-poll", "work-outlasts-rebalance", "static-id-shared"},
    [VERDICT_LOST] = {"auto-commit-with-workers", "offset-stored-early"},
    [VERDICT_BLOCKED] = {"record-blocks-partition", "failure-stops-consumer"},
    [VERDICT_LIVELOCK] = {EXPELLERS, "pause-outlasts-session"},
    [VERDICT_FATAL_ERROR] = {FAILURES},
    [VERDICT_SHUT_OUT] = {FAILURES, "broker-refuses"},
    [VERDICT_NOTHING_PROCESSED] = {STOPPERS, OVERLOADS},
    [VERDICT_STUCK] = {STOPPERS},
    [VERDICT_UNSETTLED] = {STOPPERS, "autoscaler-flaps"},
    [VERDICT_BEHIND] = {"uneven-load", OVERLOADS, STOPPERS, "autoscaler-flaps"},
    [VERDICT_STALLED] = {STOPPERS, OVERLOADS, "commits-too-rare"},
    [VERDICT_GIVEN_UP] = {"records-given-up"},
    [VERDICT_SKIPPED] = {"latest-skips-records"},
    [VERDICT_OUTAGE] = {"static-id-changes", STOPPERS, "deploy-kills-consumers", "no-readiness-probe",
                        "pause-outlasts-session", "long-session", "restart-outlasts-session"},
};

static bool has_failed_attempts(const DrillRun *run)
{
    return run != NULL && run->result->failures->len > 0;
}

/* A mild finding on heartbeats, a shared group or new partitions is only a risk, which has done no harm in
 * any run. So is one on back-offs where no record fails. */
static bool can_explain(const ServiceCheck *check, const Finding *finding)
{
    const Severity severity = finding_severity_if_certain(finding);
    if (strcmp(finding->id, "heartbeat-too-slow") == 0 || strcmp(finding->id, "shared-group") == 0)
        return severity == SEVERITY_ERROR;
    if (g_str_has_prefix(finding->id, "backoff-") && !has_failed_attempts(check_drill(check, AS_WRITTEN)))
        return false;
    if (strcmp(finding->id, "new-partitions-unread") == 0 && severity == SEVERITY_NOTE)
        return false;
    return finding_stands(check, finding);
}

Finding *verdict_cause(const ServiceCheck *check, VerdictCode code)
{
    Finding *gravest = NULL;
    for (int i = 0; i < MOST_CAUSES && CAUSES[code][i] != NULL; i++) {
        Finding *finding = check_finding(check, CAUSES[code][i]);
        if (finding != NULL && (gravest == NULL || finding->severity > gravest->severity) &&
            can_explain(check, finding))
            gravest = finding;
    }
    /* That finding is more than a note only where a partition really was left without an owner. */
    Finding *orphan = check_finding(check, "static-with-cooperative");
    const bool leaves_orphan = orphan != NULL && orphan->severity > SEVERITY_NOTE && code != VERDICT_LOST &&
                               code != VERDICT_SKIPPED && code != VERDICT_GIVEN_UP;
    return gravest == NULL && leaves_orphan ? orphan : gravest;
}

static const char *id_of_verdict(VerdictCode code)
{
    return code == VERDICT_LOST || code == VERDICT_SKIPPED || code == VERDICT_GIVEN_UP ||
                   code == VERDICT_DOUBLE_OWNERSHIP
               ? "lasting-harm"
               : "no-recovery";
}

static void tell_unexplained(ServiceCheck *check, const DrillRun *run, const char *id, VerdictCode code,
                             bool is_beside_fix)
{
    const bool is_own = run->kind == AS_WRITTEN;
    const Finding *known = check_finding(check, id);
    if (known != NULL && (!is_own || known->drill == AS_WRITTEN))
        return;
    Finding *finding = check_add_finding(
        check, id, is_own ? SEVERITY_ERROR : SEVERITY_WARNING,
        is_own && run->scenario->event_count > 0 ? "events" : "consumers",
        g_strdup_printf("The verdict of %s is %s. It ends with a lag of %s records, and has lost %s.",
                        drill_phrase(run->kind).text, verdict_word(code),
                        units_count(run->result->metrics[METRIC_LAG_END]).text,
                        units_count(run->result->metrics[METRIC_LOST]).text));
    finding->drill = run->kind;
    if (is_beside_fix)
        finding_explain(finding, "The fix of another finding does not end that.");
    if (has_unfinished_deploy(run->result))
        finding_explain(finding, "A deploy or a change of size has not finished by then.");
    if (run->result->unowned_at_end > 0)
        finding_explain(finding, "A partition then has no running owner.");
    finding_rests_on(check, finding, "rate processing partitions count");
}

/* A finding that is only a risk explains no backlog, unless members were in trouble in that run. */
static bool tell_plain_backlog(ServiceCheck *check, const DrillRun *own)
{
    if (own->result->verdict.code != VERDICT_BEHIND || check_finding(check, "over-capacity") != NULL ||
        check_finding(check, "dependency-over-capacity") != NULL ||
        check_finding(check, "uneven-load") != NULL)
        return false;
    const bool had_trouble = drill_run_expulsions(own) > 0 || own->result->errors[ERROR_SESSION_LAPSED] > 0 ||
                             drill_run_failures(own).count > 0;
    if (had_trouble && verdict_cause(check, VERDICT_BEHIND) != NULL)
        return false;
    if (report_lagging_autoscaler(check, own))
        return true;
    if (drill_run_is_catching_up(own))
        report_catching_up(check, own);
    return drill_run_is_catching_up(own);
}

static void judge_own_run(ServiceCheck *check, const DrillRun *own)
{
    const Verdict *verdict = &own->result->verdict;
    const bool is_plain_backlog = tell_plain_backlog(check, own);
    bool is_explained = false;
    for (VerdictCode code = 0; verdict_is_grave(code); code++) {
        if (!verdict_has(verdict, code) ||
            (is_plain_backlog && (code == VERDICT_BEHIND || code == VERDICT_STALLED)) ||
            (code == VERDICT_GIVEN_UP && check_finding(check, "poison-given-up") != NULL))
            continue;
        Finding *cause = verdict_cause(check, code);
        if (cause == NULL && !is_explained)
            tell_unexplained(check, own, id_of_verdict(code), code, false);
        is_explained = true;
        if (cause == NULL || finding_severity_if_certain(cause) == SEVERITY_ERROR)
            continue;
        g_autofree char *sentence = g_strdup_printf("The run as written is judged %s.", verdict_word(code));
        finding_explain(cause, sentence);
        cause->severity = cause->assumed->len > 0 ? SEVERITY_WARNING : SEVERITY_ERROR;
    }
}

/* Only the longest run shows that a group does not recover. */
static void judge_drill(ServiceCheck *check, const DrillRun *run)
{
    if (drill_run_is_recovering(run) || run->stage < LAST_STAGE)
        return;
    const VerdictCode code = run->result->verdict.code;
    if (verdict_cause(check, VERDICT_BEHIND) == NULL && check_finding(check, "little-headroom") == NULL &&
        check_finding(check, "ownership-bug") == NULL && check_finding(check, "client-bug") == NULL &&
        check_finding(check, "broker-refuses") == NULL)
        tell_unexplained(check, run, "no-recovery", code, false);
}

void rules_of_verdicts(ServiceCheck *check)
{
    if (check_drill(check, AS_WRITTEN) != NULL)
        judge_own_run(check, check_drill(check, AS_WRITTEN));
    for (guint i = 0; i < check->runs->len; i++) {
        const DrillRun *run = check->runs->pdata[i];
        if (drill_was_run(run) && run->kind != AS_WRITTEN)
            judge_drill(check, run);
    }
}

/* The gravest verdict of the run as written that the finding's id stands for; VERDICT_COUNT if none does. */
static VerdictCode find_masked_verdict(const ServiceCheck *check, const Finding *finding)
{
    const DrillRun *run = finding->drill == AS_WRITTEN ? check_drill(check, AS_WRITTEN) : NULL;
    if (run == NULL)
        return VERDICT_COUNT;
    for (VerdictCode code = 0; verdict_is_grave(code); code++)
        if (verdict_has(&run->result->verdict, code) && strcmp(id_of_verdict(code), finding->id) == 0)
            return code;
    return VERDICT_COUNT;
}

bool verdict_was_masked(const ServiceCheck *check, const Finding *finding)
{
    return find_masked_verdict(check, finding) != VERDICT_COUNT;
}

void report_masked_verdicts(ServiceCheck *check, const ServiceCheck *after)
{
    for (guint i = 0; i < after->findings->len; i++) {
        const Finding *finding = after->findings->pdata[i];
        if (verdict_was_masked(check, finding))
            tell_unexplained(check, check_drill(check, AS_WRITTEN), finding->id,
                             find_masked_verdict(check, finding), true);
    }
}
