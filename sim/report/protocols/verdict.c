#include "report/protocols/verdict.h"

#include "report/page/prose.h"
#include "scenario/in_force.h"
#include "study/caveats/batch_fill.h"
#include "study/protocols/standing.h"

#define PROMISING 0.8

static double mean(const ComparedCase *one, Metric metric)
{
    return one->summary.metrics[metric].mean;
}

/* "671, with 250 duplicates" */
static void append_figures(GString *verdict, const ComparedCase *one)
{
    const double duplicates = mean(one, METRIC_DUPLICATES);
    const double failures = mean(one, METRIC_COMMIT_FAILURES);
    g_string_append(verdict, figure(mean(one, METRIC_UNOWNED_PARTITION_S)).text);
    if (duplicates >= 0.5)
        g_string_append_printf(verdict, ", with %s", prose_count(round(duplicates), "duplicate").text);
    if (failures >= 0.5)
        g_string_append_printf(verdict, "%s %s", duplicates >= 0.5 ? " and" : ", with",
                               prose_count(round(failures), "failed commit").text);
}

/* Returns how many options have that standing. */
static int append_options(GString *verdict, const Comparison *comparison, OptionStanding standing,
                          const char *lead)
{
    int count = 0;
    for (int option = 0; option < comparison->case_count; option++) {
        if (protocols_standing(comparison, option) != standing)
            continue;
        g_string_append_printf(verdict, "%s%s (", count++ == 0 ? lead : " or ",
                               comparison->cases[option].label);
        append_figures(verdict, &comparison->cases[option]);
        g_string_append_c(verdict, ')');
    }
    return count;
}

/* Whether some option's mean is far enough below that of the present settings to be worth more runs. */
static bool is_undecided(const Comparison *comparison)
{
    const double present = mean(&comparison->cases[OPTION_PRESENT], METRIC_UNOWNED_PARTITION_S);
    for (const ComparedCase *one = comparison->cases; one < comparison->cases + comparison->case_count; one++)
        if (one->summary.passes && mean(one, METRIC_UNOWNED_PARTITION_S) < PROMISING * present &&
            !difference_is_clear(&one->differences[METRIC_UNOWNED_PARTITION_S]))
            return true;
    return false;
}

static void append_failure(GString *verdict, const Comparison *comparison, bool has_winner)
{
    const Summary *present = &comparison->cases[OPTION_PRESENT].summary;
    bool any_passes = false;
    bool any_is_acceptable = false;
    for (int i = 0; i < comparison->case_count; i++) {
        any_passes |= comparison->cases[i].summary.passes;
        any_is_acceptable |= protocols_is_acceptable(comparison, &comparison->cases[i]);
    }
    if (!has_winner && any_is_acceptable)
        g_string_append_printf(verdict,
                               "your settings fail in %.0f of %.0f runs, but the options that pass may do so "
                               "by chance; add --runs",
                               (double)(present->runs - present->passed), (double)present->runs);
    else
        g_string_append(verdict, has_winner   ? ", while your settings fail"
                                 : any_passes ? "your settings fail, and the options that pass do graver harm"
                                              : "every option fails");
}

static void append_drill(GString *verdict, const Comparison *comparison)
{
    const ComparedCase *present = &comparison->cases[OPTION_PRESENT];
    const bool has_winner = append_options(verdict, comparison, STANDING_WINS, "") > 0;
    if (present->summary.passes) {
        g_string_append(verdict, has_winner ? ", against your " : "nothing clearly beats your ");
        append_figures(verdict, present);
        if (!has_winner && is_undecided(comparison))
            g_string_append(verdict, ", though more --runs may show a gain");
    } else {
        append_failure(verdict, comparison, has_winner);
    }
    if (append_options(verdict, comparison, STANDING_TRADE_OFF, "; ") > 0)
        g_string_append(verdict, " idles less, but repeats more");
}

static void append_winners(GString *verdict, const Protocols *protocols)
{
    if (protocols->option_count == 1) {
        g_string_append(verdict, "There is no other protocol to move to. The drills show what yours costs.");
        return;
    }
    if (protocols->comparisons[DRILL_DEPLOY]->runs == 1) {
        g_string_append(verdict, "One run cannot tell the options apart from chance; add --runs.");
        return;
    }
    g_string_append(verdict, "Fewest idle partition-seconds, without more duplicates.");
    for (DrillKind kind = 0; kind < DRILL_PROTOCOLS_COUNT; kind++) {
        if (protocols->comparisons[kind] == NULL)
            continue;
        g_string_append_printf(verdict, " In a %s: ", drill_name(kind));
        append_drill(verdict, protocols->comparisons[kind]);
        g_string_append_c(verdict, '.');
    }
}

static Caveats *gather_caveats(const Protocols *protocols)
{
    Caveats *caveats = caveats_new();
    for (int option = 0; option < protocols->option_count; option++) {
        const char *name = protocols->options[option].name;
        const ComparedCase *one = NULL;
        double fullest_batch = (double)NAN;
        int64_t runs = 0;
        for (DrillKind kind = 0; kind < DRILL_PROTOCOLS_COUNT; kind++) {
            if (protocols->comparisons[kind] == NULL)
                continue;
            g_autofree char *place = g_strdup_printf("%s in a %s", name, drill_name(kind));
            one = &protocols->comparisons[kind]->cases[option];
            for (int run = 0; run < one->summary.runs; run++)
                caveats_add(caveats, one->outcomes[run].caveats, place);
            fullest_batch = fmax(fullest_batch, one->summary.fullest_batch);
            runs += one->summary.runs;
        }
        g_assert(one != NULL); /* every scenario gets the deploy */
        g_autofree char *unfilled = batch_fill_caveat(one->variant->scenario, fullest_batch);
        caveats_count(caveats, unfilled, runs, name);
        for (guint i = 0; i < protocols->missed_peaks->len; i++)
            caveats_count(caveats, protocols->missed_peaks->pdata[i], runs, name);
    }
    return caveats;
}

