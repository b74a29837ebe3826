package primes

import "testing"

var kept int

func BenchmarkCount(b *testing.B) {
	for i := 0; i < b.N; i++ {
		kept = Count(1000)
	}
}
