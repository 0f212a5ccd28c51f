/* A loop that hands its records to a pool of threads and polls on, with pause() and resume() for
 * back-pressure. Its own commits are of finished work alone. When it stops, it drains the pool without
 * polling, commits, and closes. */
#pragma once

#include "model/app/loop.h"

/* It takes settings that have `workers`. */
extern const Loop WORKERS_LOOP;
