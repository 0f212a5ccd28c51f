import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.event.ConsumerStartingEvent;
import org.springframework.kafka.event.ConsumerStoppedEvent;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;

/**
 * Spring's own listener container, set up as Spring Boot sets it up. It is compiled once, and runs on every
 * release from 2.8 on. live/member.py describes its input and output.
 */
public final class SpringMember implements ConsumerRebalanceListener {
    private final Part part;
    private final ConcurrentMessageListenerContainer<String, String> container;

    private SpringMember(Part part) {
        this.part = part;
        container = new ConcurrentMessageListenerContainer<>(consumerFactory(), properties());
        container.setConcurrency((int) part.number("threads"));
        container.setCommonErrorHandler(ErrorHandlers.of(part, container));
        container.setApplicationEventPublisher(SpringMember::onEvent);
        container.setupMessageListener(new Listeners(part).chosen());
    }

    public static void main(String[] arguments) throws InterruptedException {
        new SpringMember(new Part()).run();
        Part part = new Part();
        part.takeOrders();
        new SpringMember(part).run();
        System.exit(0);
    }

    /** As at an application's shutdown, the listener is not interrupted, and is waited for only so long. */
    private void run() throws InterruptedException {
        container.start();
        part.stopOrder.await();
        CountDownLatch stopped = new CountDownLatch(1);
        if (container.isRunning()) {
            container.stop(stopped::countDown);
            stopped.await(part.number("shutdown_timeout"), TimeUnit.MICROSECONDS);
        }
        Clock.report("exited");
    }

    private DefaultKafkaConsumerFactory<String, String> consumerFactory() {
        Map<String, Object> config = new HashMap<>();
        part.kafka.forEach((key, value) -> config.put((String) key, value));
        var factory = new DefaultKafkaConsumerFactory<>(config, StringDeserializer::new, StringDeserializer::new);
        factory.addPostProcessor(SpringMember::watchCommits);
        return factory;
    }

    /** The container swallows most failed commits, so they are seen on their way out of the client. */
    @SuppressWarnings("unchecked")
    private static Consumer<String, String> watchCommits(Consumer<String, String> consumer) {
        InvocationHandler watcher = (self, call, with) -> {
            try {
                return call.invoke(consumer, with);
            } catch (InvocationTargetException thrown) {
                if (call.getName().equals("commitSync") && !(thrown.getCause() instanceof WakeupException)) {
                    Part.reportCommit(thrown.getCause());
                }
                throw thrown.getCause();
            }
        };
        Class<?>[] types = {Consumer.class};
        return (Consumer<String, String>) Proxy.newProxyInstance(Consumer.class.getClassLoader(), types, watcher);
    }

    /** What the scenario does not name is left to the release's default. */
    private ContainerProperties properties() {
        ContainerProperties properties = part.has("pattern")
                ? new ContainerProperties(Pattern.compile(part.text("pattern")))
                : new ContainerProperties(part.text("topics").split(","));
        properties.setConsumerRebalanceListener(this);
        if (part.is("commit", "async")) {
            properties.setSyncCommits(false);
            properties.setCommitCallback((offsets, error) -> Part.reportCommit(error));
        }
        if (part.has("ack-mode")) {
            properties.setAckMode(ContainerProperties.AckMode.valueOf(part.text("ack-mode")));
        }
        if (part.has("ack-count")) {
            properties.setAckCount((int) part.number("ack-count"));
        }
        if (part.has("ack-time")) {
            properties.setAckTime(part.number("ack-time"));
        }
        if (part.has("poll-timeout")) {
            properties.setPollTimeout(part.number("poll-timeout"));
        }
        if (part.has("idle-between-polls")) {
            properties.setIdleBetweenPolls(part.number("idle-between-polls"));
        }
        if (part.has("immediate-stop")) {
            properties.setStopImmediate(part.is("immediate-stop", "true"));
        }
        return properties;
    }

    /** Both events come on the consumer's thread, whose name is like consumer-2-C-1 for the third. */
    private static void onEvent(Object event) {
        if (event instanceof ConsumerStartingEvent) {
            Clock.setThread(Integer.parseInt(Thread.currentThread().getName().split("-")[1]));
        } else if (event instanceof ConsumerStoppedEvent stopped) {
            // From 4.0 the other threads of a container that has stopped itself end as ABNORMAL.
            if (!Set.of("NORMAL", "ABNORMAL").contains(stopped.getReason().name())) {
                Clock.report("fatal", stopped.getReason());
            }
            Clock.report("closed");
        }
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        Part.callback("assigned", partitions, part.number("on_assigned"));
    }

    /** The container calls this for lost partitions too, after the call below. */
    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        Part.callback("revoked", partitions, part.number("on_revoked"));
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
        Part.callback("lost", partitions, 0);
    }
}
