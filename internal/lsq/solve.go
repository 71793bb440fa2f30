package lsq

import (
	"context"
	"errors"

	"github.com/optmath/optmath/internal/dd"
	"github.com/optmath/optmath/internal/run"
)

// Route is the factorization that a solve goes through.
type Route int

// All routes but Normal refine their solution.
const (
	Automatic Route = iota // Cholesky, in the cheapest arithmetic that is enough
	Normal                 // Cholesky of the float64 XᵀX as it is: see NormalEquation
	QR                     // Householder reflections
	SVD                    // the singular value decomposition of QR's triangle
)

// Problem is to minimize Σ wᵢ(yᵢ − b − tᵢ·β)² + Ridge·‖β‖², where tᵢ holds the
// terms of sample i. Among several solutions, that of least ‖β‖ is meant.
type Problem struct {
	Terms     Terms
	Intercept bool // if not, b = 0
	Ridge     float64
	Route     Route
	WantRoot  bool // see Solution.Root
}

// Solution is a problem's answer, in the user's units.
type Solution struct {
	Intercept float64
	Coef      []float64

	Rows      int
	Rank      int   // counting the intercept
	Dependent []int // the terms that add nothing to the others
	Constant  []int // those of them that only repeat the intercept

	ResidualNorm float64
	TotalNorm    float64 // of the residuals with no terms
	// Sensitivity is the root of the diagonal of (XᵀX)⁻¹, the intercept first. It
	// is NaN for a coefficient that the data leave open, and nil with a ridge.
	Sensitivity []float64
	// Root comes with Sensitivity, if it is wanted.
	Root *Root

	Error          float64 // an estimate of the coefficients' relative error, from above
	Condition      float64 // an estimate for the independent columns, each scaled to length 1
	SingularValues []float64
	Passes         int
	Unresolved     bool // the rank is too close to call in float64; only on the Normal route
	Rescaled       bool // the least norm is that of the columns scaled to one size
}

// Solve solves a problem whose terms are few enough for a square matrix, by any
// route but Normal. Set
// slowScan if a pass costs far more than reading memory. If the context ends,
// its error comes with the best solution so far, which may be nil.
func (p Problem) Solve(ctx context.Context, monitor *run.Monitor, scan Scan, slowScan bool) (*Solution, error) {
	arena, passes := dd.NewArena(), 0
	defer arena.Release()
	counted := func(visit func(Block) error) error {
		passes++
		return scan(visit)
	}
	s, err := p.prepare(ctx, arena, counted, p.firstArithmetic(p.Terms.Count, slowScan))
	if errors.Is(err, ErrSingular) || err == nil && s.arithmetic == rounded && s.plain.slow() {
		s, err = p.prepare(ctx, arena, counted, extended)
	}
	if err != nil {
		return nil, err
	}
	solution, err := s.solve(ctx, monitor, counted)
	if solution != nil {
		solution.Passes = passes
	}
	return solution, err
}

// SolveMoments solves from double-double sums alone, with no pass to refine in.
func (p Problem) SolveMoments(ctx context.Context, monitor *run.Monitor, m *Moments) (*Solution, error) {
	s, err := p.newSystem(ctx, m.clone(), nil)
	if err != nil {
		return nil, err
	}
	return s.solve(ctx, monitor, nil)
}

// firstArithmetic weighs double-double sums, which cost about twice as much,
// against the second pass that float64 sums always need.
func (p Problem) firstArithmetic(columns int, slowScan bool) arithmetic {
	const fewInMemory, fewInFiles = 100, 600
	switch {
	case p.Route == QR || p.Route == SVD:
		return reflected
	case p.Route == Automatic && (columns <= fewInMemory || slowScan && columns <= fewInFiles):
		return extended
	}
	return rounded
}

func (p Problem) prepare(ctx context.Context, arena *dd.Arena, scan Scan, a arithmetic) (*system, error) {
	m, err := sum(ctx, arena, scan, p.Terms, a, p.shiftFrom())
	if err != nil {
		return nil, err
	}
	return p.newSystem(ctx, m, scan)
}

// shiftFrom returns the first column that may be shifted. Only an intercept can
// absorb a shift, and the textbook's XᵀX has none.
func (p Problem) shiftFrom() int {
	switch {
	case !p.Intercept:
		return p.Terms.width()
	case p.Route == Normal:
		return 1 + p.Terms.Count
	}
	return 1
}

func sum(ctx context.Context, arena *dd.Arena, scan Scan, terms Terms, a arithmetic, shiftFrom int) (*Moments, error) {
	m := newMoments(arena, terms, a, shiftFrom)
	err := m.Add(ctx, scan)
	if err == nil && a == reflected {
		err = m.reflect(ctx, scan)
	}
	return m, err
}
