/* All processes of a run. */
#include "model/app/app.h"

void fleet_init(Fleet *fleet, Cluster *cluster)
{
    const Scenario *scenario = cluster->world->scenario;
    *fleet = (Fleet){.world = cluster->world,
                     .cluster = cluster,
                     .processes = g_new(Process, (size_t)scenario->process_count)};
    attempts_init(&fleet->attempts, fleet->world);
    samples_init(&fleet->samples);
    for (int i = 0; i < scenario->process_count; i++)
        process_init(&fleet->processes[i], fleet, &scenario->processes[i]);
}

void fleet_clear(Fleet *fleet)
{
    for (int i = 0; i < fleet->world->scenario->process_count; i++)
        process_clear(&fleet->processes[i]);
    attempts_clear(&fleet->attempts);
    samples_clear(&fleet->samples);
    g_free(fleet->processes);
}

void fleet_settle(Fleet *fleet)
{
    for (int i = 0; i < fleet->world->scenario->process_count; i++) {
        FOR_EACH_THREAD(app, &fleet->processes[i]) {
            app_settle(app);
        }
    }
}

void fleet_report_pending(Fleet *fleet)
{
    for (int i = 0; i < fleet->world->scenario->process_count; i++) {
        FOR_EACH_THREAD(app, &fleet->processes[i]) {
            app->loop->report_pending(app->loop_state);
        }
    }
}
