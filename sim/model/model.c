#include "model/model.h"

#include "model/broker/controller.h"
#include "model/dependency.h"
#include "model/jitter.h"
#include "model/ops/script.h"

struct Model {
    World world;
    Cluster *cluster;
    Fleet fleet;
    Script script;
};

Model *model_new(Engine *engine, const Scenario *scenario, Arrivals *logs, TraceSink sink, RaceWatch *races,
                 bool exact)
{
    Model *model = g_new(Model, 1);
    model->world = (World){.engine = engine,
                           .scenario = scenario,
                           .logs = logs,
                           .sink = sink,
                           .races = races,
                           .exact = exact,
                           .names = g_string_chunk_new(1024),
                           .pod_names = g_new0(const char *, (size_t)scenario->process_count)};
    engine->noise = &JITTER_OF_TIMERS;
    model->world.dependencies = dependencies_new(&model->world);
    model->cluster = cluster_new(&model->world);
    fleet_init(&model->fleet, model->cluster);
    script_init(&model->script, &model->fleet);
    return model;
}

void model_free(Model *model)
{
    engine_drop_timers(model->world.engine);
    script_clear(&model->script);
    fleet_clear(&model->fleet);
    cluster_free(model->cluster);
    dependencies_free(&model->world);
    g_string_chunk_free(model->world.names);
    g_free((void *)model->world.pod_names);
    g_free(model);
}

void model_settle(Model *model)
{
    cluster_settle(model->cluster);
    fleet_settle(&model->fleet);
}

void model_finish(Model *model)
{
    model_settle(model);
    fleet_report_pending(&model->fleet);
}

void model_scale_samples(Model *model, double factor)
{
    model->fleet.samples.size_factor = factor;
}
