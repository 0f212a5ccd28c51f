/* Fixes that several rules propose. Each adds its edits to the fix of that rank, with the settings that must
 * follow them, and adds nothing where an operator would not take it. */
#pragma once

#include "kafka/pitfalls.h"
#include "study/check/proposals.h"

/* Kafka's default session, and the shortest one that outlasts a long GC pause. */
#define USUAL_SESSION (45 * SECOND)
#define SHORT_SESSION (20 * SECOND)

#define EXIT_TIME (10 * SECOND) /* that a process needs after its framework has given up */

#define ACK_MODE_KEY "spring.kafka.listener.ack-mode"

/* Rounds down to 1, 2, 5, 10, 20, 50 and so on, and gives at least 1. */
int64_t round_down_plainly(double number);

/* The session becomes that long, rounded up. */
void propose_session(Proposals *fixes, int rank, const Subject *subject, Micros session);

/* The batch becomes at most that share of a full one, and at least one record. */
void propose_smaller_batch(Proposals *fixes, int rank, const Subject *subject, double share);

/* A consumer may then stay away from poll for that long, rounded up to minutes. */
void propose_poll_limit(Proposals *fixes, int rank, const Subject *subject, double length_us);

/* A rebalance then waits that long for the consumer, rounded up to minutes. */
void propose_rejoin_limit(Proposals *fixes, int rank, const Subject *subject, double length_us);

/* The changes and the remark of one of the family's own cures. */
void propose_cure(Proposals *fixes, int rank, const Subject *subject, const Cure *cure);

/* The handler then leaves the event loop free. Returns false, and proposes nothing, where that would not
 * bring the heartbeats back. */
bool propose_awaiting(Proposals *fixes, int rank, const Subject *subject);

/* Only records that are finished are then committed. */
void propose_safe_commits(Proposals *fixes, int rank, const Subject *subject);

/* Another thread then processes the records, while polling goes on. */
void propose_worker(Proposals *fixes, int rank, const Subject *subject);

/* The client becomes that one, and its framework the release that comes with it. */
void propose_client(Proposals *fixes, int rank, const Subject *subject, Release client);

/* Spring's container then has that ack mode, which must not commit after each record. */
void propose_ack_mode(Proposals *fixes, int rank, const Subject *subject, const char *mode);

/* The client becomes the newest of its family that every broker serves. */
void propose_upgrade(Proposals *fixes, int rank, const Subject *subject);

void propose_cooperative(Proposals *fixes, int rank, const Subject *subject);
void propose_consumer_protocol(Proposals *fixes, int rank, const Subject *subject);

/* An assignor that balances over all topics takes the place of range. */
void propose_spreading_assignor(Proposals *fixes, int rank, const Subject *subject);

/* An assignor that deals out each topic by itself takes the place of a sticky one. */
void propose_per_topic_assignor(Proposals *fixes, int rank, const Subject *subject);

/* Whether the cooperative assignor would run into bugs of the subject's release. */
bool subject_has_cooperative_bugs(const Subject *subject);

/* What the move to the cooperative assignor takes beyond one rolling restart, for the caller to free; NULL if
 * nothing. */
char *steps_to_cooperative(const Subject *subject);
