#include "model/client/aiokafka/pitfalls.h"

const ClientPitfalls AIOKAFKA_PITFALLS = {
    .habits = {[HABIT_FAILS_COMMITS] =
                   {"commit",
                    "aiokafka rejoins in the background while a record is in work, so its commit can fail "
                    "with CommitFailedError, which blames the poll interval whatever the cause.",
                    {.remark = "catch CommitFailedError and read on, or have on_partitions_revoked wait for "
                               "the record and commit it"}}},
    .join_timeout = "the member marks its coordinator dead, and joins again",
    .silent_work = "A handler that blocks the event loop stops aiokafka's heartbeats too.",
    .early_commit_cure = {.remark =
                              "With enable_auto_commit=false, await commit() once the record is finished."},
};
