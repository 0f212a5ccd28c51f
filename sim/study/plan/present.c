#include "study/plan/present.h"

#include "scenario/override/present.h"

#include <math.h>

typedef struct PresentSurvey {
    const char *key;
    const Range *range;
    PresentValue found;
} PresentSurvey;

static void note_place(void *context, Value value)
{
    PresentSurvey *survey = context;
    PresentValue *found = &survey->found;
    g_autofree char *text =
        value.kind == VALUE_NUMBER ? g_strdup_printf("%.15g", value.number) : g_strdup(value.text);
    Quantity quantity;
    const bool is_plain =
        text != NULL && quantity_parse(survey->key, text, &quantity) &&
        (quantity.kind == QUANTITY_PERCENT) == (survey->range->from.kind == QUANTITY_PERCENT);
    found->value =
        is_plain && (found->places == 0 || found->value == quantity.number) ? quantity.number : (double)NAN;
    found->is_made_plain |= value.kind == VALUE_NESTED;
    found->places++;
}

PresentValue present_value_of(const Document *document, const char *key, const Range *range)
{
    PresentSurvey survey = {key, range, {.value = (double)NAN}};
    const bool is_of_topics = document_visit_key(document, key, note_place, &survey);
    survey.found.is_of_topics = is_of_topics;
    const bool is_scaled = range->from.kind == QUANTITY_FACTOR && survey.found.places > 0;
    return is_scaled ? (PresentValue){.value = 1, .places = 1} : survey.found;
}
