//go:build !purego

package kernel

import (
	"github.com/tphakala/simd/f64"
	"golang.org/x/sys/cpu"
)

func detect() path {
	switch {
	case cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL && cpu.X86.HasBMI2:
		return avx512
	case cpu.X86.HasAVX2 && cpu.X86.HasFMA:
		return avx2
	}
	return portable
}

// The plainest loops come from a library, which does its own detection.

func sum(x []float64) float64                           { return f64.Sum(x) }
func add(dst, x, y []float64)                           { f64.Add(dst, x, y) }
func sub(dst, x, y []float64)                           { f64.Sub(dst, x, y) }
func mul(dst, x, y []float64)                           { f64.Mul(dst, x, y) }
func addScaled(y []float64, alpha float64, x []float64) { f64.AddScaled(y, alpha, x) }
func addMul(dst, x, y []float64)                        { f64.MulAdd(dst, x, y) }
func div(dst, x, y []float64)                           { f64.Div(dst, x, y) }
func logarithm(dst, x []float64)                        { f64.Log(dst, x) }
