/* What is logged around a client: by Spring's listener container, and by a runtime as it dies. */
#include "kafka/known_lines.h"

#define MEANS_RETRY "a record has failed, and the container sleeps away from poll before it tries it again"
#define MEANS_NO_MEMORY "the process ran out of memory, and died without leaving its group"

/* Many services log Kafka's own classes only from WARN up, and these are then all that shows a rebalance. */
static const KnownLine CONTAINER_LINES[] = {
    {CLUE_ASSIGNED, "{group}: partitions assigned: {partitions}", .meaning = MEANS_ASSIGNED},
    {CLUE_REVOKED, "{group}: partitions revoked: {partitions}", .meaning = MEANS_REVOKED},
    {CLUE_LOST, "{group}: partitions lost: {partitions}", .meaning = MEANS_LOST},
    {CLUE_CLOSED, "{group}: Consumer stopped", .meaning = MEANS_CLOSED},
    {CLUE_FENCED, "'group.instance.id' has been fenced", .meaning = MEANS_FENCED},
    {CLUE_RETRYING, "Record in retry and not yet recovered", .meaning = MEANS_RETRY},
    {CLUE_RETRYING, "Seek to current after exception", .meaning = MEANS_RETRY},
    {CLUE_RETRYING, "Backoff {*} exhausted for ", .meaning = "a record has failed its last attempt"},
    {0},
};

static const KnownLine RUNTIME_LINES[] = {
    {CLUE_DIED, "Terminating due to java.lang.OutOfMemoryError", .meaning = MEANS_NO_MEMORY},
    {CLUE_DIED, "Allocation failed - JavaScript heap out of memory", .meaning = MEANS_NO_MEMORY},
    {CLUE_DIED, "fatal error: runtime: out of memory", .meaning = MEANS_NO_MEMORY},
    {CLUE_DIED, "A fatal error has been detected by the Java Runtime",
     .meaning = "the JVM crashed, and did not leave its group"},
    {0},
};

const LogVocabulary *const HOST_LINES[] = {
    &(const LogVocabulary){.lines = CONTAINER_LINES,
                           .partitions = "[\\[, ]*+([\\w.-]+)-(\\d+)(?=[\\],])",
                           .framework = FRAMEWORK_SPRING},
    &(const LogVocabulary){.lines = RUNTIME_LINES},
    NULL,
};
