import { bench } from "vitest";
import { countPrimes } from "./primes.js";

bench("count", () => {
    if (countPrimes(1000) !== 168) throw new Error("the count is wrong");
});
