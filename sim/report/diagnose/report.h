/* A diagnosis as text and as JSON. Neither holds any text of a log's but ids, topics and the names of pods.
 * The caller frees each. */
#pragma once

#include "diagnose/diagnose.h"
#include "scenario/json/json.h"

char *diagnosis_text(const Diagnosis *diagnosis, const DiagnoseOptions *options);

/* One group's part of that text. Its first line gives the root cause and the pod. */
char *incident_text(const GroupIncident *incident);

/* Its "groups" has an object for each of the incidents, in their order. */
cJSON *diagnosis_json(const Diagnosis *diagnosis);
