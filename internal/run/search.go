package run

// Backtrack steps along Direction by [linesearch.Search.Backtrack], or by the search
// that the plan asks for, and returns the multiple of it taken: 0 if it found no lower point.
func (d *Descent) Backtrack(step float64) float64 {
	const looseCurvature = 0.9
	if d.plan.LineSearch.Rule != "" {
		return d.Wolfe(step, looseCurvature)
	}
	taken, ok := d.search.Backtrack(&d.Previous, &d.Point, d.Direction, step)
	if ok && taken < step {
		d.Note = d.plan.ShortenedNote
	}
	return d.acceptIf(taken, ok)
}

// Wolfe is like Backtrack, by [linesearch.Search.Wolfe].
func (d *Descent) Wolfe(step, curvature float64) float64 {
	if d.plan.LineSearch.Rule != "" {
		return d.acceptIf(d.search.By(d.plan.LineSearch, &d.Previous, &d.Point, d.Direction, step, curvature))
	}
	return d.acceptIf(d.search.Wolfe(&d.Previous, &d.Point, d.Direction, step, curvature))
}

// Try evaluates X + Direction, and returns the change in f: +Inf outside the domain.
func (d *Descent) Try() float64 { return d.TryAt(1) }

// TryAt is Try for a multiple of Direction.
func (d *Descent) TryAt(rate float64) float64 {
	return d.search.Try(&d.Previous, &d.Point, d.Direction, rate)
}

// Reject counts an iteration whose step was tried and not taken.
func (d *Descent) Reject() {
	copy(d.Previous.X, d.X)
	d.stuck, d.Note = false, "the step was rejected"
	d.Iterations++
	d.observe(0)
}
