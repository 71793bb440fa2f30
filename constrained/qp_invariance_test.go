package constrained_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath"
	"github.com/optmath/optmath/constrained"
	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/sparse"
)

var qpDraws = flag.Int("qp.draws", 100, "how many problems of each kind the QP verdicts are tried on")

// wholeQP has whole numbers for data, so that moving and turning it rounds nothing.
type wholeQP struct {
	p, a         *mat.Dense
	q            []float64
	lower, upper []float64 // of the rows; the variables' bounds are rows with one entry
	x            []float64 // a solution, if there is one
	unique       bool
	verdict      optmath.Status
	random       *rand.Rand
}

func (c *wholeQP) whole(size int) float64 { return float64(c.random.IntN(2*size+1) - size) }

func (c *wholeQP) wholeVector(n int) []float64 {
	v := make([]float64, n)
	for j := range v {
		if c.random.IntN(n) < 3 {
			v[j] = c.whole(5)
		}
	}
	return v
}

func (c *wholeQP) addRow(row []float64, lower, upper float64) {
	m, n := len(c.lower), len(c.q)
	c.a = c.a.Grow(1, 0).(*mat.Dense)
	c.a.SetRow(m, row[:n])
	c.lower, c.upper = append(c.lower, lower), append(c.upper, upper)
}

// plantVerdict builds a problem around a KKT point at the origin, and then may
// add a row that contradicts others, or a slope along a direction that nothing bounds.
func plantVerdict(seed uint64, verdict optmath.Status) *wholeQP {
	c, inf := &wholeQP{verdict: verdict, random: rand.New(rand.NewPCG(seed, 14))}, math.Inf(1)
	n := 2 + c.random.IntN([]int{2, 10, 40}[seed%3])
	c.p, c.a, c.q, c.x = mat.NewDense(n, n, nil), mat.NewDense(1, n, nil), make([]float64, n), make([]float64, n)
	c.lower, c.upper = []float64{-inf}, []float64{inf}
	ray := make([]float64, n)
	if verdict == optmath.Unbounded {
		ray = c.wholeVector(n)
		ray[0] = 1
	}
	across := func(v []float64) []float64 {
		v[0] -= floats.Dot(v, ray)
		return v
	}
	for range c.random.IntN(2) * c.random.IntN(n+2) {
		root := mat.NewVecDense(n, across(c.wholeVector(n)))
		c.p.RankOne(c.p, 1, root, root)
	}
	if c.unique = verdict != optmath.Unbounded && c.random.IntN(3) == 0; c.unique {
		for j := range n {
			c.p.Set(j, j, c.p.At(j, j)+1)
		}
	}
	sum := make([]float64, n)
	for range 1 + c.random.IntN(2*n) {
		row := c.wholeVector(n)
		if c.random.IntN(3) == 0 {
			clear(row)
			row[c.random.IntN(n)] = math.Copysign(1, c.whole(1))
		}
		switch kind := c.random.IntN(5); kind {
		case 0, 1, 2: // an equality, an active side, and one with no multiplier
			c.addRow(across(row), []float64{0, -inf, -inf}[kind], 0)
			floats.AddScaled(c.q, -[]float64{c.whole(4), 1 + math.Abs(c.whole(4)), 0}[kind], row)
			floats.AddScaled(sum, float64(c.random.IntN(3)), row)
		default:
			floats.Scale(math.Copysign(1, -floats.Dot(row, ray)), row)
			c.addRow(row, -inf, 1+math.Abs(c.whole(9)))
		}
	}
	slight := []float64{1, 0x1p-3, 0x1p-7}[c.random.IntN(3)]
	switch verdict {
	case optmath.Infeasible:
		c.addRow(sum, slight, inf)
	case optmath.Unbounded:
		c.q[0] -= slight
	}
	return c
}

// shift moves the solution far from the origin.
func (c *wholeQP) shift() {
	// What decides the verdict must stay far above the rounding of the data.
	size := math.Ceil(math.Pow10([]int{0, 3, 6, 9}[c.random.IntN(4)]) / (1 + mat.Norm(c.a, 1) + mat.Norm(c.p, 1)) / float64(len(c.x)))
	for j := range c.x {
		offset := c.whole(9) * size
		c.x[j] += offset
		floats.AddScaled(c.q, -offset, c.p.RawRowView(j))
		for i := range c.lower {
			c.lower[i], c.upper[i] = c.lower[i]+offset*c.a.At(i, j), c.upper[i]+offset*c.a.At(i, j)
		}
	}
}

// rotate turns two variables by the angle of a 3-4-5 triangle, in units five times as large.
func (c *wholeQP) rotate() {
	n := len(c.q)
	turn := mat.DenseCopyOf(mat.NewDiagDense(n, slices.Repeat([]float64{1}, n)))
	turn.Slice(0, 2, 0, 2).(*mat.Dense).Copy(byRows(2, 3, -4, 4, 3))
	c.a.Mul(mat.DenseCopyOf(c.a), turn)
	c.p.Product(turn.T(), mat.DenseCopyOf(c.p), turn)
	c.q[0], c.q[1] = 3*c.q[0]+4*c.q[1], 3*c.q[1]-4*c.q[0]
}

