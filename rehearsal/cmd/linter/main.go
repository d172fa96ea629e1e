// Command linter prints the path of golangci-lint, which it first fetches or builds if need be.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/gkegpu/gkegpu/rehearsal/tools"
)

func main() {
	path, err := tools.Linter(context.Background(), os.Stderr)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(path)
}
