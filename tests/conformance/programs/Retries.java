/** A scenario's `retry`, for the loops in which the application itself counts attempts and waits. */
final class Retries {
    private final Part part;

    Retries(Part part) {
        this.part = part;
    }

    boolean pauses() {
        return part.is("wait", "pause");
    }

    /** Whether no attempt follows this failed one. It throws if the application is then to stop. */
    boolean endWith(long attempt) {
        boolean last = attempt >= part.number("attempts");
        if (last && part.is("exhausted", "stop")) {
            throw new IllegalStateException("a record has had its last attempt");
        }
        return last;
    }

    /** In microseconds. */
    long backOffAfter(long attempt) {
        double multiplier = part.has("multiplier") ? Double.parseDouble(part.text("multiplier")) : 1;
        double grown = part.number("backoff") * Math.pow(multiplier, attempt - 1);
        return Math.round(Math.min(grown, part.number("max_backoff")) * 1000);
    }
}
