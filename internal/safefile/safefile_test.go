package safefile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFailedWriteLeavesTheOldFileAndNoLitter(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "model.json")
	write := func(text string, outcome error) error {
		return Write(path, func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return errors.Join(err, outcome)
		})
	}
	if err := write("old", nil); err != nil {
		t.Fatal(err)
	}
	if err := write(strings.Repeat("new", 1e5), io.ErrShortWrite); !errors.Is(err, io.ErrShortWrite) {
		t.Fatalf("got %v", err)
	}
	content, _ := os.ReadFile(path)
	if entries, _ := os.ReadDir(folder); string(content) != "old" || len(entries) != 1 {
		t.Fatalf("the folder has %d files, and the old one %d bytes", len(entries), len(content))
	}
}

func TestReplacingThroughALinkKeepsTheLinkAndAPrivateMode(t *testing.T) {
	target, link := filepath.Join(t.TempDir(), "target"), filepath.Join(t.TempDir(), "link")
	if err := errors.Join(os.WriteFile(target, []byte("old"), 0o600), os.Symlink(target, link)); err != nil {
		t.Skip("no links here:", err)
	}
	before, _ := os.Stat(target)
	if err := Write(link, func(w io.Writer) error { _, err := io.WriteString(w, "new"); return err }); err != nil {
		t.Fatal(err)
	}
	content, _ := os.ReadFile(target)
	if after, _ := os.Stat(target); string(content) != "new" || after.Mode() != before.Mode() {
		t.Fatalf("the target has %q with mode %v", content, after.Mode())
	}
}

func TestAReplacedFileKeepsBitsThatTheUmaskWouldClear(t *testing.T) {
	path := filepath.Join(t.TempDir(), "shared")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Chmod(path, 0o666)); err != nil {
		t.Fatal(err)
	}
	if err := Write(path, func(io.Writer) error { return nil }); err != nil {
		t.Fatal(err)
	}
	if after, _ := os.Stat(path); after.Mode() != 0o666 {
		t.Errorf("the mode is %v", after.Mode())
	}
}

func TestAReadOnlyFileIsNotReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "kept")
	if err := os.WriteFile(path, []byte("old"), 0o444); err != nil {
		t.Fatal(err)
	}
	if _, err := (Disk{}).Create(path); err == nil || !strings.Contains(err.Error(), "read-only") {
		t.Fatalf("got %v", err)
	}
}
