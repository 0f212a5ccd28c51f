import java.util.List;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.springframework.kafka.listener.AcknowledgingMessageListener;
import org.springframework.kafka.listener.BatchAcknowledgingMessageListener;
import org.springframework.kafka.support.Acknowledgment;

/** The application's code, as a record listener or a batch listener. Each acknowledges as its last act. */
final class Listeners {
    private final Part part;

    Listeners(Part part) {
        this.part = part;
    }

    Object chosen() {
        AcknowledgingMessageListener<String, String> single = this::onRecord;
        BatchAcknowledgingMessageListener<String, String> batch = this::onBatch;
        return part.is("type", "batch") ? batch : single;
    }

    private void onRecord(ConsumerRecord<String, String> record, Acknowledgment manual) {
        finish(call(() -> part.attempt(record), List.of(record)), manual);
    }

    private void onBatch(List<ConsumerRecord<String, String>> records, Acknowledgment manual) {
        finish(call(() -> part.attemptAll(records), records), manual);
    }

    /** Says whether the listener returns without an exception. It may have retries of its own. */
    private boolean call(BooleanSupplier attempt, List<ConsumerRecord<String, String>> records) {
        if (!part.is("wait", "inline")) {
            return attempt.getAsBoolean();
        }
        for (long failed = 1; !attempt.getAsBoolean(); failed++) {
            if (failed >= part.number("attempts")) {
                boolean skips = part.is("exhausted", "skip");
                if (skips) {
                    records.forEach(record -> Part.report("given_up", record));
                }
                return skips;
            }
            Clock.work(new Retries(part).backOffAfter(failed));
        }
        return true;
    }

    private static void finish(boolean succeeded, Acknowledgment manual) {
        if (!succeeded) {
            throw new IllegalStateException("the scenario makes this attempt fail");
        }
        if (manual != null) {
            manual.acknowledge();
        }
    }
}
