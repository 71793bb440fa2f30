package graph

import (
	"math"

	"github.com/optmath/optmath/internal/kernel"
)

// summingRoundoff is the error of adding so many terms in turn, relative to the sum of
// their sizes. It grows as the root of their number (Higham and Mary, SIAM J. Sci.
// Comput. 41, 2019).
func summingRoundoff(terms int) float64 { return unitRoundoff * math.Sqrt(float64(terms)) }

// matrixStage multiplies variables by a dense matrix.
type matrixStage struct{ link }

func (m matrixStage) run(s *state, _ int, j job) {
	x := m.sources(s.z)
	switch j {
	case jobValues, jobSlopes:
		kernel.MulVec(m.results(s.z), *m.matrix, x)
	case jobErrors:
		sizes := make([]float64, len(x))
		for i, value := range x {
			sizes[i] = math.Abs(value) * (unitRoundoff + summingRoundoff(len(x)))
		}
		for i, errs := 0, m.results(s.errors); i < len(errs); i++ {
			errs[i], _, _ = kernel.Magnitudes(m.matrix.Row(i), sizes)
		}
	}
}

// sources and results return the parts of a vector that a link's matrix joins.
func (k *link) sources(v []float64) []float64 { return v[k.from.First:][:k.matrix.Cols] }

func (k *link) results(v []float64) []float64 { return v[k.to.First:][:k.matrix.Rows] }

// peakStage takes the maximum of groups of entries, or their log-sum-exp. With the
// slopes p, the Hessian of the latter is diag(p) − ppᵀ. Its second term is a bend in
// the result itself, since p is the result's gradient.
type peakStage struct {
	link
	region  *region
	soft    bool
	bendsAt int
}

func (p *peakStage) run(s *state, _ int, j job) {
	r, first := p.region, int(p.from.First)
	shares := s.slopes[p.at:][:p.count]
	switch j {
	case jobValues, jobSlopes:
		findPeaks(s.z[r.offset:][:r.size], shares, s.z[first:][:p.count], p.to.shifted(-r.offset), p.soft)
	case jobBends:
		for lane, share := range shares {
			if !p.soft { // as in max(u, v), the curvature is infinite at a tie
				share = times(share*(1-share), math.Inf(1))
			}
			s.bends[p.bendsAt+lane] = times(s.adjoints[p.to.At(lane)], share)
		}
		if p.soft {
			kernel.Scale(s.bends[p.bendsAt+p.count:][:r.size], -1, s.adjoints[r.offset:][:r.size])
		}
	case jobErrors:
		own := 0.0
		if p.soft {
			own = libraryRoundoff + summingRoundoff(p.count/r.size)
		}
		for lane, share := range shares {
			to := p.to.At(lane)
			s.errors[to] += share * (s.errors[first+lane] + own*(1+math.Abs(s.z[to])))
		}
		for lane, share := range shares {
			if s.slopeErrors[p.at+lane] = 0; p.soft {
				s.slopeErrors[p.at+lane] = share * (s.errors[first+lane] + s.errors[p.to.At(lane)])
			}
		}
	}
}
