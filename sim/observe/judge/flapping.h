/* The old spelling of judge_flapping_turns. */
#pragma once

#include "observe/judge/judge.h"
#include "scenario/scenario.h"

#define flapping_turns(scenario, result, entry) ((void)(scenario), judge_flapping_turns(result, entry))
