package main

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/svm"
)

// blobs is a synthetic dense problem: overlapping normal clouds, one for each class.
// Its contests are against scikit-learn's SVC, and compare predicted labels.
type blobs struct {
	rows, features, classes int
	kernel                  svm.Kernel
}

func (b blobs) data() (x *mat.Dense, y []float64) {
	x, y = mat.NewDense(b.rows, b.features, normals(1, b.rows*b.features)), make([]float64, b.rows)
	centres, spread := mat.NewDense(b.classes, b.features, normals(2, b.classes*b.features)), math.Sqrt(2*math.Log2(float64(2*b.classes))/float64(b.features))
	for i := range y {
		y[i] = float64(i % b.classes)
		floats.AddScaled(x.RawRowView(i), spread, centres.RawRowView(i%b.classes))
	}
	return x, y
}

func (b blobs) gamma() float64 { return 1 / float64(b.features) }

func (b blobs) train(x *mat.Dense, y []float64) (*svm.Model, error) {
	options := svm.Options{C: 1, Kernel: b.kernel}
	if b.kernel != svm.Linear {
		options.Gamma = b.gamma()
	}
	return svm.Train(context.Background(), x, y, &options)
}

func (b blobs) predict(model *svm.Model, x *mat.Dense, rows int) ([]float64, error) {
	return model.Predict(context.Background(), x.Slice(0, rows, 0, b.features))
}

// row sets up a contest on the labels of the first rows. Ours is given a trained model.
func (b blobs) row(work, peer string, rows int, ours func(model *svm.Model, x *mat.Dense, y []float64) ([]float64, error)) row {
	size := fmt.Sprintf("%d × %d, %d classes, %s", b.rows, b.features, b.classes, b.kernel)
	return row{work: work, size: size, prepare: func(l *lab) (contest, error) {
		x, y := b.data()
		model, err := b.train(x, y)
		return contest{
			ours:  inGo("optmath", func() ([]float64, error) { return ours(model, x, y) }),
			peers: []contender{l.python("scikit-learn", peer, inputs{"x": x, "y": y, "kernel": b.kernel, "gamma": b.gamma(), "rows": rows})},
			agree: within(0),
		}, err
	}}
}

func (b blobs) trainingRow(target float64) row {
	const compared = 20
	r := b.row("SVM training", "svm.train", compared, func(_ *svm.Model, x *mat.Dense, y []float64) ([]float64, error) {
		model, err := b.train(x, y)
		if err != nil {
			return nil, err
		}
		return b.predict(model, x, compared)
	})
	r.target = target
	return r
}

func (b blobs) predictionRow(rows int) row {
	return b.row(fmt.Sprint("SVM prediction, batch of ", rows), "svm.predict", rows, func(model *svm.Model, x *mat.Dense, _ []float64) ([]float64, error) {
		return b.predict(model, x, rows)
	})
}
