#include "report/tune/advice.h"

#include "engine/text_list.h"
#include "report/page/prose.h"
#include "study/check/fixes/wording.h"

#include <string.h>

/* What follows the entry's name and any "config" in the edit's text, or NULL if it is not of an entry. */
static const char *bare_assignment(const Override *edit)
{
    if (!g_str_has_prefix(edit->key, "consumers/"))
        return NULL;
    const char *rest = strchr(edit->text + strlen("consumers/"), '/') + 1;
    return g_str_has_prefix(rest, "config/") ? rest + strlen("config/") : rest;
}

GPtrArray *tune_assignments(const Tune *tune, const Overrides *edits)
{
    GPtrArray *assignments = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    for (guint i = 0; i < edits->len; i++) {
        const char *bare = bare_assignment(overrides_at(edits, i));
        int entries = 0;
        for (guint j = 0; j < edits->len && bare != NULL; j++)
            entries += g_strcmp0(bare, bare_assignment(overrides_at(edits, j))) == 0;
        text_list_add_once(assignments,
                           entries == tune->scenario->entry_count ? bare : overrides_at(edits, i)->text);
    }
    return assignments;
}

GPtrArray *tune_lines(const Tune *tune, const Overrides *edits)
{
    Finding *holder = finding_new("tune", SEVERITY_NOTE);
    for (guint i = 0; i < edits->len; i++) {
        const Override *edit = overrides_at(edits, i);
        /* The line for a StatefulSet takes a manifest's whole strategy away, with the shares in it. */
        const bool is_said = tune->request.import != NULL && g_str_has_prefix(edit->key, "events/") &&
                             value_is_absent(edit->value);
        if (!is_said)
            finding_add_fix(tune->present->check, holder, edit);
    }
    GPtrArray *lines = g_ptr_array_ref(holder->fix);
    finding_free(holder);
    return lines;
}

GPtrArray *tune_settings_left(const Tune *tune, Effect effect)
{
    GPtrArray *keys = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    for (TunableKind kind = 0; kind < TUNABLE_COUNT && tune->is_confirmed; kind++) {
        const char *key = tune->space->tunables[kind].key;
        bool is_changed = false;
        for (guint i = 0; i < tune->after->edits->len; i++)
            is_changed |= tunable_find(overrides_at(tune->after->edits, i)->key) == kind;
        if (tune->search.effects[kind] == effect && !is_changed &&
            space_uses(tune->space, &tune->advice, kind))
            g_ptr_array_add(keys, g_strdup(key));
    }
    return keys;
}

GPtrArray *tune_errors_left(const Tune *tune)
{
    GPtrArray *ids = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    const GPtrArray *findings = tune->is_confirmed ? tune_advice_vetting(tune)->check->findings : NULL;
    for (guint i = 0; findings != NULL && i < findings->len; i++)
        if (((const Finding *)findings->pdata[i])->severity == SEVERITY_ERROR)
            text_list_add_once(ids, ((const Finding *)findings->pdata[i])->id);
    return ids;
}

bool tune_succeeds(const Tune *tune)
{
    return tune->is_confirmed &&
           candidate_summary(tune->after, &tune->terms_after.criteria, tune->runs).passes;
}

double tune_total_runs(const Tune *tune)
{
    return (double)((tune->searched != NULL ? tune->searched->runs : 0) +
                    (tune->fresh != NULL ? tune->fresh->runs : 0) + tune->side_runs);
}

static double mean_judged(const Tune *tune, const TuneCandidate *candidate)
{
    g_autoptr(Sample) sample = sample_new();
    for (int run = 0; run < tune->runs; run++)
        sample_add(sample, candidate_outcome(candidate, run)->judged[tune->goal.metric]);
    return sample_take(sample).mean;
}

