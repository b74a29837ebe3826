package primes

func Count(limit int) (count int) {
	for number := 2; number < limit; number++ {
		divisor := 2
		for divisor*divisor <= number && number%divisor != 0 {
			divisor++
		}
		if divisor*divisor > number {
			count++
		}
	}
	return count
}
