import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.springframework.kafka.listener.AcknowledgingMessageListener;
import org.springframework.kafka.listener.BatchAcknowledgingMessageListener;
import org.springframework.kafka.support.Acknowledgment;

/** The application's code, as a record listener or a batch listener. Each acknowledges as its last act. */
final class Listeners {
    private final Part part;
    private final ThreadLocal<Long> overslept = ThreadLocal.withInitial(() -> 0L);

    Listeners(Part part) {
        this.part = part;
    }

    Object chosen() {
        AcknowledgingMessageListener<String, String> single = this::onRecord;
        BatchAcknowledgingMessageListener<String, String> batch = this::onBatch;
        return part.is("type", "batch") ? batch : single;
    }

    private void onRecord(ConsumerRecord<String, String> record, Acknowledgment manual) {
        overslept.set(Math.min(part.workOn(record, overslept.get()), Clock.SLICE));
        finish(List.of(record), part.isPoison(record), manual);
    }

    private void onBatch(List<ConsumerRecord<String, String>> records, Acknowledgment manual) {
        part.payBatchCost();
        boolean poisoned = false;
        long excess = 0;
        for (ConsumerRecord<String, String> record : records) {
            excess = part.workOn(record, excess);
            poisoned |= part.isPoison(record);
        }
        finish(records, poisoned, manual);
    }

    private void finish(List<ConsumerRecord<String, String>> records, boolean poisoned, Acknowledgment manual) {
        if (poisoned || part.isFailing()) {
            Part.report("failed", records.get(0));
            throw new IllegalStateException("the scenario makes this attempt fail");
        }
        records.forEach(record -> Part.report("processed", record));
        if (manual != null) {
            manual.acknowledge();
        }
        if (part.has("records") && records.get(records.size() - 1).offset() + 1 >= part.number("records")) {
            part.stopOrder.countDown();
        }
    }
}
