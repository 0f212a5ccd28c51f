import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.connect.connector.policy.AllConnectorClientConfigOverridePolicy;
import org.apache.kafka.connect.runtime.Herder;
import org.apache.kafka.connect.runtime.Worker;
import org.apache.kafka.connect.runtime.isolation.Plugins;
import org.apache.kafka.connect.runtime.rest.entities.ConnectorInfo;
import org.apache.kafka.connect.runtime.standalone.StandaloneConfig;
import org.apache.kafka.connect.runtime.standalone.StandaloneHerder;
import org.apache.kafka.connect.storage.FileOffsetBackingStore;
import org.apache.kafka.connect.storage.StringConverter;
import org.apache.kafka.connect.util.FutureCallback;

/**
 * A real standalone worker of Kafka Connect with one sink task, and without its REST server. live/member.py
 * describes its input and output.
 */
public final class ConnectMember {
    private static final String NAME = "sink";

    private ConnectMember() {}

    public static void main(String[] arguments) throws Exception {
        Plugins plugins = new Plugins(Map.of("plugin.discovery", "service_load"));
        run(new Part(), plugins);
        Part part = new Part();
        part.takeOrders();
        run(part, plugins);
        System.exit(0);
    }

    private static StandaloneConfig workerConfig(Part part) {
        Map<String, String> config = new HashMap<>();
        part.kafka.forEach((key, value) -> {
            String name = (String) key;
            config.put(name.startsWith("offset.flush.") ? name : "consumer." + name, (String) value);
        });
        config.put("bootstrap.servers", part.kafka.getProperty("bootstrap.servers"));
        config.put("key.converter", StringConverter.class.getName());
        config.put("value.converter", StringConverter.class.getName());
        config.put("offset.storage.file.filename", "source-offsets"); // a sink writes none
        if (part.has("shutdown_timeout")) {
            config.put("task.shutdown.graceful.timeout.ms", String.valueOf(part.number("shutdown_timeout") / 1000));
        }
        return new StandaloneConfig(config);
    }

    private static void run(Part part, Plugins plugins) throws Exception {
        Sink.part = part;
        StandaloneConfig config = workerConfig(part);
        FileOffsetBackingStore offsets = new FileOffsetBackingStore(new StringConverter());
        offsets.configure(config);
        var policy = new AllConnectorClientConfigOverridePolicy();
        Worker worker = new Worker(part.kafka.getProperty("group.id"), Time.SYSTEM, plugins, config, offsets, policy);
        StandaloneHerder herder = new StandaloneHerder(worker, config.kafkaClusterId(), policy);
        herder.start();
        Map<String, String> connector = new HashMap<>(Map.of("name", NAME, "connector.class", Sink.class.getName()));
        if (part.has("pattern")) {
            connector.put("topics.regex", part.text("pattern"));
        } else {
            connector.put("topics", part.text("topics"));
        }
        FutureCallback<Herder.Created<ConnectorInfo>> created = new FutureCallback<>();
        herder.putConnectorConfig(NAME, connector, false, created);
        created.get();
        part.stopOrder.await();
        herder.stop();
        Clock.report("exited");
    }
}
