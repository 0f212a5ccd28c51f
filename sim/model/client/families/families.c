/* The one list of client families. It is alone in this folder, so that a test can link another in its place.
 */
#include "kafka/family.h"

/* A line for each family. The first is the default. */
#define EACH_FAMILY(DO)                                                                                      \
    DO(JAVA_FAMILY)                                                                                          \
    DO(RDKAFKA_FAMILY)                                                                                       \
    DO(SARAMA_FAMILY)                                                                                        \
    DO(FRANZ_GO_FAMILY)                                                                                      \
    DO(KAFKA_GO_FAMILY)                                                                                      \
    DO(KAFKAJS_FAMILY)                                                                                       \
    DO(AIOKAFKA_FAMILY)                                                                                      \
    DO(KAFKA_PYTHON_FAMILY)

#define DECLARE(descriptor) extern const ClientFamily descriptor;
#define ADDRESS(descriptor) &(descriptor),

EACH_FAMILY(DECLARE)

const ClientFamily *const CLIENT_FAMILIES[] = {EACH_FAMILY(ADDRESS) NULL};
