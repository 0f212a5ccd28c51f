#include "model/client/franz_go/pitfalls.h"

const ClientPitfalls FRANZ_GO_PITFALLS = {
    .cooperates_by_vote = true,
    .habits =
        {
            [HABIT_REPEATS_RECORDS] = {"BlockRebalanceOnPoll",
                                       "franz-go gives a partition up without committing the batch in "
                                       "hand, so the next owner processes that batch too.",
                                       {{{"BlockRebalanceOnPoll", "true"}, {"AutoCommitMarks", "true"}},
                                        "Your code must then call MarkCommitRecords for each finished "
                                        "record, and AllowRebalance after each batch."}},
            [HABIT_LOSES_PARTITIONS] =
                {"SessionTimeout",
                 "franz-go seeks its coordinator for one session only. It then drops its partitions without "
                 "a commit, and PollFetches returns an error, on which the usual loop panics.",
                 {{{"SessionTimeout", "45000"}}, NULL}},
        },
    .early_commit_cure =
        {{{"AutoCommitMarks", "true"}, {"GreedyAutoCommit", NULL}},
         "With AutoCommitMarks, call MarkCommitRecords for each record once it is finished."},
};
