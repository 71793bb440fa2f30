package formula

import "math"

// slot numbers a value on the tape: a constant, a variable or a step's result.
type slot = int32

// one is the slot of the constant 1. Other constants in a sum are its multiples.
const one slot = 0

// tape is a compiled formula: a graph whose steps are in the order of evaluation.
type tape struct {
	initial []float64 // of each slot: the constant's value, or 0
	inputs  []input   // only the variables that occur
	steps   []step
	curved  []step // the steps that are not linear, again
	edges   []edge // grouped by step, in the same order
	result  slot
}

type input struct {
	slot     slot
	variable int32
}

// edge leads from an operand to the result of its step.
type edge struct {
	from, to slot
	slope    float64 // ∂to/∂from; on the tape itself, set only for linear steps
}

type operation uint8

// The linear operations come first.
const (
	opSum        operation = iota // Σ slope·operand, from left to right
	opShare                       // u/c, which rounds otherwise than u·(1/c)
	opSquare                      // u²
	opWholePower                  // u^c
	opRealPower                   // u^c, for u ≥ 0
	opElementary                  // f(u)
	opProduct                     // u·v
	opQuotient                    // u/v
	opPower                       // u^v
	opMax                         // max(u, v)
)

// step computes one slot from its operands, which are edges[first:end]. Outside
// a sum they are u and v, or u alone, and then v repeats it.
type step struct {
	op         operation
	out, u, v  slot
	first, end int32
	c          float64
	f          *elementary
}

func (s *step) linear() bool { return s.op <= opShare }

func (s *step) binary() bool { return s.op >= opProduct }

// value applies any step but a sum.
func (s *step) value(u, v float64) float64 {
	switch s.op {
	case opShare:
		return u / s.c
	case opSquare:
		return u * u
	case opWholePower:
		return wholePower(u, int(s.c))
	case opRealPower:
		return realPower(u, s.c)
	case opElementary:
		return s.f.value(u)
	case opProduct:
		return u * v
	case opQuotient:
		return u / v
	case opPower:
		return math.Pow(u, v)
	default:
		return max(u, v)
	}
}

// curvature holds the second derivatives of a step in its operands.
type curvature struct{ uu, uv, vv float64 }

// derivatives differentiates a curved step whose value is y. Squares and
// products are too common to pay for a call, and are left to the workspace.
func (s *step) derivatives(u, v, y float64) (du, dv float64, second curvature) {
	switch s.op {
	case opWholePower:
		if s.c > 0 {
			lower := s.c * wholePower(u, int(s.c)-2)
			return lower * u, 0, curvature{uu: (s.c - 1) * lower}
		}
		du, second.uu = powerDerivatives(u, s.c, y)
	case opRealPower:
		du, second.uu = powerDerivatives(math.Abs(u), s.c, y)
	case opElementary:
		du, second.uu = s.f.derivatives(u, y)
	case opQuotient:
		du, dv = 1/v, -y/v
		second.uv, second.vv = -du/v, -2*dv/v
	case opPower:
		logU := math.Log(u)
		du, second.uu = powerDerivatives(u, v, y)
		dv = times(y, logU)
		second.uv, second.vv = times(math.Pow(u, v-1), 1+times(v, logU)), times(dv, logU)
	default: // max(u, v) = (u + v + |u − v|)/2
		side, bend := kink(u - v)
		du, dv, second = (1+side)/2, (1-side)/2, curvature{bend, -bend, bend}
	}
	return du, dv, second
}
