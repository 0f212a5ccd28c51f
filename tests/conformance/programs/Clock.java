import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.locks.LockSupport;

/** Wall time in microseconds, which all processes of a run share, and the events that it stamps. */
final class Clock {
    private static final long SLICE = 20_000;
    private static final long FROZEN = 250_000;
    private static final ThreadLocal<Integer> THREAD = new ThreadLocal<>();

    private Clock() {}

    static long now() {
        return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    }

    /** Says which of a container's consumers the calling thread is. */
    static void setThread(int number) {
        THREAD.set(number);
    }

    static int thread() {
        return THREAD.get() == null ? 0 : THREAD.get();
    }

    static void report(String event, Object... words) {
        StringBuilder line = new StringBuilder().append(now()).append(' ').append(event);
        if (THREAD.get() != null) {
            line.append('/').append(THREAD.get());
        }
        for (Object word : words) {
            line.append(' ').append(word);
        }
        System.out.print(line.append('\n'));
    }

    /** Sleeps in slices, so that time under SIGSTOP is not work. Returns how long it overslept. */
    static long work(long length) {
        long left = length;
        while (left > 0) {
            long slice = Math.min(left, SLICE);
            long before = now();
            LockSupport.parkNanos(slice * 1000);
            long slept = now() - before;
            left -= slept < FROZEN ? slept : slice;
        }
        return -left;
    }
}
