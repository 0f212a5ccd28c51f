#include "import/kubernetes/argo.h"

#include "engine/text.h"
#include "import/containers/go_duration.h"
#include "import/core/facts.h"
#include "import/core/notes.h"
#include "import/core/state.h"

#define CANARY "spec/strategy/canary/"
#define BLUE_GREEN "spec/strategy/blueGreen/"

#define DEFAULT_SCALE_DOWN_DELAY (30 * SECOND)

/* A wait for a person or an analysis is taken to be long enough for the group to settle. */
#define ASSUMED_PAUSE (5 * MINUTE)

enum { LIMIT_ROLLOUT_STEPS = 99 };

/* One of the scenario's steps. */
typedef struct ArgoHalt {
    int64_t amount; /* of new pods */
    bool is_percent;
    Micros pause;
    const Yaml *open_wait; /* a field that waits for no stated time, or NULL */
} ArgoHalt;

typedef struct ArgoPlan {
    const Manifest *manifest;
    GArray *halts; /* of ArgoHalt */
    bool keeps_old;
} ArgoPlan;

bool argo_ignores_shares(const Yaml *rollout)
{
    return yaml_at(rollout, "spec/strategy/blueGreen") != NULL ||
           yaml_at(rollout, CANARY "trafficRouting") != NULL;
}

/* It leaves `number` as it is if the field is absent. */
static bool read_argo_number(const ArgoPlan *plan, const Yaml *node, const char *path, int64_t most,
                             int64_t *number)
{
    const Origin origin = manifest_origin(plan->manifest->import, node, path);
    const char *text = yaml_text(node, path);
    return origin.line == 0 || (text != NULL && text_to_integer(text, 0, most, number)) ||
           refuse_in(plan->manifest->error, &origin, "%s must be a whole number from 0 to %d", origin.key,
                     (int)most);
}

static ArgoHalt *last_halt(const ArgoPlan *plan)
{
    return &g_array_index(plan->halts, ArgoHalt, plan->halts->len - 1);
}

static void add_halt(const ArgoPlan *plan, int64_t amount, bool is_percent)
{
    const ArgoHalt halt = {amount, is_percent, 0, NULL};
    if (last_halt(plan)->amount != amount || last_halt(plan)->is_percent != is_percent)
        g_array_append_val(plan->halts, halt);
}

static bool add_seconds(const ArgoPlan *plan, const char *path, Micros fallback)
{
    int64_t seconds = fallback / SECOND;
    const bool is_read = read_argo_number(plan, plan->manifest->workload, path, INT32_MAX, &seconds);
    last_halt(plan)->pause += seconds * SECOND;
    return is_read;
}

static void add_open_wait(const ArgoPlan *plan, const Yaml *field)
{
    if (field != NULL)
        last_halt(plan)->open_wait = field;
}

/* A duration is a number of seconds, or is written as in Go. Without one, the Rollout waits to be promoted.
 */
static bool read_pause(const ArgoPlan *plan, const Yaml *pause)
{
    const Origin origin = manifest_origin(plan->manifest->import, pause, "duration");
    const char *text = yaml_text(pause, "duration");
    int64_t seconds = 0;
    Micros length = 0;
    if (origin.line == 0)
        add_open_wait(plan, pause);
    else if (text == NULL ||
             !(text_to_integer(text, 0, INT32_MAX, &seconds) || go_duration_parse(text, &length)))
        return refuse_in(plan->manifest->error, &origin,
                         "a pause's duration is seconds, or is written as 10m or 1h");
    last_halt(plan)->pause += seconds * SECOND + length;
    return true;
}

/* What the steps so far have set. setCanaryScale holds, whatever the weight is, until a step gives it back
 * with matchTrafficWeight; it counts only with traffic routing (GetCanaryReplicasOrWeight). */
typedef struct CanaryState {
    int64_t full_weight;
    int64_t weight;
    const Yaml *scale;
} CanaryState;

static bool read_canary_step(const ArgoPlan *plan, const Yaml *step, CanaryState *state)
{
    const Yaml *scale =
        argo_ignores_shares(plan->manifest->workload) ? yaml_at(step, "setCanaryScale") : NULL;
    if (scale != NULL)
        state->scale = yaml_is(scale, "matchTrafficWeight", "true") ? NULL : scale;
    if (!read_argo_number(plan, step, "setWeight", state->full_weight, &state->weight))
        return false;
    const bool is_percent = yaml_at(state->scale, "replicas") == NULL;
    int64_t amount = state->weight;
    if (state->scale != NULL && !read_argo_number(plan, state->scale, is_percent ? "weight" : "replicas",
                                                  is_percent ? state->full_weight : INT16_MAX, &amount))
        return false;
    amount = is_percent ? (amount * 100 + state->full_weight - 1) / state->full_weight : amount;
    if (is_percent == last_halt(plan)->is_percent && amount < last_halt(plan)->amount)
        note_add(plan->manifest->import, WARNING("not-modelled", yaml_place(step), NULL),
                 IMPORT_NOT_MODELLED "a step that takes new pods away; here they stay");
    add_halt(plan, amount, is_percent);
    add_open_wait(plan, yaml_at(step, "analysis"));
    add_open_wait(plan, yaml_at(step, "experiment"));
    manifest_warn_unmodelled(plan->manifest->import, step, "experiment", "an experiment's own pods");
    return yaml_at(step, "pause") == NULL || read_pause(plan, yaml_at(step, "pause"));
}

