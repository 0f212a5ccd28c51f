/* The assignors, against results of the real ones and on random groups. */
#include "assign/assign.h"
#include "engine/random.h"
#include "model/client/java/family.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_MEMBERS = 8, MOST_TOPICS = 3, IDS_PER_TOPIC = 10 };

typedef struct TestGroup {
    ClientBehaviour behaviour;
    JavaBehaviour java;
    int member_count;
    Subscription subscriptions[MOST_MEMBERS];
    int topics[MOST_MEMBERS][MOST_TOPICS];
    TopicExtent extents[MOST_TOPICS];
} TestGroup;

static void set_claim(TestGroup *group, int member, PartitionList *claim, int generation)
{
    Subscription *subscription = &group->subscriptions[member];
    partition_list_unref(subscription->owned);
    subscription->owned = subscription->sticky_memory = claim;
    subscription->generation = group->java.subscription_carries_generation ? generation : NO_GENERATION;
    subscription->sticky_generation = group->java.sticky_claims_carry_generation ? generation : NO_GENERATION;
    subscription->cooperative_generation =
        group->java.cooperative_claims_carry_generation ? generation : NO_GENERATION;
}

static void clear_claims(TestGroup *group)
{
    for (int member = 0; member < MOST_MEMBERS; member++)
        set_claim(group, member, NULL, NO_GENERATION);
}

static void set_up(TestGroup *group, const char *release_text)
{
    Release release = {0};
    g_assert_true(release_parse(release_text, &release, NULL));
    *group = (TestGroup){.behaviour = behaviour_of_client(release), .java = java_behaviour(release)};
    if (!g_ascii_isdigit(release_text[0]))
        group->java =
            (JavaBehaviour){.subscription_carries_generation = true, .sticky_claims_carry_generation = true};
    clear_claims(group);
    static const char *const names[MOST_TOPICS] = {"t0", "t1", "t2"};
    for (int topic = 0; topic < MOST_TOPICS; topic++)
        group->extents[topic] = (TopicExtent){.first = topic * IDS_PER_TOPIC, .name = names[topic]};
}

static void subscribe(TestGroup *group, int member, unsigned topic_bits)
{
    TopicSet *set = &group->subscriptions[member].topics;
    *set = (TopicSet){0, group->topics[member]};
    for (int topic = 0; topic < MOST_TOPICS; topic++)
        if (topic_bits >> topic & 1)
            group->topics[member][set->count++] = topic;
}

static GPtrArray *run(const TestGroup *group, Assignor assignor)
{
    static const char *const ids[MOST_MEMBERS] = {"a", "b", "c", "d", "e", "f", "g", "h"};
    AssignMember members[MOST_MEMBERS];
    for (int member = 0; member < group->member_count; member++)
        members[member] = (AssignMember){ids[member], NULL, &group->subscriptions[member]};
    return assign(assignor, &(AssignInput){&group->behaviour.assignor, members, group->member_count,
                                           group->extents, MOST_TOPICS, &members[0].subscription->topics});
}

/* "1:0,1" claims partitions 0 and 1 from generation 1; "-" is a new member; "3/" before either subscribes to
 * the topics of those bits. Partition 12 is number 2 of topic 1. */
static void add_member(TestGroup *group, const char *text)
{
    const int member = group->member_count++;
    const bool has_topics = text[1] == '/';
    subscribe(group, member, has_topics ? (unsigned)(text[0] - '0') : 1);
    text += has_topics ? 2 : 0;
    if (text[0] == '-')
        return;
    PartitionList *claim = partition_list_new(IDS_PER_TOPIC);
    for (char *rest = (char *)text + 1; rest[0] != '\0' && rest[1] != '\0';)
        claim->ids[claim->count++] = (int)strtol(rest + 1, &rest, 10);
    set_claim(group, member, claim, text[0] - '0');
}

static char *format_result(const GPtrArray *shares)
{
    GString *text = g_string_new(shares != NULL ? "" : "throws");
    for (guint member = 0; shares != NULL && member < shares->len; member++) {
        const PartitionList *share = shares->pdata[member];
        g_string_append(text, member > 0 ? " [" : "[");
        for (int i = 0; i < share->count; i++)
            g_string_append_printf(text, "%s%d", i > 0 ? "," : "", share->ids[i]);
        g_string_append_c(text, ']');
    }
    return g_string_free(text, FALSE);
}

