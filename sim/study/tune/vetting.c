#include "study/tune/vetting.h"

#include "scenario/in_force.h"
#include "study/check/recovery.h"
#include "study/runner.h"
#include "study/tune/goal.h"

#define CLEARLY_MORE 1.25
#define NOTABLE_IDLE_TIME_S 10.0
#define NOTABLE_DUPLICATES 10.0

Vetting *vetting_new(const Document *present, const Overrides *edits, const CheckOptions *options,
                     GError **error)
{
    g_autoptr(Vetting) vetting = g_new0(Vetting, 1);
    vetting->options = *options;
    vetting->options.slos = vetting->no_targets = g_array_new(FALSE, FALSE, sizeof(Bound));
    vetting->document = document_copy(present);
    const bool applies = edits_apply(edits, vetting->document);
    g_assert(applies);
    vetting->check = check_run(vetting->document, &vetting->options, error);
    if (vetting->check == NULL || !runner_goes_on(&(Runner){.stop = options->stop}, error))
        return NULL;
    g_assert(vetting->check->service != NULL);
    return g_steal_pointer(&vetting);
}

void vetting_free(Vetting *vetting)
{
    g_clear_pointer(&vetting->check, check_free);
    document_free(vetting->document);
    g_array_unref(vetting->no_targets);
    g_free(vetting);
}

static bool has_finding_like(const Vetting *vetting, const Finding *finding)
{
    for (guint i = 0; i < vetting->check->findings->len; i++) {
        const Finding *other = vetting->check->findings->pdata[i];
        if (g_str_equal(other->id, finding->id) && other->severity >= finding->severity)
            return true;
    }
    return false;
}

/* The lasting trouble of a drill, as bits of verdicts. A dependency's drill is behind by design, and one that
 * the budget cut short shows nothing about its lag. */
static uint32_t trouble_in_drill(const Vetting *vetting, DrillKind kind)
{
    const DrillRun *run = check_drill(vetting->check, kind);
    if (run == NULL)
        return 0;
    const bool stays_behind = run->status != STATUS_OK && !drill_is_of_dependency(kind) &&
                              !run->is_too_long && !drill_run_is_recovering(run);
    return (run->result->verdict.all & lasting_verdicts()) | (uint32_t)stays_behind << VERDICT_BEHIND;
}

/* A group that is livelocked or stuck is behind too, and to be merely behind is no worse. */
static uint32_t trouble_not_avoided(const Vetting *vetting, DrillKind kind)
{
    const Scenario *scenario = vetting->check->service->scenario;
    uint32_t trouble = trouble_in_drill(vetting, kind);
    if ((trouble & (1U << VERDICT_LIVELOCK | 1U << VERDICT_STUCK | 1U << VERDICT_BLOCKED)) != 0)
        trouble |= 1U << VERDICT_BEHIND;
    for (int i = 0; i < scenario->entry_count; i++)
        trouble |= (uint32_t)spec_commits_early(scenario->entries[i].spec) << VERDICT_LOST;
    return trouble;
}

static char *describe_trouble(DrillKind kind, uint32_t trouble)
{
    const VerdictCode code = (VerdictCode)g_bit_nth_lsf(trouble, -1);
    return code == VERDICT_BEHIND
               ? g_strdup_printf("lag does not drain after %s", drill_phrase(kind).text)
               : g_strdup_printf("%s ends %s", drill_phrase(kind).text, verdict_word(code));
}

static void clear_objection(void *memory)
{
    g_free(((Objection *)memory)->id);
    g_free(((Objection *)memory)->text);
}

GArray *vetting_objections(const Vetting *advice, const Vetting *present, const Vetting *start)
{
    GArray *objections = g_array_new(FALSE, FALSE, sizeof(Objection));
    g_array_set_clear_func(objections, clear_objection);
    for (DrillKind kind = 0; kind < DRILL_REST; kind++) {
        const uint32_t trouble = trouble_in_drill(advice, kind) & ~trouble_not_avoided(present, kind) &
                                 ~trouble_not_avoided(start, kind);
        if (trouble != 0)
            g_array_append_vals(objections,
                                &(Objection){g_strdup(drill_name(kind)), describe_trouble(kind, trouble)}, 1);
    }
    for (guint i = 0; i < advice->check->findings->len; i++) {
        const Finding *finding = advice->check->findings->pdata[i];
        if (finding->severity == SEVERITY_ERROR && !has_finding_like(start, finding))
            g_array_append_vals(
                objections,
                &(Objection){g_strdup(finding->id),
                             g_strdup_printf("`check` would report the error %s", finding->id)},
                1);
    }
    return objections;
}

