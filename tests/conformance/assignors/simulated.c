/* Runs rebalsim's assignors: a case on each line of standard input, its result on a line of standard output.
 * cases.py describes both. */
#include "assign/assign.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { IDS_PER_TOPIC = 1000 };
enum { ASSIGNOR, RELEASE_NAME, TOPICS, FIRST_MEMBER };
enum { ID, INSTANCE_ID, SUBSCRIBED, GENERATION, DATA_GENERATION, CLAIMS, MEMBER_FIELDS };

static const struct {
    const char *name;
    Assignor assignor;
    bool on_broker;
} ASSIGNORS[] = {
    {"range", ASSIGNOR_RANGE, false},
    {"roundrobin", ASSIGNOR_ROUND_ROBIN, false},
    {"sticky", ASSIGNOR_STICKY, false},
    {"cooperative-sticky", ASSIGNOR_COOPERATIVE_STICKY, false},
    {"RoundRobinAssigner", ASSIGNOR_OVER_LEADERS_TOPICS, false},
    {"server-range", ASSIGNOR_RANGE, true},
    {"server-uniform", ASSIGNOR_UNIFORM, true},
};

static int number(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

/* NULL for "-". */
static PartitionList *read_numbers(const char *text)
{
    if (strcmp(text, "-") == 0)
        return NULL;
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    PartitionList *list = partition_list_new((int)g_strv_length(items));
    for (char **item = items; *item != NULL; item++)
        list->ids[list->count++] = number(*item);
    return list;
}

static AssignMember read_member(const char *text, Subscription *subscription, GPtrArray *lists,
                                GStringChunk *names)
{
    g_auto(GStrv) fields = g_strsplit(text, "/", -1);
    g_assert_cmpuint(g_strv_length(fields), ==, MEMBER_FIELDS);
    PartitionList *topics = read_numbers(fields[SUBSCRIBED]);
    PartitionList *claims = read_numbers(fields[CLAIMS]);
    g_assert_nonnull(topics);
    g_ptr_array_add(lists, topics);
    g_ptr_array_add(lists, claims);
    *subscription = (Subscription){.topics = {topics->count, topics->ids},
                                   .owned = claims,
                                   .sticky_memory = claims,
                                   .generation = number(fields[GENERATION]),
                                   .cooperative_generation = number(fields[DATA_GENERATION]),
                                   .sticky_generation = number(fields[DATA_GENERATION])};
    const bool is_static = strcmp(fields[INSTANCE_ID], "-") != 0;
    return (AssignMember){g_string_chunk_insert(names, fields[ID]),
                          is_static ? g_string_chunk_insert(names, fields[INSTANCE_ID]) : NULL, subscription};
}

static void print_shares(const GPtrArray *shares)
{
    for (guint member = 0; shares != NULL && member < shares->len; member++) {
        const PartitionList *share = shares->pdata[member];
        printf("%s[", member > 0 ? " " : "");
        for (int i = 0; i < share->count; i++)
            printf("%s%d", i > 0 ? "," : "", share->ids[i]);
        printf("]");
    }
    printf("%s\n", shares != NULL ? "" : "throws");
}

static void play(char **words)
{
    size_t kind = 0;
    while (strcmp(ASSIGNORS[kind].name, words[ASSIGNOR]) != 0)
        g_assert_cmpuint(++kind, <, G_N_ELEMENTS(ASSIGNORS));
    Release release = {0};
    g_assert_true(release_parse(words[RELEASE_NAME], &release, NULL));
    AssignorBehaviour behaviour = ASSIGNORS[kind].on_broker ? behaviour_of_broker(release).assignor
                                                            : behaviour_of_client(release).assignor;
    behaviour.checks_cooperative_result = false; /* that is the consumer's work, not the assignor class's */

    g_auto(GStrv) topics = g_strsplit_set(words[TOPICS], ",=", -1);
    const int topic_count = (int)g_strv_length(topics) / 2;
    g_autofree TopicExtent *extents = g_new(TopicExtent, (size_t)topic_count);
    for (int i = 0; i < topic_count; i++)
        extents[i] =
            (TopicExtent){i * IDS_PER_TOPIC, number(topics[(size_t)i * 2 + 1]), topics[(size_t)i * 2]};

    const int count = (int)g_strv_length(words) - FIRST_MEMBER;
    g_autoptr(GPtrArray) lists = partition_lists_new();
    g_autoptr(GStringChunk) names = g_string_chunk_new(IDS_PER_TOPIC);
    g_autofree Subscription *subscriptions = g_new(Subscription, (size_t)count);
    g_autofree AssignMember *members = g_new(AssignMember, (size_t)count);
    for (int i = 0; i < count; i++)
        members[i] = read_member(words[FIRST_MEMBER + i], &subscriptions[i], lists, names);
    g_autoptr(GPtrArray) shares =
        assign(ASSIGNORS[kind].assignor,
               &(AssignInput){&behaviour, members, count, extents, topic_count, &subscriptions[0].topics});
    print_shares(shares);
}

int main(void)
{
    g_autofree char *line = NULL;
    size_t room = 0;
    while (getline(&line, &room, stdin) > 0) {
        g_auto(GStrv) words = g_strsplit(g_strchomp(line), " ", -1);
        g_assert_cmpuint(g_strv_length(words), >, FIRST_MEMBER);
        play(words);
    }
    return 0;
}
