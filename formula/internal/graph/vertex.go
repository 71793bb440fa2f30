// Package graph holds a formula as a graph of operations on numbers, proves what it
// can about that graph, rewrites its kinks, and evaluates it with its derivatives.
//
// A vector expression is not unrolled. It is one small graph that stands for many
// lanes, each of which reads its own entries of the variables and of the data. Sums
// over lanes and matrix products gather their results in an [Array], from which the
// next graph reads. A [Program] runs each graph as a tape, on many lanes at a time.
package graph

import (
	"fmt"
	"math"
)

// Op is what a [Vertex] does.
type Op uint8

// The linear operations come first, and then those of one operand.
const (
	OpSum        Op = iota // Σ weight·operand, from left to right
	OpShare                // u/c, which rounds otherwise than u·(1/c)
	OpSquare               // u²
	OpWholePower           // u^c
	OpRealPower            // u^c, for u ≥ 0
	OpHuber                // u² up to |u| = c, and then 2c|u| − c²
	OpElementary           // f(u)
	OpProduct              // u·v
	OpTimesLog             // u·v, where v is a logarithm that is −∞ just if u is 0
	OpQuotient             // u/v
	OpPower                // u^v
	OpMax                  // max(u, v)
	OpLoad                 // an entry of an array
	OpColumn               // a constant that differs from lane to lane
)

// operation is an [Op] with its parameters.
type operation struct {
	Op Op
	C  float64
	F  *Elementary
}

// Degree is that of a polynomial as written, or BeyondQuadratic.
type Degree uint8

// BeyondQuadratic stands for any higher degree, and for what is no polynomial.
const BeyondQuadratic Degree = 3

// Vertex is one operation. Vertices are shared and never modified.
type Vertex struct {
	operation
	Terms []Term // the operands

	Source *Array    // of a load
	At     Indices   // the entry of Source that each lane loads
	Data   []float64 // of a column

	lanes int32 // 1 if all lanes have the same value
	facts
	label fmt.Stringer // how a kink was typed
}

// facts is what is known of a vertex or an array when it is made.
type facts struct {
	degree        Degree
	kinked, roots bool // whether it holds a kink, and the root of a sum of squares
	shape         shape
	reach         float32 // at least the number of variables that one entry depends on
}

func (f *facts) include(part facts) {
	f.degree, f.reach = max(f.degree, part.degree), f.reach+part.reach
	f.kinked, f.roots = f.kinked || part.kinked, f.roots || part.roots
}

// Term is Weight times a vertex, or the constant Weight if there is none. Constant
// factors travel as weights until a sum takes them in, so that they need no step.
type Term struct {
	Weight float64
	Vertex *Vertex
}

// Constant returns a term with the same value in all lanes.
func Constant(value float64) Term { return Term{Weight: value} }

// Negated returns −t.
func (t Term) Negated() Term { return Term{-t.Weight, t.Vertex} }

// Degree is 0 for a term with no variables, and 1 for an affine one.
func (t Term) Degree() Degree { return t.facts().degree }

// Kinked reports whether the term holds abs, max, min, a norm or huber.
func (t Term) Kinked() bool { return t.facts().kinked }

// Reach is at least the number of variables that a lane depends on.
func (t Term) Reach() float64 { return float64(t.facts().reach) }

// Value returns one lane of a term of degree 0.
func (t Term) Value(lane int) float64 {
	if t.Vertex == nil {
		return t.Weight
	}
	return t.Weight * t.Vertex.Data[lane]
}

// Values returns all lanes of a term of degree 0. They must not be modified.
func (t Term) Values(lanes int) []float64 {
	if t.Vertex != nil && t.Weight == 1 {
		return t.Vertex.Data
	}
	values := make([]float64, lanes)
	for i := range values {
		values[i] = t.Value(i)
	}
	return values
}

func (t Term) facts() facts {
	if t.Vertex == nil {
		return facts{shape: positiveConstant.scaled(t.Weight)}
	}
	f := t.Vertex.facts
	f.shape = f.shape.scaled(t.Weight)
	return f
}

func (t Term) lanes() int {
	if t.Vertex == nil {
		return 1
	}
	return int(t.Vertex.lanes)
}

// is reports whether the term is exactly an operation, with no weight.
func (t Term) is(op Op) bool { return t.Weight == 1 && t.Vertex != nil && t.Vertex.Op == op }

func (t Term) applies(f *Elementary) bool { return t.is(OpElementary) && t.Vertex.F == f }

// operands returns the first and the last, which are zero for a load.
func (v *Vertex) operands() (first, last Term) {
	if len(v.Terms) == 0 {
		return first, last
	}
	return v.Terms[0], v.Terms[len(v.Terms)-1]
}

func (o *operation) linear() bool { return o.Op <= OpShare }

func (o *operation) binary() bool { return o.Op >= OpProduct }

// value applies any operation but a sum.
func (o *operation) value(u, v float64) float64 {
	switch o.Op {
	case OpShare:
		return u / o.C
	case OpSquare:
		return u * u
	case OpWholePower:
		return wholePower(u, int(o.C))
	case OpRealPower:
		return realPower(u, o.C)
	case OpHuber:
		inner := min(math.Abs(u), o.C)
		return inner * (2*math.Abs(u) - inner)
	case OpElementary:
		return o.F.value(u)
	case OpProduct:
		return u * v
	case OpTimesLog:
		if u == 0 && math.IsInf(v, -1) {
			return 0
		}
		return u * v
	case OpQuotient:
		return u / v
	case OpPower:
		return math.Pow(u, v)
	default:
		return max(u, v)
	}
}

// curvature holds the second derivatives of an operation in its operands.
type curvature struct{ uu, uv, vv float64 }

// derivatives differentiates a curved operation whose value is y.
func (o *operation) derivatives(u, v, y float64) (du, dv float64, second curvature) {
	switch o.Op {
	case OpSquare:
		du, second.uu = 2*u, 2
	case OpWholePower:
		if o.C > 0 {
			lower := o.C * wholePower(u, int(o.C)-2)
			return lower * u, 0, curvature{uu: (o.C - 1) * lower}
		}
		du, second.uu = powerDerivatives(u, o.C, y)
	case OpRealPower:
		du, second.uu = powerDerivatives(math.Abs(u), o.C, y)
	case OpHuber:
		if du = 2 * max(-o.C, min(u, o.C)); math.Abs(u) <= o.C {
			second.uu = 2
		}
	case OpElementary:
		du, second.uu = o.F.derivatives(u, y)
	case OpProduct, OpTimesLog:
		du, dv, second.uv = v, u, 1
	case OpQuotient:
		du, dv = 1/v, -y/v
		second.uv, second.vv = -du/v, -2*dv/v
	case OpPower:
		logU := math.Log(u)
		du, second.uu = powerDerivatives(u, v, y)
		dv = times(y, logU)
		lower := y / u
		if lower == 0 || !isFinite(lower) {
			lower = math.Pow(u, v-1)
		}
		second.uv, second.vv = times(lower, 1+times(v, logU)), times(dv, logU)
	default: // max(u, v) = (u + v + |u − v|)/2
		side, bend := kink(u - v)
		du, dv, second = (1+side)/2, (1-side)/2, curvature{bend, -bend, bend}
	}
	return du, dv, second
}

// bends says which second derivatives of a curved operation can be non-zero.
func (o *operation) bends() (uu, uv, vv bool) {
	return !o.binary() || o.Op >= OpPower, o.binary(), o.Op >= OpQuotient
}

func isFinite(v float64) bool { return v-v == 0 }
