/* What the client or the brokers would refuse. Each is mended as its fix says, so that the check can go on.
 */
#pragma once

#include "study/check/check.h"

/* Adds a finding for each refusal, and returns the given document as Kafka would take it. It returns NULL
 * with an error if the scenario is malformed, and without one if it cannot be mended. */
Document *mend_refusals(ServiceCheck *check, GError **error);
