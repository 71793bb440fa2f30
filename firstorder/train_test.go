package firstorder_test

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/optmath/optmath"
	fo "github.com/optmath/optmath/firstorder"
	"github.com/optmath/optmath/internal/allocs"
)

// distanceTo is the mean of ½‖x − c‖² over the centres, least at their mean.
func distanceTo(centres ...float64) fo.Loss {
	return fo.Loss{Samples: len(centres), Batch: func(grad, x []float64, batch []int) (loss float64) {
		clear(grad)
		for _, i := range batch {
			for j := range x {
				grad[j] += (x[j] - centres[i]) / float64(len(batch))
				loss += (x[j] - centres[i]) * (x[j] - centres[i]) / 2
			}
		}
		return loss / float64(len(batch))
	}}
}

var sevenCentres = []float64{1, 2, 3, 5, 8, 13, 38} // their mean is 10

// ruleFunc is a user's rule with nothing but Step.
type ruleFunc func(x, grad []float64)

func (r ruleFunc) Step(x, grad []float64) { r(x, grad) }

// visits returns the batches that reach the rule.
func visits(t rapid.TB, samples int, options fo.Options) (batches [][]int) {
	var latest []int
	loss := fo.Loss{Samples: samples, Batch: func(_, _ []float64, batch []int) float64 {
		latest = slices.Clone(batch)
		return 0
	}}
	options.Rule = ruleFunc(func(_, _ []float64) { batches = append(batches, latest) })
	if _, err := fo.Train(context.Background(), loss, []float64{0}, &options); err != nil {
		t.Fatal(err)
	}
	return batches
}

func TestEachEpochVisitsEverySampleOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		samples := rapid.IntRange(1, 40).Draw(t, "samples")
		options := fo.Options{Epochs: 3, BatchSize: rapid.IntRange(0, 50).Draw(t, "size"), Seed: rapid.Uint64().Draw(t, "seed")}
		batches := visits(t, samples, options)
		if len(batches) != options.Steps(samples) {
			t.Fatalf("took %d steps, but promised %d", len(batches), options.Steps(samples))
		}
		for epoch := range slices.Chunk(slices.Concat(batches...), samples) {
			if slices.Sort(epoch); len(slices.Compact(epoch)) != samples {
				t.Fatalf("an epoch visited only %v", epoch)
			}
		}
	})
}

func TestTheOrderFollowsTheSeedAndIsNewInEachEpoch(t *testing.T) {
	order := func(seed uint64) []int {
		return slices.Concat(visits(t, 30, fo.Options{Epochs: 2, BatchSize: 4, Seed: seed})...)
	}
	if a := order(1); !slices.Equal(a, order(1)) || slices.Equal(a, order(2)) || slices.Equal(a[:30], a[30:]) {
		t.Errorf("seed 1 gives %v, and seed 2 %v", a, order(2))
	}
}

func TestEveryOrderIsAboutEquallyLikely(t *testing.T) {
	counts := map[[3]int]int{}
	for order := range slices.Chunk(slices.Concat(visits(t, 3, fo.Options{Epochs: 6000, BatchSize: 1})...), 3) {
		counts[[3]int(order)]++
	}
	for order, count := range counts {
		if count < 880 || count > 1120 { // four standard deviations
			t.Errorf("%v came %d times in 6000", order, count)
		}
	}
}

func TestAShortLastBatchIsWeightedByItsSize(t *testing.T) {
	want := stat.MomentAbout(2, sevenCentres, 0, nil) / 2
	options := fo.Options{Rule: fo.NewSGD(0), Epochs: 1, BatchSize: 3}
	options.Observer = func(it optmath.Iteration) {
		if math.Abs(it.F-want) > 1e-12 || math.Abs(it.Gradient[0]+10) > 1e-13 {
			t.Errorf("got the loss %v and the gradient %v, want %v and -10", it.F, it.Gradient, want)
		}
	}
	_, err := fo.Train(t.Context(), distanceTo(sevenCentres...), []float64{0}, &options)
	must(t, err)
}

func TestSingleSamplesAtTheRateOneOverTFindTheMean(t *testing.T) {
	rule := fo.NewSGD(0.5)
	options := fo.Options{Rule: rule, Schedule: fo.InverseDecay{Rate: 1, Decay: 1}, Epochs: 3, BatchSize: 1}
	got, err := fo.Train(t.Context(), distanceTo(sevenCentres...), []float64{0}, &options)
	must(t, err)
	if math.Abs(got.X[0]-10) > 1e-13 || got.Status != optmath.Stopped || rule.Rate != 0.5 {
		t.Errorf("got %+v, and the rule was left at the rate %v", got, rule.Rate)
	}
}

func TestBatchTrainingConvergesOnlyAtItsTolerance(t *testing.T) {
	options := fo.Options{Rule: fo.NewSGD(0.5), Settings: optmath.Settings{Tolerance: 1e-3}}
	got, err := fo.Train(t.Context(), distanceTo(sevenCentres...), []float64{0}, &options)
	if err != nil || got.Status != optmath.Converged || got.Iterations != 10 { // 2⁻¹⁰ < 1e-3
		t.Errorf("got %+v, %v", got, err)
	}
	options.Epochs = 9
	if _, err := fo.Train(t.Context(), distanceTo(sevenCentres...), []float64{0}, &options); !errors.Is(err, optmath.ErrIterationLimit) {
		t.Errorf("got %v after nine epochs", err)
	}
}

