/* How far a service can be pushed before a member is expelled. Its settings give each search a first guess,
 * and simulation decides. Each search is made once for a service. */
#pragma once

#include "study/check/service.h"

/* The longest pause of a whole process. */
Margin margin_of_pause(CheckedService *service);

/* The longest time for one record by itself. */
Margin margin_of_record(CheckedService *service);

/* The longest time for each record of a full batch. */
Margin margin_of_batched_record(CheckedService *service);

/* How many times slower a full batch may get before it passes the limit. It is infinite if no batch can. */
double margin_of_slowdown(const CheckedService *service);
