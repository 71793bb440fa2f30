// Command functions draws the playground's Descent and Constraints views, and the
// Problem view until the command has loaded. The page's worker runs it as WebAssembly,
// and stands in for its standard streams.
package main

import (
	"context"
	"log"
	"os"
	"time"

	"github.com/optmath/optmath/internal/playground"
)

// sketchTime is short because the command waits for it, and then solves the problem again.
const sketchTime = 2 * time.Second

func main() {
	engine := playground.NewEngine(playground.Descent(), playground.Constraints(), playground.Sketch(sketchTime))
	if err := engine.Serve(context.Background(), os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}
