import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.locks.LockSupport;

/** Wall time in microseconds, which all processes of a run share. */
final class Clock {
    private static final long SLICE = 20_000;
    private static final long FROZEN = 250_000;

    private Clock() {}

    static long now() {
        return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    }

    static void report(String event) {
        System.out.print(now() + " " + event + "\n");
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
