/* The judge, who holds the rule for each verdict. docs/results.md states the same rules. A rule that rests on
 * the accounts of records never applies to a result without them. */
#pragma once

#include "observe/result.h"

/* Sets the verdict of a result that is otherwise complete. */
void judge_run(RunResult *result);

/* How often the first entry whose autoscaler keeps changing its mind shrank and grew again, and which entry
 * that is. Returns 0 if none does. */
int judge_flapping_turns(const RunResult *result, int *entry);

/* Joins that the coordinator refused for good, of clients that go on trying instead of failing. */
typedef struct JoinRefusal {
    KafkaError error; /* ERROR_NONE if there were none */
    int64_t count;
    const ClientFamily *family;
    bool is_retried_by_framework; /* and not by the family's client itself */
} JoinRefusal;

JoinRefusal judge_join_refusal(const RunResult *result);
