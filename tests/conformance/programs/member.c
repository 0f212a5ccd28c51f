/* The scenario's poll loop on librdkafka. live/member.py describes its input and output. */
#include <glib.h>
#include <librdkafka/rdkafka.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

enum { POLL_MS = 100, SLICE = 20000, FROZEN = 250000, LONGEST_ORDER = 65536 };

static GHashTable *app;
static atomic_long stall;
static _Atomic double slow_factor = 1;
static atomic_bool stopping;

#define REPORT(format, ...) printf("%" G_GINT64_FORMAT " " format "\n", g_get_real_time(), __VA_ARGS__)

static int64_t number(const char *key)
{
    return g_ascii_strtoll(g_hash_table_lookup(app, key), NULL, 10);
}

static bool commits(const char *how)
{
    return strcmp(g_hash_table_lookup(app, "commit"), how) == 0;
}

static GStrv next_order(void)
{
    static char line[LONGEST_ORDER];
    if (fgets(line, sizeof line, stdin) == NULL)
        _Exit(1);
    return g_strsplit(g_strdelimit(line, "\n", '\0'), " ", 3);
}

static void *obey(void *unused)
{
    for (;;) {
        g_auto(GStrv) words = next_order();
        if (strcmp(words[0], "stall") == 0)
            stall += g_ascii_strtoll(words[1], NULL, 10);
        else if (strcmp(words[0], "slow") == 0)
            slow_factor = g_ascii_strtod(words[1], NULL);
        else
            stopping = true;
    }
    return unused;
}

/* Sleeps in slices, so that time under SIGSTOP is not work. Returns how long it overslept. */
static int64_t work(int64_t left)
{
    while (left > 0) {
        const int64_t slice = MIN(left, SLICE), before = g_get_monotonic_time();
        g_usleep((gulong)slice);
        const int64_t slept = g_get_monotonic_time() - before;
        left -= slept < FROZEN ? slept : slice;
    }
    return -left;
}

static void fail(const char *reason)
{
    REPORT("fatal %s", reason);
    stopping = true;
}

static void rebalanced(rd_kafka_t *client, rd_kafka_resp_err_t kind,
                       rd_kafka_topic_partition_list_t *partitions, G_GNUC_UNUSED void *unused)
{
    const bool gains = kind == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS;
    g_autoptr(GString) names = g_string_new(NULL);
    for (int i = 0; i < partitions->cnt; i++)
        g_string_append_printf(names, " %s-%d", partitions->elems[i].topic, partitions->elems[i].partition);
    if (partitions->cnt > 0) {
        REPORT("%s%s",
               gains                              ? "assigned"
               : rd_kafka_assignment_lost(client) ? "lost"
                                                  : "revoked",
               names->str);
        work(number(gains ? "on_assigned" : "on_revoked"));
    }
    if (g_strcmp0(rd_kafka_rebalance_protocol(client), "COOPERATIVE") != 0)
        rd_kafka_assign(client, gains ? partitions : NULL);
    else if (gains)
        rd_kafka_error_destroy(rd_kafka_incremental_assign(client, partitions));
    else
        rd_kafka_error_destroy(rd_kafka_incremental_unassign(client, partitions));
}

/* Having nothing to commit is no failure. */
static void note_commit(rd_kafka_resp_err_t error)
{
    if (error != RD_KAFKA_RESP_ERR_NO_ERROR && error != RD_KAFKA_RESP_ERR__NO_OFFSET)
        REPORT("commit_failed %s", rd_kafka_err2name(error));
}

static void committed(G_GNUC_UNUSED rd_kafka_t *client, rd_kafka_resp_err_t error,
                      G_GNUC_UNUSED rd_kafka_topic_partition_list_t *offsets, G_GNUC_UNUSED void *unused)
{
    note_commit(error);
}

