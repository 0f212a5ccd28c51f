#include "model/client/kafka_go/pitfalls.h"

const ClientPitfalls KAFKA_GO_PITFALLS = {
    .habits =
        {
            [HABIT_REPEATS_RECORDS] = {"QueueCapacity",
                                       "kafka-go goes on handing out queued records during a rebalance, and "
                                       "the next owner processes them too.",
                                       {{{"QueueCapacity", "1"}}, NULL}},
            [HABIT_DELAYS_REJOIN] = {"MaxWait",
                                     "kafka-go rejoins only when its fetches have returned, so one quiet "
                                     "partition holds every rebalance up for as long as MaxWait.",
                                     {{{"MaxWait", "1000"}}, NULL}},
            [HABIT_FORGETS_ID] =
                {"SessionTimeout",
                 "When its coordinator is out of reach, kafka-go stops reading and forgets its member id. "
                 "The group then waits until the session of the old id has ended.",
                 {{{"SessionTimeout", "10000"}}, NULL}},
            [HABIT_FAILS_COMMITS] = {"commit",
                                     "kafka-go rejoins while a record is in work, so its commit can be "
                                     "refused, as with \"[27] Rebalance In Progress\".",
                                     {.remark = "log that error and read on, instead of leaving the loop; "
                                                "the next owner repeats the record"}},
        },
    .early_commit_cure =
        {.remark =
             "Call FetchMessage in place of ReadMessage, and CommitMessages once the record is finished."},
    .watch_switch = "WatchPartitionChanges",
};