func TestEarlyStoppingKeepsTheBestParameters(t *testing.T) {
	// x goes 0, 5, 7.5, 8.75, …, and the held-out samples prefer 7.
	options := fo.Options{Rule: fo.NewSGD(0.5), Patience: 3, Validation: func(x []float64) float64 { return math.Abs(x[0] - 7) }}
	got, err := fo.Train(t.Context(), distanceTo(10), []float64{0}, &options)
	must(t, err)
	if got.X[0] != 7.5 || got.Epoch != 2 || got.Iterations != 5 || got.Validation != 0.5 || got.Loss != 3.125 {
		t.Errorf("got %+v", got)
	}
}

func TestAnEarlierBestEpochIsNotCalledConverged(t *testing.T) {
	options := fo.Options{Rule: fo.NewSGD(0.5), Validation: func(x []float64) float64 { return math.Abs(x[0] - 7) }}
	options.Tolerance = 1e-3
	if got, err := fo.Train(t.Context(), distanceTo(10), []float64{0}, &options); err != nil || got.X[0] != 7.5 || got.Status != optmath.Stopped {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestTrainingClipsEachGradient(t *testing.T) {
	got, err := fo.Train(t.Context(), distanceTo(100), []float64{0}, &fo.Options{Rule: fo.NewSGD(1), Clip: 2, Epochs: 3})
	if err != nil || !floats.EqualApprox(got.X, []float64{6}, 1e-14) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestInterruptedTrainingResumesBitForBit(t *testing.T) {
	train := func(name string, stopAt int, resume *fo.State) (*fo.Trained, error) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		options := fo.Options{Rule: allRules()[name], Epochs: 6, BatchSize: 2, Seed: 5, Resume: resume, Clip: 20}
		options.Validation = func(x []float64) float64 { return math.Abs(x[0] - 1.2) }
		options.Schedule = fo.ScheduleFunc(func(step int) float64 {
			if step == stopAt {
				cancel()
			}
			return 0.03 / float64(1+step)
		})
		return fo.Train(ctx, distanceTo(sevenCentres...), wavyStart(), &options)
	}
	for name := range allRules() {
		want, err := train(name, -1, nil)
		must(t, err)
		for _, stopAt := range []int{7, 13} { // at the end of an epoch, and within one
			first, err := train(name, stopAt, nil)
			if !errors.Is(err, context.Canceled) {
				t.Fatalf("%s: got %v, want a cancellation", name, err)
			}
			if got, err := train(name, -1, savedAndLoaded(t, first.State)); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s stopped at %d: got %+v, %v, want %+v", name, stopAt, got, err, want)
			}
		}
	}
}

func TestANonFiniteGradientReachesNeitherParametersNorRule(t *testing.T) {
	loss, calls := distanceTo(sevenCentres...), 0
	poisoned := fo.Loss{Samples: loss.Samples, Batch: func(grad, x []float64, batch []int) float64 {
		value := loss.Batch(grad, x, batch)
		if calls++; calls == 15 { // after the first evaluation and one epoch
			grad[1] = math.NaN()
		}
		return value
	}}
	rule := fo.NewAdam(0.1)
	got, err := fo.Train(t.Context(), poisoned, []float64{0, 1}, &fo.Options{Rule: rule, BatchSize: 1})
	want, _ := fo.Train(t.Context(), loss, []float64{0, 1}, &fo.Options{Rule: fo.NewAdam(0.1), BatchSize: 1, Epochs: 1})
	if state := fo.Capture(rule, got.X); !errors.Is(err, optmath.ErrDiverged) || !slices.Equal(got.X, want.X) || !reflect.DeepEqual(state.Vectors, want.State.Vectors) {
		t.Errorf("got %+v, %v, want %+v", state, err, want.State)
	}
}

func TestTrainingAtTooHighARateDivergesWithFiniteParameters(t *testing.T) {
	for _, rate := range []float64{2.5, 1e200} {
		got, err := fo.Train(t.Context(), distanceTo(sevenCentres...), []float64{0}, &fo.Options{Rule: fo.NewSGD(rate), BatchSize: 2, Epochs: 5})
		if !errors.Is(err, optmath.ErrDiverged) || !(math.Abs(got.X[0]) < math.Inf(1)) {
			t.Errorf("rate %v: got %+v, %v", rate, got, err)
		}
	}
}

func TestMoreEpochsAllocateNoMore(t *testing.T) {
	allocations := func(epochs int) float64 {
		options := fo.Options{Rule: fo.NewSGD(0.1), Epochs: epochs, BatchSize: 2, Settings: optmath.Settings{Observer: func(optmath.Iteration) {}}}
		return allocs.Fewest(func() { _, _ = fo.Train(t.Context(), distanceTo(sevenCentres...), []float64{0}, &options) })
	}
	if few, many := allocations(2), allocations(200); many > few {
		t.Errorf("2 epochs allocate %v times, and 200 epochs %v times", few, many)
	}
}

func TestTrainNamesBadInput(t *testing.T) {
	plain := ruleFunc(func(_, _ []float64) {})
	for cause, options := range map[string]fo.Options{
		"(lr)":         {Rule: fo.NewSGD(-1)},
		"epochs":       {Epochs: -1},
		"batch size":   {BatchSize: -1},
		"clipping":     {Clip: -1},
		"validation":   {Patience: 1},
		"Rated":        {Rule: plain, Schedule: fo.InverseDecay{}},
		"step 3":       {Schedule: fo.ScheduleFunc(func(step int) float64 { return float64(2 - step) })},
		"exempt":       {Rule: &fo.AdamW{Exempt: []fo.Span{{To: 2}}}},
		"not from":     {Resume: fo.Capture(fo.NewAdam(lr), []float64{0})},
		"must be posi": {Schedule: fo.StepDecay{}},
	} {
		got, err := fo.Train(t.Context(), distanceTo(1, 2), []float64{0}, &options)
		if wantBadInput(t, err, cause); got != nil {
			t.Errorf("%s: got a result too", cause)
		}
	}
	_, err := fo.Train(t.Context(), distanceTo(), []float64{0}, nil)
	wantBadInput(t, err, "0 samples")
	_, err = fo.Train(t.Context(), distanceTo(math.NaN()), []float64{0}, nil)
	wantBadInput(t, err, "not finite")
}

func TestPrefetchHearsOfEachSampleBeforeItsBatch(t *testing.T) {
	for _, size := range []int{1, 5, 40} {
		var announced, visited []int
		loss := fo.Loss{
			Samples:  100,
			Full:     func(_, _ []float64) float64 { return 0 },
			Prefetch: func(sample int) { announced = append(announced, sample) },
			Batch: func(_, _ []float64, batch []int) float64 {
				if visited = append(visited, batch...); len(visited) > size+len(announced) {
					t.Errorf("%v came unannounced", batch)
				}
				return 0
			},
		}
		_, err := fo.Train(t.Context(), loss, []float64{0}, &fo.Options{Epochs: 1, BatchSize: size})
		if err != nil || !slices.Equal(announced, visited[size:]) {
			t.Errorf("announced %v, and visited %v, %v", announced, visited, err)
		}
	}
}

func TestVeryManySortedSamplesAreEachVisitedOnceAndWellMixed(t *testing.T) {
	const samples = 70_001
	var visited []float64
	loss := fo.Loss{
		Samples: samples, Prefetch: func(int) {}, Full: func(_, _ []float64) float64 { return 0 },
		Batch: func(_, _ []float64, batch []int) float64 {
			for _, sample := range batch {
				visited = append(visited, float64(sample))
			}
			return 0
		},
	}
	_, err := fo.Train(t.Context(), loss, []float64{0}, &fo.Options{Epochs: 1, BatchSize: 100})
	must(t, err)
	if likeness := stat.Correlation(visited[1:], visited[:samples-1], nil); math.Abs(likeness) > 0.05 {
		t.Errorf("successive samples have the correlation %v", likeness)
	}
	if slices.Sort(visited); len(visited) != samples || len(slices.Compact(visited)) != samples {
		t.Errorf("some of the %d samples were missed or repeated", samples)
	}
}

func TestALossThatTakesItsOwnStepsTrainsAsItsGradientsDo(t *testing.T) {
	stepping, stepped := distanceTo(sevenCentres...), 0
	stepping.Steps = func(x []float64, samples []int, rates []float64) {
		for k, i := range samples {
			x[0] -= rates[k] * (x[0] - sevenCentres[i])
			stepped++
		}
	}
	for momentum, wantStepped := range map[float64]int{0: 21, 0.5: 0} {
		train := func(loss fo.Loss) *fo.Trained {
			falling := fo.ScheduleFunc(func(step int) float64 { return 1 / float64(step+2) })
			trained, err := fo.Train(t.Context(), loss, []float64{0}, &fo.Options{Rule: &fo.SGD{Rate: 1, Momentum: momentum}, Schedule: falling, BatchSize: 1, Epochs: 3})
			if err != nil {
				t.Fatal(err)
			}
			return trained
		}
		stepped = 0
		got, want := train(stepping), train(distanceTo(sevenCentres...))
		if math.Abs(got.X[0]-want.X[0]) > 1e-13 || got.State.Steps != 21 || stepped != wantStepped {
			t.Errorf("momentum %g: x = %g, want %g; %d steps, %d of them in the loss", momentum, got.X[0], want.X[0], got.State.Steps, stepped)
		}
	}
}

func TestTheNumberOfStepsDoesNotOverflow(t *testing.T) {
	if steps := (&fo.Options{Epochs: math.MaxInt / 2, BatchSize: 1}).Steps(1000); steps < math.MaxInt/2 {
		t.Errorf("%d steps", steps)
	}
}
