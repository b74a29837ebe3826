// Goroutines that keep the collector busy.
package main

import "fmt"

func main() {
	sizes := make(chan int)
	for worker := 0; worker < 4; worker++ {
		go func() {
			kept := map[string][]byte{}
			for i := 0; i < 60000; i++ {
				kept[fmt.Sprint(i%9000)] = make([]byte, 200)
			}
			sizes <- len(kept)
		}()
	}
	fmt.Println(<-sizes + <-sizes + <-sizes + <-sizes)
}
