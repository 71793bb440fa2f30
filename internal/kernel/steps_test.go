package kernel

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
)

// everyStep pairs each step, with and without its optional vectors, with its twin.
var everyStep = []struct {
	name string
	step anyStep
	used []int // of the stepVectors
	twin func(v stepVectors)
}{
	{"plain", PlainStep{0.1, 0.2}, []int{0, 1}, func(v stepVectors) { plainStepGo(v[0], v[1], 0.1, 0.2) }},
	{"momentum", MomentumStep{0.1, 0.9, 0.3, 0.4, 0.5}, []int{0, 1, 2}, func(v stepVectors) {
		momentumStepGo(v[0], v[1], v[2], 0.1, 0.9, 0.3, 0.4, 0.5)
	}},
	{"rms", RMSStep{0.1, 0.9, 0.2, 0.3, 0.4, 0.5}, []int{0, 1, 2}, rmsTwin},
	{"centred rms", RMSStep{0.1, 0.9, 0.2, 0.3, 0.4, 0.5}, []int{0, 1, 2, 3}, rmsTwin},
	{"rms with momentum", RMSStep{0.1, 0.9, 0.2, 0.3, 0.4, 0.5}, []int{0, 1, 2, 4}, rmsTwin},
	{"delta", DeltaStep{0.1, 0.9, 0.2, 0.3, 0.4}, []int{0, 1, 2, 3}, func(v stepVectors) {
		deltaStepGo(v[0], v[1], v[2], v[3], 0.1, 0.9, 0.2, 0.3, 0.4)
	}},
	{"adam", AdamStep{0.1, 0.95, 0.9, 0.8, 0.2, 0.3, 0.4}, []int{0, 1, 2, 3}, adamTwin},
	{"amsgrad", AdamStep{0.1, 0.95, 0.9, 0.8, 0.2, 0.3, 0.4}, []int{0, 1, 2, 3, 4}, adamTwin},
}

func rmsTwin(v stepVectors) { rmsStepGo(v[0], v[1], v[2], v[3], v[4], 0.1, 0.9, 0.2, 0.3, 0.4, 0.5) }

func adamTwin(v stepVectors) {
	adamStepGo(v[0], v[1], v[2], v[3], v[4], 0.1, 0.95, 0.9, 0.8, 0.2, 0.3, 0.4)
}

// drawStepVectors returns two equal sets. The rule's own vectors are positive,
// since some hold squares.
func drawStepVectors(used []int, draw func() []float64) (a, b stepVectors) {
	for _, k := range used {
		a[k] = draw()
		if k > 1 {
			mulGo(a[k], a[k], a[k])
		}
		b[k] = slices.Clone(a[k])
	}
	return a, b
}

func TestStepsAgreeWithTheirTwins(t *testing.T) {
	atEveryLength(t, func(t *testing.T, draw func() []float64) {
		for _, c := range everyStep {
			got, want := drawStepVectors(c.used, draw)
			c.step.applyTo(got)
			c.twin(want)
			for k := range got {
				requireClose(t, c.name, got[k], want[k])
			}
		}
	})
}

func TestStepsTakeSquareRootsToRoundingAtEverySize(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	squares := []float64{0, math.SmallestNonzeroFloat64, math.MaxFloat64, math.Inf(1)}
	for range 20000 {
		squares = append(squares, math.Ldexp(1+rng.Float64(), rng.IntN(2098)-1074))
	}
	onEveryPath(t, func(t *testing.T) {
		x, ones := make([]float64, len(squares)), slices.Repeat([]float64{1}, len(squares))
		RMSStep{Keep: 1, Rate: -1}.Apply(x, ones, slices.Clone(squares), nil, nil)
		for i, square := range squares {
			if want := 1 / math.Sqrt(square); x[i] != want && !(math.Abs(x[i]/want-1) <= 0x3p-52) {
				t.Fatalf("1/√%g is %g, want %g", square, x[i], want)
			}
		}
	})
}

func TestStepsDoNotDependOnTheThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	rng := rand.New(rand.NewPCG(1, 2))
	for _, c := range everyStep {
		alone, shared := drawStepVectors(c.used, func() []float64 { return randomVector(rng, 2*stepPiece+3) })
		runtime.GOMAXPROCS(1)
		c.step.applyTo(alone)
		runtime.GOMAXPROCS(3)
		c.step.applyTo(shared)
		if !slices.EqualFunc(alone[:], shared[:], slices.Equal) {
			t.Errorf("%s differs between one thread and three", c.name)
		}
	}
}

func TestPrefetchTakesAnySliceAndChangesNothing(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		x := slices.Repeat([]float64{1}, 1000)
		for _, part := range [][]float64{nil, x[:0], x[3:50], x} {
			Prefetch(part)
		}
		if Sum(x) != 1000 {
			t.Error("the entries changed")
		}
	})
}
