/* Assertions for code that a run calls but that has no engine at hand, such as the logs and the assignors.
 * They stay on in release builds.
 *
 * Each thread knows the engine that it is playing, from engine_init until engine_clear. So a failure
 * inside a run prints the simulated time and the seed, as SIM_ASSERT does, even while other threads play
 * other runs. */
#pragma once

#include <glib.h>

/* Prints the failed condition and ends the process with status 3. */
_Noreturn void assertion_fail(const char *condition, const char *file, int line);

#define RUN_ASSERT(condition) (G_LIKELY(condition) ? (void)0 : assertion_fail(#condition, __FILE__, __LINE__))

/* For a check that would slow a run. It is made only in a build with the meson option `costly_assertions`. */
#define RUN_ASSERT_COSTLY(condition)                                                                         \
    (COSTLY_ASSERTIONS && !(condition) ? assertion_fail(#condition, __FILE__, __LINE__) : (void)0)
