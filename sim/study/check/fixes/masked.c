#include "study/check/fixes/masked.h"

#include "study/check/finding_kinds.h"
#include "study/check/fixes/try_fixes.h"
#include "study/check/fixes/verdicts.h"
#include "study/check/proposals.h"

#include <string.h>

/* Whether the cause of a finding that shows only with a fix was there without the fix too. */
static bool was_there(const ServiceCheck *check, const Finding *finding)
{
    const FindingKind *kind = finding_kind(finding->id);
    const Masking masking = kind != NULL ? kind->masking : MASKING_NONE;
    if (masking != MASKING_OF_VERDICT)
        return masking == MASKING_OF_COST && finding->severity < SEVERITY_ERROR;
    const DrillRun *run = check_drill(check, (DrillKind)finding->drill);
    return run != NULL &&
           (verdict_is_grave(run->result->verdict.code) ||
            (strcmp(finding->id, "outage") == 0 && verdict_has(&run->result->verdict, VERDICT_OUTAGE)));
}

bool finding_was_masked(const ServiceCheck *check, const Finding *finding, const Overrides *edits)
{
    return verdict_was_masked(check, finding) ||
           (was_there(check, finding) && check_finding(check, finding->id) == NULL &&
            !edits_change(edits, finding->place));
}

static void report_masked(ServiceCheck *check, const ServiceCheck *after, const Finding *masked,
                          const char *mended)
{
    Finding *finding =
        check_add_finding(check, masked->id, masked->severity, masked->place,
                          g_strdup_printf("%s That shows once %s mended.", masked->evidence, mended));
    finding->severity = masked->severity;
    finding->drill = masked->drill;
    finding->advice = masked->advice;
    g_ptr_array_set_size(finding->assumed, 0);
    for (guint i = 0; i < masked->assumed->len; i++)
        g_ptr_array_add(finding->assumed, g_strdup(masked->assumed->pdata[i]));
    adopt_fix(check, finding, after, masked);
}

void report_masked_by_fix(ServiceCheck *check, const ServiceCheck *after, const Overrides *edits,
                          const Finding *fixed)
{
    g_autofree char *mended = fixed != NULL ? g_strconcat(fixed->id, " is", NULL) : g_strdup("the rest is");
    report_masked_verdicts(check, after);
    for (guint i = 0; i < after->findings->len; i++) {
        const Finding *finding = after->findings->pdata[i];
        if (!verdict_was_masked(check, finding) && finding_was_masked(check, finding, edits) &&
            finding_stands(after, finding))
            report_masked(check, after, finding, mended);
    }
}

void report_masked_by_all_fixes(ServiceCheck *check)
{
    g_autoptr(Overrides) edits = overrides_new();
    int fixes = 0;
    bool masks = false;
    /* Where two fixes set one place, that of the graver finding comes last and so counts. */
    for (guint i = check->proposals->len; i > 0; i--) {
        const Finding *finding = ((const Proposals *)check->proposals->pdata[i - 1])->finding;
        fixes += finding->edits->len > 0;
        masks |= finding->edits->len > 0 && finding->severity > SEVERITY_NOTE;
        edits_put_all(edits, finding->edits);
    }
    g_autoptr(ServiceCheck) after = fixes > 1 && masks ? check_with_edits(check, edits) : NULL;
    if (after == NULL)
        return;
    check_diagnose(after);
    report_masked_by_fix(check, after, edits, NULL);
}
