#include "study/sweep/sweep.h"

#include "engine/failure.h"
#include "scenario/scenario_limits.h"
#include "study/tables/key_columns.h"

#include <string.h>

Sweep *sweep_new(void)
{
    Sweep *sweep = g_new0(Sweep, 1);
    sweep->axes = g_ptr_array_new_with_free_func((GDestroyNotify)axis_free);
    sweep->shard_count = 1;
    return sweep;
}

void sweep_free(Sweep *sweep)
{
    g_clear_pointer(&sweep->document, document_free);
    g_ptr_array_unref(sweep->axes);
    g_free(sweep->name);
    g_free(sweep->version);
    g_free(sweep->command);
    g_strfreev(sweep->slos);
    g_strfreev(sweep->metrics);
    g_free(sweep->share);
    g_strfreev(sweep->played_for);
    g_free(sweep);
}

static bool check_size(const Sweep *sweep, int64_t runs, GError **error)
{
    return sweep_point_count(sweep) * runs <= LIMIT_SWEEP_RUNS ||
           refuse(error, "the sweep has more than the limit of %s runs; take fewer values or --runs",
                  units_count(LIMIT_SWEEP_RUNS).text);
}

bool sweep_add_axis(Sweep *sweep, const char *text, GError **error)
{
    g_autoptr(Axis) axis = axis_parse(text, error);
    if (axis == NULL)
        return false;
    if (sweep->axes->len == LIMIT_SWEEP_KEYS)
        return refuse(error, "a sweep varies at most the limit of %d keys", LIMIT_SWEEP_KEYS);
    for (guint i = 0; i < sweep->axes->len; i++)
        if (strcmp(sweep_axis(sweep, i)->key, axis->key) == 0)
            return refuse(error, "the key is varied twice");
    g_ptr_array_add(sweep->axes, g_steal_pointer(&axis));
    return check_size(sweep, 1, error);
}

int64_t sweep_point_count(const Sweep *sweep)
{
    int64_t count = 1;
    for (guint i = 0; i < sweep->axes->len; i++)
        count = MIN(count * sweep_axis(sweep, i)->values->len, LIMIT_SWEEP_RUNS + 1);
    return count;
}

int64_t sweep_shard_size(const Sweep *sweep)
{
    return (sweep_point_count(sweep) * sweep->runs - sweep->shard + sweep->shard_count - 1) /
           sweep->shard_count;
}

/* Which of its values an axis has at a point. */
static guint value_number(const Sweep *sweep, int64_t point, guint axis)
{
    for (guint later = axis + 1; later < sweep->axes->len; later++)
        point /= sweep_axis(sweep, later)->values->len;
    const guint count = sweep_axis(sweep, axis)->values->len;
    g_assert(count > 0);
    return (guint)(point % count);
}

const char *sweep_value(const Sweep *sweep, int64_t point, guint axis)
{
    return sweep_axis(sweep, axis)->values->pdata[value_number(sweep, point, axis)];
}

void sweep_append_number_header(GString *row, const Sweep *sweep)
{
    for (guint i = 0; i < sweep->axes->len; i++)
        csv_key_number_header(row, sweep_axis(sweep, i)->key, sweep_axis(sweep, i)->column);
}

void sweep_append_numbers(GString *row, const Sweep *sweep, int64_t point)
{
    for (guint i = 0; i < sweep->axes->len; i++)
        csv_key_number(row, sweep_axis(sweep, i)->key, sweep_axis(sweep, i)->column,
                       sweep_value(sweep, point, i));
}

Overrides *sweep_overrides(const Sweep *sweep, int64_t point, GError **error)
{
    g_autoptr(Overrides) overrides = overrides_new();
    for (guint i = 0; i < sweep->axes->len; i++) {
        const Override *override = axis_override(sweep_axis(sweep, i), value_number(sweep, point, i), error);
        if (override == NULL)
            return NULL;
        overrides_share(overrides, override);
    }
    return g_steal_pointer(&overrides);
}

Variant *sweep_variant(const Sweep *sweep, int64_t point, GError **error)
{
    g_autoptr(Overrides) overrides = sweep_overrides(sweep, point, error);
    return overrides != NULL ? variant_new(sweep->document, overrides, sweep->exact, error) : NULL;
}

/* Applies each value once, with the other keys at their first. */
static bool check_values_apply(const Sweep *sweep, GError **error)
{
    int64_t stride = sweep_point_count(sweep);
    for (guint i = 0; i < sweep->axes->len; i++) {
        stride /= sweep_axis(sweep, i)->values->len;
        for (guint value = 0; value < sweep_axis(sweep, i)->values->len; value++) {
            g_autoptr(Variant) variant = sweep_variant(sweep, value * stride, error);
            if (variant == NULL) {
                g_prefix_error(error, "%s: --vary ", sweep->document->origin);
                return false;
            }
        }
    }
    return true;
}

bool sweep_prepare(Sweep *sweep, GError **error)
{
    const int64_t points = sweep_point_count(sweep);
    if (!check_size(sweep, sweep->runs, error) || !check_values_apply(sweep, error))
        return false;
    for (int64_t point = 0; point < points; point++) {
        g_autoptr(Variant) variant = sweep_variant(sweep, point, NULL);
        if (variant == NULL || variant->scenario == NULL)
            continue;
        sweep->name = g_strdup(variant->scenario->name);
        sweep->seed = variant->scenario->seed;
        sweep->version = g_strdup(REBALSIM_VERSION);
        return sweep->seed + (uint64_t)sweep->runs - 1 <= LIMIT_SEED ||
               refuse(error, "the seeds would pass the limit of %.0f", (double)LIMIT_SEED);
    }
    g_autoptr(Variant) first = sweep_variant(sweep, 0, error);
    return first != NULL && refuse(error, "%s: every point is refused; the first: %s",
                                   sweep->document->origin, first->refusal);
}

/* A value may fit the scenario with some values of another key and not with others. */
static Variant *variant_or_refusal(const Sweep *sweep, int64_t point)
{
    g_autoptr(GError) error = NULL;
    Variant *variant = sweep_variant(sweep, point, &error);
    return error == NULL ? variant : variant_new_refused(error->message);
}

void sweep_play(const Sweep *sweep, int64_t done, const Runner *runner, OutcomeSink sink, void *context,
                const bool *stop)
{
    const int64_t size = sweep_shard_size(sweep);
    const Runner reporting = runner_for_report(runner);
    RunQueue *queue = run_queue_new(&reporting, size - done, sink, context);
    g_autoptr(Variant) variant = NULL;
    for (int64_t row = done, point = -1; row < size && !*stop; row++) {
        const int64_t number = row * sweep->shard_count + sweep->shard;
        if (number / sweep->runs != point) {
            point = number / sweep->runs;
            g_clear_pointer(&variant, variant_unref);
            variant = variant_or_refusal(sweep, point);
        }
        run_queue_submit(queue, variant, sweep->seed + (uint64_t)(number % sweep->runs), number);
    }
    run_queue_finish(queue);
}
