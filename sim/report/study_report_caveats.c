/* What the runs did not test as written, beside a study's answer. */
#include "report/page/prose.h"
#include "report/study_report.h"

enum { MOST_CAVEATS_TOLD = 8, MOST_PLACES_TOLD = 6 };

static void tell_caveat(Page *page, const Caveat *caveat)
{
    g_autoptr(GString) text = g_string_new(caveat->text);
    const guint listed = MIN(caveat->places->len, MOST_PLACES_TOLD);
    if (g_str_has_suffix(text->str, "."))
        g_string_truncate(text, text->len - 1);
    g_string_append_printf(text, " (%s", prose_count((double)caveat->runs, "run").text);
    for (guint i = 0; i < listed; i++)
        if (*(const char *)caveat->places->pdata[i] != '\0')
            g_string_append_printf(text, "%s%s", i == 0 ? ": " : "; ",
                                   (const char *)caveat->places->pdata[i]);
    if (caveat->place_count > listed)
        g_string_append_printf(text, "; and %s more",
                               units_count((double)(caveat->place_count - listed)).text);
    page_say(page, "Caveat: %s).", text->str);
}

void study_report_tell_caveats(StudyReport *report, const Caveats *caveats)
{
    cJSON *list = cJSON_AddArrayToObject(report->json, "caveats");
    for (guint i = 0; i < caveats->len; i++) {
        const Caveat *caveat = caveats->pdata[i];
        cJSON *json = cJSON_CreateObject();
        cJSON_AddStringToObject(json, "text", caveat->text);
        cJSON_AddNumberToObject(json, "runs", (double)caveat->runs);
        cJSON_AddItemToObject(json, "where", json_texts(caveat->places));
        cJSON_AddItemToArray(list, json);
        if (i < MOST_CAVEATS_TOLD)
            tell_caveat(report->page, caveat);
    }
    if (caveats->len > MOST_CAVEATS_TOLD)
        page_say(report->page, "--json has %s more.",
                 prose_count(caveats->len - MOST_CAVEATS_TOLD, "caveat").text);
}
