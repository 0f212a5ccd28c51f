import org.springframework.kafka.listener.CommonContainerStoppingErrorHandler;
import org.springframework.kafka.listener.ConsumerRecordRecoverer;
import org.springframework.kafka.listener.ContainerPausingBackOffHandler;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.ListenerContainerPauseService;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.support.ExponentialBackOffWithMaxRetries;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.util.backoff.BackOff;
import org.springframework.util.backoff.ExponentialBackOff;
import org.springframework.util.backoff.FixedBackOff;

/** A scenario's `retry`, as the DefaultErrorHandler that an application would declare. */
final class ErrorHandlers {
    /** A class of its own, because 2.8 lacks the classes that it names. */
    private static final class Pausing {
        static DefaultErrorHandler of(ConsumerRecordRecoverer recoverer, BackOff backOff) {
            ThreadPoolTaskScheduler scheduler = new ThreadPoolTaskScheduler();
            scheduler.initialize();
            var pauser = new ContainerPausingBackOffHandler(new ListenerContainerPauseService(null, scheduler));
            return new DefaultErrorHandler(recoverer, backOff, pauser);
        }
    }

    private ErrorHandlers() {}

    static DefaultErrorHandler of(Part part, MessageListenerContainer container) {
        ConsumerRecordRecoverer recoverer = (record, error) -> {
            if (part.is("exhausted", "stop")) {
                Clock.report("fatal", "exhausted");
                new CommonContainerStoppingErrorHandler().handleOtherException(error, null, container, false);
            }
            Part.report("given_up", record);
        };
        if (part.is("wait", "inline") && !part.is("exhausted", "skip")) {
            return new DefaultErrorHandler(recoverer, new FixedBackOff(0, 0));
        }
        if (part.is("retry", "0") || part.is("wait", "inline")) {
            return new DefaultErrorHandler(recoverer);
        }
        return part.is("wait", "pause")
                ? Pausing.of(recoverer, backOff(part))
                : new DefaultErrorHandler(recoverer, backOff(part));
    }

    private static BackOff backOff(Part part) {
        long retries = part.number("attempts") - 1;
        // In older releases an exponential back-off that is allowed no retry makes one all the same.
        if (!part.has("multiplier") || retries == 0) {
            return new FixedBackOff(part.number("backoff"), retries);
        }
        ExponentialBackOff growing = retries < Integer.MAX_VALUE
                ? new ExponentialBackOffWithMaxRetries((int) retries)
                : new ExponentialBackOff();
        growing.setInitialInterval(part.number("backoff"));
        growing.setMultiplier(Double.parseDouble(part.text("multiplier")));
        growing.setMaxInterval(part.number("max_backoff"));
        return growing;
    }
}
