import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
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

    private record Failure(long offset, long attempts) {}

    private final Part part;
    private final Retries retries;
    private final Map<TopicPartition, Failure> failures = new HashMap<>();
    private KafkaConsumer<String, String> consumer;
    private Workers workers;
    private long pausedUntil;

    private Member(Part part) {
        this.part = part;
        this.retries = new Retries(part);
    }

    public static void main(String[] arguments) throws Exception {
        new Member(new Part()).run();
        Part part = new Part();
        part.takeOrders();
        new Member(part).run();
        System.exit(0);
    }

    private boolean commits(String how) {
        return part.is("commit", how);
    }

    private void run() throws ReflectiveOperationException, InterruptedException {
        try {
            consumer = new KafkaConsumer<>(part.kafka, new StringDeserializer(), new StringDeserializer());
            if (part.has("pattern")) {
                consumer.subscribe(Pattern.compile(part.text("pattern")), this);
            } else {
                consumer.subscribe(List.of(part.text("topics").split(",")), this);
            }
            if (part.number("workers") > 0) {
                workers = new Workers((int) part.number("workers"), part.number("queue"), this::process);
            }
            while (!part.isStopping()) {
                if (workers == null) {
                    pauseOrResume();
                    workThrough(poll());
                } else {
                    workers.applyBackPressure(consumer);
                    handOver(poll());
                }
            }
        } catch (RuntimeException error) {
            error.printStackTrace();
            Clock.report("fatal", error.getClass().getSimpleName());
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
        if (!batch.isEmpty()) {
            part.payBatchCost();
        }
        return batch;
    }

    /** Retries in place. Returns false if the record must wait for a later poll instead. */
    private boolean process(ConsumerRecord<String, String> record) {
        long attempt = 0;
        while (!part.attempt(record)) {
            attempt = retries.pauses() ? countFailure(record) : attempt + 1;
            if (retries.endWith(attempt)) {
                Part.report("given_up", record);
                break;
            }
            if (retries.pauses()) {
                pausedUntil = Clock.now() + retries.backOffAfter(attempt);
                return false;
            }
            Clock.work(retries.backOffAfter(attempt));
        }
        return true;
    }

    private static TopicPartition partitionOf(ConsumerRecord<String, String> record) {
        return new TopicPartition(record.topic(), record.partition());
    }

    private long countFailure(ConsumerRecord<String, String> record) {
        Failure before = failures.get(partitionOf(record));
        long attempts = before != null && before.offset() == record.offset() ? before.attempts() + 1 : 1;
        failures.put(partitionOf(record), new Failure(record.offset(), attempts));
        return attempts;
    }

    private void pauseOrResume() {
        if (Clock.now() < pausedUntil) {
            consumer.pause(consumer.assignment());
        } else if (!consumer.paused().isEmpty()) {
            consumer.resume(consumer.paused());
        }
    }

    private void workThrough(ConsumerRecords<String, String> batch) {
        Map<TopicPartition, Long> unprocessed = new HashMap<>();
        for (ConsumerRecord<String, String> record : batch) {
            if (!unprocessed.isEmpty() || !process(record)) {
                unprocessed.putIfAbsent(partitionOf(record), record.offset());
            } else if (commits("record")) {
                commit(Map.of(partitionOf(record), new OffsetAndMetadata(record.offset() + 1)));
            }
        }
        unprocessed.forEach(consumer::seek);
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
        Part.reportCommit(error);
    }

    private void giveUp(String event, Collection<TopicPartition> partitions) {
        if (workers != null) {
            workers.giveUp(partitions, !commits("auto"));
        }
        Part.callback(event, partitions, part.number("on_revoked"));
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        if (workers != null) {
            workers.applyBackPressure(consumer);
        } else {
            pauseOrResume();
        }
        Part.callback("assigned", partitions, part.number("on_assigned"));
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
