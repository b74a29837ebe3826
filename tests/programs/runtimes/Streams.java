import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/** The compilers, the collector and the common pool of threads. */
public class Streams {
    public static void main(String[] arguments) {
        Map<Integer, String> names = new HashMap<>();
        for (int i = 0; i < 200000; i++)
            names.put(i % 5000, "k" + i);
        System.out.println(names.size() + IntStream.range(0, 100000).parallel().sum());
    }
}
