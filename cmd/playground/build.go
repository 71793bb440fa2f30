package main

import (
	"bytes"
	"compress/gzip"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
)

//go:embed web/*.html web/*.css web/*.js web/*.svg
var web embed.FS

const programs = "github.com/optmath/optmath/cmd/playground/wasm/..."

// build compiles the page's programs, and gathers them with its other files.
func build() (site, error) {
	page := site{}
	names, _ := fs.Glob(web, "web/*") // the pattern is well formed
	for _, name := range names {
		page[path.Base(name)], _ = web.ReadFile(name) // and these exist
	}
	root, err := goTool("env", "GOROOT")
	if err != nil {
		return nil, err
	}
	// This glue has to be that of the compiler's own version.
	if page["wasm_exec.js"], err = os.ReadFile(filepath.Join(root, "lib", "wasm", "wasm_exec.js")); err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "playground")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	if _, err := goTool("build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", folder, programs); err != nil {
		return nil, fmt.Errorf("%w\nRun the playground from optmath's source folder", err)
	}
	// The page unpacks them itself, since many servers compress nothing. Some would
	// have the browser unpack a name that ends in .gz.
	for _, name := range []string{"functions", "data", "curves", "command"} {
		if page[name+".bin"], err = compressed(filepath.Join(folder, name)); err != nil {
			return nil, err
		}
	}
	return page, nil
}

func goTool(args ...string) (string, error) {
	var complaint bytes.Buffer
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "GOOS=js", "GOARCH=wasm"), &complaint
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, bytes.TrimSpace(complaint.Bytes()))
	}
	return strings.TrimSpace(string(out)), nil
}

func compressed(path string) ([]byte, error) {
	program, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err = w.Write(program)
	err = errors.Join(err, w.Close())
	return packed.Bytes(), err
}
