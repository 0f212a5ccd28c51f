#include "model/client/franz_go/pitfalls.h"

const ClientPitfalls FRANZ_GO_PITFALLS = {
    .cooperates_by_vote = true,
    .habits = {[HABIT_REPEATS_RECORDS] = {"BlockRebalanceOnPoll",
                                          "franz-go gives a partition up without committing the batch in "
                                          "hand, so the next owner processes that batch too.",
                                          {{{"BlockRebalanceOnPoll", "true"}, {"AutoCommitMarks", "true"}},
                                           "Your code must then call MarkCommitRecords for each finished "
                                           "record, and AllowRebalance after each batch."}}},
    .early_commit_cure =
        {{{"AutoCommitMarks", "true"}, {"GreedyAutoCommit", NULL}},
         "With AutoCommitMarks, call MarkCommitRecords for each record once it is finished."},
};
