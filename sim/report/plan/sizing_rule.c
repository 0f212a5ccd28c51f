#include "report/plan/sizing_rule.h"

#include "kafka/spelling.h"
#include "scenario/in_force.h"
#include "study/plan/down.h"
#include "study/sizing_rule.h"

static void tell(StudyReport *report, double limit, const char *text)
{
    cJSON *json = cJSON_AddObjectToObject(report->json, "rule_of_thumb");
    cJSON_AddNumberToObject(json, "limit", limit);
    cJSON_AddStringToObject(json, "text", text);
    page_say(report->page, "%s", text);
}

static void tell_batch_rule(StudyReport *report, const SizingRule *rule, const char *field)
{
    g_autoptr(GString) text = g_string_new("The published rule of thumb: ");
    const Text speed = figure(1 / rule->work_s);
    double limit = 0;
    if (g_str_equal(field, spelling_own(rule->family, "max.poll.records"))) {
        limit = rule->limit_s / rule->work_s;
        g_string_append_printf(text, "%s well below %s (%s records a second × 1 thread × %s s of %s).", field,
                               figure(limit).text, speed.text, figure(rule->limit_s).text, rule->limit_name);
    } else if (g_str_equal(field, rule->limit_name)) {
        limit = 1000 * rule->records * rule->work_s;
        g_string_append_printf(text, "%s well above %s ms (%s records ÷ %s a second ÷ 1 thread).", field,
                               figure(limit).text, figure(rule->records).text, speed.text);
    } else if (g_str_equal(field, "processing")) {
        limit = 1000 * rule->limit_s / rule->records;
        g_string_append_printf(text, "processing well below %s ms (%s s of %s × 1 thread ÷ %s records).",
                               figure(limit).text, figure(rule->limit_s).text, rule->limit_name,
                               figure(rule->records).text);
    } else {
        return;
    }
    tell(report, limit, g_string_append(text, " It assumes full batches, and no pauses or spread.")->str);
}

static void tell_load(StudyReport *report, const Plan *plan)
{
    const EntrySpec *entry = plan_entry(plan);
    const BusyThreads busy = estimate_busy_threads(plan->example->scenario, entry);
    const int workers = estimate_working_threads(entry->spec);
    const int partitions = spec_partitions(plan->example->scenario, entry->spec);
    const double at_once = (double)entry->threads * workers * estimate_handlers(entry->spec, partitions);
    const double at_peak = busy.peak / at_once;
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "Rate × processing time alone keeps %s processes busy", figure(at_peak).text);
    if (busy.varies)
        g_string_append_printf(text, " at the highest rate and %s on average",
                               figure(busy.mean / at_once).text);
    g_string_append(text, ", and partitions that divide unevenly take more.");
    if (entry->spec->handlers == HANDLER_FOR_EACH_PARTITION)
        g_string_printf(
            text,
            "Each partition has a handler of its own, so more processes add no speed: rate × processing time "
            "keeps %s of the %d handlers busy. A process's processors are not modelled.",
            figure(busy.peak).text, partitions);
    if (busy.hottest > 0)
        g_string_append_printf(text, " The busiest partition alone takes %s%% of a consumer%s.",
                               figure(100 * busy.hottest / workers).text,
                               busy.hottest >= workers ? ", which no number of them changes" : "");
    const DependencySpec *dependency = entry->spec->dependency;
    if (dependency != NULL)
        g_string_append_printf(
            text, " All of them call %s, which serves at most %s calls a second however many there are.",
            dependency->name,
            figure(dependency->concurrency * (double)SECOND / dependency->takes.mean_us).text);
    if (busy.peak > 0)
        tell(report, at_peak, text->str);
}

void plan_tell_sizing_rule(StudyReport *report, const Plan *plan)
{
    const SizingRule rule = sizing_rule_of(plan->example->scenario);
    if (plan->one_down != NULL && plan->example->scenario->entry_count == 1)
        tell_load(report, plan);
    else if (rule.applies)
        tell_batch_rule(report, &rule, spelling_own(rule.family, key_field(plan->key)));
}
