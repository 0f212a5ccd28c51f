/* Findings that a graver trouble hides. They show once it is mended and are no fault of its fix, so they are
 * reported from the start. */
#include "study/check/internal.h"

#include <string.h>

/* Each is about one setting, and is told only where a run shows what that setting costs. */
static const char *const STANDING[] = {
    "no-readiness-probe",   "eager-not-cooperative", "short-session",     "long-session",
    "latest-skips-records", "new-partitions-unread", "uneven-assignment", NULL};

/* Each tells the verdict of a run that no other finding explains. */
static const char *const OF_VERDICTS[] = {"outage", "catching-up", "autoscaler-lags", NULL};

static bool was_there(const Audit *audit, const Finding *finding)
{
    if (!g_strv_contains(OF_VERDICTS, finding->id))
        return g_strv_contains(STANDING, finding->id) && finding->severity < SEVERITY_ERROR;
    const Play *play = audit_play(audit, (DrillKind)finding->drill);
    return play != NULL &&
           (verdict_is_grave(play->result->verdict.code) ||
            (strcmp(finding->id, "outage") == 0 && verdict_has(&play->result->verdict, VERDICT_OUTAGE)));
}

bool finding_was_hidden(const Audit *audit, const Finding *finding, const GArray *edits)
{
    if (verdict_was_hidden(audit, finding))
        return true;
    if (audit_find(audit, finding->id) != NULL || !was_there(audit, finding))
        return false;
    for (guint i = 0; i < edits->len; i++)
        if (strcmp(g_array_index(edits, Edit, i).place, finding->place) == 0)
            return false;
    return true;
}

static void reveal(Audit *audit, const Audit *after, const Finding *hidden, const char *mended)
{
    Finding *finding = audit_add(audit, hidden->id, hidden->severity, hidden->place,
                                 g_strdup_printf("%s That shows once %s mended.", hidden->evidence, mended));
    finding->severity = hidden->severity;
    finding->drill = hidden->drill;
    finding->advice = hidden->advice;
    g_ptr_array_set_size(finding->assumed, 0);
    for (guint i = 0; i < hidden->assumed->len; i++)
        g_ptr_array_add(finding->assumed, g_strdup(hidden->assumed->pdata[i]));
    case_adopt(audit, finding, after, hidden);
}

void hidden_reveal(Audit *audit, const Audit *after, const GArray *edits, const Finding *fixed)
{
    g_autofree char *mended = fixed != NULL ? g_strconcat(fixed->id, " is", NULL) : g_strdup("the rest is");
    verdicts_reveal(audit, after);
    for (guint i = 0; i < after->findings->len; i++) {
        const Finding *finding = after->findings->pdata[i];
        if (!verdict_was_hidden(audit, finding) && finding_was_hidden(audit, finding, edits) &&
            finding_stands(after, finding))
            reveal(audit, after, finding, mended);
    }
}

void hidden_reveal_behind_all(Audit *audit)
{
    g_autoptr(GArray) edits = edits_new();
    int fixes = 0;
    bool hides = false;
    /* Where two fixes set one place, that of the graver finding comes last and so counts. */
    for (guint i = audit->cases->len; i > 0; i--) {
        const Finding *finding = ((const Case *)audit->cases->pdata[i - 1])->finding;
        fixes += finding->edits->len > 0;
        hides |= finding->edits->len > 0 && finding->severity > SEVERITY_NOTE;
        for (guint j = 0; j < finding->edits->len; j++)
            edits_add(edits, g_array_index(finding->edits, Edit, j).place,
                      g_array_index(finding->edits, Edit, j).value);
    }
    g_autoptr(Audit) after = fixes > 1 && hides ? audit_with(audit, edits) : NULL;
    if (after == NULL)
        return;
    audit_diagnose(after);
    hidden_reveal(audit, after, edits, NULL);
}
