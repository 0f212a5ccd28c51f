/* Tells by their names which fields of a JSON line or of an export are its message, its time and its pod. */
#pragma once

#include "diagnose/input/stamps.h"
#include "scenario/json/json.h"

/* The pointers are into the object that was read. */
typedef struct LogFields {
    cJSON *message; /* a string, or NULL */
    cJSON *holder;  /* the object that has the message */
    LogStamp stamp;
    const char *source; /* NULL if no field names one */
    bool is_pod;        /* the source is surely a pod, and not a host that may run several */
} LogFields;

bool field_is_message(const char *name);

/* It looks into nested objects too. */
LogFields log_fields_of(cJSON *object);