/* With traffic routing the old pods all stay until some time after the last step, unless dynamicStableScale
 * lets them go as the weight rises (CalculateReplicaCountsForTrafficRoutedCanary). */
static bool plan_canary(ArgoPlan *plan)
{
    const Yaml *rollout = plan->manifest->workload;
    const Yaml *steps = yaml_at(rollout, CANARY "steps");
    const Origin origin = manifest_origin(plan->manifest->import, rollout, CANARY "steps");
    CanaryState state = {.full_weight = 100};
    plan->keeps_old = argo_ignores_shares(rollout) && !yaml_is(rollout, CANARY "dynamicStableScale", "true");
    if (steps != NULL && (steps->kind != YAML_LIST || yaml_count(steps) >= LIMIT_ROLLOUT_STEPS))
        return refuse_in(plan->manifest->error, &origin, "steps must be a list of fewer than %d",
                         LIMIT_ROLLOUT_STEPS);
    if (!read_argo_number(plan, rollout, CANARY "trafficRouting/maxTrafficWeight", INT32_MAX,
                          &state.full_weight))
        return false;
    state.full_weight = MAX(state.full_weight, 1);
    manifest_warn_unmodelled(plan->manifest->import, rollout, CANARY "minPodsPerReplicaSet",
                             "a least size of each set");
    manifest_warn_unmodelled(plan->manifest->import, rollout, CANARY "replicaProgressThreshold",
                             "going on before all of a step's pods are available");
    for (guint i = 0; i < yaml_count(steps); i++)
        if (!read_canary_step(plan, yaml_item(steps, i)->value, &state))
            return false;
    if (plan->keeps_old)
        add_halt(plan, 100, true);
    return !plan->keeps_old || add_seconds(plan, CANARY "scaleDownDelaySeconds", DEFAULT_SCALE_DOWN_DELAY);
}

/* The preview's pods wait to be promoted. All new pods then start, and the old ones go after a delay. An
 * analysis after the promotion holds them back only if no delay is stated
 * (scaleDownOldReplicaSetsForBlueGreen). */
static bool plan_blue_green(ArgoPlan *plan)
{
    const Yaml *rollout = plan->manifest->workload;
    int64_t preview = -1;
    plan->keeps_old = true;
    if (!read_argo_number(plan, rollout, BLUE_GREEN "previewReplicaCount", INT16_MAX, &preview))
        return false;
    add_halt(plan, preview >= 0 ? preview : 100, preview < 0);
    add_open_wait(plan, yaml_at(rollout, BLUE_GREEN "prePromotionAnalysis"));
    if (yaml_is(rollout, BLUE_GREEN "autoPromotionEnabled", "false"))
        add_open_wait(plan, yaml_at(rollout, BLUE_GREEN "autoPromotionEnabled"));
    else if (!add_seconds(plan, BLUE_GREEN "autoPromotionSeconds", 0))
        return false;
    add_halt(plan, 100, true);
    if (yaml_at(rollout, BLUE_GREEN "scaleDownDelaySeconds") == NULL)
        add_open_wait(plan, yaml_at(rollout, BLUE_GREEN "postPromotionAnalysis"));
    return add_seconds(plan, BLUE_GREEN "scaleDownDelaySeconds", DEFAULT_SCALE_DOWN_DELAY);
}

/* The first halt is the start, with no new pods, and is a step only if the Rollout waits there. */
static void state_halts(const ArgoPlan *plan)
{
    Import *import = plan->manifest->import;
    g_autoptr(cJSON) steps = cJSON_CreateArray();
    for (guint i = 0; i < plan->halts->len; i++) {
        const ArgoHalt *halt = &g_array_index(plan->halts, ArgoHalt, i);
        const Micros pause = MIN(halt->pause + (halt->open_wait != NULL ? ASSUMED_PAUSE : 0), DAY);
        if (i == 0 && pause == 0)
            continue;
        if (halt->open_wait != NULL) {
            const char *key =
                import_format(import, "events/deploy/steps/%d/pause", cJSON_GetArraySize(steps));
            fact_assume(import, key, json_duration(pause));
            note_add(
                import, REMARK("assumed-pause", yaml_place(halt->open_wait), NULL),
                "the Rollout waits here for no stated time, which is assumed to be %d minutes; --set %s=TIME "
                "gives another",
                (int)(ASSUMED_PAUSE / MINUTE), key);
        }
        cJSON *step = cJSON_CreateObject();
        json_set(step, "new",
                 halt->is_percent ? cJSON_CreateString(import_format(import, "%d%%", (int)halt->amount))
                                  : cJSON_CreateNumber((double)halt->amount));
        if (plan->keeps_old)
            json_set(step, "keep_old", cJSON_CreateTrue());
        if (pause > 0)
            json_set(step, "pause", json_duration(pause));
        cJSON_AddItemToArray(steps, step);
    }
    if (steps->child != NULL)
        fact_state(import, "events/deploy/steps", g_steal_pointer(&steps),
                   manifest_origin(import, plan->manifest->workload, "spec/strategy"), TRUST_CONFIGURED);
}

bool argo_read_steps(const Manifest *manifest)
{
    const ArgoHalt start = {.is_percent = true};
    g_autoptr(GArray) halts = g_array_new(FALSE, FALSE, sizeof(ArgoHalt));
    ArgoPlan plan = {manifest, g_array_append_val(halts, start), false};
    if (!(yaml_at(manifest->workload, "spec/strategy/blueGreen") != NULL ? plan_blue_green(&plan)
                                                                         : plan_canary(&plan)))
        return false;
    state_halts(&plan);
    return true;
}
