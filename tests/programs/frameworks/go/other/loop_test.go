//go:build go1.24

package other

import "testing"

func BenchmarkLoop(b *testing.B) {
	work(1000000)
	for b.Loop() {
		work(1000)
	}
	work(1000000)
}
