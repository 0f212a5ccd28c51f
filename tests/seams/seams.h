/* Tests that a client family or an application loop can be added with no edit in sim/. */
#pragma once

#include "run/run.h"
#include "scenario/scenario.h"

/* The scenario may have ' for ". It must be valid. */
Scenario *seams_read(const char *json);

/* Plays the scenario with its own seed. */
RunResult *seams_run(const char *json, bool exact);

void add_family_tests(void);
void add_loop_tests(void);
