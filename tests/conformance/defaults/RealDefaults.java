import java.io.File;
import java.lang.reflect.Field;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import java.util.stream.Collectors;

/**
 * Reads lines of `RELEASE CLASSPATH`, and prints `client|broker RELEASE name=default` for each setting in the
 * ConfigDefs of that release's consumer and broker.
 */
public final class RealDefaults {
    private RealDefaults() {}

    /** Scala 2.11 puts a prefix on the name of a private field. */
    private static Object field(Class<?> type, Object owner, String name)
        throws ReflectiveOperationException {
        for (Field field : type.getDeclaredFields()) {
            if (field.getName().equals(name) || field.getName().endsWith("$$" + name)) {
                field.setAccessible(true);
                return field.get(owner);
            }
        }
        throw new NoSuchFieldException(type.getName() + "." + name);
    }

    private static String text(Object value) {
        if (value instanceof List<?> items)
            return items.stream().map(RealDefaults::text).collect(Collectors.joining(","));
        if (value instanceof Class<?> type)
            return type.getName();
        boolean isNone = value == null || value.getClass() == Object.class; // ConfigDef.NO_DEFAULT_VALUE
        return isNone ? "" : value.toString();
    }

    private static void print(String prefix, Object definition) throws ReflectiveOperationException {
        Map<?, ?> keys = (Map<?, ?>) field(definition.getClass(), definition, "configKeys");
        for (Map.Entry<?, ?> key : keys.entrySet())
            System.out.println(prefix + key.getKey() + "="
                + text(field(key.getValue().getClass(), key.getValue(), "defaultValue")));
    }

    public static void main(String[] arguments) throws Exception {
        for (Scanner input = new Scanner(System.in); input.hasNext();) {
            String release = input.next();
            List<URL> jars = new ArrayList<>();
            for (String jar : input.nextLine().strip().split(File.pathSeparator))
                jars.add(new File(jar).toURI().toURL());
            try (URLClassLoader loader = new URLClassLoader(jars.toArray(URL[] ::new))) {
                Thread.currentThread().setContextClassLoader(loader);
                Class<?> consumer = loader.loadClass("org.apache.kafka.clients.consumer.ConsumerConfig");
                print("client " + release + " ", field(consumer, null, "CONFIG"));
                Class<?> broker = loader.loadClass("kafka.server.KafkaConfig$");
                print("broker " + release + " ", field(broker, field(broker, null, "MODULE$"), "configDef"));
            }
        }
    }
}
