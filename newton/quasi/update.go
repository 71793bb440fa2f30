package quasi

import "github.com/optmath/optmath/internal/run"

// wolfeCurvature is the constant c₂ of the line search. It is loose, so that the
// full step is usually taken, yet it ensures sᵀy > 0.
const wolfeCurvature = 0.9

const skippedUpdate = "the last step showed no positive curvature, so the update was skipped"

// usable reports whether a step s and its change in gradient y may update the
// inverse Hessian, which stays positive definite only if sᵀy > 0.
func usable(sy, yy float64) bool {
	return sy/yy > 0 && run.Finite(sy/yy) && run.Finite(1/sy)
}
