#include "study/check/proposals.h"

#include "engine/text_list.h"
#include "kafka/spelling.h"
#include "scenario/assumed.h"
#include "scenario/override/value.h"
#include "study/check/finding_kinds.h"
#include "study/check/places.h"

#include <string.h>

void finding_rests_on(const ServiceCheck *check, Finding *finding, const char *keys)
{
    g_auto(GStrv) names = g_strsplit(keys, " ", -1);
    g_autoptr(GPtrArray) places = document_assumed(check->given);
    const bool was_certain = finding->assumed->len == 0;
    for (guint i = 0; i < places->len; i++) {
        g_autofree char *name = g_path_get_basename(places->pdata[i]);
        g_autofree char *assignment = document_assumed_assignment(check->given, places->pdata[i]);
        const ClientFamily *family = family_with_setting(name, NULL);
        if (g_strv_contains((const char *const *)names, name) ||
            (family != NULL && g_strv_contains((const char *const *)names, spelling_kafkas(family, name))))
            text_list_add_once(finding->assumed, assignment);
    }
    if (was_certain && finding->assumed->len > 0 && finding->severity > SEVERITY_NOTE)
        finding->severity--;
}

Finding *check_add_finding(ServiceCheck *check, const char *id, Severity severity, const char *place,
                           char *evidence)
{
    Finding *finding = finding_new(id, severity);
    finding->evidence = evidence;
    g_ptr_array_add(check->findings, finding);
    if (place != NULL) {
        finding->place = g_strdup(place);
        finding->setting = g_path_get_basename(place);
        finding_locate(check, finding);
        finding_rests_on(check, finding, finding->setting);
    }
    return finding;
}

Proposals *proposals_new(ServiceCheck *check, Finding *finding, FixTest test)
{
    Proposals *fixes = g_new(Proposals, 1);
    *fixes = (Proposals){.finding = finding, .test = test};
    g_ptr_array_add(check->proposals, fixes);
    return fixes;
}

static Proposals *find_raised_before(const ServiceCheck *check, const char *id, Severity severity)
{
    for (guint i = 0; i < check->proposals->len; i++) {
        Proposals *fixes = check->proposals->pdata[i];
        if (strcmp(fixes->finding->id, id) == 0 && !fixes->finding->is_about_files &&
            finding_severity_if_certain(fixes->finding) >= severity)
            return fixes;
    }
    return NULL;
}

Proposals *raise_finding_at(ServiceCheck *check, const char *id, Severity severity, const char *place,
                            FixTest test, const char *evidence)
{
    g_assert(finding_kind(id) != NULL);
    Proposals *fixes = find_raised_before(check, id, severity);
    return fixes != NULL
               ? fixes
               : proposals_new(check, check_add_finding(check, id, severity, place, g_strdup(evidence)),
                               test);
}

Proposals *raise_finding(const Subject *subject, const char *id, Severity severity, const char *key,
                         FixTest test, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *evidence = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *place = subject_place(subject, key);
    return raise_finding_at(subject->check, id, severity, place, test, evidence);
}

void propose_edit(Proposals *fixes, int rank, const Override *edit)
{
    g_assert(rank >= 0 && rank < MOST_RANKS && fixes->tried_by_rank[rank] == NULL);
    if (fixes->edits_by_rank[rank] == NULL)
        fixes->edits_by_rank[rank] = overrides_new();
    edits_put(fixes->edits_by_rank[rank], edit);
}

void propose_at(Proposals *fixes, int rank, const char *place, Value value)
{
    g_autoptr(Override) edit = edit_new(place, value);
    propose_edit(fixes, rank, edit);
}

static Value value_of_word(const char *word)
{
    return strcmp(word, "true") == 0 || strcmp(word, "false") == 0 ? value_of_flag(word[0] == 't')
                                                                   : value_of_text(word);
}

void propose(Proposals *fixes, int rank, const Subject *subject, const char *key, Value value)
{
    g_autofree char *place = subject_place(subject, key);
    const ClientFamily *family = subject_family(subject);
    if (value.kind == VALUE_TEXT && g_str_has_suffix(place, spelling_own(family, key))) {
        const char *word = spelling_own_value(family, key, value.text);
        value = word == value.text ? value : value_of_word(word);
    }
    propose_at(fixes, rank, place, value);
}

void propose_number(Proposals *fixes, int rank, const Subject *subject, const char *key, int64_t number)
{
    propose(fixes, rank, subject, key, value_of_number((double)number));
}

void propose_remark(Proposals *fixes, int rank, const char *remark)
{
    g_assert(rank >= 0 && rank < MOST_RANKS);
    g_free(fixes->remarks[rank]);
    fixes->remarks[rank] = g_strdup(remark);
}

void tried_fix_free(TriedFix *tried)
{
    g_ptr_array_unref(tried->edits);
    g_ptr_array_unref(tried->remarks);
    g_clear_pointer(&tried->after, check_free);
    g_free(tried);
}

TriedFix *tried_fix_new(void)
{
    TriedFix *tried = g_new(TriedFix, 1);
    *tried = (TriedFix){.edits = overrides_new(), .remarks = g_ptr_array_new_with_free_func(g_free)};
    return tried;
}

void proposals_free(Proposals *fixes)
{
    for (int i = 0; i < MOST_RANKS; i++) {
        g_clear_pointer(&fixes->edits_by_rank[i], g_ptr_array_unref);
        g_free(fixes->remarks[i]);
        g_clear_pointer(&fixes->tried_by_rank[i], tried_fix_free);
    }
    g_free(fixes->trial);
    g_free(fixes);
}