void protocols_tell_verdict(StudyReport *report, const Protocols *protocols, const View *view)
{
    g_autoptr(GString) verdict = g_string_new("");
    g_autoptr(Caveats) caveats = gather_caveats(protocols);
    append_winners(verdict, protocols);
    int passing = 0;
    for (int option = 0; option < protocols->option_count; option++)
        if (protocols_option_passes(protocols, option) && ++passing && view->criteria.target_count > 0)
            g_string_append_printf(verdict, "%s%s",
                                   passing > 1 ? ", " : " Meeting the targets in every drill: ",
                                   protocols->options[option].name);
    if (view->criteria.target_count > 0)
        g_string_append(verdict, passing > 0 ? "." : " None meets the targets in every drill.");
    study_report_verdict(report, passing > 0, verdict->str);
    study_report_tell_caveats(report, caveats);
}

/* "3 s", or "3 s to 10 s" where the entries differ. */
static void add_timer_cell(Table *table, const Scenario *scenario,
                           Micros (*timer)(const Scenario *scenario, const ConsumerSpec *spec))
{
    Micros least = NEVER;
    Micros most = 0;
    for (int i = 0; i < scenario->entry_count; i++) {
        least = MIN(least, timer(scenario, scenario->entries[i].spec));
        most = MAX(most, timer(scenario, scenario->entries[i].spec));
    }
    table_cell(table, "%s%s%s", units_readable(least).text, most > least ? " to " : "",
               most > least ? units_readable(most).text : "");
}

void protocols_tell_timers(Page *page, const Protocols *protocols)
{
    const Comparison *comparison = protocols->comparisons[DRILL_DEPLOY];
    g_autoptr(Table) table = table_new(1);
    table_cell(table, "option");
    table_cell(table, "heartbeat");
    table_cell(table, "session");
    for (const ComparedCase *one = comparison->cases; one < comparison->cases + comparison->case_count;
         one++) {
        table_row(table);
        table_cell(table, "%s", one->label);
        add_timer_cell(table, one->variant->scenario, spec_heartbeat);
        add_timer_cell(table, one->variant->scenario, spec_session);
    }
    page_heading(page, "The timers that each was played with");
    page_say(
        page,
        "These decide as much as the protocol does. A member hears of a rebalance at its next heartbeat, and "
        "a crash is noticed when the session ends.%s%s",
        protocols_find_option(protocols, OPTION_KIP_848) >= 0 ? " Under KIP-848 the brokers set both." : "",
        protocols_find_option(protocols, OPTION_TUNED) >= 0
            ? " Yours are slower than Kafka's defaults, so the other classic options get the defaults, and "
              "\"tuned\" shows what that alone gains."
            : "");
    page_table(page, table);
}

static char *describe_side_effect(const Protocols *protocols, const SideEffect *effect)
{
    const ComparedCase *cases = protocols->comparisons[effect->drill]->cases;
    const ComparedCase *one = &cases[effect->option];
    const int kip848 = protocols_find_option(protocols, OPTION_KIP_848);
    const char *noun = effect->metric == METRIC_DUPLICATES ? "duplicate" : "failed commit";
    GString *text = g_string_new("");
    g_string_printf(
        text, "\"%s\" has %s in a %s%s. ", one->label,
        prose_count(fmax(round(mean(one, effect->metric)), 1), noun).text, drill_name(effect->drill),
        kip848 >= 0 && mean(&cases[kip848], effect->metric) == 0 ? ", where KIP-848 has none" : "");
    if (!release_exists(effect->cure))
        g_string_append(text, "No later release of the client or of the brokers that is modelled ends them.");
    else
        g_string_append_printf(text, "A later release ends them: with %s %s there were none in %s.",
                               effect->is_cure_of_brokers ? "brokers of" : "client",
                               release_name(effect->cure).text,
                               prose_count((double)one->summary.runs, "run").text);
    return g_string_free(text, FALSE);
}

void protocols_tell_side_effects(StudyReport *report, const Protocols *protocols)
{
    cJSON *list = cJSON_AddArrayToObject(report->json, "upgrades");
    if (protocols->side_effects->len > 0)
        page_heading(report->page, "Failed commits and duplicates");
    for (guint i = 0; i < protocols->side_effects->len; i++) {
        const SideEffect *effect = &g_array_index(protocols->side_effects, SideEffect, i);
        g_autofree char *text = describe_side_effect(protocols, effect);
        g_autofree char *cure = !release_exists(effect->cure)
                                    ? NULL
                                    : g_strconcat(effect->is_cure_of_brokers ? "version=" : "client=",
                                                  release_name(effect->cure).text, NULL);
        cJSON *json = cJSON_CreateObject();
        cJSON_AddStringToObject(json, "option", protocols->options[effect->option].name);
        cJSON_AddStringToObject(json, "drill", drill_name(effect->drill));
        cJSON_AddStringToObject(json, "metric", metric_name(effect->metric));
        cJSON_AddItemToObject(json, "ended_by", cure != NULL ? cJSON_CreateString(cure) : cJSON_CreateNull());
        cJSON_AddItemToArray(list, json);
        page_say(report->page, "%s", text);
    }
}
