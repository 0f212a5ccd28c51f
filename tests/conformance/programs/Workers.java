import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** The worker pool of docs/scenarios.md. */
final class Workers {
    /** One partition, for as long as this member holds it. */
    private static final class Progress {
        private final TreeSet<Long> unfinished = new TreeSet<>();
        private long polled;
        private boolean moved;
    }

    private final class Task implements Runnable {
        private final ConsumerRecord<String, String> record;
        private final Progress progress;

        Task(ConsumerRecord<String, String> record, Progress progress) {
            this.record = record;
            this.progress = progress;
        }

        @Override
        public void run() {
            process.accept(record);
            synchronized (Workers.this) {
                progress.unfinished.remove(record.offset());
                progress.moved = true;
            }
        }
    }

    private final Map<TopicPartition, Progress> held = new HashMap<>();
    private final Consumer<ConsumerRecord<String, String>> process;
    private final ThreadPoolExecutor pool;
    private final long limit;
    private boolean full;

    Workers(int size, long limit, Consumer<ConsumerRecord<String, String>> process) {
        this.pool = new ThreadPoolExecutor(size, size, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>());
        this.limit = limit;
        this.process = process;
    }

    synchronized void submit(Iterable<ConsumerRecord<String, String>> batch) {
        for (ConsumerRecord<String, String> record : batch) {
            TopicPartition partition = new TopicPartition(record.topic(), record.partition());
            Progress progress = held.computeIfAbsent(partition, absent -> new Progress());
            progress.unfinished.add(record.offset());
            progress.polled = record.offset() + 1;
            pool.execute(new Task(record, progress));
        }
    }

    void applyBackPressure(KafkaConsumer<String, String> consumer) {
        int queued = pool.getQueue().size();
        full = full ? queued > limit / 2 : queued >= limit;
        if (full) {
            consumer.pause(consumer.assignment());
        } else if (!consumer.paused().isEmpty()) {
            consumer.resume(consumer.paused());
        }
    }

    /** For each partition of which a record has ended since the last call, its first unfinished offset. */
    synchronized Map<TopicPartition, OffsetAndMetadata> newlyFinished() {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        held.forEach((partition, progress) -> {
            if (progress.moved) {
                long next = progress.unfinished.isEmpty() ? progress.polled : progress.unfinished.first();
                offsets.put(partition, new OffsetAndMetadata(next));
            }
            progress.moved = false;
        });
        return offsets;
    }

    synchronized void giveUp(Collection<TopicPartition> partitions, boolean dropQueued) {
        for (TopicPartition partition : partitions) {
            Progress progress = held.remove(partition);
            if (dropQueued) {
                pool.getQueue().removeIf(task -> ((Task) task).progress == progress);
            }
        }
    }

    void drain() throws InterruptedException {
        pool.shutdown();
        pool.awaitTermination(1, TimeUnit.DAYS);
    }
}
