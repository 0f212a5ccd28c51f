#include "study/check/rules/import_notes.h"

#include "study/check/places.h"
#include "study/check/proposals.h"

#include <string.h>

static char *place_of_note(const ImportNote *note)
{
    if (note->setting == NULL || g_str_has_prefix(note->setting, "topics/") ||
        g_str_has_prefix(note->setting, "events/"))
        return g_strdup(note->setting);
    return g_strconcat("consumers/" IMPORT_ENTRY,
                       strchr(note->setting, '.') != NULL || family_with_setting(note->setting, NULL) != NULL
                           ? "/config/"
                           : "/",
                       note->setting, NULL);
}

static bool has_id(const ImportNote *note, const char *id)
{
    return strcmp(note->id, id) == 0;
}

static Severity severity_of_note(const ImportNote *note)
{
    static const Severity severities[] = {
        [NOTE_REMARK] = SEVERITY_NOTE, [NOTE_WARNING] = SEVERITY_WARNING, [NOTE_REFUSAL] = SEVERITY_ERROR};
    /* What the model leaves out is no fault of the user's. */
    if (has_id(note, "not-modelled") || has_id(note, "withheld"))
        return SEVERITY_NOTE;
    /* The importer forgives a short name, and the client does not. */
    return has_id(note, "short-class-name") ? SEVERITY_ERROR : severities[note->level];
}

static bool is_about_ignored_key(const ImportNote *note)
{
    return has_id(note, "ignored-key") || has_id(note, "broker-key") || has_id(note, "other-client-key");
}

/* The advice to remove the note's line; NULL if that is no cure. */
static char *describe_removal(const ImportNote *note)
{
    const bool is_meaningless = has_id(note, "bad-value") && note->value == NULL;
    if (note->origin.leaf == NULL || (!is_about_ignored_key(note) && !is_meaningless))
        return NULL;
    g_autofree char *where = origin_place(&note->origin);
    return g_strdup_printf("%s: remove `%s`%s", where, note->origin.leaf,
                           has_id(note, "ignored-key") ? ", unless your own code reads it"
                           : is_meaningless            ? ", or write a valid value"
                                                       : "");
}

static void report_note(ServiceCheck *check, const ImportNote *note)
{
    g_autofree char *place = place_of_note(note);
    /* The scenario itself shows a missing probe, and the deploy drill shows what that costs. */
    if ((place != NULL && document_is_overridden(check->given, place)) || has_id(note, "no-readiness-probe"))
        return;
    Finding *finding =
        check_add_finding(check, note->id, severity_of_note(note), NULL, evidence_of_message(note->text));
    finding->setting =
        g_strdup(note->setting != NULL      ? note->setting
                 : note->origin.key != NULL ? note->origin.key
                                            : import_form_name(check->options->import, note->origin.form));
    finding->file = g_strdup(note->origin.file);
    finding->line = note->origin.line;
    finding->place = g_strdup(place);
    finding->is_one_of_many = finding->is_about_files = true;
    check->is_mended |= note->level == NOTE_REFUSAL;
    g_autofree char *removal = describe_removal(note);
    /* A key that the client ignores does not overrule one that works. */
    if (place == NULL || note->value == NULL ||
        (is_about_ignored_key(note) && place_is_stated(check->given, place))) {
        if (removal != NULL)
            g_ptr_array_add(finding->fix, g_steal_pointer(&removal));
        return;
    }
    Proposals *fixes = proposals_new(
        check, finding, (FixTest){DRILL_REST, .measure = MEASURE_FAILURES, .demand = DEMAND_NOTHING});
    g_autoptr(Override) meant = edit_of_suggestion(place, note->value);
    if (meant != NULL)
        propose_edit(fixes, 0, meant);
    propose_remark(fixes, 0, removal);
}

void report_import_notes(ServiceCheck *check)
{
    const GArray *notes = check->options->import != NULL ? import_notes(check->options->import) : NULL;
    for (guint i = 0; notes != NULL && i < notes->len; i++)
        report_note(check, &g_array_index(notes, ImportNote, i));
}
