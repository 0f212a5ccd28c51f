#include "kafka/messages.h"

static void clear_entry(void *data)
{
    RosterEntry *entry = data;
    g_ref_string_release(entry->id_text);
    subscription_unref(entry->subscription);
    partition_list_unref(entry->assignment);
}

GArray *roster_new(void)
{
    GArray *roster = g_array_new(FALSE, FALSE, sizeof(RosterEntry));
    g_array_set_clear_func(roster, clear_entry);
    return roster;
}

void request_clear(Request *request)
{
    g_clear_pointer(&request->subscription, subscription_unref);
    g_clear_pointer(&request->partitions, partition_list_unref);
    g_clear_pointer(&request->roster, g_array_unref);
}

void reply_clear(Reply *reply)
{
    g_clear_pointer(&reply->leadership, g_rc_box_release);
    g_clear_pointer(&reply->roster, g_array_unref);
    g_clear_pointer(&reply->assignment, partition_list_unref);
}
