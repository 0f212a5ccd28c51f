import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.errors.RetriableException;
import org.apache.kafka.connect.sink.SinkConnector;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;

/** A connector with one task, which does the scenario's work in put and in flush. */
public final class Sink extends SinkConnector {
    /** Connect makes the task by reflection, so its part cannot be passed to it. */
    static volatile Part part;

    public static final class Writer extends SinkTask {
        private final Retries retries = new Retries(part);
        private long attempt;

        @Override
        public void put(Collection<SinkRecord> batch) {
            List<ConsumerRecord<String, String>> records = batch.stream().map(Writer::asPolled).toList();
            while (!records.isEmpty() && !part.attemptAll(records)) {
                if (retries.endWith(++attempt)) {
                    records.forEach(record -> Part.report("given_up", record));
                    break;
                }
                long backOff = retries.backOffAfter(attempt);
                if (retries.pauses()) {
                    if (backOff > 0) {
                        context.timeout(backOff / 1000);
                    }
                    throw new RetriableException("the scenario makes this attempt fail");
                }
                Clock.work(backOff);
            }
            attempt = 0;
        }

        private static ConsumerRecord<String, String> asPolled(SinkRecord record) {
            String value = (String) record.value();
            return new ConsumerRecord<>(record.topic(), record.kafkaPartition(), record.kafkaOffset(), null, value);
        }

        @Override
        public void flush(Map<TopicPartition, OffsetAndMetadata> offsets) {
            Clock.work(part.number("on_commit"));
        }

        @Override
        public void open(Collection<TopicPartition> partitions) {
            Part.callback("assigned", partitions, part.number("on_assigned"));
        }

        @Override
        public void close(Collection<TopicPartition> partitions) {
            Part.callback("revoked", partitions, part.number("on_revoked"));
        }

        @Override
        public void start(Map<String, String> config) {}

        @Override
        public void stop() {
            Clock.report("closed");
        }

        @Override
        public String version() {
            return "1";
        }
    }

    @Override
    public Class<? extends Task> taskClass() {
        return Writer.class;
    }

    @Override
    public List<Map<String, String>> taskConfigs(int most) {
        return List.of(Map.of());
    }

    @Override
    public ConfigDef config() {
        return new ConfigDef();
    }

    @Override
    public void start(Map<String, String> config) {}

    @Override
    public void stop() {}

    @Override
    public String version() {
        return "1";
    }
}
