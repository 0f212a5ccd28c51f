/* The words in which a capacity review is told. Functions that return `char *` return a new text. */
#pragma once

#include "report/study_report.h"
#include "study/capacity/review.h"

/* A row's label, such as "one pod down". */
Text condition_label(const CapacityQuestion *question, Condition condition);

/* Lists the labels, as in "a deploy, a crash and one pod down". */
char *conditions_in_words(const CapacityQuestion *question, ConditionSet set);

/* "8 pods", or "8 pods in each of 3 entries, 24 in all". */
char *size_in_words(const SizedService *service, int pods);

/* Writes traffic in percent as a factor, such as "1.25×". */
Text traffic_factor(int traffic);

/* Writes a share as a percentage of three digits; "-" for NaN. */
Text percent_of(double share);

/* What was measured, by the budget if there is one, and otherwise by the target that is nearest to its limit.
 */
Text probe_in_brief(const Probe *probe);

/* Why no size meets the condition, and what would help. */
char *obstacle_reason(const CapacityReview *review, const View *view, Condition condition);
char *obstacle_cure(const CapacityReview *review, Condition condition);

/* What would make a deploy or a crash cheaper. */
char *event_cure(const CapacityReview *review, Condition condition, const Probe *probe);

/* The shortest period of any target; 0 if none has one. */
Micros shortest_period(const SizedService *service);
