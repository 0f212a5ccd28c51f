/* Whether the members of a mixed group can read each other's subscriptions. */
#pragma once

#include "kafka/family.h"
#include "kafka/subscription.h"

/* The form in which that release writes its own. */
SubscriptionForm wire_form_of(Release client);

/* What a leader of that release makes of one in that form. */
ShortSubscription wire_reading_of(Release leader, SubscriptionForm form);
