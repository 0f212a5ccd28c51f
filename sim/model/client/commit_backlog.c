#include "model/client/commit_backlog.h"

#include "model/client/driver.h"
#include "scenario/in_force.h"

/* A look along a queue goes no further than a sum would. */
#define FURTHEST_LOOK SECOND
enum { PARTS_OF_QUEUE_LOOKED_AT = 8 };

Micros client_commit_backlog(const Client *client)
{
    const Connection *coordinator = client->directory.coordinator;
    return coordinator != NULL
               ? connection_commit_backlog(coordinator, scenario_commit_write(client->world->scenario))
               : 0;
}

Micros client_next_answer(const Client *client)
{
    const Connection *coordinator = client->directory.coordinator;
    if (coordinator == NULL)
        return 0;
    const Micros part = client_commit_backlog(client) / PARTS_OF_QUEUE_LOOKED_AT;
    return connection_quiet_until(coordinator, scenario_commit_write(client->world->scenario),
                                  client_now(client) + MIN(part, FURTHEST_LOOK));
}

bool client_refuses_commits(const Client *client)
{
    const DriverFastForward *driver = client->driver->fast_forward;
    return driver->refuses_commits != NULL && driver->refuses_commits(client);
}

int64_t client_unawaited_commits(const Client *client)
{
    return client_refuses_commits(client) ? client->failed_commits : client->async_commits;
}

void client_commit_in_bulk(Client *client, OffsetList offsets, int64_t count)
{
    SIM_ASSERT(client->world->engine, count > 0 && !client->rest.is_on);
    Exchange *commit = positions_commit_of(client, offsets);
    commit->folded = count - 1;
    client->driver->fast_forward->send_commits(client, commit);
}

void client_fold_next_commit(Client *client)
{
    client->folds_commit_at = client_now(client);
}
