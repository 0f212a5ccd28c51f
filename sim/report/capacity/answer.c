#include "report/capacity/answer.h"

#include "report/capacity/assumptions.h"
#include "report/capacity/data.h"
#include "report/capacity/wording.h"
#include "report/page/prose.h"
#include "scenario/assumed.h"
#include "study/capacity/searches.h"

/* An event that asks for this many times the pods of the other conditions is worth curing instead. */
#define COSTLY_EVENT 1.25

static void append_number(GString *text, const CapacityReview *review)
{
    const CapacityQuestion *question = &review->service->question;
    g_autofree char *size = size_in_words(review->service, review->pods);
    g_autofree char *unmet = conditions_in_words(question, review->asked & ~review->met);
    g_autofree char *binding = conditions_in_words(question, review->binding);
    if (review->met == review->asked)
        g_string_append_printf(text, "Use %s.", size);
    else
        g_string_append_printf(
            text, "No number of pods meets the targets with %s. For everything else, use %s.", unmet, size);
    if (review->binding != 0)
        g_string_append_printf(text, " That number is set by %s.", binding);
    if (review->headroom > TODAYS_TRAFFIC)
        g_string_append_printf(text, " Traffic can then grow by %s%s%%.",
                               review->headroom == MOST_TRAFFIC ? "over " : "",
                               units_count(review->headroom - TODAYS_TRAFFIC).text);
    else if (review->headroom > 0)
        g_string_append(text, " It leaves no room for traffic to grow.");
}

static void tell_headline(StudyReport *report, const CapacityReview *review, bool is_interrupted)
{
    g_autoptr(GString) text = g_string_new(is_interrupted ? "INTERRUPTED. " : "");
    g_autofree char *size = size_in_words(review->service, review->pods);
    g_autofree char *guesses = assumptions_that_decide(review->service);
    if (review->is_confirmed)
        append_number(text, review);
    else if (is_interrupted && review->pods > 0)
        g_string_append_printf(
            text, "The conditions below need %s. That is not confirmed, and the answer may be more.", size);
    else if (!is_among(CONDITION_STEADY, review->searched))
        g_string_append(text, "Nothing was found yet.");
    else if (review->needs[CONDITION_STEADY].pods == 0)
        g_string_append(text, "No number of pods meets the targets at the peak.");
    else
        g_string_append(text, "No one number of pods meets all the conditions, since those that are enough "
                              "for one fail another.");
    if (guesses != NULL)
        g_string_append_printf(text, " This rests on a GUESS of %s.", guesses);
    study_report_verdict(report, capacity_review_succeeds(review), text->str);
}

static void append_proof(GString *text, const CapacityReview *review, const View *view)
{
    const double proven = capacity_proven_share(review);
    double runs = 0;
    double passed = 0;
    int greatest = 0;
    for (Condition condition = 0; condition < CONDITION_COUNT; condition++) {
        if (!is_among(condition, review->met))
            continue;
        runs += (double)review->needs[condition].chosen->summary.runs;
        passed += (double)review->needs[condition].chosen->summary.passed;
        greatest = MAX(greatest, review->needs[condition].pods);
    }
    g_string_append_printf(text,
                           " On seeds that the search did not use, %s of %s runs passed. Their number alone "
                           "proves at least %.0f%% for each condition%s.",
                           units_count(passed).text, units_count(runs).text, floor(100 * proven),
                           proven < view->criteria.share ? ", and more --runs would prove more" : "");
    if (greatest < review->pods)
        g_string_append_printf(
            text, " More pods are not always better: %d meet some of the conditions, but not all at once.",
            greatest);
}

static void tell_promise(Page *page, const CapacityReview *review, const View *view)
{
    g_autoptr(GString) text = g_string_new("");
    if (view->criteria.target_count == 0)
        g_string_append(text, "No target was given, so the pods need only keep up, however long records "
                              "wait. Add one such as --slo '99.9% within 5s per 1h'.");
    for (int i = 0; i < view->criteria.target_count; i++)
        g_string_append_printf(text, "%s%s%s",
                               i > 0                             ? ", "
                               : view->criteria.target_count > 1 ? "The targets are "
                                                                 : "The target is ",
                               view->slos[i], i + 1 == view->criteria.target_count ? "." : "");
    g_string_append_printf(text, " Each condition must hold in %.6g%% of runs.", 100 * view->criteria.share);
    if (review->is_confirmed)
        append_proof(text, review, view);
    page_say(page, "%s", text->str);
}

