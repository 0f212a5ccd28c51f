import java.io.BufferedReader;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLongArray;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** What the harness asks of one Java process, whichever loop it runs: settings, orders, and records' work. */
final class Part {
    private static final BufferedReader ORDERS =
            new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));

    final Properties kafka = new Properties();
    final CountDownLatch stopOrder = new CountDownLatch(1);
    private final Properties app = new Properties();
    private final AtomicLongArray stalls;
    private final ThreadLocal<Long> overslept = ThreadLocal.withInitial(() -> 0L);
    private volatile double slowFactor = 1;
    private volatile long failingUntil;

    /** Waits until the harness has given the whole of the next part. */
    Part() {
        for (String line = nextOrder(); !line.equals("go"); line = nextOrder()) {
            String[] words = line.split(" ", 3);
            (words[0].equals("app") ? app : kafka).put(words[1], words[2]);
        }
        stalls = new AtomicLongArray((int) number("threads"));
    }

    /** The process ends with the harness. */
    private static String nextOrder() {
        String line;
        try {
            line = ORDERS.readLine();
        } catch (IOException error) {
            line = null;
        }
        if (line == null) {
            Runtime.getRuntime().halt(1);
        }
        return line;
    }

    /** A rehearsal takes no orders, since the next lines are those of the real part. */
    void takeOrders() {
        Thread listener = new Thread(this::obey);
        listener.setDaemon(true);
        listener.start();
    }

    private void obey() {
        while (true) {
            String[] words = nextOrder().split(" ");
            switch (words[0]) {
                case "stall" -> {
                    for (int thread = 0; thread < stalls.length(); thread++) {
                        stalls.addAndGet(thread, Long.parseLong(words[1]));
                    }
                }
                case "slow" -> slowFactor = Double.parseDouble(words[1]);
                case "fail" -> failingUntil = Math.max(failingUntil, Long.parseLong(words[1]));
                default -> stopOrder.countDown();
            }
        }
    }

    boolean has(String key) {
        return app.containsKey(key);
    }

    boolean is(String key, String value) {
        return value.equals(app.getProperty(key));
    }

    String text(String key) {
        return app.getProperty(key);
    }

    long number(String key) {
        return Long.parseLong(text(key));
    }

    boolean isStopping() {
        return stopOrder.getCount() == 0;
    }

    void payBatchCost() {
        Clock.work(Math.round(number("batch_cost") * slowFactor));
    }

    /** Each record makes up for what the one before it overslept. */
    private void workOn(ConsumerRecord<String, String> record) {
        long work = Long.parseLong(record.value().split(" ")[(int) number("work_column")]);
        long length = Math.round(work * slowFactor) + stalls.getAndSet(Clock.thread(), 0);
        overslept.set(Clock.work(length - overslept.get()));
    }

    /** One call of the application's code with all these records. Says whether it succeeded. */
    boolean attemptAll(List<ConsumerRecord<String, String>> records) {
        payBatchCost();
        records.forEach(this::workOn);
        return endAttempt(records);
    }

    boolean attempt(ConsumerRecord<String, String> record) {
        workOn(record);
        return endAttempt(List.of(record));
    }

    /** A rehearsal stops itself after its number of records. */
    private boolean endAttempt(List<ConsumerRecord<String, String>> records) {
        boolean fails = Clock.now() < failingUntil;
        for (ConsumerRecord<String, String> record : records) {
            fails |= isPoison(record);
        }
        if (fails) {
            report("failed", records.get(0));
            return false;
        }
        records.forEach(record -> report("processed", record));
        if (has("records") && records.get(records.size() - 1).offset() + 1 >= number("records")) {
            stopOrder.countDown();
        }
        return true;
    }

    /** Counts one attempt. All processes share the count, which is the length of a file. */
    private boolean isPoison(ConsumerRecord<String, String> record) {
        String key = "poison-" + record.topic() + "-" + record.partition() + "-" + record.offset();
        if (!has(key)) {
            return false;
        }
        try (FileOutputStream attempts = new FileOutputStream(key + "-" + kafka.get("group.id"), true)) {
            attempts.write('.');
            return attempts.getChannel().size() <= number(key);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    static void report(String event, ConsumerRecord<?, ?> record) {
        Clock.report(event, record.topic(), record.partition(), record.offset());
    }

    static void reportCommit(Throwable error) {
        if (error != null) {
            Clock.report("commit_failed", error.getClass().getSimpleName());
        }
    }

    static void callback(String event, Collection<TopicPartition> partitions, long cost) {
        if (!partitions.isEmpty()) {
            Clock.report(event, partitions.toArray());
            Clock.work(cost);
        }
    }
}
