/* The outcomes of runs that have been played. A run is a pure function of its scenario, its seed and the way
 * in which it is played. So a study that comes to the same scenario by two roads, as "five pods" and "six
 * with one down" do, need play it only once. A memo is used on one thread, and changes no result. */
#pragma once

#include "study/outcome.h"
#include "study/runner.h"
#include "study/variant.h"

typedef struct RunMemo RunMemo;

RunMemo *run_memo_new(void);
void run_memo_free(RunMemo *memo);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunMemo, run_memo_free)

/* Returns a new text that two variants share only if the runner makes the same outcomes of them. The variant
 * must not be refused. */
char *run_memo_key(const Variant *variant, const Runner *runner);

/* Returns NULL if that run is not known. */
const Outcome *run_memo_find(const RunMemo *memo, const char *key, uint64_t seed);

/* A refusal is not kept, and a memo that is full keeps no more. */
void run_memo_keep(RunMemo *memo, const char *key, uint64_t seed, const Outcome *outcome);
