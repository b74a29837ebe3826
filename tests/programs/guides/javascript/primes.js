/** @param {number} limit */
export function countPrimes(limit) {
    let count = 0;
    for (let number = 2; number < limit; number++) {
        let divisor = 2;
        while (divisor * divisor <= number && number % divisor) divisor++;
        if (divisor * divisor > number) count++;
    }
    return count;
}
