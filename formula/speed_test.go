package formula

import "testing"

func BenchmarkLossOnData(b *testing.B) {
	const rows = 1_000_000
	data := Columns{"u": normals(1, rows), "v": normals(2, rows), "y": normals(3, rows)}
	for name, loss := range map[string]string{
		"squares": "mean((a + b*u + c*v - y)^2)", "logistic": "mean(log(1 + exp(-y*(a + b*u + c*v))))", "decay": "sum((a*exp(-b*u) + c - y)^2)",
	} {
		f, x, grad := mustRead(b, "min "+loss, &Options{Data: data}).Objective.Function(), make([]float64, 3), make([]float64, 3)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				x[0] += 1e-9 // or the last point would be remembered
				f.FuncGrad(grad, x)
			}
		})
	}
}
