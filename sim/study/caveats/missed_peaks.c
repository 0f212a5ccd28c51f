#include "study/caveats/missed_peaks.h"

#include "scenario/override/written.h"

#include <math.h>

#define CLEARLY_HIGHER 1.1

static double highest_rate_played(const Traffic *traffic, Micros duration)
{
    double highest = traffic_rate(traffic, duration - 1, &(int){0});
    for (int i = 0; i < traffic->curve.count && traffic->curve.pieces[i].from < duration; i++) {
        const CurvePiece *piece = &traffic->curve.pieces[i];
        highest = fmax(highest, piece->rate);
        if (i > 0)
            highest =
                fmax(highest, piece[-1].rate + piece[-1].slope * (double)(piece->from - piece[-1].from));
    }
    return highest;
}

void missed_peaks_tell(const Document *document, const Scenario *scenario, GPtrArray *texts)
{
    /* The reader has warned of daily and of measured curves, so only those that are written out are left. */
    g_autoptr(GPtrArray) warned = scenario_warnings_of(scenario, WARNING_MISSED_PEAK);
    for (guint i = 0; i < warned->len; i++)
        g_ptr_array_add(texts, g_strdup(warned->pdata[i]));
    for (const TopicSpec *topic = scenario->topics; topic < scenario->topics + scenario->topic_count;
         topic++) {
        if (written_peak_rate(document, topic->name) >
            CLEARLY_HIGHER * highest_rate_played(&topic->traffic, scenario->duration))
            g_ptr_array_add(
                texts, g_strdup_printf(
                           "topics/%s/rate: the run ends before the curve's peak; lengthen \"duration\", or "
                           "begin nearer with \"from\"",
                           topic->name));
    }
}
