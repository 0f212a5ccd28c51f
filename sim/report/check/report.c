#include "report/check/report.h"

#include "report/page/prose.h"
#include "scenario/assumed.h"
#include "scenario/override/derive.h"
#include "study/check/recovery.h"
#include "study/retries.h"

#include <string.h>

enum { MOST_FIX_LINES = 5, MOST_ASSUMED = 8, MOST_OF_ONE_ID = 5, MOST_REJECTED = 3 };

/* Whether a finding says that some of the settings were not seen, or not judged. */
static bool has_unseen_part(const ServiceCheck *check)
{
    static const char *const IDS[] = {"other-kind-of-group", "cut-block",         "unread-import",
                                      "unapplied-kustomize", "unpaired-manifest", NULL};
    for (guint i = 0; i < check->findings->len; i++) {
        const Finding *finding = check->findings->pdata[i];
        if (g_strv_contains(IDS, finding->id) &&
            (finding->severity > SEVERITY_NOTE || strcmp(finding->id, "unread-import") != 0))
            return true;
    }
    return false;
}

char *check_report_standing(const ServiceCheck *check)
{
    GString *out = g_string_new("");
    int counts[SEVERITY_COUNT] = {0};
    for (guint i = 0; i < check->findings->len; i++)
        counts[((const Finding *)check->findings->pdata[i])->severity]++;
    const DrillRun *own = check_drill(check, AS_WRITTEN);
    const bool is_partial =
        own == NULL || check_drill(check, DRILL_BACKLOG) == NULL || has_unseen_part(check);
    /* A grave verdict is no error only if it rests on a guess, or its finding is ignored. */
    if (counts[SEVERITY_ERROR] > 0)
        g_string_append(out, prose_count(counts[SEVERITY_ERROR], "error").text);
    else if (own != NULL && verdict_is_grave(own->result->verdict.code))
        g_string_append_printf(out, "%s as written", verdict_word(own->result->verdict.code));
    else
        g_string_append(out, is_partial ? "not checked in full" : "no errors");
    for (int severity = SEVERITY_WARNING; severity >= 0; severity--)
        if (counts[severity] > 0)
            g_string_append_printf(out, ", %s",
                                   prose_count(counts[severity], severity_name((Severity)severity)).text);
    if (check->ignored > 0)
        g_string_append_printf(out, ", %d ignored", check->ignored);
    return g_string_free(out, FALSE);
}

/* A file's name may hold a line break, which must not begin a line of the report. */
static void append_on_one_line(GString *out, const char *text)
{
    g_autoptr(GString) line = g_string_new(text);
    g_string_replace(line, "\n", "\\u000a", 0);
    g_string_append(out, line->str);
}

void finding_append_text(GString *out, const Finding *finding)
{
    g_autofree char *severity = g_ascii_strup(severity_name(finding->severity), -1);
    g_string_append_printf(out, "\n%s %s", severity, finding->id);
    if (finding->place != NULL)
        g_string_append_printf(out, ": %s", finding->setting);
    append_on_one_line(g_string_append(out, " ("), finding->file != NULL ? finding->file : "not set");
    if (finding->file != NULL && finding->line > 0)
        g_string_append_printf(out, ":%d", finding->line);
    g_string_append(out, ")\n");
    g_autoptr(GString) evidence = g_string_new(finding->evidence);
    for (guint i = 0; i < MIN(finding->assumed->len, MOST_ASSUMED); i++)
        g_string_append_printf(evidence, "%s%s", i == 0 ? " This assumes " : ", ",
                               (char *)finding->assumed->pdata[i]);
    g_string_append(evidence, finding->assumed->len > 0 ? "." : "");
    prose_wrap(out, "  ", evidence->str);
    /* An edit is never wrapped, so that it can be copied. */
    for (guint i = 0; i < finding->fix->len; i++) {
        const char *lead = i > 0 ? "         " : finding->is_advice ? "  advice " : "  fix    ";
        if (i >= finding->edits->len) {
            prose_wrap(out, lead, finding->fix->pdata[i]);
        } else if (i < MOST_FIX_LINES) {
            append_on_one_line(g_string_append(out, lead), finding->fix->pdata[i]);
            g_string_append_c(out, '\n');
        } else if (i == MOST_FIX_LINES) {
            g_string_append_printf(out, "%sand %u more, which --json lists\n", lead, finding->edits->len - i);
        }
    }
    if (finding->trial != NULL)
        prose_wrap(out, "  tried  ", finding->trial);
    for (guint i = 0; i < MIN(finding->rejected->len, MOST_REJECTED); i++)
        prose_wrap(out, i == 0 ? "  tried  " : "         ", finding->rejected->pdata[i]);
}

