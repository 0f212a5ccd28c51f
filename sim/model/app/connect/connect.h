/* A sink task of Kafka Connect (WorkerSinkTask). It polls until its next flush is due, and hands each batch
 * to the connector in one call of put. It flushes and commits by the clock, on a revocation and when it
 * stops. After a retriable error it keeps the batch, pauses its partitions, polls, and puts the batch again.
 *
 * The protocol by which workers share out tasks is not modelled: each thread is a task that stays where it
 * is. */
#pragma once

#include "model/app/loop.h"

/* It takes settings whose framework is Connect. */
extern const Loop CONNECT_LOOP;
