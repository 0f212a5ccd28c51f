/* What the logs of one diagnosis may hold. Lines that are not Kafka's count towards none of these. */
#pragma once

enum {
    LIMIT_LOG_FILES = 20000,
    LIMIT_LOG_RECORD_BYTES = 1 << 20, /* of a line, a CSV's row or a JSON object; a longer one is cut up */
    LIMIT_LOG_CLUES = 500000,
    CROWD_OF_LOG_CLUES =
        50000, /* from then on, only the group and the stretch that were asked for are kept */
    LIMIT_LOG_STREAMS = 20000,
    LIMIT_LOG_PARTITION_MENTIONS = 4000000,
    LIMIT_LOG_PARTITION_NUMBER = 100000,
};
