/* Why no number of pods meets a condition. */
#pragma once

#include "study/capacity/busiest.h"
#include "study/capacity/conditions.h"

typedef enum ObstacleKind {
    OBSTACLE_NONE,
    OBSTACLE_PARTITIONS,
    OBSTACLE_HOT_PARTITION,
    OBSTACLE_DEPENDENCY,
    OBSTACLE_FAILURE, /* the runs end in a livelock, a fatal error or the like */
    OBSTACLE_CHANCE,  /* most runs pass, but too few */
    OBSTACLE_WORK,    /* the targets are missed even with little traffic */
    OBSTACLE_DEPLOY,
    OBSTACLE_SESSION,
    OBSTACLE_CRASH, /* a target other than a time rules a crash out */
    OBSTACLE_SCENARIO,
    OBSTACLE_REFUSED,
    OBSTACLE_KIND_COUNT,
} ObstacleKind;

typedef struct Obstacle {
    ObstacleKind kind;
    int pods;           /* the size that came nearest */
    const Probe *probe; /* of that size */
} Obstacle;

/* No size must have met the condition. It plays a few more runs, to tell the load from the event. */
Obstacle obstacle_to(Prober *prober, Condition condition);

/* What limits the traffic once there are pods enough. */
ObstacleKind obstacle_to_growth(const Undivided *work);

/* The word that JSON has for it, such as "hot_partition". */
const char *obstacle_name(ObstacleKind kind);
