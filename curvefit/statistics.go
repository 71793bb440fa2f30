package curvefit

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/nls"
	"github.com/optmath/optmath/model"
)

// summarize returns the model at the end of a descent. The normals are those of the
// constraints that hold it there, other than bounds.
func (f *fitter) summarize(p *nls.Problem, end optmath.Result, spread nls.Spread, normals [][]float64) *Model {
	nan := math.NaN()
	m := &Model{
		Outcome: end.Outcome, Method: f.Method, Evaluations: end.Evaluations,
		Parameters: model.Parameters{Names: f.names, Values: end.X},
		Rows:       f.rows, Objective: end.F, Rank: UnknownRank, RSquared: nan, ResidualSD: nan, LogLikelihood: nan, AIC: nan, BIC: nan,
		squares: end.F,
	}
	var robust huberSums
	if f.Huber > 0 {
		robust = f.sumHuber(p, end.X)
		m.Outliers, m.squares = robust.outliers, robust.squares
	}
	if f.Huber > 0 || normals != nil {
		plain := *p
		plain.Huber = 0
		spread = plain.SpreadAt(f.ctx, end.X, normals)
	}
	free := len(end.X)
	if spread.Undetermined != nil {
		m.Rank, free = spread.Root.Rows, spread.Root.Rows
	}
	m.DegreesOfFreedom = max(f.rows-free, 0)
	if m.DegreesOfFreedom > 0 {
		m.ResidualSD = math.Sqrt(m.squares / float64(m.DegreesOfFreedom))
	}
	deviation := m.ResidualSD
	switch {
	case f.Huber > 0:
		deviation = robust.deviation(f.rows, free)
	case f.Sigma != nil:
		deviation, m.DegreesOfFreedom = 1, model.Normal
		fallthrough
	default:
		m.LogLikelihood = f.logLikelihood(m.squares)
		m.AIC, m.BIC = model.InformationCriteria(m.LogLikelihood, free, f.rows)
	}
	if spread.Undetermined != nil && (m.Status == optmath.Converged || m.Status == optmath.Stalled) {
		m.setCovariance(spread, deviation)
	}
	return m
}

func (f *fitter) logLikelihood(squares float64) float64 {
	logWeights := 0.0
	for _, factor := range f.factors {
		if factor > 0 {
			logWeights += 2 * math.Log(factor)
		}
	}
	if f.Sigma != nil {
		return (logWeights - squares - float64(f.rows)*math.Log(2*math.Pi)) / 2
	}
	return model.GaussianLogLikelihood(math.Sqrt(squares), f.rows, logWeights)
}

// setCovariance scales the spread by the deviation of a residual. A parameter that is
// undetermined, or that constraints hold fast, gets no standard error.
func (m *Model) setCovariance(spread nls.Spread, deviation float64) {
	n := len(m.Values)
	m.root, m.StandardErrors, m.Covariance = spread.Root, make([]float64, n), mat.NewSymDense(n, nil)
	kernel.Scale(m.root.Data, deviation, m.root.Data)
	for i := range n {
		for j := i; j < n; j++ {
			sum := 0.0
			for k := range m.root.Rows {
				sum += m.root.At(k, i) * m.root.At(k, j)
			}
			if spread.Undetermined[i] || spread.Undetermined[j] || spread.Fixed[i] || spread.Fixed[j] {
				sum = math.NaN()
			}
			m.Covariance.SetSym(i, j, sum)
		}
		m.StandardErrors[i] = math.Sqrt(m.Covariance.At(i, i))
		if spread.Undetermined[i] {
			m.Undetermined = append(m.Undetermined, i)
		}
		if spread.Fixed[i] {
			m.Held = append(m.Held, i)
		}
	}
}

func (m *Model) compareWithMean(y, factors []float64) {
	weight := func(i int) float64 {
		if factors == nil {
			return 1
		}
		return factors[i] * factors[i]
	}
	var mean, weights, total float64
	for i, v := range y {
		mean, weights = mean+weight(i)*(v-y[0]), weights+weight(i)
	}
	mean = y[0] + mean/weights
	for i, v := range y {
		total += weight(i) * (v - mean) * (v - mean)
	}
	if total > 0 {
		m.RSquared = 1 - m.squares/total
	}
}

// huberSums describes the residuals of a robust fit.
type huberSums struct {
	squares, clipped float64
	outliers         int
}

func (f *fitter) sumHuber(p *nls.Problem, x []float64) (h huberSums) {
	p.EachResidual(x, func(block []float64, _ int) {
		for _, r := range block {
			h.squares += r * r
			h.clipped += min(r*r, f.Huber*f.Huber)
			if math.Abs(r) > f.Huber {
				h.outliers++
			}
		}
	})
	return h
}

// deviation returns what takes the place of the residuals' deviation in the standard errors,
// by Huber's first formula, which is "H1" in statsmodels.
func (h huberSums) deviation(rows, parameters int) float64 {
	if h.outliers == rows || rows <= parameters {
		return math.NaN()
	}
	inside := 1 - float64(h.outliers)/float64(rows)
	correction := 1 + float64(parameters)/float64(rows)*(1-inside)/inside
	return correction * math.Sqrt(h.clipped/float64(rows-parameters)) / inside
}
