package graph

import "math"

const (
	// unitRoundoff is the largest relative error of one arithmetic operation.
	unitRoundoff = 0x1p-53
	// libraryRoundoff is that of an elementary function or its derivative.
	libraryRoundoff = 4 * unitRoundoff
	// underflow bounds a value or slope that has faded away, as those of exp(−1000) have. It is
	// far above the least float64, so that it survives the chain rule and shows in the result.
	underflow, smallestNormal = 0x1p-800, 0x1p-1022
)

// boundRounding returns a bound on the error of the value at the point last
// differentiated, and leaves a bound for each adjoint in adjointTangents. It is
// a running error analysis (Higham 2002, §3.3): each step adds its own rounding
// to what its operands' errors do to it, to first order. The inputs are exact, if
// they are given no errors.
func (w *workspace) boundRounding(inputErrs []float64) float64 {
	errs := w.tangents
	clear(errs)
	for k, bound := range inputErrs {
		errs[w.inputs[k].slot] = bound
	}
	for i := range w.steps {
		s := &w.steps[i]
		bound := w.ownRounding(s) + productOfErrors(s, errs)
		for _, e := range w.slopes[s.first:s.end] {
			bound += times(math.Abs(e.slope), errs[e.from])
		}
		errs[s.out] = bound
	}

	adjointErrs := w.adjointTangents
	clear(adjointErrs)
	for i := range w.curved {
		s, second := &w.curved[i], &w.curvatures[i]
		if s.F == absolute || s.Op == OpMax {
			continue // their slopes are exact on either side of the kink
		}
		du, dv, adjoint := errs[s.u], errs[s.v], math.Abs(w.adjoints[s.out])
		adjointErrs[s.u] += times(adjoint, times(math.Abs(second.uu), du)+times(math.Abs(second.uv), dv))
		if s.Op == OpElementary && math.Abs(second.uu)+math.Abs(w.slopes[s.first].slope) < smallestNormal {
			adjointErrs[s.u] += times(adjoint, underflow)
		}
		if s.binary() {
			adjointErrs[s.v] += times(adjoint, times(math.Abs(second.uv), du)+times(math.Abs(second.vv), dv))
		}
	}
	for i := len(w.slopes) - 1; i >= 0; i-- {
		e := &w.slopes[i]
		passed := adjointErrs[e.to] + 2*unitRoundoff*math.Abs(w.adjoints[e.to])
		adjointErrs[e.from] += times(math.Abs(e.slope), passed)
	}
	return errs[w.result]
}

// productOfErrors is what the first order leaves out of a product. It is all of the error
// where the factors have rounded to 0.
func productOfErrors(s *step, errs []float64) float64 {
	switch {
	case s.Op == OpSquare || s.Op == OpProduct:
		return times(errs[s.u], errs[s.v])
	case s.Op == OpWholePower && s.C > 1:
		return math.Pow(errs[s.u], s.C)
	}
	return 0
}

// ownRounding bounds the error that a step makes on exact operands.
func (w *workspace) ownRounding(s *step) float64 {
	switch result := math.Abs(w.values[s.out]); s.Op {
	case OpSum:
		sum, rounded := 0.0, 0.0
		for _, e := range w.edges[s.first:s.end] {
			term := float64(e.slope * w.values[e.from])
			if math.Abs(e.slope) != 1 && e.from != one {
				rounded += math.Abs(term)
			}
			if sum != 0 && term != 0 {
				rounded += math.Abs(sum + term)
			}
			sum += term
		}
		return unitRoundoff * rounded
	case OpMax:
		return 0
	case OpShare, OpSquare, OpProduct, OpTimesLog, OpQuotient:
		return unitRoundoff * result
	case OpWholePower:
		return unitRoundoff * math.Abs(s.C) * result
	case OpElementary:
		if result+math.Abs(w.slopes[s.first].slope) < smallestNormal && s.F != absolute {
			return underflow
		}
		fallthrough
	default:
		return libraryRoundoff * result
	}
}
