#include "kafka/wire.h"

SubscriptionForm wire_form_of(Release client)
{
    const SubscriptionWire *wire = &client.family->wire;
    if (wire->cuts_short)
        return SUBSCRIPTION_CUT_SHORT;
    return wire->extends_since != 0 && client.version >= wire->extends_since ? SUBSCRIPTION_EXTENDED
                                                                             : SUBSCRIPTION_PLAIN;
}

ShortSubscription wire_reading_of(Release leader, SubscriptionForm form)
{
    const SubscriptionWire *wire = &leader.family->wire;
    if (form == SUBSCRIPTION_EXTENDED && wire->cuts_short)
        return SHORT_IS_FATAL;
    return form == SUBSCRIPTION_CUT_SHORT && leader.version >= wire->reads_extension_since ? wire->short_one
                                                                                           : SHORT_IS_READ;
}
