// Searches a text with regular expressions.
package main

import (
	"planted/regexp"
	"strings"
)

func main() {
	line := "write to someone.else@host.example or to nobody at all, on 2001-02-03. "
	address := regexp.MustCompile(`([a-fk-z0-9_.]+)@([a-z]+)\.example|[0-9]+-[0-9]+`)
	found := len(address.FindAllString(strings.Repeat(line, 400), -1))
	for i := 0; i < 300; i++ {
		found += len(address.FindAllString(line, -1))
	}
	println(found)
}
