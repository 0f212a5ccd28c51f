import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;

/** Administers one cluster and produces its records: an order a line, each answered by a line. */
public final class Operator {
    private final Admin admin;
    private final KafkaProducer<String, String> producer;

    private Operator(String servers) {
        Properties config = new Properties();
        config.put("bootstrap.servers", servers);
        config.put("reconnect.backoff.max.ms", "100");
        config.put("retry.backoff.max.ms", "100");
        admin = Admin.create(config);
        config.put("linger.ms", "0");
        config.put("delivery.timeout.ms", "3600000");
        producer = new KafkaProducer<>(config, new StringSerializer(), new StringSerializer());
    }

    public static void main(String[] arguments) throws Exception {
        Operator operator = new Operator(arguments[0]);
        BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = orders.readLine(); line != null; line = orders.readLine()) {
            System.out.println(operator.obey(line.split(" ")));
        }
        Runtime.getRuntime().halt(0);
    }

    private String obey(String[] words) throws Exception {
        switch (words[0]) {
            case "create" -> create(words[1], replicas(words[2]));
            case "grow" -> {
                NewPartitions more = NewPartitions.increaseTo(Integer.parseInt(words[2]), replicas(words[3]));
                admin.createPartitions(Map.of(words[1], more)).all().get();
            }
            case "rewind" -> rewind(words[1], words[2], Integer.parseInt(words[3]));
            case "elect" -> admin.electLeaders(ElectionType.PREFERRED, null).partitions().get();
            case "leader" -> {
                var topic = admin.describeTopics(List.of(words[1])).allTopicNames().get().get(words[1]);
                var leader = topic.partitions().get(Integer.parseInt(words[2])).leader();
                return String.valueOf(leader == null ? -1 : leader.id());
            }
            case "write" -> {
                produce(Files.readAllLines(Path.of(words[1])), 0);
                producer.flush();
            }
            case "play" -> {
                List<String> records = Files.readAllLines(Path.of(words[1]));
                new Thread(() -> produce(records, Long.parseLong(words[2]))).start();
            }
            case "watch" -> new Thread(() -> watch(words[1], Long.parseLong(words[2]))).start();
            default -> throw new IllegalArgumentException(words[0]);
        }
        return "done";
    }

    /** "0,1;1,0": the replicas of each partition. */
    private static List<List<Integer>> replicas(String text) {
        List<List<Integer>> lists = new ArrayList<>();
        for (String list : text.split(";")) {
            lists.add(Arrays.stream(list.split(",")).map(Integer::valueOf).toList());
        }
        return lists;
    }

    private void create(String topic, List<List<Integer>> replicas) throws Exception {
        Map<Integer, List<Integer>> placement = new HashMap<>();
        replicas.forEach(list -> placement.put(placement.size(), list));
        admin.createTopics(List.of(new NewTopic(topic, placement))).all().get();
        producer.partitionsFor(topic);
    }

    private void rewind(String group, String topic, int partitions) throws Exception {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        for (int partition = 0; partition < partitions; partition++) {
            offsets.put(new TopicPartition(topic, partition), new OffsetAndMetadata(0));
        }
        admin.alterConsumerGroupOffsets(group, offsets).all().get();
    }

    private static void sleepUntil(long due) {
        while (Clock.now() < due) {
            LockSupport.parkNanos((due - Clock.now()) * 1000);
        }
    }

    /** Each second from `zero` on, the sum of the group's committed offsets goes to standard error. */
    private void watch(String group, long zero) {
        for (long second = 0; ; second++) {
            sleepUntil(zero + second * 1_000_000);
            String row = "committed " + group + " " + second + " ";
            admin.listConsumerGroupOffsets(group, new ListConsumerGroupOffsetsOptions().timeoutMs(500))
                    .partitionsToOffsetAndMetadata()
                    .thenApply(offsets -> offsets.values().stream().mapToLong(OffsetAndMetadata::offset).sum())
                    .whenComplete((sum, error) -> System.err.print(error == null ? row + sum + "\n" : ""));
        }
    }

    /** Each line is "DUE TOPIC PARTITION VALUE". How late each was written goes to standard error. */
    private void produce(List<String> records, long zero) {
        for (String line : records) {
            String[] words = line.split(" ", 4);
            long due = zero + Long.parseLong(words[0]);
            sleepUntil(due);
            producer.send(new ProducerRecord<>(words[1], Integer.valueOf(words[2]), null, words[3]),
                    (written, error) -> {
                        String outcome = error == null ? "written " : "unwritten ";
                        System.err.print(outcome + due + " " + (Clock.now() - due) + "\n");
                    });
        }
    }
}
