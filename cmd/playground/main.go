// Command playground builds optmath's web page, and serves it on this computer alone.
// With -o DIR, it writes the page as static files for any web server.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/optmath/optmath/internal/safefile"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("playground: ")
	folder := flag.String("o", "", "write the page to this `folder`, and do not serve it")
	port := flag.Uint("port", 8080, "the `port` on 127.0.0.1, or 0 for any that is free")
	if flag.Parse(); flag.NArg() > 0 {
		log.Fatalf("unexpected %q: to write the page to a folder, use -o", flag.Arg(0))
	}
	if err := run(*folder, *port); err != nil {
		log.Fatal(err)
	}
}

func run(folder string, port uint) error {
	fmt.Println("Building the page. The first time, this takes a minute.")
	page, err := build()
	if err != nil {
		return err
	}
	if folder != "" {
		return page.write(folder)
	}
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return fmt.Errorf("%w: choose another with -port", err)
	}
	fmt.Printf("Open http://%s/ in a browser. Ctrl-C stops the server.\n", listener.Addr())
	return (&http.Server{Handler: page, ReadHeaderTimeout: time.Minute}).Serve(listener)
}

// site holds each file of the page by its name.
type site map[string][]byte

func (s site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimPrefix(r.URL.Path, "/")
	if name == "" {
		name = index
	}
	content, found := s[name]
	if !found {
		http.NotFound(w, r)
		return
	}
	if filepath.Ext(name) == ".js" { // the registry of Windows may say text/plain, which no browser runs as a module
		w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
	}
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}

const index = "index.html"

// write renews an earlier playground, but replaces no file of another site.
func (s site) write(folder string) error {
	names := slices.Sorted(maps.Keys(s))
	old, _ := os.ReadFile(filepath.Join(folder, index))
	if !bytes.Contains(old, []byte(`<meta name="generator" content="optmath playground">`)) {
		for _, name := range names {
			if _, err := os.Lstat(filepath.Join(folder, name)); err == nil {
				return fmt.Errorf("%s has a file %s that is not the playground's: choose another folder", folder, name)
			}
		}
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	for _, name := range append([]string{index}, names...) { // the index first, so that an interrupted run can be repeated
		err := safefile.WriteTo(safefile.Disk{}, filepath.Join(folder, name), func(w io.Writer) error {
			_, err := w.Write(s[name])
			return err
		})
		if err != nil {
			return err
		}
	}
	fmt.Printf("Wrote %d files to %s. Put them on a web server.\n", len(names), folder)
	return nil
}
