package main

import (
	"fmt"
	"os"
	"strconv"

	"example.org/primes"
)

func main() {
	limit, _ := strconv.Atoi(os.Args[1])
	count := primes.Count(limit)
	fmt.Println(count)
}
