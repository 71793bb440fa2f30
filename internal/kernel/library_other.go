//go:build !amd64 || purego

package kernel

func detect() path { return portable }

func sum(x []float64) float64                           { return sumGo(x) }
func add(dst, x, y []float64)                           { addGo(dst, x, y) }
func sub(dst, x, y []float64)                           { subGo(dst, x, y) }
func mul(dst, x, y []float64)                           { mulGo(dst, x, y) }
func addScaled(y []float64, alpha float64, x []float64) { addScaledToGo(y, y, alpha, x) }
func addMul(dst, x, y []float64)                        { addMulGo(dst, x, y) }
func div(dst, x, y []float64)                           { divGo(dst, x, y) }
func logarithm(dst, x []float64)                        { logGo(dst, x) }
