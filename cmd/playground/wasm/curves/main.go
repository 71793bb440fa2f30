// Command curves draws the playground's Data view for a typed curve.
package main

import (
	"context"
	"log"
	"os"

	"github.com/optmath/optmath/internal/playground"
)

func main() {
	engine := playground.NewEngine(playground.Data(playground.Curve))
	if err := engine.Serve(context.Background(), os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}
