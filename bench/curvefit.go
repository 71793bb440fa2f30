package main

import (
	"context"
	"fmt"
	"iter"
	"math"
	"os"

	"gonum.org/v1/gonum/floats"

	"github.com/optmath/optmath/curvefit"
	"github.com/optmath/optmath/dataset"
	"github.com/optmath/optmath/formula"
)

func init() {
	rows = append(rows,
		row{work: "Curve fits", size: "NIST's 54 runs", target: 10, prepareSet: prepareNISTCurves},
		row{work: "Curve fit", size: "1e6 rows, 8 parameters", target: 5, prepare: prepareLongCurve},
	)
}

// curveContest times a fit of a model that each side has compiled. The answer is the sum of squares.
func curveContest(l *lab, name, text, start string, data formula.Columns) (contest, error) {
	typed, err := formula.ReadModel(text, &formula.Options{Data: data})
	if err == nil {
		err = typed.Problem.SetStart(start)
	}
	if err != nil {
		return contest{}, err
	}
	arguments := inputs{"model": text, "parameters": typed.Variables, "start": typed.Start(), "y": typed.Response}
	for _, column := range typed.Columns {
		arguments[column] = data[column]
	}
	return contest{
		name: name,
		ours: inGo("optmath", func() ([]float64, error) {
			m, err := curvefit.FitFormula(context.Background(), typed, nil)
			if err != nil {
				return nil, err
			}
			return []float64{m.Objective}, nil
		}),
		peers: []contender{l.python("SciPy `curve_fit`", "curvefit.scipy", arguments)},
		agree: func(ours, peer []float64) error {
			if noise := 1e-24 * floats.Dot(typed.Response, typed.Response); math.Abs(ours[0]-peer[0]) > 1e-3*ours[0]+noise || ours[0] > (1+1e-9)*peer[0]+noise {
				return fmt.Errorf("sums of squares of %.10g and %.10g", ours[0], peer[0])
			}
			return nil
		},
	}, nil
}

func prepareNISTCurves(l *lab) iter.Seq2[contest, error] {
	return func(yield func(contest, error) bool) {
		for _, curve := range nistCurves {
			data, err := l.columns("nist-nonlinear/" + curve.name + ".csv")
			if err != nil {
				yield(contest{}, err)
				return
			}
			if !yield(curveContest(l, curve.name+" from afar", curve.model, curve.far, data)) || !yield(curveContest(l, curve.name, curve.model, curve.near, data)) {
				return
			}
		}
	}
}

func (l *lab) columns(name string) (formula.Columns, error) {
	path, err := l.dataFile(name)
	if err != nil {
		return nil, err
	}
	text, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = text.Close() }()
	file, err := dataset.ReadNumbers(context.Background(), name, text, nil)
	if err != nil {
		return nil, err
	}
	loaded, err := file.Columns(context.Background(), file.Names())
	data := formula.Columns{}
	for j, column := range loaded {
		data[file.Names()[j]] = column
	}
	return data, err
}

// prepareLongCurve makes two synthetic peaks on a decaying background.
func prepareLongCurve(l *lab) (contest, error) {
	const n = 1_000_000
	x, y := floats.Span(make([]float64, n), 0, 250), normals(1, n)
	peak := func(x, centre, width float64) float64 {
		return math.Exp(-(x - centre) * (x - centre) / (width * width))
	}
	for i, t := range x {
		y[i] = 100*math.Exp(-0.01*t) + 100*peak(t, 70, 23) + 70*peak(t, 180, 18) + 2.5*y[i]
	}
	c, err := curveContest(l, "", "y = b1*exp(-b2*x) + b3*exp(-(x-b4)^2/b5^2) + b6*exp(-(x-b7)^2/b8^2)", "95,0.009,90,65,20,75,178,16", formula.Columns{"x": x, "y": y})
	c.memoryLimit, c.memoryRule = 8*n, "half the data"
	return c, err
}
