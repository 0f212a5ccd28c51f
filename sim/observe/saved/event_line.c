#include "observe/saved/event_line.h"

#include "engine/failure.h"
#include "observe/saved/event_formats.h"

/* Every line begins with these. */
static const SavedField HEAD_FIELDS[] = {
    {"at_s", SAVED_TIME, .offset = offsetof(TraceEvent, at), SAVED_REQUIRED},
    {"event", SAVED_KIND, .offset = offsetof(TraceEvent, kind), SAVED_REQUIRED},
    {"group", SAVED_GROUP, .offset = offsetof(TraceEvent, group), SAVED_SPARSE, TRACE_NOBODY},
    {"consumer", SAVED_CONSUMER, .offset = offsetof(TraceEvent, consumer), SAVED_SPARSE, TRACE_NOBODY},
    {0},
};

static void write_gist(cJSON *json, const TraceEvent *event, const SavedNames *names)
{
    const EventFormat *format = event_format_of(event);
    saved_fields_write(json, format->gist, event, names);
    if (format->list == LISTS_PARTITIONS)
        cJSON_AddItemToObject(json, "partitions", saved_partitions_json(names->lineup, event->partitions));
    cJSON *offsets = event->offset_count > 0 ? cJSON_AddObjectToObject(json, "offsets") : NULL;
    for (int i = 0; i < event->offset_count; i++) {
        g_autofree char *name = lineup_partition_name(names->lineup, event->offsets[i].partition);
        cJSON_AddNumberToObject(offsets, name, (double)event->offsets[i].offset);
    }
}

cJSON *saved_event_gist(const Lineup *lineup, const TraceEvent *event)
{
    cJSON *json = cJSON_CreateObject();
    write_gist(json, event, &(SavedNames){.lineup = lineup, .client = event->release});
    return json;
}

cJSON *saved_event_json(const Lineup *lineup, const TraceEvent *event)
{
    const SavedNames names = {.lineup = lineup, .client = event->release};
    cJSON *json = cJSON_CreateObject();
    saved_fields_write(json, HEAD_FIELDS, event, &names);
    write_gist(json, event, &names);
    saved_fields_write(json, event_format_of(event)->details, event, &names);
    return json;
}

bool saved_event_is_coordinators(const TraceEvent *event)
{
    const EventSubject subject = event_format_of(event)->subject;
    return subject == OF_MEMBER || subject == OF_GROUP;
}

void event_reader_init(EventReader *reader, const SavedNames *names)
{
    *reader = (EventReader){.names = names,
                            .clients = g_new0(Release, (size_t)names->lineup->consumer_count),
                            .offsets = g_array_new(FALSE, FALSE, sizeof(PartitionOffset))};
}

void event_reader_clear(EventReader *reader)
{
    g_clear_pointer(&reader->clients, g_free);
    g_clear_pointer(&reader->partitions, partition_list_unref);
    g_clear_pointer(&reader->offsets, g_array_unref);
}

/* Where the lineup has one group, an event need not name it. */
static bool check_subject(const Lineup *lineup, EventSubject subject, TraceEvent *event, GError **error)
{
    if (subject == OF_CLUSTER || subject == OF_SCRIPT)
        return (event->group == TRACE_NOBODY && (subject == OF_SCRIPT || event->consumer == TRACE_NOBODY)) ||
               refuse(error, "\"%s\" is no event of a %s", trace_kind_name(event->kind),
                      event->group != TRACE_NOBODY ? "group" : "consumer");
    if (event->group == TRACE_NOBODY && lineup->group_count > 1)
        return refuse(error, "group: it is missing, and the lineup has several");
    event->group = MAX(event->group, 0);
    return subject == OF_GROUP || event->consumer != TRACE_NOBODY || refuse(error, "consumer: it is missing");
}

static bool read_partitions(EventReader *reader, const cJSON *json, TraceEvent *event, GError **error)
{
    if (!cJSON_IsArray(json))
        return refuse(error, "it must be a list of names");
    g_autoptr(PartitionList) listed = partition_list_new(cJSON_GetArraySize(json));
    for (const cJSON *item = json->child; item != NULL; item = item->next)
        if (!saved_name_read(reader->names, SAVED_PARTITION, cJSON_GetStringValue(item),
                             &listed->ids[listed->count++], error))
            return false;
    g_clear_pointer(&reader->partitions, partition_list_unref);
    event->partitions = reader->partitions = partition_list_as_set(listed);
    return true;
}

static bool read_offsets(EventReader *reader, const cJSON *json, TraceEvent *event, GError **error)
{
    if (json != NULL && !cJSON_IsObject(json))
        return refuse(error, "it must be a JSON object");
    g_array_set_size(reader->offsets, 0);
    for (const cJSON *item = json != NULL ? json->child : NULL; item != NULL; item = item->next) {
        PartitionOffset offset = {0};
        if (!saved_name_read(reader->names, SAVED_PARTITION, item->string, &offset.partition, error) ||
            !saved_number_read(item, SAVED_COUNT, &offset.offset, error))
            return false;
        g_array_append_val(reader->offsets, offset);
    }
    event->offset_count = (int)reader->offsets->len;
    event->offsets = (const void *)reader->offsets->data;
    return true;
}

bool event_reader_read(EventReader *reader, const cJSON *json, TraceEvent *event, GError **error)
{
    SavedNames names = *reader->names;
    *event = (TraceEvent){0};
    if (!saved_fields_read(json, HEAD_FIELDS, event, &names, error))
        return false;
    const EventFormat *format = event_format_of_kind(event->kind);
    if (!check_subject(names.lineup, format->subject, event, error))
        return false;
    if (format->subject == OF_CONSUMER)
        names.client = event->release = reader->clients[event->consumer];
    if (!saved_fields_read(json, format->gist, event, &names, error) ||
        !saved_fields_read(json, format->details, event, &names, error))
        return false;
    if (event->kind == TRACE_STARTED)
        reader->clients[event->consumer] = event->release;
    if (event->since == NEVER)
        event->since = event->at;
    if (format->list == LISTS_PARTITIONS)
        return read_partitions(reader, saved_member(json, "partitions"), event, error) ||
               saved_refuse_in(error, "partitions");
    return format->list != LISTS_OFFSETS ||
           read_offsets(reader, saved_member(json, "offsets"), event, error) ||
           saved_refuse_in(error, "offsets");
}
