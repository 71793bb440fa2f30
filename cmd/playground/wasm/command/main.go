// Command command draws the playground's Problem view, and its Data view once there
// is a file to read. It holds the whole of optmath, with the fonts of its pictures.
package main

import (
	"context"
	"log"
	"os"
	"strings"

	"github.com/optmath/optmath/internal/cli"
	"github.com/optmath/optmath/internal/playground"
	"github.com/optmath/optmath/internal/safefile"
)

func run(ctx context.Context, args []string, files map[string][]byte) (stdout, stderr string, code int) {
	var out, errs strings.Builder
	code = cli.Run(ctx, args, strings.NewReader(""), cli.Output{Stdout: &out, Stderr: &errs}, safefile.Memory(files))
	return out.String(), errs.String(), code
}

func main() {
	data := playground.Data(playground.Line, playground.Curve, playground.Logistic, playground.SVM)
	engine := playground.NewEngine(playground.Problem(run), playground.WithFiles(data))
	if err := engine.Serve(context.Background(), os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}
