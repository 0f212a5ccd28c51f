#include "import/kubernetes/autoscaler.h"

#include "import/core/facts.h"
#include "import/core/origin.h"
#include "import/core/state.h"
#include "import/core/types.h"
#include "import/yaml/tree.h"
#include "scenario/json/json.h"

static bool read_policy(const Manifest *manifest, const Yaml *policy, const char *prefix)
{
    const bool is_percent = yaml_is(policy, "type", "Percent");
    const Origin origin = yaml_place(policy);
    if ((!is_percent && !yaml_is(policy, "type", "Pods")) || yaml_at(policy, "value") == NULL ||
        yaml_at(policy, "periodSeconds") == NULL)
        return refuse_in(manifest->error, &origin,
                         "a policy needs a type of Pods or Percent, a value and periodSeconds");
    g_autofree char *amount = g_strconcat(prefix, is_percent ? "percent" : "pods", NULL);
    g_autofree char *period = g_strconcat(prefix, "period", NULL);
    return manifest_take(manifest, policy, &(ManifestField){"value", amount, MANIFEST_COUNT, 1, NULL}) &&
           manifest_take(manifest, policy,
                         &(ManifestField){"periodSeconds", period, MANIFEST_SECONDS, 1, NULL});
}

/* `path` leads to the rules of one direction, and `key` is how the scenario's keys for it begin. */
static bool read_rules(const Manifest *manifest, const Yaml *scaler, const char *path, const char *key)
{
    Import *import = manifest->import;
    const Yaml *policies = yaml_at(yaml_at(scaler, path), "policies");
    for (guint i = 0; i < yaml_count(policies); i++)
        if (!read_policy(manifest, yaml_item(policies, i)->value,
                         import_format(import, "%s_policies/" LIST_ITEM "/", key, i)))
            return false;
    manifest_warn_unmodelled(import, scaler, import_format(import, "%s/tolerance", path),
                             "a tolerance for one direction; autoscale/tolerance sets both");
    const ManifestField window = {import_format(import, "%s/stabilizationWindowSeconds", path),
                                  import_format(import, "%s_window", key), MANIFEST_SECONDS, 0, NULL};
    return manifest_take(manifest, scaler, &window) &&
           manifest_take_word(manifest, scaler, import_format(import, "%s/selectPolicy", path),
                              import_format(import, "%s_select", key),
                              (const char *const[]){"Max", "Min", "Disabled", NULL});
}

/* The autoscaler's pods are the same as a deploy's. */
static void copy_pod_times(Import *import)
{
    static const char *const KEYS[] = {"grace", "ready", "readiness_probe", "earliest_ready"};
    for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++) {
        const Fact *fact = fact_find(import, import_format(import, "events/deploy/%s", KEYS[i]));
        const FieldHome *home = field_home(import, import_format(import, "events/deploy/%s", KEYS[i]));
        const char *key = import_format(import, "autoscale/%s", KEYS[i]);
        if (fact != NULL)
            fact_state(import, key, cJSON_Duplicate(fact->value, true), fact->origin, fact->trust);
        if (home != NULL)
            field_home_set(import, key, *home);
    }
}

static void state_first_size(Import *import)
{
    /* Without `replicas`, the autoscaler alone decides the size. */
    const Fact *count = fact_find(import, "count");
    const Fact *least = fact_find(import, "autoscale/min");
    g_assert(least != NULL);
    if ((count == NULL || count->trust <= TRUST_IMPLIED) && least->value->valuedouble > 0)
        fact_state(import, "count", cJSON_Duplicate(least->value, true), origin_without_key(&least->origin),
                   TRUST_IMPLIED);
    else
        fact_assume(import, "count", cJSON_CreateNumber(1));
}

/* Even an empty behavior puts the HPA under its newer rule. */
bool autoscaler_finish(const Manifest *manifest, const Yaml *scaler, const char *behavior)
{
    Import *import = manifest->import;
    const Origin origin = manifest_origin(import, scaler, behavior);
    state_first_size(import);
    copy_pod_times(import);
    if (origin.line > 0)
        fact_state(import, "autoscale/behavior", cJSON_CreateTrue(), origin, TRUST_CONFIGURED);
    return read_rules(manifest, scaler, import_format(import, "%s/scaleUp", behavior),
                      "autoscale/scale_up") &&
           read_rules(manifest, scaler, import_format(import, "%s/scaleDown", behavior),
                      "autoscale/scale_down");
}
