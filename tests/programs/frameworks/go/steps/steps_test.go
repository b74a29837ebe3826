package steps

import (
	"fmt"
	"os"
	"testing"
)

var sink int
var kept []byte

//go:noinline
func work(rounds int) {
	sum := 0
	for i := 0; i < rounds; i++ {
		sum += i
	}
	sink = sum
}

func TestIsLeftOut(t *testing.T) {
	t.Fatal("ordinary tests do not run")
}

func plantedRounds(b *testing.B) int {
	rounds := 1000
	if text, err := os.ReadFile("rounds"); err == nil {
		fmt.Sscan(string(text), &rounds)
	}
	if rounds == 0 {
		b.Skip("there is nothing to do")
	}
	return rounds
}

func BenchmarkPlanted(b *testing.B) {
	rounds := plantedRounds(b)
	b.ResetTimer()
	for i := 0; i < b.N; i++ {
		work(rounds)
	}
}

func BenchmarkSized(b *testing.B) {
	for _, rounds := range []int{500, 5000} {
		b.Run(fmt.Sprintf("a+b (%d)/n-%d", rounds, rounds), func(b *testing.B) {
			work(1000000)
			b.ResetTimer()
			for i := 0; i < b.N; i++ {
				work(rounds)
			}
		})
	}
}

func BenchmarkPaused(b *testing.B) {
	for i := 0; i < b.N; i++ {
		b.StopTimer()
		work(50000)
		b.StartTimer()
		work(100000)
	}
}

func BenchmarkOftenPaused(b *testing.B) {
	rounds := plantedRounds(b)
	b.ResetTimer()
	for i := 0; i < b.N; i++ {
		b.StopTimer()
		work(5000)
		b.StartTimer()
		work(rounds)
	}
}

func BenchmarkDelegated(b *testing.B) {
	fmt.Print("no newline follows")
	done := make(chan bool)
	for i := 0; i < b.N; i++ {
		go func() { work(100000); done <- true }()
		<-done
	}
}

func BenchmarkGarbage(b *testing.B) {
	for i := 0; i < b.N; i++ {
		kept = make([]byte, 256)
	}
}

func BenchmarkTroubled(b *testing.B) {
	if os.Getenv("TROUBLE") == "" {
		b.Skip("there is no trouble")
	}
	b.Run("fails", func(b *testing.B) { b.Fatal("the answer is wrong") })
	b.Run("panics", func(b *testing.B) { panic("out of its depth") })
	b.Run("survives", func(b *testing.B) {
		for i := 0; i < b.N; i++ {
			work(100)
		}
	})
}
