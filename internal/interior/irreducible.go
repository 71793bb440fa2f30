package interior

import (
	"context"
	"math"

	"github.com/optmath/optmath/internal/arena"
	"github.com/optmath/optmath/internal/judge"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/presolve"
	"github.com/optmath/optmath/internal/qp"
	"github.com/optmath/optmath/internal/rows"
)

// PlainConflict returns a proof of infeasibility from which no constraint can be
// spared, if the presolve alone finds one.
func PlainConflict(ctx context.Context, p *qp.Problem) (r qp.Result, found bool) {
	memory := arena.Get()
	defer memory.Release()
	if reduction := presolve.Reduce(p, memory); reduction != nil && reduction.Conflict != nil {
		r = p.Refute(ctx, nil, reduction.Conflict)
	}
	return purify(ctx, memory, p, r)
}

// purify drops constraints from a proved conflict until none can be spared, and reports
// whether it got there. As in Carathéodory's theorem, while the certificate is not the
// only one of its constraints, it can move until another weight is 0.
func purify(ctx context.Context, memory *arena.Arena, p *qp.Problem, r qp.Result) (_ qp.Result, irreducible bool) {
	if r.Proof != judge.Proved || len(p.Cones) > 0 {
		return r, false
	}
	f, fits := newFace(ctx, memory, p, &r.Point)
	if !fits || len(f.basis) <= 1 {
		return r, fits
	}
	for moved := true; moved && len(f.basis) > 1 && ctx.Err() == nil; {
		moved = f.step()
	}
	y := arena.Make[float64](memory, p.M)
	for k, i := range f.rows {
		y[i] = f.weights[k] * math.Abs(r.Y[i])
	}
	var spared []int
	for k, j := range f.variables {
		if f.weights[len(f.rows)+k] == 0 {
			spared = append(spared, j)
		}
	}
	if shorter := p.RefuteWithout(ctx, r.X, y, spared); shorter.Proof == judge.Proved && nonzeros(shorter.Multipliers) < nonzeros(r.Multipliers) {
		return shorter, len(f.basis) == 1 && nonzeros(shorter.Multipliers) <= nonzeros(f.weights)
	}
	return r, false
}

// face is the weights that add some constraints up to 0 ≤ a number. A vector has an
// entry for each row and then for each of their variables, in units of its first terms.
type face struct {
	rows, variables []int
	weights         []float64
	sides           []float64 // what each weight multiplies, in that number
	basis           [][]float64
	move            []float64
}

// An entry below this is what rounding has left of 0.
const negligibleWeight = 1e-11

// newFace fails if its dense basis would be too large.
func newFace(ctx context.Context, memory *arena.Arena, p *qp.Problem, certificate *qp.Point) (f face, fits bool) {
	const mostEntries = 1 << 20
	place, terms, variables := arena.Make[int](memory, p.N), arena.Make[float64](memory, p.N), arena.Room[int](memory, p.N)
	for i, y := range certificate.Y {
		if y == 0 {
			continue
		}
		f.rows = append(f.rows, i)
		index, value := p.A.Row(i)
		for k, v := range value {
			if j, term := rows.Column(index, k), math.Abs(y*v); term != 0 {
				if terms[j] == 0 {
					place[j], variables = len(variables), append(variables, j)
				}
				terms[j] += term
			}
		}
	}
	f.variables = variables
	m, length := len(f.rows), len(f.rows)+len(variables)
	if m*length > mostEntries {
		return f, false
	}
	free := kernel.Block(arena.Make[float64](memory, (m+3)*length))
	f.weights, f.sides, f.move = free.Vector(length), free.Vector(length), free.Vector(length)
	weigh := func(k, constraint int, unit float64) {
		if weight := certificate.Multipliers[constraint]; weight != 0 {
			f.weights[k], f.sides[k] = weight/unit, unit*p.Side(constraint, weight)
		}
	}
	for k, i := range f.rows {
		v, unit := free.Vector(length), math.Abs(certificate.Y[i])
		index, value := p.A.Row(i)
		for e, a := range value {
			if j := rows.Column(index, e); unit*a != 0 {
				v[m+place[j]] = -unit * a / terms[j]
			}
		}
		v[k], f.basis = 1, append(f.basis, v)
		weigh(k, i, unit)
	}
	for k, j := range variables {
		if weigh(m+k, p.M+j, terms[j]); f.weights[m+k] == 0 && ctx.Err() == nil {
			f.holdAtZero(m + k)
		}
	}
	return f, ctx.Err() == nil
}

// holdAtZero leaves a basis of the vectors whose entry k is 0, by Gaussian elimination.
func (f *face) holdAtZero(k int) {
	best, largest := -1, negligibleWeight
	for b, v := range f.basis {
		if size := math.Abs(v[k]); size > largest {
			best, largest = b, size
		}
	}
	if f.weights[k] = 0; best < 0 || len(f.basis) == 1 {
		return
	}
	pivot, last := f.basis[best], len(f.basis)-1
	f.basis[best], f.basis = f.basis[last], f.basis[:last]
	for _, v := range f.basis {
		if v[k] != 0 {
			kernel.AddScaled(v, -v[k]/pivot[k], pivot)
			v[k] = 0
		}
	}
}

// step moves the weights until one is 0, by whichever of a few ways shrinks them most. It fails if rounding leaves no way.
func (f *face) step() bool {
	var best []float64
	var length float64
	vanishing, least := -1, math.Inf(1)
	const mostTried = 8
	for _, v := range f.basis[:min(len(f.basis), mostTried)] {
		f.aim(v)
		total, fastest, at := 0.0, [2]float64{}, [2]int{-1, -1} // backward and forward
		for k, weight := range f.weights {
			if weight == 0 || math.Abs(f.move[k]) <= negligibleWeight {
				continue
			}
			rate := f.move[k] / weight
			if total += rate; rate > fastest[0] {
				fastest[0], at[0] = rate, k
			} else if rate < fastest[1] {
				fastest[1], at[1] = rate, k
			}
		}
		for way, rate := range fastest {
			if change := -total / rate; rate != 0 && change < least {
				best, length, vanishing, least = v, -1/rate, at[way], change
			}
		}
	}
	if best == nil {
		return false
	}
	f.aim(best)
	for k, weight := range f.weights {
		if weight == 0 {
			continue
		}
		if f.weights[k] += length * f.move[k]; k == vanishing || f.weights[k]/weight <= negligibleWeight {
			f.holdAtZero(k)
		}
	}
	return true
}

// aim sets the move along v that keeps the contradiction as large as it is.
func (f *face) aim(v []float64) {
	kernel.AddScaledTo(f.move, v, -kernel.Dot(f.sides, v)/kernel.Dot(f.sides, f.weights), f.weights)
}
