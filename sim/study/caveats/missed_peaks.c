#include "study/caveats/missed_peaks.h"

#include <math.h>
#include <string.h>

#define MISSED_PEAK "the run ends before the curve's peak"
#define CLEARLY_HIGHER 1.1

/* The highest rate of a curve that is written out point by point; 0 for any other, and where "from" shows
 * that a part is meant. */
static double written_peak(const cJSON *rate)
{
    const cJSON *steps = json_get(rate, "steps");
    const cJSON *points = steps != NULL ? steps : json_get(rate, "points");
    const cJSON *scale = json_get(rate, "scale");
    if (json_get(rate, "from") != NULL || json_get(rate, "source") != NULL)
        return 0;
    double peak = 0;
    const cJSON *point = NULL;
    cJSON_ArrayForEach(point, points) peak = fmax(peak, cJSON_GetNumberValue(cJSON_GetArrayItem(point, 1)));
    return peak * (cJSON_IsNumber(scale) ? scale->valuedouble : 1);
}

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
    /* The reader warns of daily and of measured curves. */
    for (guint i = 0; i < scenario->warnings->len; i++)
        if (strstr(scenario->warnings->pdata[i], MISSED_PEAK) != NULL)
            g_ptr_array_add(texts, g_strdup(scenario->warnings->pdata[i]));
    const cJSON *topics = json_get(document->json, "topics");
    for (const TopicSpec *topic = scenario->topics; topic < scenario->topics + scenario->topic_count;
         topic++) {
        const cJSON *rate = json_get(json_get(topics, topic->name), "rate");
        if (cJSON_IsObject(rate) &&
            written_peak(rate) > CLEARLY_HIGHER * highest_rate_played(&topic->traffic, scenario->duration))
            g_ptr_array_add(texts,
                            g_strdup_printf("topics/%s/rate: " MISSED_PEAK "; lengthen \"duration\", or "
                                            "begin nearer with \"from\"",
                                            topic->name));
    }
}
