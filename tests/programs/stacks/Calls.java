package shop;

/** Calls that are first interpreted, then compiled and inlined, and one that ends in an exception. */
public class Calls {
    static int spin(int times) {
        int total = 0;
        for (int number = 0; number < times; number++) {
            total = (total * 31 + number) % 65521;
        }
        return total;
    }

    static int weigh(int item) {
        return spin(item) + 1;
    }

    static void fail(int depth) {
        if (depth > 0) {
            fail(depth - 1);
        }
        throw new IllegalStateException();
    }

    public static void main(String[] arguments) {
        int total = 0;
        try {
            fail(10);
        } catch (IllegalStateException expected) {
            total += spin(300);
        }
        for (int round = 0; round < 20000; round++) {
            total += weigh(100);
        }
        System.exit(total == 0 ? 1 : 0);
    }
}
