#include "model/client/kafka_python/pitfalls.h"

const ClientPitfalls KAFKA_PYTHON_PITFALLS = {
    .join_timeout = "the member marks its coordinator dead, and joins again",
    .early_commit_cure =
        {.remark = "With enable_auto_commit=false, commit up to the first record that is not finished."},
};
