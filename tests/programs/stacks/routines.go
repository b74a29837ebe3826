// Goroutines that block, grow their stacks, panic and are preempted. Each call of work is under a known caller.
package main

import (
	"runtime"
	"sync"
)

var sink int

//go:noinline
func work() {
	for i := 0; i < 100; i++ {
		sink += i
	}
}

//go:noinline
func send(channel chan int) {
	channel <- 1
	work()
}

//go:noinline
func producer(channel chan int) {
	for i := 0; i < 50; i++ {
		send(channel)
	}
	close(channel)
}

//go:noinline
func consumer(channel chan int) {
	for range channel {
		work()
	}
}

//go:noinline
func grow(depth int) {
	if depth > 0 {
		grow(depth - 1)
	}
	work()
}

//go:noinline
func recovers() {
	defer func() { _ = recover() }()
	panic("expected")
}

//go:noinline
func spin() {
	for i := 0; i < 2000000; i++ {
		sink += i
	}
	work()
}

//go:noinline
func hog() {
	spin()
	recovers()
	work()
}

func main() {
	channel := make(chan int)
	var group sync.WaitGroup
	for _, task := range []func(){func() { producer(channel) }, func() { consumer(channel) }, func() { grow(999) }, hog} {
		group.Add(1)
		go func(task func()) {
			task()
			group.Done()
		}(task)
	}
	runtime.GC()
	group.Wait()
}
