import { countPrimes } from "./primes.js";

const limit = Number(process.argv[2]);
const count = countPrimes(limit);
console.log(count);
