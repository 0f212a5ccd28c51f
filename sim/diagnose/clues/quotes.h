/* Tells Kafka's own lines from an application's that only use the same words. */
#pragma once

#include "diagnose/clues/evidence.h"

/* Takes out the clues of such lines, and leaves a warning that cites the first. */
void quotes_drop(LogEvidence *evidence);
