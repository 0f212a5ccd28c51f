/* A client library that exists only here, to show that a family needs no edit in sim/. Like the clients of an
 * event loop, it joins and fetches whatever the application is doing, and is never fast-forwarded. */
#pragma once

#include "kafka/family.h"

/* Its slots of ClientSettings.own. */
enum { TOY_JOIN_DELAY };

typedef struct ToyBehaviour {
    bool heartbeats_during_work; /* without it, a batch that outlasts the session gets the member expelled */
} ToyBehaviour;

extern const ClientFamily TOY_FAMILY;
extern const struct Driver TOY_DRIVER;
