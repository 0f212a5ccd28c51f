/* Lists the records of a scenario on standard input, so that real Kafka gets the very same ones:
 * topic, partition, arrival, and the work of a first attempt under each consumer entry, in microseconds. */
#include "model/attempts.h"
#include "run/arrival_maps.h"
#include "scenario/document.h"

static void list_partition(const Scenario *scenario, const TopicSpec *topic, int partition)
{
    const int id = topic->first_partition + partition;
    Arrivals log;
    arrival_map_init(&log, scenario, scenario->seed, id);
    const int64_t end = arrivals_count(&log, scenario->duration - 1);
    for (int64_t offset = 0; offset < end; offset++) {
        printf("%s %d %" G_GINT64_FORMAT, topic->name, partition, arrivals_time(&log, offset));
        for (int entry = 0; entry < scenario->entry_count; entry++) {
            Work work = attempts_first_work_by_seed(scenario, scenario->seed, id,
                                                    &scenario->entries[entry].spec->work);
            printf(" %" G_GINT64_FORMAT, work_of_record(&work, offset));
        }
        putchar('\n');
    }
    arrivals_clear(&log);
}

int main(void)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    for (int byte = getchar(); byte != EOF; byte = getchar())
        g_string_append_c(text, (char)byte);
    g_autoptr(Document) document = document_parse("standard input", text->str, text->len, &error);
    g_autoptr(Scenario) scenario = document != NULL ? scenario_read(document, &error) : NULL;
    if (scenario == NULL) {
        g_printerr("%s\n", error->message);
        return 2;
    }
    for (int topic = 0; topic < scenario->topic_count; topic++)
        for (int n = 0; n < traffic_most_partitions(&scenario->topics[topic].traffic); n++)
            list_partition(scenario, &scenario->topics[topic], n);
    return 0;
}
