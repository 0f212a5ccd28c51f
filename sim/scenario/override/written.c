#include "scenario/override/written.h"

#include "kafka/family.h"

#include <math.h>

double written_peak_rate(const Document *document, const char *topic)
{
    const cJSON *rate = json_get(json_get(json_get(document->json, "topics"), topic), "rate");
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

char *written_without_secrets(const Document *document, const char *path)
{
    g_autoptr(cJSON) object = cJSON_Duplicate(json_at(document->json, path), true);
    cJSON *config = g_str_has_suffix(path, "/config") ? object : json_get(object, "config");
    for (cJSON *member = config != NULL ? config->child : NULL, *next = NULL; member != NULL; member = next) {
        next = member->next;
        if (family_with_setting(member->string, NULL) == NULL)
            cJSON_Delete(cJSON_DetachItemViaPointer(config, member));
    }
    return object != NULL ? cJSON_PrintUnformatted(object) : g_strdup("null");
}