static const struct {
    Assignor assignor;
    const char *release;
    const char *partitions; /* a digit for each topic */
    const char *members;
    const char *result;
} VECTORS[] = {
    /* From Kafka's own assignor classes, with the member ids a, b and c. */
    {ASSIGNOR_STICKY, "2.2.2", "1", "1:0 2:0", "[0] [0]"},
    {ASSIGNOR_STICKY, "2.3.0", "1", "1:0 2:0", "[] [0]"},
    {ASSIGNOR_STICKY, "2.2.2", "3", "1:0 2:0,1,2", "[0,0] [1,2]"},
    {ASSIGNOR_STICKY, "2.2.2", "3", "2:0,1,2 1:0", "[0,2] [0,1]"},
    {ASSIGNOR_STICKY, "2.2.2", "4", "1:0,1 2:2,3,0,1", "[0,1,2] [3,0,1]"},
    {ASSIGNOR_STICKY, "2.8.0", "2", "2:0 2:0 2:1", "[0] [0] [1]"},
    {ASSIGNOR_COOPERATIVE_STICKY, "2.5.0", "1", "1:0 2:0", "[] [0]"},
    {ASSIGNOR_COOPERATIVE_STICKY, "2.8.1", "1", "1:0 2:0", "[] [0]"},
    {ASSIGNOR_COOPERATIVE_STICKY, "2.8.0", "4", "1:0,1 2:0,1,2,3", "[0,1] [0,1]"},
    {ASSIGNOR_COOPERATIVE_STICKY, "2.8.2", "4", "1:0,1 2:2 2:", "[0] [2,3] [1]"},
    {ASSIGNOR_COOPERATIVE_STICKY, "3.4.0", "4", "1:0,1 2:2 2:", "[0] [2,3] [1]"},
    {ASSIGNOR_COOPERATIVE_STICKY, "3.4.1", "4", "1:0,1 2:2 2:", "[0,1] [2] [3]"},
    {ASSIGNOR_COOPERATIVE_STICKY, "3.8.0", "4", "1:0,1 2:2 2:", "[0,1] [2] [3]"},
    {ASSIGNOR_COOPERATIVE_STICKY, "3.8.0", "6", "1:0,1,2 1:3,4,5 -", "[0,1] [3,4] []"},
    /* 2.8.1's assignor gives what 2.8.2's does, and the leader's check then throws (KAFKA-13406). */
    {ASSIGNOR_COOPERATIVE_STICKY, "2.8.1", "4", "1:0,1 2:2 2:", "throws"},
    /* Claims of one generation void each other, and the partition rests for a round. */
    {ASSIGNOR_COOPERATIVE_STICKY, "3.8.0", "2", "2:0 2:0,1", "[] [1]"},
    /* librdkafka's own gives up the lowest partitions; in 1.6 it deals all anew. */
    {ASSIGNOR_COOPERATIVE_STICKY, "librdkafka-1.7", "9", "1:0,2,4,6,8 1:1,3,5,7 -", "[4,6,8] [3,5,7] []"},
    {ASSIGNOR_COOPERATIVE_STICKY, "librdkafka-1.6", "9", "1:0,2,4,6,8 1:1,3,5,7 -", "[0,6] [1,7] []"},
    /* kafka-go gives the surplus to the last member, and begins each topic again at the first. */
    {ASSIGNOR_RANGE, "kafka-go-0.4.51", "5", "- -", "[0,1] [2,3,4]"},
    {ASSIGNOR_ROUND_ROBIN, "kafka-go-0.4.51", "111", "7/- 7/- 7/-", "[0,10,20] [] []"},
    /* Under KafkaJS nobody reads a topic that the leader lacks, nor what goes to a member that lacks it. */
    {ASSIGNOR_OVER_LEADERS_TOPICS, "kafkajs-2.2.4", "44", "1/- 2/-", "[0,2] []"},
    /* franz-go balances through a chain: the first member gives to the second, and that one to the third. */
    {ASSIGNOR_STICKY, "franz-go-1.22.4", "21", "1/1:0,1 3/1:10 2/-", "[1] [0] [10]"},
    {ASSIGNOR_STICKY, "aiokafka-0.15.0", "21", "1/1:0,1 3/1:10 2/-", "[0,1] [10] []"},
    /* The examples in the assignors' documentation. */
    {ASSIGNOR_RANGE, "3.9", "33", "3/- 3/-", "[0,1,10,11] [2,12]"},
    {ASSIGNOR_ROUND_ROBIN, "3.9", "33", "3/- 3/-", "[0,2,11] [1,10,12]"},
    {ASSIGNOR_ROUND_ROBIN, "3.9", "123", "1/- 3/- 7/-", "[0] [10] [11,20,21,22]"},
    {ASSIGNOR_STICKY, "3.9", "123", "1/- 3/- 7/-", "[0] [10,11] [20,21,22]"},
};