/* Notes on what is not modelled ask nothing of the user, so the text gives them one line together. */
static bool is_aside(const Finding *finding)
{
    return strcmp(finding->id, "not-modelled") == 0;
}

static void append_findings(GString *out, const ServiceCheck *check)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    int omitted = 0;
    for (guint i = 0; i < check->findings->len; i++) {
        const Finding *finding = check->findings->pdata[i];
        const int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, finding->id)) + 1;
        g_hash_table_insert(counts, (void *)finding->id, GINT_TO_POINTER(count));
        if (is_aside(finding))
            continue;
        if (count <= MOST_OF_ONE_ID)
            finding_append_text(out, finding);
        else
            omitted++;
    }
    if (omitted > 0)
        g_string_append_printf(out, "\nAnd %d more like these, which --json lists.\n", omitted);
}

static Text brief_of(const DrillRun *run)
{
    Text brief;
    const char *fixed = run->kind == DRILL_CRASH    ? "a pod is killed, and back in 2 min"
                        : run->kind == DRILL_DEPLOY ? "every pod is replaced"
                                                    : run->description;
    if (run->kind == AS_WRITTEN)
        g_snprintf(brief.text, sizeof brief.text, "its verdict is %s",
                   verdict_word(run->result->verdict.code));
    else
        g_strlcpy(brief.text, fixed, sizeof brief.text);
    return brief;
}

static Text recovery_of(const DrillRun *run)
{
    Text text = prose_seconds(isnan(run->recovery_s) ? 0 : round(run->recovery_s));
    if (run->kind == AS_WRITTEN || isnan(run->recovery_s) || round(run->recovery_s) == 0)
        g_strlcpy(text.text,
                  run->kind == AS_WRITTEN      ? "-"
                  : drill_run_ended_early(run) ? "not timed"
                  : isnan(run->recovery_s)     ? "not seen"
                                               : "at once",
                  sizeof text.text);
    return text;
}

static void append_drills(GString *out, const ServiceCheck *check)
{
    g_string_append_printf(out, "\n%-56s %16s %11s %13s\n",
                           check->is_mended ? "Drills, with the refused settings mended" : "Drills",
                           "idle partition-s", "duplicates", "recovery");
    for (guint i = 0; i < check->runs->len; i++) {
        const DrillRun *run = check->runs->pdata[i];
        if (!drill_was_run(run)) {
            g_string_append_printf(out, "  %-18s not played\n", drill_run_name(run));
            continue;
        }
        const double *metrics = run->result->metrics;
        g_string_append_printf(out, "  %-18s %-41s %10s %11s %13s\n", drill_run_name(run), brief_of(run).text,
                               units_count(metrics[METRIC_UNOWNED_PARTITION_S]).text,
                               units_count(metrics[METRIC_DUPLICATES]).text, recovery_of(run).text);
    }
    for (guint i = 0; i < check->runs->len; i++) {
        const DrillRun *run = check->runs->pdata[i];
        g_autofree char *outcomes = outcome_counts_describe(&run->outcomes);
        g_autofree char *text =
            g_strdup_printf("%s: %s", drill_run_name(run), outcomes != NULL ? outcomes : "");
        if (outcomes != NULL && outcome_counts_differ_in_harm(&run->outcomes))
            prose_wrap(out, "  by seed         ", text);
    }
}

static Text margin_text(Margin margin)
{
    Text text;
    g_snprintf(text.text, sizeof text.text, "%s%.50s", margin.is_floor ? "over " : "",
               isnan(margin.value) ? "unknown"
               : margin.value == 0 ? "none"
                                   : prose_seconds(margin.value).text);
    return text;
}

static Text rate_text(double rate)
{
    Text text = prose_amount(rate);
    if (rate < 1)
        g_snprintf(text.text, sizeof text.text, "%.2g", rate);
    return text;
}

static void append_margins(GString *out, const ServiceCheck *check)
{
    const Capacity *capacity = &check->capacity;
    g_string_append_printf(out, "\nMargins\n  slowest record  %s alone; %s each in a full batch\n",
                           margin_text(check->record).text, margin_text(check->batched_record).text);
    if (isinf(check->slowdown))
        g_string_append(out, "  slow dependency expels nobody\n");
    else if (check->slowdown < 1)
        g_string_append(out, "  slow dependency none: a full batch is too slow already\n");
    else
        g_string_append_printf(out,
                               "  slow dependency %s times slower, before a full batch passes its limit\n",
                               prose_amount(check->slowdown).text);
    g_string_append_printf(out, "  longest pause   %s\n  highest rate    ", margin_text(check->pause).text);
    if (isnan(capacity->highest_rate))
        g_string_append(out, capacity->is_unstable ? "none is safe: full batches get members expelled\n"
                                                   : "unknown\n");
    else
        g_string_append_printf(out, "%s records a second; now %s\n", rate_text(capacity->highest_rate).text,
                               rate_text(capacity->rate).text);
    if (capacity->load >= 0.005)
        g_string_append_printf(out, "  busiest consumer is %.0f%% busy\n", 100 * capacity->load);
    else if (capacity->load > 0)
        g_string_append(out, "  busiest consumer is under 1% busy\n");
}

