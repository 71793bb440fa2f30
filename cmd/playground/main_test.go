package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestWritingRenewsAPlaygroundButReplacesNoOtherSite(t *testing.T) {
	own, err := web.ReadFile("web/" + index)
	if err != nil {
		t.Fatal(err)
	}
	folder := filepath.Join(t.TempDir(), "new")
	for _, version := range []string{"first", "second"} {
		err := site{index: own, "app.js": []byte(version)}.write(folder)
		if got, _ := os.ReadFile(filepath.Join(folder, "app.js")); err != nil || string(got) != version {
			t.Fatalf("the %s writing left %q: %v", version, got, err)
		}
	}
	if err := os.WriteFile(filepath.Join(folder, index), []byte("my course"), 0o600); err != nil {
		t.Fatal(err)
	}
	err = site{index: own}.write(folder)
	if got, _ := os.ReadFile(filepath.Join(folder, index)); err == nil || string(got) != "my course" {
		t.Errorf("a teacher's own page became %.20q: %v", got, err)
	}
}
