public class Primes {
    static int countPrimes(int limit) {
        int count = 0;
        for (int number = 2; number < limit; number++) {
            int divisor = 2;
            while (divisor * divisor <= number && number % divisor != 0) divisor++;
            if (divisor * divisor > number) count++;
        }
        return count;
    }

    public static void main(String[] arguments) {
        int limit = Integer.parseInt(arguments[0]);
        int count = countPrimes(limit);
        System.out.println(count);
    }
}
