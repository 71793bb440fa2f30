package optmath_test

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func TestSolversImportNoPlottingCommandLineOrCgo(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", "{{.ImportPath}} {{.Deps}}", "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	output := regexp.MustCompile(`optmath/(cmd|examples|internal/(allocs|chart|cli|process|report|seeded))`)
	unwanted := regexp.MustCompile(`gonum.org/v1/plot|cobra|pflag|progressbar|x/image|runtime/cgo|\btesting\b`)
	for line := range strings.Lines(string(out)) {
		name, imports, _ := strings.Cut(line, " ")
		if found := unwanted.FindString(imports); found != "" && !output.MatchString(name) {
			t.Errorf("%s imports %s", name, found)
		}
	}
}
