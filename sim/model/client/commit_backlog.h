/* What fast-forward needs of a client whose commits do not simply succeed: they queue up at the coordinator,
 * or the client turns them away itself. A skip or a sum then accounts for its commits in BULK, as one
 * exchange (commit_folding.h) or one event that stands for many. */
#pragma once

#include "model/client/client.h"

/* What becomes of the commits that an application makes itself. */
typedef enum CommitFate {
    COMMITS_STORED,  /* soon, so only the last matters */
    COMMITS_QUEUED,  /* behind a backlog, which each of them lengthens */
    COMMITS_REFUSED, /* at once and without a request, since the member has joined a rebalance */
} CommitFate;

/* How long the coordinator needs for the client's commits that it has yet to write. */
Micros client_commit_backlog(const Client *client);

/* Until then the coordinator only writes commits, and so answers nothing else. It may be in the past. */
Micros client_next_answer(const Client *client);

/* Whether every commit is refused at once until the driver next interrupts. */
bool client_refuses_commits(const Client *client);

/* How many commits the application has made that it did not have to wait for, refused ones included. */
int64_t client_unawaited_commits(const Client *client);

/* Sends so many asynchronous commits as one, of which `offsets` are the last. It calls nobody back, so it may
 * come in the midst of anything. */
void client_commit_in_bulk(Client *client, OffsetList offsets, int64_t count);

/* An asynchronous commit that the application makes at this very instant may join the bulk before it. */
void client_fold_next_commit(Client *client);
