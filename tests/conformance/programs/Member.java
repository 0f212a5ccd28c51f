import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetCommitCallback;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** The poll loop on the Java client, from 0.10.0 on. live/member.py describes its input and output. */
public final class Member implements ConsumerRebalanceListener, OffsetCommitCallback {
    private static final long POLL_MS = 100;
    private static final BufferedReader ORDERS =
            new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));

    private final Properties app = new Properties();
    private final Properties kafka = new Properties();
    private final AtomicLong stall = new AtomicLong();
    private volatile double slowFactor = 1;
    private volatile boolean stopping;
    private KafkaConsumer<String, String> consumer;
    private Workers workers;
    private long recordsPolled;

    private Member() throws IOException {
        for (String line = nextOrder(); !line.equals("go"); line = nextOrder()) {
            String[] words = line.split(" ", 3);
            (words[0].equals("app") ? app : kafka).put(words[1], words[2]);
        }
    }

    public static void main(String[] arguments) throws Exception {
        Member rehearsal = new Member();
        rehearsal.run(rehearsal.number("records"));
        Member member = new Member();
        Thread listener = new Thread(member::obey);
        listener.setDaemon(true);
        listener.start();
        member.run(Long.MAX_VALUE);
        System.exit(0);
    }

    private static String nextOrder() throws IOException {
        String line = ORDERS.readLine();
        if (line == null) {
            Runtime.getRuntime().halt(1);
        }
        return line;
    }

    private void obey() {
        try {
            while (true) {
                String[] words = nextOrder().split(" ");
                switch (words[0]) {
                    case "stall" -> stall.addAndGet(Long.parseLong(words[1]));
                    case "slow" -> slowFactor = Double.parseDouble(words[1]);
                    default -> stopping = true;
                }
            }
        } catch (IOException error) {
            Runtime.getRuntime().halt(1);
        }
    }

    private long number(String key) {
        return Long.parseLong(app.getProperty(key));
    }

    private boolean commits(String how) {
        return app.getProperty("commit").equals(how);
    }

    private void run(long mostRecords) throws ReflectiveOperationException, InterruptedException {
        try {
            consumer = new KafkaConsumer<>(kafka, new StringDeserializer(), new StringDeserializer());
            consumer.subscribe(List.of(app.getProperty("topics").split(",")), this);
            if (number("workers") > 0) {
                workers = new Workers((int) number("workers"), number("queue"), record -> process(record, 0));
            }
            while (!stopping && recordsPolled < mostRecords) {
                if (workers == null) {
                    workThrough(poll());
                } else {
                    workers.applyBackPressure(consumer);
                    handOver(poll());
                }
            }
        } catch (RuntimeException error) {
            error.printStackTrace();
            Clock.report("fatal " + error.getClass().getSimpleName());
        }
        if (workers != null) {
            workers.drain();
            commitFinishedWork();
        }
        if (consumer != null) {
            consumer.close();
        }
        Clock.report("closed");
    }

    /** poll(Duration) came with 2.0, and poll(long) went with 4.0. */
    @SuppressWarnings("unchecked")
    private ConsumerRecords<String, String> poll() throws ReflectiveOperationException {
        ConsumerRecords<String, String> batch;
        try {
            batch = consumer.poll(Duration.ofMillis(POLL_MS));
        } catch (NoSuchMethodError tooOld) {
            Method poll = KafkaConsumer.class.getMethod("poll", long.class);
            try {
                batch = (ConsumerRecords<String, String>) poll.invoke(consumer, POLL_MS);
            } catch (InvocationTargetException error) {
                throw (RuntimeException) error.getCause();
            }
        }
        recordsPolled += batch.count();
        if (!batch.isEmpty()) {
            Clock.work(Math.round(number("batch_cost") * slowFactor));
        }
        return batch;
    }

    /** Returns how long it overslept, which the next record of the batch makes up for. */
    private long process(ConsumerRecord<String, String> record, long overslept) {
        long work = Long.parseLong(record.value().split(" ")[(int) number("work_column")]);
        long excess = Clock.work(Math.round(work * slowFactor) + stall.getAndSet(0) - overslept);
        Clock.report("processed " + record.topic() + " " + record.partition() + " " + record.offset());
        return excess;
    }

    private void workThrough(ConsumerRecords<String, String> batch) {
        long overslept = 0;
        for (ConsumerRecord<String, String> record : batch) {
            overslept = process(record, overslept);
            if (commits("record")) {
                TopicPartition partition = new TopicPartition(record.topic(), record.partition());
                commit(Map.of(partition, new OffsetAndMetadata(record.offset() + 1)));
            }
        }
        if (!batch.isEmpty() && (commits("sync") || commits("async"))) {
            commit(null);
        }
    }

    private void handOver(ConsumerRecords<String, String> batch) {
        workers.submit(batch);
        commitFinishedWork();
    }

    private void commitFinishedWork() {
        Map<TopicPartition, OffsetAndMetadata> offsets = workers.newlyFinished();
        if (!commits("auto") && !offsets.isEmpty()) {
            commit(offsets);
        }
    }

    /** Without offsets, all that was polled. */
    private void commit(Map<TopicPartition, OffsetAndMetadata> offsets) {
        try {
            if (commits("async") && offsets == null) {
                consumer.commitAsync(this);
            } else if (commits("async")) {
                consumer.commitAsync(offsets, this);
            } else if (offsets == null) {
                consumer.commitSync();
            } else {
                consumer.commitSync(offsets);
            }
        } catch (KafkaException error) {
            onComplete(offsets, error);
        }
    }

    @Override
    public void onComplete(Map<TopicPartition, OffsetAndMetadata> offsets, Exception error) {
        if (error != null) {
            Clock.report("commit_failed " + error.getClass().getSimpleName());
        }
    }

    private void callback(String event, Collection<TopicPartition> partitions, String cost) {
        if (!partitions.isEmpty()) {
            Clock.report(event + " " + String.join(" ", partitions.stream().map(Object::toString).toList()));
            Clock.work(number(cost));
        }
    }

    private void giveUp(String event, Collection<TopicPartition> partitions) {
        if (workers != null) {
            workers.giveUp(partitions, !commits("auto"));
        }
        callback(event, partitions, "on_revoked");
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        if (workers != null) {
            workers.applyBackPressure(consumer);
        }
        callback("assigned", partitions, "on_assigned");
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        giveUp("revoked", partitions);
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
        giveUp("lost", partitions);
    }
}
