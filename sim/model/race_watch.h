/* Notes the races of a run (trace/race.h), and carries out the nudge that reverses one.
 *
 * The watch sees each request that a coordinator takes up, and each TURN: a moment at which the answer to
 * some request changes, such as the start of a rebalance. It looks back from a turn for the requests that
 * just beat it, and from a request for the turns that it just missed. A deadline that is met never becomes a
 * turn, so the coordinator tells of it. A race that was won is reversed by holding the request until after
 * the turn, and one that was lost by holding whatever caused the turn.
 *
 * Watching changes nothing in a run. Every function but the first three takes NULL for a run that has no
 * watch. */
#pragma once

#include "engine/engine.h"
#include "kafka/messages.h"
#include "scenario/scenario.h"
#include "trace/race.h"
#include "trace/trace.h"

typedef struct RaceWatch RaceWatch;

enum { MOST_RACES_OF_A_KIND = 3 };

/* It notes what comes within `reach`, after the warm-up. `reversed` may be NULL. */
RaceWatch *race_watch_new(Engine *engine, const Scenario *scenario, Micros reach, const Race *reversed);
void race_watch_free(RaceWatch *watch);

/* Appends the closest races of each kind to a GArray of Race, by kind and then by margin. */
void race_watch_list(const RaceWatch *watch, GArray *races);

/* A broker is about to serve the request. Returns how long it must wait first, after which this is called
 * again. */
Micros race_watch_request(RaceWatch *watch, const Request *request);

/* A broker would have served the request at that time, had its sender not rested. */
void race_watch_past_request(RaceWatch *watch, const Request *request, Micros at);

/* From when requests to the group must be real, so that a nudge can hold them. It is NEVER if none will. */
Micros race_watch_next_nudge(const RaceWatch *watch, int group);

/* A deadline of the group has fired. If this returns true it has set the timer again, and the caller does
 * nothing. */
bool race_watch_defers(RaceWatch *watch, int group, Timer *deadline);

/* The request that is being served is about to move or cancel that deadline of its sender's. */
void race_watch_deadline_met(RaceWatch *watch, RaceKind kind, const Timer *deadline);

/* The initial delay ends, or is made longer. */
void race_watch_initial_delay(RaceWatch *watch, int group);

void race_watch_event(RaceWatch *watch, const TraceEvent *event);

/* The consumer has begun a poll after so long away. */
void race_watch_poll(RaceWatch *watch, int group, int consumer, const ClientSettings *settings, Micros away);

/* The settings that a client is to use in place of the scenario's. */
const ClientSettings *race_watch_settings(const RaceWatch *watch, const ClientSettings *settings);
