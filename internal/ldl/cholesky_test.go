package ldl

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/optmath/optmath/internal/kernel"
)

func randomDefinite(rng *rand.Rand, n int) *mat.SymDense {
	a := mat.NewSymDense(n, nil)
	for i := range n {
		for j := range i {
			a.SetSym(i, j, rng.NormFloat64())
		}
		a.SetSym(i, i, 3*math.Sqrt(float64(n))+1)
	}
	return a
}

func asDense(m kernel.Matrix) *mat.Dense { return mat.NewDense(m.Rows, m.Cols, m.Data) }

func TestCholeskyMatchesGonumAtEverySize(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{1, 2, 7, 8, 9, 16, 17, 25, 33, 64, 101, 290} {
		a := randomDefinite(rng, n)
		var want mat.Cholesky
		var got Cholesky
		if !want.Factorize(a) || !got.Factorize(Symmetric(a.RawSymmetric()), 0) {
			t.Fatalf("n = %d: refused a definite matrix", n)
		}
		if !mat.EqualApprox(asDense(got.U), want.RawU(), 1e-12) {
			t.Fatalf("n = %d: the factors differ", n)
		}

		x := mat.NewVecDense(n, floats.Span(make([]float64, n+1), 1, 2)[:n])
		var b mat.VecDense
		b.MulVec(a, x)
		got.Solve(b.RawVector().Data)
		var inverse mat.TriDense
		if err := inverse.InverseTri(want.RawU()); err != nil {
			t.Fatal(err)
		}
		lower := kernel.NewMatrix(n, n)
		InvertUpperTrans(lower, got.U)
		if !mat.EqualApprox(&b, x, 1e-12) || !mat.EqualApprox(asDense(lower), inverse.T(), 1e-12) {
			t.Fatalf("n = %d: the solve or the inverse is off", n)
		}
	}
}

func TestSignedFactorsRebuildAQuasiDefiniteMatrix(t *testing.T) {
	const n = 45
	a := randomDefinite(rand.New(rand.NewPCG(2, 2)), n)
	for i := 0; i < n; i += 3 {
		a.SetSym(i, i, -a.At(i, i))
	}
	u, sign := kernel.Matrix(mat.DenseCopyOf(a).RawMatrix()), signs(n, func(row int) bool { return row%3 != 0 })
	if !new(eliminator).factor(u, sign) {
		t.Fatal("refused")
	}
	upper := mat.NewTriDense(n, mat.Upper, u.Data)
	var rebuilt mat.Dense
	rebuilt.Product(upper.T(), mat.NewDiagDense(n, sign), upper)
	if !mat.EqualApprox(&rebuilt, a, 1e-12) {
		t.Fatal("UᵀSU is not A")
	}
}

func TestFactorizingAgainAllocatesNothing(t *testing.T) {
	a := Symmetric(randomDefinite(rand.New(rand.NewPCG(3, 3)), 40).RawSymmetric())
	var c Cholesky
	if allocations := testing.AllocsPerRun(5, func() { c.Factorize(a, 0) }); allocations > 0 {
		t.Fatalf("%g allocations", allocations)
	}
}

func TestALargeFactorizationStopsWhenAsked(t *testing.T) {
	a := Symmetric(randomDefinite(rand.New(rand.NewPCG(4, 4)), 600).RawSymmetric())
	var c Cholesky
	asked := 0
	c.Proceed = func() bool { asked++; return false }
	if c.Factorize(a, 0) || asked != 1 {
		t.Errorf("went on, after asking %d times", asked)
	}
	if c.Proceed = func() bool { return true }; !c.Factorize(a, 0) {
		t.Error("refused a definite matrix")
	}
}

func TestWhiteningDividesByTheFactor(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	for _, n := range []int{3, 16, 17, 40, 70, 530} {
		const m = 3
		p, panel := kernel.Matrix(mat.DenseCopyOf(randomDefinite(rng, n)).RawMatrix()), kernel.NewMatrix(n, 2*n+m)
		for k := range p.Data {
			if diagonal := n == 40; diagonal && k/n != k%n {
				p.Data[k] = 0
			}
		}
		a := p.Slice(0, m, 0, n)
		if !new(Whitener).Whiten(panel, p, a) {
			t.Fatalf("n = %d: refused a definite matrix", n)
		}
		// With W = U⁻ᵀ[Aᵀ I] and A the top of P, WᵀW = [A; I]P⁻¹[Aᵀ I] begins with [A's corner, I's top].
		got, want := kernel.NewMatrix(m, m+n), kernel.NewMatrix(m, m+n)
		kernel.AddTransProduct(got, 1, panel.Slice(0, n, n, n+m), panel.Slice(0, n, n, panel.Cols))
		for i := range m {
			copy(want.Row(i), p.Row(i)[:m])
			want.Row(i)[m+i] = 1
		}
		if !floats.EqualApprox(got.Data, want.Data, 1e-11) {
			t.Errorf("n = %d: the products are off", n)
		}
	}
}