static rd_kafka_t *new_client(void)
{
    char reason[512] = "";
    rd_kafka_conf_t *config = rd_kafka_conf_new();
    bool accepted = true;
    for (;;) {
        g_auto(GStrv) words = next_order();
        if (strcmp(words[0], "go") == 0)
            break;
        if (strcmp(words[0], "app") == 0)
            g_hash_table_insert(app, g_strdup(words[1]), g_strdup(words[2]));
        else if (accepted)
            accepted =
                rd_kafka_conf_set(config, words[1], words[2], reason, sizeof reason) == RD_KAFKA_CONF_OK;
    }
    if (number("rebalance_callback"))
        rd_kafka_conf_set_rebalance_cb(config, rebalanced);
    if (commits("async"))
        rd_kafka_conf_set_offset_commit_cb(config, committed);
    rd_kafka_t *client = accepted ? rd_kafka_new(RD_KAFKA_CONSUMER, config, reason, sizeof reason) : NULL;
    if (client == NULL)
        fail(reason);
    return client;
}

static void subscribe(rd_kafka_t *client)
{
    g_auto(GStrv) names = g_strsplit(g_hash_table_lookup(app, "topics"), ",", -1);
    rd_kafka_topic_partition_list_t *topics = rd_kafka_topic_partition_list_new(1);
    for (char **name = names; *name != NULL; name++)
        rd_kafka_topic_partition_list_add(topics, *name, RD_KAFKA_PARTITION_UA);
    rd_kafka_poll_set_consumer(client);
    const rd_kafka_resp_err_t error = rd_kafka_subscribe(client, topics);
    if (error != RD_KAFKA_RESP_ERR_NO_ERROR)
        fail(rd_kafka_err2name(error));
    rd_kafka_topic_partition_list_destroy(topics);
}

static int64_t process(const rd_kafka_message_t *record, int64_t overslept)
{
    g_autofree char *value = g_strndup(record->payload, record->len);
    g_auto(GStrv) columns = g_strsplit(value, " ", -1);
    const double length = g_ascii_strtod(columns[number("work_column")], NULL) * slow_factor;
    const int64_t excess = work((int64_t)length + atomic_exchange(&stall, 0) - overslept);
    REPORT("processed %s %d %" G_GINT64_FORMAT, rd_kafka_topic_name(record->rkt), record->partition,
           record->offset);
    return excess;
}

static void work_through(rd_kafka_t *client, rd_kafka_message_t **batch, ssize_t count)
{
    int64_t overslept = 0, records = 0;
    for (ssize_t i = 0; i < count; i++) {
        if (batch[i]->err == RD_KAFKA_RESP_ERR__FATAL) {
            fail(rd_kafka_message_errstr(batch[i]));
        } else if (batch[i]->err != RD_KAFKA_RESP_ERR_NO_ERROR) {
            REPORT("error %s", rd_kafka_err2name(batch[i]->err));
        } else {
            if (records++ == 0)
                overslept = work((int64_t)((double)number("batch_cost") * slow_factor));
            overslept = process(batch[i], overslept);
            if (commits("record"))
                note_commit(rd_kafka_commit_message(client, batch[i], false));
        }
        rd_kafka_message_destroy(batch[i]);
    }
    if (records > 0 && (commits("sync") || commits("async")))
        note_commit(rd_kafka_commit(client, NULL, commits("async")));
}

static void consume(rd_kafka_t *client)
{
    const size_t size = (size_t)number("batch");
    g_autofree rd_kafka_message_t **batch = g_new(rd_kafka_message_t *, size);
    rd_kafka_queue_t *queue = rd_kafka_queue_get_consumer(client);
    while (!stopping) {
        if (size > 1) {
            work_through(client, batch, rd_kafka_consume_batch_queue(queue, POLL_MS, batch, size));
        } else {
            batch[0] = rd_kafka_consumer_poll(client, POLL_MS);
            work_through(client, batch, batch[0] != NULL);
        }
    }
    rd_kafka_queue_destroy(queue);
}

int main(void)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    app = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    rd_kafka_t *client = new_client();
    if (client != NULL) {
        g_thread_unref(g_thread_new("orders", obey, NULL));
        subscribe(client);
        consume(client);
        rd_kafka_consumer_close(client);
    }
    REPORT("%s", "closed");
    _Exit(0); /* exit() would wait for the thread that reads standard input */
}
