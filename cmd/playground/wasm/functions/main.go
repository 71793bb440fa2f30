// Command functions draws the playground's Descent and Constraints views. The page's
// worker runs it as WebAssembly, and stands in for its standard streams.
package main

import (
	"context"
	"log"
	"os"

	"github.com/optmath/optmath/internal/playground"
)

func main() {
	engine := playground.NewEngine(playground.Descent(), playground.Constraints())
	if err := engine.Serve(context.Background(), os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}
