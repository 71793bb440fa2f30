// Package browser_test drives the playground in Chromium, which must be on the PATH or
// be named by $CHROMIUM. It is a module of its own, so that the other tests need only Go.
package browser_test

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
)

var (
	// built holds the two commands, and the page in its folder "course".
	built    string
	chromium context.Context
)

func TestMain(m *testing.M) {
	if err := run(m); err != nil {
		log.Fatal(err)
	}
}

func run(m *testing.M) (err error) {
	if built, err = os.MkdirTemp("", "browser"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(built) }()
	for _, line := range [][]string{
		{"go", "build", "-o", built, "./cmd/optmath", "./cmd/playground"},
		{filepath.Join(built, "playground"), "-o", filepath.Join(built, "course")},
	} {
		cmd := exec.Command(line[0], line[1:]...)
		cmd.Dir = ".."
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%v: %w\n%s", line, err, out)
		}
	}

	path, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	if err != nil {
		return err
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("hide-scrollbars", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0)) // as root, Chromium does not start with its sandbox
	allocator, free := chromedp.NewExecAllocator(context.Background(), options...)
	defer free()
	var quit context.CancelFunc
	chromium, quit = chromedp.NewContext(allocator)
	defer quit()
	if err := chromedp.Do(chromium); err != nil {
		return err
	}
	m.Run()
	return nil
}
