import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Does what the coordinator of a KIP-848 group does: describes the group, and calls the assignor. */
final class Coordinator {
    private static final String GROUP = "org.apache.kafka.coordinator.group.";
    private static final Map<String, String> CLASSES =
        Map.of("server-range", "RangeAssignor", "server-uniform", "UniformAssignor");
    private static final int IDS = RealAssignors.IDS_PER_TOPIC;

    private Coordinator() {}

    /** An instance of one of Kafka's interfaces, with a function of the arguments for each method. */
    private static Object implement(String name, Map<String, Function<Object[], Object>> methods)
        throws ClassNotFoundException {
        Class<?> type = Class.forName(GROUP + "api.assignor." + name);
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (self, method, given) -> {
            if (!methods.containsKey(method.getName()))
                throw new NoSuchMethodError(method.getName());
            return methods.get(method.getName()).apply(given);
        });
    }

    private static Object subscription(RealAssignors.Member member, List<Object> topicIds)
        throws ClassNotFoundException {
        Set<Object> subscribed = new HashSet<>();
        member.topics().forEach(topic -> subscribed.add(topicIds.get(topic)));
        return implement("MemberSubscription", Map.of(
            "subscribedTopicIds", given -> subscribed,
            "instanceId", given -> Optional.ofNullable(member.instanceId())));
    }

    private static Object target(List<Integer> ids, List<Object> topicIds)
        throws ReflectiveOperationException {
        Map<Object, Set<Integer>> partitions = new HashMap<>();
        for (int id : ids)
            partitions.computeIfAbsent(topicIds.get(id / IDS), topic -> new HashSet<>()).add(id % IDS);
        return RealAssignors.create(GROUP + "modern.Assignment", partitions);
    }

    private static Object group(List<RealAssignors.Member> members, List<Object> topicIds)
        throws ReflectiveOperationException {
        Map<String, Object> subscriptions = new HashMap<>();
        Map<String, Object> targets = new HashMap<>();
        Set<Integer> held = new HashSet<>();
        for (RealAssignors.Member member : members) {
            List<Integer> ids = member.claims() == null ? List.of() : member.claims();
            subscriptions.put(member.id(), subscription(member, topicIds));
            targets.put(member.id(), target(ids, topicIds));
            held.addAll(ids);
        }
        boolean equal = members.stream().map(RealAssignors.Member::topics).distinct().count() == 1;
        Object type = RealAssignors.call(
            Class.forName(GROUP + "api.assignor.SubscriptionType"), "valueOf",
            equal ? "HOMOGENEOUS" : "HETEROGENEOUS");
        return implement("GroupSpec", Map.of(
            "memberIds", given -> subscriptions.keySet(),
            "subscriptionType", given -> type,
            "memberSubscription", given -> subscriptions.get(given[0]),
            "memberAssignment", given -> targets.get(given[0]),
            "isPartitionAssigned",
            given -> held.contains(topicIds.indexOf(given[0]) * IDS + (int) given[1])));
    }

    static List<List<Integer>> assign(String name, List<RealAssignors.Topic> topics,
        List<RealAssignors.Member> members) throws ReflectiveOperationException {
        // Real topic ids are random. These sort and hash in the order of the topics' names.
        List<Object> topicIds = new ArrayList<>();
        for (long topic = 0; topic < topics.size(); topic++)
            topicIds.add(RealAssignors.create("org.apache.kafka.common.Uuid", 0L, topic + 2));
        Object describer = implement("SubscribedTopicDescriber",
            Map.of("numPartitions", given -> topics.get(topicIds.indexOf(given[0])).partitions()));
        Object assignor = RealAssignors.create(GROUP + "assignor." + CLASSES.get(name));
        Object result = RealAssignors.assignOrNull(assignor, group(members, topicIds), describer);
        if (result == null)
            return null;
        Map<?, ?> assignments = (Map<?, ?>) RealAssignors.call(result, "members");
        List<List<Integer>> shares = new ArrayList<>();
        for (RealAssignors.Member member : members) {
            List<Integer> share = new ArrayList<>();
            Map<?, ?> partitions = (Map<?, ?>) RealAssignors.call(assignments.get(member.id()), "partitions");
            partitions.forEach((topicId, numbers) -> {
                for (Object number : (Set<?>) numbers)
                    share.add(topicIds.indexOf(topicId) * IDS + (Integer) number);
            });
            shares.add(share);
        }
        return shares;
    }
}
