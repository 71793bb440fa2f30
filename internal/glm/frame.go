package glm

import "github.com/optmath/optmath/internal/kernel"

// frame is a change of variables from θ to the coefficients v of centred and
// scaled columns, for the methods whose speed depends on those. The data stay as they are.
type frame struct {
	mean   []float64
	factor []float64 // θⱼ/vⱼ for each place of an output, or 0 if that is not used
}

// newFrame divides each place of an output by its scale.
func (p *Problem) newFrame(scale func(j int) float64) *frame {
	f := &frame{mean: p.mean, factor: make([]float64, p.width())}
	for j := range f.factor {
		if s := scale(j); p.used(j) && s > 0 {
			f.factor[j] = 1 / s
		}
	}
	return f
}

// push stores the θ that v stands for.
func (f *frame) push(theta, v []float64) {
	for from, width := 0, len(f.factor); from < len(v); from += width {
		row := theta[from:][:width]
		kernel.Mul(row, f.factor, v[from:][:width])
		row[0] -= kernel.Dot(f.mean, row[1:])
	}
}

// pull turns a gradient in θ into one in v. It may do so in place.
func (f *frame) pull(dst, grad []float64) {
	for from, width := 0, len(f.factor); from < len(grad); from += width {
		row, g := dst[from:][:width], grad[from:][:width]
		kernel.AddScaledTo(row[1:], g[1:], -g[0], f.mean)
		row[0] = g[0]
		kernel.Mul(row, row, f.factor)
	}
}
