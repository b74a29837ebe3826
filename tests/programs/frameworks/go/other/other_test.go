package other

import "testing"

var sink int

//go:noinline
func work(rounds int) {
	sum := 0
	for i := 0; i < rounds; i++ {
		sum += i
	}
	sink = sum
}

func BenchmarkTiny(b *testing.B) {
	for i := 0; i < b.N; i++ {
		work(1)
	}
}
