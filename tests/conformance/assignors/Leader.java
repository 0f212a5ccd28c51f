import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Does what a classic group's leader does: reads each member's JoinGroup bytes, and calls the assignor. */
final class Leader {
    private static final String CONSUMER = "org.apache.kafka.clients.consumer.";
    private static final Map<String, String> CLASSES = Map.of("range", "RangeAssignor", "roundrobin",
        "RoundRobinAssignor", "sticky", "StickyAssignor", "cooperative-sticky", "CooperativeStickyAssignor");
    private static final int NO_GENERATION = -1;
    private static final int ROOM = 1 << 13;

    private Leader() {}

    private static void putString(ByteBuffer bytes, String text) {
        bytes.putShort((short) text.length()).put(text.getBytes(StandardCharsets.UTF_8));
    }

    private static void putPartitions(ByteBuffer bytes, List<RealAssignors.Topic> topics, List<Integer> ids) {
        Map<Integer, List<Integer>> byTopic = new LinkedHashMap<>();
        for (int id : ids)
            byTopic.computeIfAbsent(id / RealAssignors.IDS_PER_TOPIC, topic -> new ArrayList<>())
                .add(id % RealAssignors.IDS_PER_TOPIC);
        bytes.putInt(byTopic.size());
        byTopic.forEach((topic, numbers) -> {
            putString(bytes, topics.get(topic).name());
            bytes.putInt(numbers.size());
            numbers.forEach(bytes::putInt);
        });
    }

    /** Version 2 of ConsumerProtocolSubscription. An older leader reads the fields that it knows. */
    private static ByteBuffer joinBytes(
        String assignor, List<RealAssignors.Topic> topics, RealAssignors.Member member) {
        ByteBuffer userData = ByteBuffer.allocate(ROOM);
        if (assignor.equals("sticky") && member.claims() != null)
            putPartitions(userData, topics, member.claims());
        if (member.dataGeneration() != NO_GENERATION)
            userData.putInt(member.dataGeneration());
        userData.flip();

        ByteBuffer bytes = ByteBuffer.allocate(2 * ROOM).putShort((short) 2).putInt(member.topics().size());
        member.topics().forEach(topic -> putString(bytes, topics.get(topic).name()));
        bytes.putInt(userData.hasRemaining() ? userData.remaining() : -1).put(userData);
        boolean owns = assignor.equals("cooperative-sticky") && member.claims() != null;
        putPartitions(bytes, topics, owns ? member.claims() : List.of());
        return bytes.putInt(member.generation()).flip();
    }

    private static Object cluster(List<RealAssignors.Topic> topics) throws ReflectiveOperationException {
        Object node = RealAssignors.create("org.apache.kafka.common.Node", 0, "localhost", 0);
        Object replicas = java.lang.reflect.Array.newInstance(node.getClass(), 0);
        List<Object> partitions = new ArrayList<>();
        for (RealAssignors.Topic topic : topics)
            for (int number = 0; number < topic.partitions(); number++)
                partitions.add(RealAssignors.create(
                    "org.apache.kafka.common.PartitionInfo", topic.name(), number, node, replicas, replicas));
        String name = "org.apache.kafka.common.Cluster";
        try {
            return RealAssignors.create(name, "cluster", List.of(node), partitions, Set.of(), Set.of());
        } catch (NoSuchMethodException before0101) {
            return RealAssignors.create(name, List.of(node), partitions, Set.of());
        }
    }

    private static boolean hasPublicInterface() {
        return Leader.class.getResource("/" + CONSUMER.replace('.', '/') + "ConsumerPartitionAssignor.class")
            != null;
    }

    private static final boolean IS_FROM_2_4 = hasPublicInterface();

    static List<List<Integer>> assign(String name, List<RealAssignors.Topic> topics,
        List<RealAssignors.Member> members) throws ReflectiveOperationException {
        Class<?> protocol = Class.forName(CONSUMER + "internals.ConsumerProtocol");
        Map<String, Object> subscriptions = new HashMap<>();
        for (RealAssignors.Member member : members) {
            Object subscription =
                RealAssignors.call(protocol, "deserializeSubscription", joinBytes(name, topics, member));
            if (IS_FROM_2_4)
                RealAssignors.call(
                    subscription, "setGroupInstanceId", Optional.ofNullable(member.instanceId()));
            subscriptions.put(member.id(), subscription);
        }
        Object group = IS_FROM_2_4
            ? RealAssignors.create(CONSUMER + "ConsumerPartitionAssignor$GroupSubscription", subscriptions)
            : subscriptions;
        Object result = RealAssignors.assignOrNull(
            RealAssignors.create(CONSUMER + CLASSES.get(name)), cluster(topics), group);
        if (result == null)
            return null;
        Map<?, ?> assignments =
            (Map<?, ?>) (IS_FROM_2_4 ? RealAssignors.call(result, "groupAssignment") : result);
        List<String> names = topics.stream().map(RealAssignors.Topic::name).toList();
        List<List<Integer>> shares = new ArrayList<>();
        for (RealAssignors.Member member : members) {
            List<Integer> share = new ArrayList<>();
            for (Object partition : (List<?>) RealAssignors.call(assignments.get(member.id()), "partitions"))
                share.add(names.indexOf(RealAssignors.call(partition, "topic")) * RealAssignors.IDS_PER_TOPIC
                    + (Integer) RealAssignors.call(partition, "partition"));
            shares.add(share);
        }
        return shares;
    }
}