static void tell_present(Page *page, const CapacityReview *review)
{
    const SizedService *service = review->service;
    if (!review->has_tried_present || service->present == review->pods ||
        document_is_assumed(service->document, "count"))
        return;
    g_autofree char *missed = conditions_in_words(&service->question, review->missed_at_present);
    const Text present = prose_count(service->present, "pod");
    if (review->missed_at_present != 0)
        page_say(page, "Today's size, %s, falls short with %s.", present.text, missed);
    else if (service->present > review->pods && review->met == review->asked)
        page_say(page, "Today's size, %s, is %d more than that.", present.text,
                 service->present - review->pods);
}

static void tell_needs(Page *page, const CapacityReview *review)
{
    g_autoptr(Table) table = table_new(1);
    table_cell(table, "condition");
    table_cell(table, "fewest pods");
    if (review->is_confirmed) {
        table_cell(table, "runs that pass with %d", review->pods);
        table_cell(table, "the worst run");
    }
    for (Condition condition = 0; condition < CONDITION_COUNT; condition++) {
        const PodsNeeded *need = &review->needs[condition];
        if (!is_among(condition, review->searched) && need->chosen == NULL)
            continue;
        table_row(table);
        table_cell(table, "%s%s", condition_label(&review->service->question, condition).text,
                   is_among(condition, review->binding) ? " (binds)" : "");
        table_cell(table, "%s",
                   !is_among(condition, review->searched) ? "no more"
                   : need->pods > 0                       ? units_count(need->pods).text
                                                          : "none");
        if (need->chosen == NULL)
            continue;
        table_cell(table, "%.0f of %.0f", (double)need->chosen->summary.passed,
                   (double)need->chosen->summary.runs);
        table_cell(table, "%s", probe_in_brief(need->chosen).text);
    }
    if (review->searched != 0)
        page_table(page, table);
}

static void tell_obstacles(Page *page, const CapacityReview *review, const View *view)
{
    const Probe *of_steady = review->needs[CONDITION_STEADY].obstacle.probe;
    for (Condition condition = 0; condition < CONDITION_COUNT; condition++) {
        if (!is_among(condition, review->asked & ~review->met) ||
            (condition != CONDITION_STEADY && review->needs[condition].obstacle.probe == of_steady))
            continue;
        g_autofree char *reason = obstacle_reason(review, view, condition);
        g_autofree char *cure = obstacle_cure(review, condition);
        page_say(page, "Why none will do for %s: %s %s",
                 condition_label(&review->service->question, condition).text, reason, cure);
    }
}

static void tell_costly_events(Page *page, const CapacityReview *review)
{
    int settled = 0;
    for (Condition condition = 0; condition < CONDITION_SCENARIO; condition++)
        if (condition != CONDITION_DEPLOY && condition != CONDITION_CRASH)
            settled = MAX(settled, review->needs[condition].pods);
    for (Condition event = CONDITION_DEPLOY; event <= CONDITION_CRASH && settled > 0; event++) {
        if (review->needs[event].pods < MAX(COSTLY_EVENT * settled, settled + 2))
            continue;
        g_autofree char *cure = event_cure(review, event, NULL);
        page_say(page, "With %s, it takes %d pods where %d would carry the load. %s",
                 condition_label(&review->service->question, event).text, review->needs[event].pods, settled,
                 cure);
    }
}

/* A run can meet its targets and still lose records, which nobody should learn only from the JSON. */
static void tell_reservations(StudyReport *report, const CapacityReview *review)
{
    g_autoptr(Caveats) caveats = caveats_new();
    for (Condition condition = 0; condition < CONDITION_COUNT; condition++) {
        const Probe *probe = review->needs[condition].chosen;
        if (probe == NULL)
            continue;
        caveats_merge(caveats, probe->caveats, condition_name(condition));
        if (probe->passes && verdict_is_grave(summary_gravest(&probe->summary)))
            page_say(report->page,
                     "With %s the targets are met, but the verdict is %s. `rebalsim check` tells why.",
                     condition_label(&review->service->question, condition).text,
                     verdicts_in_brief(&probe->summary).text);
    }
    study_report_tell_caveats(report, caveats);
}

void capacity_tell_answer(StudyReport *report, const CapacityReview *review, const View *view,
                          bool is_interrupted)
{
    tell_headline(report, review, is_interrupted);
    tell_present(report->page, review);
    tell_promise(report->page, review, view);
    tell_needs(report->page, review);
    tell_obstacles(report->page, review, view);
    tell_costly_events(report->page, review);
    tell_reservations(report, review);
}
