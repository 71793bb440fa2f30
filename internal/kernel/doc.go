// Package kernel holds the vector and matrix loops that the solvers spend
// their time in. On amd64 they run on AVX-512 or AVX2, whichever the processor
// has. Elsewhere, and under the purego tag, each runs its pure-Go twin.
//
// Kernels check lengths and panic on a mismatch, as gonum does. They check
// nothing else, and allocate nothing for small input.
//
// To add a kernel foo to an area:
//
//  1. Describe it once in asm/AREA.go. asm/vector.go has short examples.
//  2. Write its twin fooGo in AREA.go, with the same signature, and give
//     that file a generate directive like that of vector.go.
//  3. Run go generate. It writes the assembly for both instruction sets, and a
//     function foo that picks among the three.
//  4. Export a wrapper that checks lengths, and test it with onEveryPath.
package kernel

// path is an instruction set that the kernels can run on.
type path int

const (
	portable path = iota
	avx2
	avx512
)

// active changes only in tests and benchmarks, which compare the paths.
var active = detect()

// Path names the instruction set in use.
func Path() string { return [...]string{"pure Go", "AVX2", "AVX-512"}[active] }

// WithoutVectors runs a benchmark on the pure-Go twins. Nothing else may be
// using the package meanwhile.
func WithoutVectors(benchmark func()) {
	defer func(best path) { active = best }(active)
	active = portable
	benchmark()
}

func checkLength(ok bool) {
	if !ok {
		panic("kernel: length mismatch")
	}
}
