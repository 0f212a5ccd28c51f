import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Collection;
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

    private final Part part;
    private KafkaConsumer<String, String> consumer;
    private Workers workers;
    private long recordsPolled;

    private Member(Part part) {
        this.part = part;
    }

    public static void main(String[] arguments) throws Exception {
        Part rehearsal = new Part();
        new Member(rehearsal).run(rehearsal.number("records"));
        Part part = new Part();
        part.takeOrders();
        new Member(part).run(Long.MAX_VALUE);
        System.exit(0);
    }

    private boolean commits(String how) {
        return part.is("commit", how);
    }

    private void run(long mostRecords) throws ReflectiveOperationException, InterruptedException {
        try {
            consumer = new KafkaConsumer<>(part.kafka, new StringDeserializer(), new StringDeserializer());
            if (part.has("pattern")) {
                consumer.subscribe(Pattern.compile(part.text("pattern")), this);
            } else {
                consumer.subscribe(List.of(part.text("topics").split(",")), this);
            }
            if (part.number("workers") > 0) {
                workers = new Workers((int) part.number("workers"), part.number("queue"), record -> process(record, 0));
            }
            while (!part.isStopping() && recordsPolled < mostRecords) {
                if (workers == null) {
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
        recordsPolled += batch.count();
        if (!batch.isEmpty()) {
            part.payBatchCost();
        }
        return batch;
    }

    /** Returns how long it overslept, which the next record of the batch makes up for. */
    private long process(ConsumerRecord<String, String> record, long overslept) {
        long excess = overslept;
        double backOff = part.has("retry") ? part.number("backoff") : 0;
        for (long attempt = 1; ; attempt++) {
            excess = part.workOn(record, excess);
            if (!part.isPoison(record) && !part.isFailing()) {
                Part.report("processed", record);
                return excess;
            }
            Part.report("failed", record);
            if (!part.has("retry") || attempt >= part.number("attempts")) {
                break;
            }
            excess = Clock.work(Math.round(backOff * 1000) - excess);
            if (part.has("multiplier")) {
                backOff = Math.min(backOff * Double.parseDouble(part.text("multiplier")), part.number("max_backoff"));
            }
        }
        if (part.is("exhausted", "stop")) {
            throw new IllegalStateException("a record has had its last attempt");
        }
        Part.report("given_up", record);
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