static void add_if_more(GPtrArray *parts, double after, double before, double notable, const char *what)
{
    if (after > CLEARLY_MORE * before + notable)
        g_ptr_array_add(parts, g_strdup_printf("%s %s instead of %s", units_count(after).text, what,
                                               units_count(before).text));
}

/* The backlog and the slow dependency are sized by the batch, so their figures cannot be compared. */
static void add_costs_of_drill(const Vetting *advice, const Vetting *present, DrillKind kind,
                               GPtrArray *costs)
{
    const DrillRun *after = check_drill(advice->check, kind);
    const DrillRun *before = check_drill(present->check, kind);
    const uint32_t trouble = trouble_in_drill(advice, kind) & ~trouble_not_avoided(present, kind);
    g_autofree char *lasting = trouble != 0 ? describe_trouble(kind, trouble) : NULL;
    if (lasting != NULL)
        g_ptr_array_add(costs, g_strdup_printf("With the values that must be set, %s.", lasting));
    if (after == NULL || before == NULL)
        return;
    const double *figures = after->result->metrics;
    const double *earlier = before->result->metrics;
    const double expulsions = drill_run_expulsions(after);
    g_autoptr(GPtrArray) parts = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    add_if_more(parts, expulsions, drill_run_expulsions(before), 0,
                expulsions == 1 ? "expulsion" : "expulsions");
    if (kind != DRILL_BACKLOG && !drill_is_of_dependency(kind)) {
        add_if_more(parts, figures[METRIC_DUPLICATES], earlier[METRIC_DUPLICATES], NOTABLE_DUPLICATES,
                    "duplicates");
        add_if_more(parts, figures[METRIC_UNOWNED_PARTITION_S], earlier[METRIC_UNOWNED_PARTITION_S],
                    NOTABLE_IDLE_TIME_S, "idle partition-seconds");
        add_if_more(parts, figures[METRIC_LATE], earlier[METRIC_LATE], NOTABLE_DUPLICATES, "late records");
        add_if_more(parts, figures[METRIC_DEPLOY_MAX_S], earlier[METRIC_DEPLOY_MAX_S], NOTABLE_IDLE_TIME_S,
                    "seconds for the deploy");
    }
    g_autofree char *listed = parts->len > 0 ? g_strjoinv(", ", (char **)parts->pdata) : NULL;
    if (listed != NULL)
        g_ptr_array_add(costs, g_strdup_printf("The %s drill has %s.", drill_name(kind), listed));
}

static void add_narrower_margin(GPtrArray *costs, Margin after, Margin before, const char *what)
{
    if (!after.is_floor && CLEARLY_MORE * after.value < before.value)
        g_ptr_array_add(costs, g_strdup_printf("%s of over %s expels a member; now it takes %s%s.", what,
                                               units_readable(micros_round(after.value * SECOND)).text,
                                               before.is_floor ? "more than " : "",
                                               units_readable(micros_round(before.value * SECOND)).text));
}

void vetting_add_costs(const Vetting *advice, const Vetting *present, GPtrArray *costs)
{
    add_narrower_margin(costs, advice->check->pause, present->check->pause, "A pause");
    add_narrower_margin(costs, advice->check->record, present->check->record, "A record");
    add_narrower_margin(costs, advice->check->batched_record, present->check->batched_record,
                        "A full batch with records");
    for (DrillKind kind = 0; kind < DRILL_REST; kind++)
        add_costs_of_drill(advice, present, kind, costs);
    for (guint i = 0; i < advice->check->findings->len; i++) {
        const Finding *finding = advice->check->findings->pdata[i];
        if (finding->severity == SEVERITY_WARNING && !has_finding_like(present, finding) &&
            !g_str_equal(finding->id, "not-simulated"))
            g_ptr_array_add(costs,
                            g_strdup_printf("`check` warns of %s. %s", finding->id, finding->evidence));
        /* `check` has this note only where the scenario says nothing of the pauses. */
        if (g_str_equal(finding->id, "short-session") && !has_finding_like(present, finding))
            g_ptr_array_add(costs,
                            g_strdup("So short a session is safe only if your pods and your network never "
                                     "stall for that long, and the runs had no such stalls to show it. "
                                     "Give your pauses as `gc`, or add `--bound session.timeout.ms=20s:` if "
                                     "you do not know them."));
    }
}
