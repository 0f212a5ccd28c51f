/* What the Java client throws and logs. */
#include "model/client/java/family.h"
#include "model/client/java/lines.h"

/* It logs some errors by their code and others by their exception. */
static const char *logged_name(KafkaError error)
{
    const bool by_exception = error == ERROR_MEMBER_ID_REQUIRED || error >= ERROR_FENCED_INSTANCE_ID;
    return by_exception ? error_exception_name(error) : error_code_name(error);
}

const ClientLog JAVA_LOG = {
    .error_name = error_exception_name,
    .logged_name = logged_name,
    .lines = &JAVA_LINES,
    .poll_timeout = {"", "consumer poll timeout has expired",
                     "the member gives up its place, but finishes its batch"},
    .failed_commit_tag = "",
};
