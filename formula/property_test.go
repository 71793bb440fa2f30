package formula

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"
)

// grammar has the forms of a scalar S, of a vector V of three, and of a scalar I under the index i.
// The first few of each end the recursion.
var grammar = map[byte][]string{
	'S': strings.Split("t;x[2];0.7;Y[2,1];S+S;S-S;S*S;-S;2S;S^2;sum(V+0x);mean(V+0x);max(V+0x);min(V+0x);norm(V);norm(V,1);norm(V,inf);logsumexp(V+0x);"+
		"dot(V,V);V'V;V'a V;sum(i=1..3,I);max(i=1..3,I);prod(V+0x);|S|;max(S,S);sqrt(1+norm(V)^2);huber(S,0.5);norm(Y,fro);trace(Y a)", ";"),
	'V': strings.Split("x;c;w;Y[2,:]+0c;V+V;V-V;V*V;V/w;S*V;V-S;a V;a'V;Y V;(V'a)';[S,S,S];V^2;abs(V);max(V,S);min(V,0);exp(V/9);sin(V);log(1+exp(V));"+
		"huber(V,1);diag(V)V;sum(i=1..3,I*V)", ";"),
	'I': strings.Split("x[i];c[i];i;Y[i,4-i];I+I;I*I;I-S;|I|;I^2;norm(Y[i,:]-V);dot(a[:,i],V);sum(x[1..i]);sum(j=i..3,x[j]*I);max(V*I+0x);norm([I,S])", ";"),
}

func drawForm(random *rand.Rand, kind byte, depth int) string {
	forms := grammar[kind]
	if depth == 0 {
		forms = forms[:4]
	}
	var text strings.Builder
	for _, letter := range []byte(forms[random.IntN(len(forms))]) {
		if grammar[letter] == nil {
			text.WriteByte(letter)
		} else {
			text.WriteString(" (" + drawForm(random, letter, random.IntN(depth)) + ")")
		}
	}
	return text.String()
}

func TestRandomVectorFormulasKeepTheirPromises(t *testing.T) {
	const given = "var x[3], Y[3,3], t; let a = [1 -2 0.5; 0 1 1; -1 0.3 2]; let c = [1, -2, 0.5]; let w = [1, 2, 3]; min "
	rapid.Check(t, func(rt *rapid.T) {
		seed := rapid.Uint64().Draw(rt, "seed")
		random := rand.New(rand.NewPCG(seed, 0))
		for range 10 {
			text := drawForm(random, 'S', 5)
			p, err := Read(given+text, nil)
			if err != nil && strings.Contains(err.Error(), "dot(A[i, :], x)") {
				continue
			} else if err != nil {
				rt.Fatal(err)
			}
			x, y := normals(seed, 13), normals(seed+1, 13)
			checkDerivatives(rt, p, x)
			f, e := p.Objective.value, p.Epigraph()
			if got := e.Objective.value(e.Lift(x)); !near(got, f(x), 1e-9*(1+math.Abs(got))) {
				rt.Fatalf("%s is %v, but %v with its kinks rewritten", text, f(x), got)
			}
			for _, c := range e.Constraints {
				if g := c.G.value(e.Lift(x)); c.Violation(g) > 1e-6 {
					rt.Fatalf("%s: the lifted point breaks %s by %v", text, c.Text, g)
				}
			}
			middle := make([]float64, len(x))
			for j := range middle {
				middle[j] = (x[j] + y[j]) / 2
			}
			if p.Convex() && f(middle) > (f(x)+f(y))/2+1e-9*(1+math.Abs(f(middle))) {
				rt.Fatalf("%s is called convex", text)
			}
		}
	})
}

// checkDerivatives compares with differences along one direction, unless a kink is in the way.
func checkDerivatives(t *rapid.T, p *Problem, x []float64) {
	f, n, direction := p.Objective.Function(), len(x), normals(7, len(x))
	grad, product, hess, pattern := make([]float64, n), make([]float64, n), mat.NewSymDense(n, nil), *f.HessPattern()
	slopeAt := func(step float64) (value, slope float64) {
		var at mat.VecDense
		at.AddScaledVec(mat.NewVecDense(n, x), step, mat.NewVecDense(n, direction))
		value = f.FuncGrad(grad, at.RawVector().Data)
		return value, mat.Dot(mat.NewVecDense(n, grad), mat.NewVecDense(n, direction))
	}
	central := &fd.Settings{Formula: fd.Central, Step: 1e-6}
	value, slope := slopeAt(0)
	wantSlope := fd.Derivative(func(step float64) float64 { v, _ := slopeAt(step); return v }, 0, central)
	wantBend := fd.Derivative(func(step float64) float64 { _, s := slopeAt(step); return s }, 0, central)
	pattern.Value = make([]float64, len(pattern.Index))
	f.Hess(hess, x)
	f.HessVec(product, x, direction)
	f.SparseHess(pattern.Value, x)
	d, sparse := mat.NewVecDense(n, direction), 0.0
	pattern.DoNonZero(func(i, j int, entry float64) { sparse += entry * direction[i] * direction[j] * float64(1+min(1, j-i)) })
	tolerance := 1e-5 * (1 + math.Abs(value) + math.Abs(slope) + math.Abs(wantBend))
	for k, got := range []float64{slope, mat.Inner(d, hess, d), mat.Dot(d, mat.NewVecDense(n, product)), sparse} {
		if want := []float64{wantSlope, wantBend}[min(k, 1)]; math.Abs(got-want) > tolerance && !math.IsInf(got, 0) {
			t.Fatalf("%s: derivative %d is %v, want %v", p.Objective, k, got, want)
		}
	}
}
