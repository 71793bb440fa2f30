//go:build !js

package cli_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const projectRoot = "../.."

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// filesOf returns the project's files whose path matches.
func filesOf(t *testing.T, pattern string) (paths []string) {
	wanted := regexp.MustCompile(pattern)
	err := filepath.WalkDir(projectRoot, func(path string, _ fs.DirEntry, err error) error {
		if wanted.MatchString(filepath.ToSlash(path)) {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

func blocksOf(page, language string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```").FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// squeeze drops empty lines and evens out spaces, which only align columns.
func squeeze(text string) (squeezed string) {
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 {
			squeezed += strings.Join(words, " ") + "\n"
		}
	}
	return squeezed
}

// shown turns printed output into a pattern. A line of "..." stands for any
// lines, and "..." within a line for any text.
func shown(output string) *regexp.Regexp {
	pattern := regexp.QuoteMeta(squeeze(output))
	pattern = regexp.MustCompile(`(?m)^\\\.\\\.\\\.\n`).ReplaceAllLiteralString(pattern, `(?s:.*)`)
	return regexp.MustCompile(`\A` + strings.ReplaceAll(pattern, `\.\.\.`, `.*`) + `\z`)
}

// A page's commands run in order, in a copy of examples/data with examples/problems in it.
func TestCommandsInTheManualPrintWhatItShows(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the manual's commands are written for sh")
	}
	for _, page := range filesOf(t, `\.md$`) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			if err := os.CopyFS(folder, os.DirFS(projectRoot+"/examples/data")); err != nil {
				t.Fatal(err)
			}
			if err := os.CopyFS(filepath.Join(folder, "problems"), os.DirFS(projectRoot+"/examples/problems")); err != nil {
				t.Fatal(err)
			}
			transcript := "\n" + strings.Join(blocksOf(read(t, page), "console"), "")
			for _, exchange := range strings.Split(transcript, "\n$ ")[1:] {
				line, want, _ := strings.Cut(strings.ReplaceAll(exchange, "\\\n", ""), "\n")
				cmd := exec.Command("sh", "-c", line)
				cmd.Dir = folder
				got, err := cmd.CombinedOutput()
				if want == "" && err != nil || want != "" && !shown(want).MatchString(squeeze(string(got))) {
					t.Errorf("$ %s\nprints (%v)\n%s\nbut the page shows\n%s", line, err, got, want)
				}
			}
		})
	}
}

func TestGoCodeInTheManualComesFromAnExample(t *testing.T) {
	var examples strings.Builder
	for _, path := range filesOf(t, `_test\.go$`) {
		if source := read(t, path); strings.Contains(source, "\nfunc Example") {
			examples.WriteString(squeeze(source))
		}
	}
	for _, page := range filesOf(t, `\.md$`) {
		for _, block := range blocksOf(read(t, page), "go") {
			if !strings.Contains(examples.String(), squeeze(block)) {
				t.Errorf("%s: no Example has\n%s", page, block)
			}
		}
	}
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	for _, page := range filesOf(t, `\.md$`) {
		for _, link := range regexp.MustCompile(`\]\(([^):#]+)[)#]`).FindAllStringSubmatch(read(t, page), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}