func (c *wholeQP) addRedundantRow() {
	i, k := c.random.IntN(len(c.lower)), c.random.IntN(len(c.lower))
	c.addRow(floats.AddTo(make([]float64, len(c.q)), c.a.RawRowView(i), c.a.RawRowView(k)), c.lower[i]+c.lower[k], c.upper[i]+c.upper[k])
}

// pose changes the units of every row and variable and of the objective, by
// powers of 2 or as decimals. Some rows with one entry become bounds.
func (c *wholeQP) pose() (problem constrained.QP, units []float64) {
	base, widest := []float64{2, 2, 10}[c.random.IntN(3)], 0
	if c.random.IntN(3) > 0 {
		widest = map[float64]int{2: 30, 10: 3}[base]
	}
	times := func(v, exponent float64) float64 {
		if exponent < 0 {
			return v / math.Pow(base, -exponent)
		}
		return v * math.Pow(base, exponent)
	}
	m, n := c.a.Dims()
	p, a, q, cost := mat.NewDense(n, n, nil), mat.NewDense(m, n, nil), make([]float64, n), c.whole(widest)
	exponents := make([]float64, n)
	for j := range n {
		exponents[j] = c.whole(widest)
		q[j], units = times(c.q[j], cost+exponents[j]), append(units, times(1, exponents[j]))
		problem.Vars.Lower, problem.Vars.Upper = append(problem.Vars.Lower, math.Inf(-1)), append(problem.Vars.Upper, math.Inf(1))
		if c.verdict != optmath.Unbounded && c.random.IntN(2*n) == 0 { // a loose bound
			problem.Vars.Lower[j] = -math.Pow10(10+c.random.IntN(20)) / units[j]
		}
	}
	p.Apply(func(i, j int, v float64) float64 { return times(v, cost+exponents[i]+exponents[j]) }, c.p)
	for i := range m {
		exponent, row := c.whole(widest), c.a.RawRowView(i)
		lower, upper := times(c.lower[i], exponent), times(c.upper[i], exponent)
		if j := floats.MaxIdx(row); row[j] == 1 && floats.Norm(row, 1) == 1 && i%2 == 0 {
			problem.Vars.Lower[j] = max(problem.Vars.Lower[j], times(c.lower[i], -exponents[j]))
			problem.Vars.Upper[j] = min(problem.Vars.Upper[j], times(c.upper[i], -exponents[j]))
			lower, upper = math.Inf(-1), math.Inf(1)
		}
		for j, v := range row {
			a.Set(i, j, times(v, exponent+exponents[j]))
		}
		problem.Rows.Lower, problem.Rows.Upper = append(problem.Rows.Lower, lower), append(problem.Rows.Upper, upper)
	}
	problem.P, problem.A, problem.Q = p, a, q
	return problem, units
}

// fault says what is wrong with a solution that makes a claim.
func (c *wholeQP) fault(s *constrained.QPSolution, units []float64) string {
	if s.Status != c.verdict || s.Proved != (c.verdict != optmath.Converged) {
		return s.Message
	}
	if s.Status != optmath.Converged {
		return ""
	}
	// Measured from the planted solution, nothing cancels.
	n := len(c.q)
	step, slope := mat.NewVecDense(n, floats.MulTo(make([]float64, n), s.X, units)), mat.NewVecDense(n, nil)
	step.SubVec(step, mat.NewVecDense(n, c.x))
	slope.MulVec(c.p, mat.NewVecDense(n, c.x))
	slope.AddVec(slope, mat.NewVecDense(n, c.q))
	distance := mat.Norm(step, math.Inf(1))
	slack := 1e-4 + 1e-12*(distance+floats.Norm(c.x, math.Inf(1)))
	if excess := mat.Dot(slope, step) + mat.Inner(step, c.p, step)/2; math.Abs(excess) > slack*(1+mat.Norm(slope, 1))+1e-14*distance*distance*mat.Norm(c.p, 1) || c.unique && distance > 10*slack {
		return fmt.Sprintf("it is %g from the solution, and %g above the minimum", distance, excess)
	}
	return ""
}

func TestQPVerdictsSurviveShiftsUnitsRotationsAndIdleConstraints(t *testing.T) {
	for _, verdict := range []optmath.Status{optmath.Converged, optmath.Infeasible, optmath.Unbounded} {
		var givenUp []string
		for seed := range uint64(*qpDraws) {
			c := plantVerdict(seed, verdict)
			for _, change := range []func(){c.rotate, c.addRedundantRow, c.shift} {
				if c.random.IntN(2) == 0 {
					change()
				}
			}
			problem, units := c.pose()
			for _, method := range []constrained.QPMethod{"", constrained.InteriorPoint} {
				t.Run(fmt.Sprint(verdict, seed, method), func(t *testing.T) {
					s, _ := constrained.SolveQP(t.Context(), problem, &constrained.QPOptions{Method: method})
					if s.Status == optmath.Stalled || s.Status == optmath.IterationLimit {
						givenUp = append(givenUp, fmt.Sprint(seed, method))
					} else if fault := c.fault(s, units); fault != "" {
						t.Errorf("%s, by %s: %s", s.Status, s.Method, fault)
					}
				})
			}
		}
		t.Logf("%s: gave up on %v", verdict, givenUp)
		if len(givenUp) > *qpDraws/25 {
			t.Errorf("%s: gave up on %d", verdict, len(givenUp))
		}
	}
}

