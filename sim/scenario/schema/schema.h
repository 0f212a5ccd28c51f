/* The JSON Schema (draft 7) of a scenario, made from the tables of fields, settings and metrics. */
#pragma once

#include "scenario/document.h"
#include "scenario/fields/fields.h"

/* The caller deletes it. */
cJSON *scenario_schema(void);

/* The rest is shared by the files of this folder. */

#define SCHEMA_NUMBER_PATTERN "([0-9]+\\.?[0-9]*|\\.[0-9]+)([eE][-+]?[0-9]+)?"
#define SCHEMA_DURATION_PATTERN SCHEMA_NUMBER_PATTERN " *(us|ms|s|m|h|d)?"

/* Parses a part that is written out, with ' in place of ". */
cJSON *schema_literal(const char *json);
void schema_add_strings(cJSON *schema, const char *key, const char *const *strings);

/* fields.c. `in_event` leaves out what an event cannot change, and the defaults. */
const char *schema_definition_name(Takes takes);
cJSON *schema_reference(const char *definition);
cJSON *schema_of_object(const Field *fields, bool in_event);

/* config.c. The names and defaults are those of `release`, a family's or the brokers'. */
cJSON *schema_of_config(Release release);

/* The settings of a framework, and those of the client that it runs on. */
cJSON *schema_of_framework_config(FrameworkKind kind);
