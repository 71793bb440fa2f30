package cone

import (
	"context"
	"testing"

	"github.com/optmath/optmath/internal/kernel"
)

func TestSearchSeesOnlyTheCone(t *testing.T) {
	quadrant := Cone{N: 2, Normals: [][]float64{{-1, 0}, {0, -1}}}
	for name, test := range map[string]struct {
		cone     Cone
		h        []float64
		descends bool
	}{
		"indefinite on the plane":              {Cone{N: 2}, []float64{1, 2, 2, 1}, true},
		"the same is positive on the quadrant": {quadrant, []float64{1, 2, 2, 1}, false},
		"negative inside the quadrant":         {quadrant, []float64{1, -2, -2, 1}, true},
		"negative on an edge alone":            {quadrant, []float64{-0.1, 20, 20, 1}, true},
		"a single point":                       {Cone{N: 2, Normals: append([][]float64{{1, 1}}, quadrant.Normals...)}, []float64{-1, 0, 0, -1}, false},
	} {
		h := kernel.Matrix{Rows: 2, Cols: 2, Stride: 2, Data: test.h}
		test.cone.Context = t.Context()
		d, complete := test.cone.Search(h)
		if (d != nil) != test.descends || !complete {
			t.Errorf("%s: direction %v, complete %t", name, d, complete)
		}
		for _, normal := range test.cone.Normals {
			if d != nil && (kernel.Dot(normal, d) > 1e-12 || curvature(h, d) >= 0) {
				t.Errorf("%s: %v is no descent within the cone", name, d)
			}
		}
	}
}

func TestALargeSearchFindsDescentAndCanBeStopped(t *testing.T) {
	const n = 301
	h := kernel.NewMatrix(n, n)
	for j := range n {
		h.Row(j)[j] = 1
	}
	h.Row(7)[8], h.Row(8)[7] = 1.01, 1.01
	if d, _ := (Cone{N: n, Context: t.Context()}).Search(h); d == nil || curvature(h, d) >= 0 {
		t.Error("found no descent")
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if d, complete := (Cone{N: n, Context: ended}).Search(h); d != nil || complete {
		t.Errorf("a stopped search gave %v, complete %t", d, complete)
	}
}
