#include "study/check/finding.h"

#include "engine/text_list.h"
#include "kafka/family.h"

const char *severity_name(Severity severity)
{
    static const char *const names[SEVERITY_COUNT] = {"note", "warning", "error"};
    return names[severity];
}

Finding *finding_new(const char *id, Severity severity)
{
    Finding *finding = g_new(Finding, 1);
    *finding = (Finding){.id = id,
                         .severity = severity,
                         .drill = NO_DRILL,
                         .explained = g_ptr_array_new_with_free_func(g_free),
                         .assumed = g_ptr_array_new_with_free_func(g_free),
                         .edits = overrides_new(),
                         .rejected = g_ptr_array_new_with_free_func(g_free),
                         .fix = g_ptr_array_new_with_free_func(g_free)};
    return finding;
}

void finding_explain(Finding *finding, const char *sentence)
{
    g_autofree char *before = finding->evidence;
    finding->evidence = g_strconcat(before, " ", sentence, NULL);
}

void finding_explain_once(Finding *finding, const char *topic, const char *sentence)
{
    const guint topics = finding->explained->len;
    text_list_add_once(finding->explained, topic);
    if (finding->explained->len > topics)
        finding_explain(finding, sentence);
}

Severity finding_severity_if_certain(const Finding *finding)
{
    return MIN(finding->severity + (finding->assumed->len > 0), SEVERITY_ERROR);
}

void finding_free(Finding *finding)
{
    g_free(finding->place);
    g_free(finding->setting);
    g_free(finding->file);
    g_free(finding->evidence);
    g_free(finding->trial);
    g_ptr_array_unref(finding->explained);
    g_ptr_array_unref(finding->assumed);
    g_ptr_array_unref(finding->edits);
    g_ptr_array_unref(finding->rejected);
    g_ptr_array_unref(finding->fix);
    g_free(finding);
}

/* The name of a key, a setting or a program keeps its case, also at the start of a sentence. */
static bool begins_with_plain_word(const char *message)
{
    bool is_name = false;
    for (const ClientFamily *const *family = CLIENT_FAMILIES; *family != NULL; family++)
        is_name |= (*family)->spellings != NULL && g_str_has_prefix(message, (*family)->spellings[0]);
    return !is_name && g_regex_match_simple("^(?!rebalsim|count |threads |commit )[a-z]+,? ", message, 0, 0);
}

char *evidence_of_message(const char *message)
{
    GString *text = g_string_new(message);
    if (begins_with_plain_word(message))
        text->str[0] = g_ascii_toupper(text->str[0]);
    return g_string_free(g_string_append_c(text, '.'), FALSE);
}
