#include "study/capacity/conditions.h"

const Condition HARDEST_FIRST[CONDITION_COUNT] = {CONDITION_DRAIN,  CONDITION_BUSY,    CONDITION_ZONE_DOWN,
                                                  CONDITION_CRASH,  CONDITION_DEPLOY,  CONDITION_ONE_DOWN,
                                                  CONDITION_STEADY, CONDITION_SCENARIO};

static const struct {
    const char *name;
    SituationKind kind;
} CONDITIONS[CONDITION_COUNT] = {
    [CONDITION_STEADY] = {"steady", SITUATION_SETTLED},
    [CONDITION_ONE_DOWN] = {"one_down", SITUATION_SETTLED},
    [CONDITION_DEPLOY] = {"deploy", SITUATION_DEPLOY},
    [CONDITION_CRASH] = {"crash", SITUATION_CRASH},
    [CONDITION_ZONE_DOWN] = {"zone_down", SITUATION_SETTLED},
    [CONDITION_DRAIN] = {"drain", SITUATION_DRAIN},
    [CONDITION_BUSY] = {"busy", SITUATION_BUSY},
    [CONDITION_SCENARIO] = {"scenario", SITUATION_AS_WRITTEN},
};

const char *condition_name(Condition condition)
{
    g_assert(condition < CONDITION_COUNT);
    return CONDITIONS[condition].name;
}

ConditionSet conditions_asked(const CapacityQuestion *question)
{
    return only(CONDITION_STEADY) | only(CONDITION_ONE_DOWN) | only(CONDITION_DEPLOY) |
           only(CONDITION_CRASH) | (question->zones > 0 ? only(CONDITION_ZONE_DOWN) : 0) |
           (question->outage > 0 ? only(CONDITION_DRAIN) : 0) |
           (question->most_busy > 0 ? only(CONDITION_BUSY) : 0) | only(CONDITION_SCENARIO);
}

static int most_useful_for(const SizedService *service, Condition condition)
{
    const int enough = service->most_useful;
    const int zones = service->question.zones;
    switch (condition) {
    case CONDITION_ONE_DOWN:
    case CONDITION_CRASH:
        return enough + 1;
    case CONDITION_ZONE_DOWN:
        return enough + (enough + zones - 2) / (zones - 1);
    case CONDITION_DEPLOY:
    case CONDITION_SCENARIO:
        /* By default a deploy does without a quarter of the pods. */
        return enough + (enough + 2) / 3;
    default:
        return enough;
    }
}

int conditions_most_useful(const SizedService *service, ConditionSet set)
{
    int most = 1;
    for (Condition condition = 0; condition < CONDITION_COUNT; condition++)
        if (is_among(condition, set))
            most = MAX(most, most_useful_for(service, condition));
    return most;
}

double condition_most_load(const CapacityQuestion *question, Condition condition)
{
    if (condition == CONDITION_DRAIN)
        return (double)question->drain / (double)(question->outage + question->drain);
    return condition == CONDITION_BUSY ? question->most_busy : 1;
}

/* Returns a GArray of Situation. */
static GArray *situations_of(const SizedService *service, Condition condition, Sizing sizing)
{
    GArray *situations = g_array_new(FALSE, FALSE, sizeof(Situation));
    Situation situation = {CONDITIONS[condition].kind, sizing.pods, NO_LOSER, sizing.traffic};
    if (condition == CONDITION_ZONE_DOWN)
        situation.pods -= (sizing.pods + service->question.zones - 1) / service->question.zones;
    else if (condition == CONDITION_ONE_DOWN && service->entries->len == 1)
        situation.pods--;
    else if (condition == CONDITION_ONE_DOWN || condition == CONDITION_CRASH)
        for (int entry = 0; entry < service->scenario->entry_count; entry++)
            if (service->first_alike[entry] == entry) {
                situation.loser = entry;
                g_array_append_val(situations, situation);
            }
    if (situations->len == 0)
        g_array_append_val(situations, situation);
    return situations;
}

/* The judge holds a consumer to a load of 1 by the same estimate. A lower limit is judged by what a run
 * measures, which chance takes below the estimate in half of the runs, and which need not count back-offs. At
 * the very limit, only even arrivals can pass. */
static double load_that_must_fail(const SizedService *service, Condition condition)
{
    const Scenario *scenario = service->scenario;
    bool is_sure = service->question.criteria->share > 0.6;
    bool is_even = true;
    for (int i = 0; i < scenario->entry_count; i++)
        is_sure &= scenario->entries[i].spec->failure_share == 0;
    for (int i = 0; i < scenario->topic_count; i++)
        is_even &= scenario->topics[i].traffic.even;
    return (is_sure ? condition_most_load(&service->question, condition) : 1) *
           (is_even ? 1 + 1e-9 : 1 - 1e-9);
}

static double strain_of(Prober *prober, Condition condition, Sizing sizing)
{
    const SizedService *service = prober->service;
    /* After a crash the group settles with one down. */
    g_autoptr(GArray) situations =
        situations_of(service, condition == CONDITION_CRASH ? CONDITION_ONE_DOWN : condition, sizing);
    double load = 0;
    for (guint i = 0; i < situations->len; i++) {
        const Situation *situation = &g_array_index(situations, Situation, i);
        load = fmax(load, prober_load(prober, situation->pods, situation->loser));
    }
    return load * sizing.traffic / TODAYS_TRAFFIC / load_that_must_fail(service, condition);
}

double conditions_strain(Prober *prober, ConditionSet set, Sizing sizing)
{
    double strain = 0;
    for (Condition condition = 0; condition < CONDITION_SCENARIO; condition++)
        if (is_among(condition, set))
            strain = fmax(strain, strain_of(prober, condition, sizing));
    return strain;
}

const Probe *condition_play(Prober *prober, Condition condition, Sizing sizing, Rigour rigour)
{
    g_autoptr(GArray) situations = situations_of(prober->service, condition, sizing);
    const Probe *weakest = NULL;
    for (guint i = 0; i < situations->len && (weakest == NULL || weakest->passes); i++) {
        const Probe *probe = prober_play(prober, g_array_index(situations, Situation, i), rigour);
        if (weakest == NULL || !probe->passes || probe->summary.passed < weakest->summary.passed)
            weakest = probe;
    }
    g_assert(weakest != NULL);
    return weakest;
}

const Probe *condition_failure(const Prober *prober, Condition condition, Sizing sizing)
{
    g_autoptr(GArray) situations = situations_of(prober->service, condition, sizing);
    for (guint i = 0; i < situations->len; i++)
        for (Rigour rigour = RIGOUR_FRESH; rigour > RIGOUR_GLANCE; rigour--) {
            const Probe *probe = prober_find(prober, g_array_index(situations, Situation, i), rigour);
            if (probe != NULL && !probe->passes)
                return probe;
        }
    return NULL;
}

bool conditions_hold(Prober *prober, ConditionSet set, Sizing sizing, Rigour rigour)
{
    if (runner_is_stopped(prober->runner) || conditions_strain(prober, set, sizing) > 1)
        return false;
    for (Condition condition = 0; condition < CONDITION_COUNT; condition++)
        if (is_among(condition, set) && condition_failure(prober, condition, sizing) != NULL)
            return false;
    for (const Condition *condition = HARDEST_FIRST; condition < HARDEST_FIRST + CONDITION_COUNT; condition++)
        if (is_among(*condition, set) && !condition_play(prober, *condition, sizing, rigour)->passes)
            return false;
    return true;
}
