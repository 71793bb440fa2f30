// Command data draws the playground's Data view for lines and classifiers.
package main

import (
	"context"
	"log"
	"os"

	"github.com/optmath/optmath/internal/playground"
)

func main() {
	engine := playground.NewEngine(playground.Data(playground.Line, playground.Logistic, playground.SVM))
	if err := engine.Serve(context.Background(), os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}