static void test_vectors(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(VECTORS); i++) {
        TestGroup group;
        set_up(&group, VECTORS[i].release);
        for (size_t topic = 0; topic < strlen(VECTORS[i].partitions); topic++)
            group.extents[topic].count = VECTORS[i].partitions[topic] - '0';
        g_auto(GStrv) members = g_strsplit(VECTORS[i].members, " ", -1);
        for (char **member = members; *member != NULL; member++)
            add_member(&group, *member);
        g_autoptr(GPtrArray) shares = run(&group, VECTORS[i].assignor);
        g_autofree char *result = format_result(shares);
        g_assert_cmpstr(result, ==, VECTORS[i].result);
        clear_claims(&group);
    }
}

/* Every subscribed partition has one owner that subscribes to it; under Sticky none could move to a list
 * that is two shorter. */
static void check_complete(const TestGroup *group, const GPtrArray *shares, bool balanced)
{
    int owners[MOST_TOPICS * IDS_PER_TOPIC] = {0};
    for (int member = 0; member < group->member_count; member++) {
        const PartitionList *share = shares->pdata[member];
        for (int i = 0; i < share->count; i++) {
            const int topic = share->ids[i] / IDS_PER_TOPIC;
            owners[share->ids[i]]++;
            g_assert_true(topic_set_has(&group->subscriptions[member].topics, topic));
            for (int other = 0; balanced && other < group->member_count; other++)
                if (topic_set_has(&group->subscriptions[other].topics, topic))
                    g_assert_cmpint(share->count, <=, partition_list_count(shares->pdata[other]) + 1);
        }
    }
    for (int member = 0; member < group->member_count; member++) {
        const TopicSet *topics = &group->subscriptions[member].topics;
        for (int i = 0; i < topics->count; i++)
            for (int n = 0; n < group->extents[topics->topics[i]].count; n++)
                g_assert_cmpint(owners[topics->topics[i] * IDS_PER_TOPIC + n], ==, 1);
    }
}

static GPtrArray *run_and_remember(TestGroup *group, Assignor assignor, int generation)
{
    GPtrArray *shares = run(group, assignor);
    g_assert_nonnull(shares);
    for (int member = 0; member < MOST_MEMBERS; member++)
        set_claim(group, member,
                  member < group->member_count ? partition_list_ref(shares->pdata[member]) : NULL,
                  generation);
    return shares;
}

static const char *draw_leader(RandomStream *stream, Assignor assignor, uint64_t seed)
{
    static const char *const releases[] = {"2.4.1", "2.8.0", "3.4.0", "3.9"};
    static const char *const libraries[] = {"sarama-1.62.0", "franz-go-1.22.4", "kafka-python-3.0.13",
                                            "librdkafka-2.15.0"};
    if (assignor == ASSIGNOR_STICKY && seed % 5 == 0)
        return "2.2.2";
    const bool is_library = assignor >= ASSIGNOR_STICKY && seed % 3 == 0;
    return (is_library ? libraries : releases)[random_next_bits(stream) % G_N_ELEMENTS(releases)];
}

static void test_random_groups_are_complete_balanced_and_sticky(void)
{
    for (uint64_t seed = 0; seed < 1500; seed++) {
        RandomStream stream = {.key = random_bits(1, seed)};
        const Assignor assignor = (Assignor)(seed % (ASSIGNOR_COOPERATIVE_STICKY + 1));
        const bool equal = random_next_bits(&stream) % 2 == 0;
        TestGroup group;
        set_up(&group, draw_leader(&stream, assignor, seed));
        for (int topic = 0; topic < MOST_TOPICS; topic++)
            group.extents[topic].count = 1 + (int)(random_next_bits(&stream) % IDS_PER_TOPIC);
        for (int member = 0; member < MOST_MEMBERS; member++)
            subscribe(&group, member, equal ? 7 : 1 + (unsigned)(random_next_bits(&stream) % 7));
        for (int generation = 1; generation < 20; generation += 4) {
            group.member_count = 1 + (int)(random_next_bits(&stream) % MOST_MEMBERS);
            for (int round = 0; assignor == ASSIGNOR_COOPERATIVE_STICKY && round < 2; round++)
                g_ptr_array_unref(run_and_remember(&group, assignor, generation + round));
            g_autoptr(GPtrArray) shares = run_and_remember(&group, assignor, generation + 2);
            check_complete(&group, shares, assignor >= ASSIGNOR_STICKY);
            if (assignor == ASSIGNOR_STICKY && group.behaviour.assignor.spends_user_data && !equal)
                continue; /* it forgets some members' claims */
            g_autoptr(GPtrArray) again = run(&group, assignor);
            for (int member = 0; member < group.member_count; member++) {
                g_autoptr(PartitionList) before = partition_list_as_set(shares->pdata[member]);
                g_autoptr(PartitionList) after = partition_list_as_set(again->pdata[member]);
                g_assert_true(partition_list_equal(before, after));
            }
        }
        clear_claims(&group);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/assign/vectors", test_vectors);
    g_test_add_func("/assign/random", test_random_groups_are_complete_balanced_and_sticky);
    return g_test_run();
}
