// function TURNS: each function burns a multiple of TURNS, and so does the code around it.
package main

import (
	"os"
	"runtime"
	"strconv"
	"sync"
	"time"
)

var turns, sink int

//go:noinline
func burn() {
	sum := 0
	for i := turns; i > 0; i-- {
		sum ^= i
	}
	sink = sum
}

//go:noinline
func plain() { burn() }

// Its stack has to grow and move many times.
//
//go:noinline
func deep(depth int) byte {
	var room [512]byte
	if depth == 0 {
		burn()
		return 1
	}
	room[depth%512] = deep(depth - 1)
	if depth == 2000 {
		burn()
	}
	return room[sink&511]
}

// Other goroutines use its thread while it sleeps.
//
//go:noinline
func sleeping() {
	for i := 0; i < 3; i++ {
		time.Sleep(time.Millisecond)
		burn()
	}
}

//go:noinline
func panicking() {
	burn()
	panic("up")
}

//go:noinline
func exiting() {
	burn()
	runtime.Goexit()
}

type cart struct{}

//go:noinline
func (*cart) add() { burn() }

//go:noinline
func generic[T any]() { burn() }

func together(functions ...func()) {
	var group sync.WaitGroup
	for _, function := range functions {
		group.Add(1)
		go func(function func()) {
			defer group.Done()
			defer func() { _ = recover() }()
			function()
		}(function)
	}
	group.Wait()
}

func recovering() {
	defer func() { _ = recover() }()
	panicking()
}

func main() {
	turns, _ = strconv.Atoi(os.Args[1])
	plain()
	deep(2000)
	together(sleeping, burn, sleeping, burn, burn)
	recovering()
	together(exiting)
	together(burn)
	new(cart).add()
	generic[int]()
	generic[string]()
	burn()
}