static void append_gain(GString *text, const Tune *tune)
{
    const Estimate gain = goal_gain(&tune->goal, tune->after, tune->before);
    const bool is_late = tune->goal.metric == METRIC_LATE;
    g_string_append_printf(text, " %s %s from %s to %s%s",
                           is_late ? "Late records" : metric_name(tune->goal.metric), is_late ? "go" : "goes",
                           figure(mean_judged(tune, tune->before)).text,
                           figure(mean_judged(tune, tune->after)).text, is_late ? " a run" : "");
    if (tune->is_confirmed && gain.count > 1)
        g_string_append_printf(text,
                               ": a gain of %s (95%% interval %s to %s) over %s that the search did not see",
                               figure(gain.mean).text, figure(gain.low).text, figure(gain.high).text,
                               prose_count(tune->runs, "seed").text);
    g_string_append_c(text, '.');
}

static void append_window(GString *text, const Tune *tune)
{
    if (!tune->terms_after.is_widened || isnan(tune->terms_after.budget_spent))
        return;
    g_string_append_printf(text,
                           " With one crash, one pause and one deploy in %s, %s%% of the budget is spent",
                           units_readable(tune->scenario->budget_window).text,
                           figure(100 * tune->terms_after.budget_spent).text);
    if (tune->changes->len > 0 && tune->terms_before.is_widened)
        g_string_append_printf(text, " instead of %s%%", figure(100 * tune->terms_before.budget_spent).text);
    g_string_append_c(text, '.');
}

static void append_targets(GString *text, const Tune *tune, const View *view)
{
    Summary after = candidate_summary(tune->after, &tune->terms_after.criteria, tune->runs);
    const Summary before = candidate_summary(tune->before, &tune->terms_before.criteria, tune->runs);
    /* The run's own share is then not the one that the target speaks of, and must not stand beside it. */
    if (tune->terms_after.is_widened)
        after.metrics[METRIC_LATE_SHARE_MAX].count = 0;
    g_autofree char *why = describe_failures(view, &after, NULL);
    if (!after.passes)
        g_string_append_printf(text, " %s: %s.",
                               tune->changes->len > 0 ? "THAT IS NOT ENOUGH" : "They do not pass", why);
    else if (view->criteria.target_count > 0 && tune->changes->len > 0)
        g_string_append_printf(text, " The targets are then met in %.0f of %d runs, against %.0f today.",
                               (double)after.passed, tune->runs, (double)before.passed);
    else if (view->criteria.target_count > 0)
        g_string_append_printf(text, " They meet the targets in %.0f of %d runs.", (double)after.passed,
                               tune->runs);
}

char *tune_describe_answer(const Tune *tune, const View *view)
{
    GString *text = g_string_new("");
    const guint changes = tune->changes->len;
    if (!tune->is_confirmed) {
        g_string_assign(text, changes == 0
                                  ? "INTERRUPTED, with nothing found so far that beats the present settings."
                                  : "INTERRUPTED. This is the best so far, which fresh seeds have not "
                                    "confirmed and the drills may yet turn down.");
        if (changes > 0 && tune->runs > 0)
            append_gain(text, tune);
        return g_string_free(text, FALSE);
    }
    if (changes == 0)
        g_string_printf(
            text, "Keep the present settings: nothing that %s beats them beyond chance. They give %s %s%s.",
            tune->search.bans->len > 0 ? "passes the drills" : "was tried",
            tune->goal.metric == METRIC_LATE ? figure(mean_judged(tune, tune->before)).text
                                             : metric_name(tune->goal.metric),
            tune->goal.metric == METRIC_LATE ? "late records" : figure(mean_judged(tune, tune->before)).text,
            tune->goal.metric == METRIC_LATE ? " a run" : "");
    else if (tune->beats_present)
        g_string_printf(text, "Make %s.", prose_count(changes, "change").text);
    else
        g_string_printf(text, "Nothing beats the present settings beyond chance, but %s for %s.",
                        tune->mends->len == 0   ? "your limits call"
                        : tune->started == NULL ? "the errors of `check` call"
                                                : "your limits and the errors of `check` call",
                        prose_count(changes, "change").text);
    if (changes > 0)
        append_gain(text, tune);
    append_window(text, tune);
    append_targets(text, tune, view);
    return g_string_free(text, FALSE);
}
