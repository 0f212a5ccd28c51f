#include "import/kubernetes/keda_behavior.h"

#include "import/core/facts.h"
#include "import/core/origin.h"
#include "import/core/state.h"
#include "import/core/types.h"
#include "import/yaml/tree.h"
#include "scenario/json/json.h"

#define BEHAVIOR "spec/advanced/horizontalPodAutoscalerConfig/behavior"

static bool read_policy(const Manifest *manifest, const Yaml *policy, const char *prefix)
{
    const bool is_percent = yaml_is(policy, "type", "Percent");
    const Origin origin = manifest_place(policy);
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
static bool read_rules(const Manifest *manifest, const char *path, const char *key)
{
    Import *import = manifest->import;
    const Yaml *policies = yaml_at(yaml_at(manifest->scaler, path), "policies");
    for (guint i = 0; i < yaml_count(policies); i++)
        if (!read_policy(manifest, yaml_item(policies, i)->value,
                         import_format(import, "%s_policies/" LIST_ITEM "/", key, i)))
            return false;
    manifest_warn_unmodelled(import, manifest->scaler, import_format(import, "%s/tolerance", path),
                             "a tolerance for one direction; autoscale/tolerance sets both");
    const ManifestField window = {import_format(import, "%s/stabilizationWindowSeconds", path),
                                  import_format(import, "%s_window", key), MANIFEST_SECONDS, 0, NULL};
    return manifest_take(manifest, manifest->scaler, &window) &&
           manifest_take_word(manifest, manifest->scaler, import_format(import, "%s/selectPolicy", path),
                              import_format(import, "%s_select", key),
                              (const char *const[]){"Max", "Min", "Disabled", NULL});
}

/* Even an empty behavior puts the HPA under its newer rule. */
bool keda_read_behavior(const Manifest *manifest)
{
    const Origin origin = manifest_origin(manifest->import, manifest->scaler, BEHAVIOR);
    if (origin.line > 0)
        fact_state(manifest->import, "autoscale/behavior", cJSON_CreateTrue(), origin, TRUST_CONFIGURED);
    return read_rules(manifest, BEHAVIOR "/scaleUp", "autoscale/scale_up") &&
           read_rules(manifest, BEHAVIOR "/scaleDown", "autoscale/scale_down");
}
