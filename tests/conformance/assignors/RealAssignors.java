import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;

/**
 * Runs the assignors of the Kafka jars on the class path: a case on each line of standard input, its result
 * on a line of standard output. cases.py describes both. The results come after an empty line. Kafka is
 * reached by reflection, because its interfaces differ between releases.
 */
public final class RealAssignors {
    static final int IDS_PER_TOPIC = 1000;
    private static final long PATIENCE_NS = 3_000_000_000L;
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static final PrintWriter OUTPUT = new PrintWriter(System.out, false, StandardCharsets.UTF_8);
    private static final Map<Class<?>, Method[]> METHODS = new HashMap<>();

    record Topic(String name, int partitions) {}

    /** `claims` is null for a member that has never had an assignment. */
    record Member(String id, String instanceId, List<Integer> topics, int generation, int dataGeneration,
        List<Integer> claims) {}

    private RealAssignors() {}

    private static List<Integer> numbers(String text) {
        if (text.equals("-"))
            return null;
        return text.isEmpty() ? List.of() : Arrays.stream(text.split(",")).map(Integer::valueOf).toList();
    }

    private static List<List<Integer>> play(String[] words) throws ReflectiveOperationException {
        List<Topic> topics = new ArrayList<>();
        for (String topic : words[2].split(","))
            topics.add(new Topic(topic.split("=")[0], Integer.parseInt(topic.split("=")[1])));
        List<Member> members = new ArrayList<>();
        for (String member : Arrays.asList(words).subList(3, words.length)) {
            String[] fields = member.split("/", -1);
            members.add(new Member(fields[0], fields[1].equals("-") ? null : fields[1], numbers(fields[2]),
                Integer.parseInt(fields[3]), Integer.parseInt(fields[4]), numbers(fields[5])));
        }
        return words[0].startsWith("server-") ? Coordinator.assign(words[0], topics, members)
                                              : Leader.assign(words[0], topics, members);
    }

    /** Calls the public method of that name that takes these arguments. */
    static Object call(Object target, String name, Object... arguments) throws ReflectiveOperationException {
        Class<?> type = target instanceof Class<?> named ? named : target.getClass();
        for (Method method : METHODS.computeIfAbsent(type, Class::getMethods))
            if (method.getName().equals(name) && accepts(method.getParameterTypes(), arguments))
                return method.invoke(target, arguments);
        throw new NoSuchMethodException(type.getName() + "." + name);
    }

    static Object create(String className, Object... arguments) throws ReflectiveOperationException {
        for (var constructor : Class.forName(className).getConstructors())
            if (accepts(constructor.getParameterTypes(), arguments))
                return constructor.newInstance(arguments);
        throw new NoSuchMethodException("new " + className);
    }

    private static boolean accepts(Class<?>[] types, Object[] arguments) {
        boolean fits = types.length == arguments.length;
        for (int i = 0; fits && i < types.length; i++)
            fits = types[i].isPrimitive() || arguments[i] == null || types[i].isInstance(arguments[i]);
        return fits;
    }

    /** Calls `assign`. Returns null if it throws; a failure anywhere else ends the program. */
    static Object assignOrNull(Object assignor, Object... arguments) throws ReflectiveOperationException {
        try {
            return call(assignor, "assign", arguments);
        } catch (InvocationTargetException thrown) {
            if (thrown.getCause() instanceof RuntimeException)
                return null;
            throw thrown;
        }
    }

    private static String format(List<List<Integer>> shares) {
        if (shares == null)
            return "throws";
        return shares.stream()
            .map(share -> share.toString().replace(" ", ""))
            .collect(Collectors.joining(" "));
    }

    /** Some releases can loop for ever. This ends the program when a case has taken far too much CPU time. */
    @SuppressWarnings("deprecation") // getId's successor needs Java 19
    private static void watch(Thread worker, AtomicLong caseBegan) {
        new Timer(true).schedule(new TimerTask() {
            @Override
            public void run() {
                if (THREADS.getThreadCpuTime(worker.getId()) - caseBegan.get() > PATIENCE_NS) {
                    OUTPUT.println("hangs");
                    OUTPUT.flush();
                    Runtime.getRuntime().halt(0);
                }
            }
        }, 0, 100);
    }

    public static void main(String[] arguments) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        AtomicLong caseBegan = new AtomicLong(Long.MAX_VALUE);
        watch(Thread.currentThread(), caseBegan);
        List<String> batch = new ArrayList<>();
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            if (!line.isEmpty()) {
                batch.add(line);
                continue;
            }
            for (String next : batch) {
                caseBegan.set(THREADS.getCurrentThreadCpuTime());
                OUTPUT.println(format(play(next.split(" "))));
            }
            OUTPUT.flush();
            batch.clear();
            caseBegan.set(Long.MAX_VALUE);
        }
    }
}
