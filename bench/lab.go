package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
)

// lab is what a row may use: the options, a scratch folder and the peers.
type lab struct {
	data, interpreter      string
	rounds                 int
	verbose, pureGo, alone bool

	scratch string
	server  *pythonServer
}

// dataFile returns the path of a public data set, such as "libsvm/a9a.gz".
func (l *lab) dataFile(name string) (string, error) {
	path := filepath.Join(l.data, name)
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("%s is %w; see -data", name, errAbsent)
	}
	return path, nil
}

// scratchFile returns a path that lasts until the end of the run.
func (l *lab) scratchFile(name string) string { return filepath.Join(l.scratch, name) }

// optmath returns the path of the command, built on first use.
func (l *lab) optmath() (string, error) {
	path := l.scratchFile("optmath")
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	if output, err := exec.Command("go", "build", "-C", "..", "-o", path, "./cmd/optmath").CombinedOutput(); err != nil {
		return "", fmt.Errorf("building optmath: %w: %s", err, output)
	}
	return path, nil
}

// normals returns n standard normal numbers, the same for the same seed.
func normals(seed uint64, n int) []float64 {
	rng := rand.New(rand.NewPCG(seed, 0))
	v := make([]float64, n)
	for i := range v {
		v[i] = rng.NormFloat64()
	}
	return v
}
