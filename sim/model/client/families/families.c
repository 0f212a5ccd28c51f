/* The one list of client families. It is alone in this folder, so that a test can link another in its place.
 */
#include "kafka/family.h"

extern const ClientFamily JAVA_FAMILY, RDKAFKA_FAMILY;

const ClientFamily *const CLIENT_FAMILIES[] = {&JAVA_FAMILY, &RDKAFKA_FAMILY, NULL};
