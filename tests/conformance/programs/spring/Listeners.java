import java.util.List;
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
        finish(part.attempt(record), manual);
    }

    private void onBatch(List<ConsumerRecord<String, String>> records, Acknowledgment manual) {
        finish(part.attemptAll(records), manual);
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
