package firstorder_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/firstorder"
)

// A rule works inside a loop of your own.
func ExampleAdam() {
	x, grad := []float64{2}, []float64{0}
	adam := firstorder.NewAdam(0.1)
	for range 50 {
		grad[0] = 2 * x[0]
		adam.Step(x, grad)
	}
	fmt.Printf("f = %.3g\n", x[0]*x[0])
	// Output: f = 0.00574
}

func ExampleNAG() {
	x, ahead, grad := []float64{2}, []float64{0}, []float64{0}
	nag := firstorder.NewNAG(0.1)
	for range 2 {
		nag.LookAhead(ahead, x)
		grad[0] = 2 * ahead[0]
		nag.Step(x, grad)
	}
	fmt.Printf("x = %.3f, velocity %.3f\n", x[0], nag.Velocity()[0])
	// Output: x = 0.992, velocity 0.608
}

func ExampleDescent() {
	bowl := optmath.Function{
		Func: func(x []float64) float64 { return 0.1*x[0]*x[0] + 2*x[1]*x[1] },
		Grad: func(grad, x []float64) { grad[0], grad[1] = 0.2*x[0], 4*x[1] },
	}
	ctx := context.Background()

	var watcher firstorder.Watcher
	descent := firstorder.Descent{Rule: firstorder.NewSGD(0.6)}
	result, _ := descent.Run(ctx, bowl, []float64{-5, -2}, 20, &optmath.Settings{Observer: watcher.Observe})
	diagnosis, err := watcher.Diagnose(ctx, descent, bowl)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s; rates below %.3g are stable\n", result.Status, diagnosis.StableRate)
	// Output: diverged; rates below 0.5 are stable
}

// Fit the slope of a line through the origin, two samples at a time.
func ExampleTrain() {
	u, y := []float64{1, 2, 3, 4, 5}, []float64{2, 4, 6, 8, 10}
	ctx := context.Background()

	loss := firstorder.Loss{Samples: len(y), Batch: func(grad, x []float64, batch []int) (mean float64) {
		grad[0] = 0
		for _, i := range batch {
			residual := x[0]*u[i] - y[i]
			mean += residual * residual / float64(len(batch))
			grad[0] += 2 * residual * u[i] / float64(len(batch))
		}
		return mean
	}}
	options := firstorder.Options{Rule: firstorder.NewSGD(0.02), Epochs: 30, BatchSize: 2, Seed: 1}
	options.Schedule = firstorder.Cosine{Rate: 0.02, Warmup: 5, Steps: options.Steps(loss.Samples)}
	trained, err := firstorder.Train(ctx, loss, []float64{0}, &options)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("slope %.3f\n", trained.X[0])
	// Output: slope 2.000
}

func ExampleState() {
	x, adam := []float64{2}, firstorder.NewAdam(0.1)
	adam.Step(x, []float64{4})
	var file bytes.Buffer
	if err := firstorder.Capture(adam, x).Save(&file); err != nil {
		log.Fatal(err)
	}

	state, err := firstorder.LoadState(&file)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(state.Restore(firstorder.NewAdam(0.1), x))
	fmt.Println(state.Restore(firstorder.NewRMSProp(0.1), x))
	// Output:
	// <nil>
	// the state belongs to the rule "adam", not to "rmsprop"
}