static void append_assumed(GString *out, const ServiceCheck *check)
{
    g_autoptr(GPtrArray) assumed = document_assumed_assignments(check->given);
    g_autoptr(GString) text = g_string_new("");
    for (guint i = 0; i < MIN(assumed->len, MOST_ASSUMED); i++)
        g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", (char *)assumed->pdata[i]);
    if (assumed->len > MOST_ASSUMED)
        g_string_append_printf(text, " and %u more", assumed->len - MOST_ASSUMED);
    if (assumed->len > 0) {
        g_string_append(text, ". Give your own with --set KEY=VALUE.");
        prose_wrap(out, "Assumed       ", text->str);
    }
}

/* An error handler is made in code, so without a stated "retry" its default was played. */
char *check_report_retries(const ServiceCheck *check)
{
    static const char *const DEFAULTS[FRAMEWORK_KIND_COUNT] = {
        [FRAMEWORK_NONE] =
            "A record is assumed to get 10 attempts without a back-off, and then to be skipped.",
        [FRAMEWORK_SPRING] = "Spring's default error handler is assumed: 10 attempts without a back-off, and "
                             "then the record is skipped.",
        [FRAMEWORK_CONNECT] = "The connector is assumed to throw RetriableException, so that its task pauses "
                              "and tries again without limit."};
    const DrillRun *run = check_drill(check, DRILL_FAILING_DEPENDENCY);
    if (run == NULL)
        return NULL;
    g_autoptr(GString) text = g_string_new("");
    const double given_up = run->result->metrics[METRIC_GIVEN_UP];
    if (given_up > 0)
        g_string_append_printf(text, "The failing-dependency drill gives up %s. ",
                               prose_count(given_up, "record").text);
    const char *assumed = NULL;
    Micros stops_after = NEVER;
    for (int i = 0; i < run->scenario->entry_count; i++) {
        const EntrySpec *entry = &run->scenario->entries[i];
        if (assumed == NULL && value_is_absent(document_value(check->given, in_entry(entry->name), "retry")))
            assumed = DEFAULTS[entry->spec->framework.kind];
        if (entry->spec->retry.stops && entry->spec->retry.attempts != ATTEMPTS_UNLIMITED)
            stops_after = MIN(stops_after, retries_course(entry->spec, NEVER).length);
    }
    if (stops_after != NEVER)
        g_string_append_printf(text, "A record that fails for %s stops its consumer. ",
                               units_readable(stops_after).text);
    if (assumed != NULL)
        g_string_append_printf(text, "%s Give your own with --set retry/attempts=N --set retry/backoff=TIME.",
                               assumed);
    return text->len > 0 ? g_strdup(g_strchomp(text->str)) : NULL;
}

static void append_error_handler(GString *out, const ServiceCheck *check)
{
    g_autofree char *text = check_report_retries(check);
    if (text != NULL)
        prose_wrap(out, "Retries       ", text);
}

static void append_asides(GString *out, const ServiceCheck *check)
{
    g_autoptr(GString) text = g_string_new("");
    for (guint i = 0; i < check->findings->len; i++) {
        const Finding *finding = check->findings->pdata[i];
        if (is_aside(finding))
            g_string_append_printf(text, "%s ", finding->evidence);
    }
    g_string_replace(text, IMPORT_NOT_MODELLED, "", 0);
    if (text->len > 0)
        prose_wrap(out, "Not modelled  ", text->str);
}

char *check_report_text(const ServiceCheck *check)
{
    GString *out = g_string_new("");
    g_autofree char *standing = check_report_standing(check);
    append_on_one_line(out, check->given->origin);
    g_string_append_printf(out, ": %s\n", standing);
    append_findings(out, check);
    if (check->service != NULL) {
        append_drills(out, check);
        append_margins(out, check);
    } else {
        g_string_append(out, "\nNothing was simulated: mend these first.\n");
    }
    g_string_append_c(out, '\n');
    append_error_handler(out, check);
    append_asides(out, check);
    append_assumed(out, check);
    if (g_str_has_suffix(out->str, "\n\n"))
        g_string_truncate(out, out->len - 1);
    return g_string_free(out, FALSE);
}