func TestATypedQuadraticIsJudgedByTermsTooSmallToShowInP(t *testing.T) {
	for objective, want := range map[string]struct {
		status optmath.Status
		proved bool
		f      float64
	}{
		"(0.1x+0.7y)^2-x":    {optmath.Unbounded, true, 0},
		"(x-y)^2-1e-20x^2":   {optmath.Unbounded, false, 0},
		"(x-y)^2+1e-20x^2-x": {optmath.Converged, false, -0.25e20},
		"x^2-2x*y+y^2":       {optmath.Converged, false, 0},
	} {
		typed, _ := formula.ParseProblem(objective, "x>=0")
		s, _ := constrained.SolveFormula(t.Context(), typed, []float64{0, 0}, nil)
		if s.Status != want.status || s.Proved != want.proved || s.Status == optmath.Converged && math.Abs(s.F-want.f) > 1e-6*(1-want.f) {
			t.Errorf("%s: %s at %g: %s", objective, s.Status, s.F, s.Message)
		}
	}
}

func TestAChainOfMultiplicationsIsFollowedFarOut(t *testing.T) {
	for _, n := range []int{16, 30, 250} {
		for _, slack := range []float64{0, math.Inf(1)} {
			var a sparse.Builder
			a.Add(0, 0, 1)
			for j := 1; j < n; j++ {
				a.Add(j, j-1, -10)
				a.Add(j, j, 1)
			}
			chain := constrained.QP{Q: make([]float64, n), A: a.Build(n, n), Rows: optmath.Bounds{Lower: make([]float64, n), Upper: slices.Repeat([]float64{slack}, n)}}
			chain.Q[n-1], chain.Rows.Lower[0], chain.Rows.Upper[0] = 1, 1, 1+slack
			s, err := constrained.SolveQP(t.Context(), chain, &constrained.QPOptions{Method: constrained.InteriorPoint})
			if err != nil || math.Abs(s.F/math.Pow10(n-1)-1) > 1e-6 {
				t.Errorf("%d links, slack %g: %v, %g", n, slack, err, s.F)
			}
		}
	}
}

func TestNearlyParallelRowsAndANearlySingularPHaveAMinimum(t *testing.T) {
	for exponent := 20; exponent <= 52; exponent += 2 {
		tiny := math.Ldexp(1, -exponent)
		for want, problem := range map[float64]constrained.QP{
			1 / tiny:     {Q: []float64{0, 1}, A: byRows(2, 1, -1, -1, 1+tiny), Rows: lowerBounds(1, 0)},
			-0.25 / tiny: {P: byRows(2, 2+2*tiny, -2, -2, 2), Q: []float64{-1, 0}, Vars: lowerBounds(0, math.Inf(-1))},
		} {
			eachQPRoute(t, fmt.Sprint(want), problem, func(s *constrained.QPSolution) bool {
				return s.Status == optmath.Converged && math.Abs(s.F/want-1) < 1e-6 || s.Status == optmath.Stalled && exponent > 36
			})
		}
	}
}

func TestDecimalsAreReadAsWritten(t *testing.T) {
	inf := math.Inf(1)
	parallel := constrained.QP{A: byRows(2, 0.1, 0.7, 0.3, 2.1), Rows: optmath.Bounds{Lower: []float64{-inf, 4}, Upper: []float64{1, inf}}}
	eachQPRoute(t, "parallel", parallel, func(s *constrained.QPSolution) bool { return s.Status == optmath.Infeasible && s.Proved })
	sum := constrained.QP{P: byRows(2, 1, 0, 0, 1), A: byRows(2, 1, 1), Rows: fixedAt(0.3), Vars: fixedAt(0.1, 0.2)}
	eachQPRoute(t, "0.1 + 0.2 = 0.3", sum, func(s *constrained.QPSolution) bool { return s.Status == optmath.Converged })
}

// Each row pushes the point away from the origin, in its own direction. Three of them are enough for a conflict.
func TestAConflictAmongManyRowsIsShort(t *testing.T) {
	const m = 300
	a := mat.NewDense(m, 2, nil)
	a.Apply(func(i, j int, _ float64) float64 { return math.Round(1e3 * math.Cos(float64(i)+float64(j)*math.Pi/2)) }, a)
	eachQPRoute(t, "fan", constrained.QP{A: a, Rows: lowerBounds(slices.Repeat([]float64{1}, m)...)}, func(s *constrained.QPSolution) bool {
		return s.Proved && len(s.Conflict) <= 3
	})
}
