package firstorder_test

import (
	"fmt"
	"slices"
	"testing"
)

func BenchmarkStep(b *testing.B) {
	for _, n := range []int{1e3, 1e5, 1e7} {
		for _, name := range []string{"sgd", "momentum", "adagrad", "rmsprop", "adadelta", "adam", "nadam"} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				rule, x, grad := allRules()[name], make([]float64, n), slices.Repeat([]float64{0.5}, n)
				rule.Step(x, grad)
				b.ReportAllocs()
				for b.Loop() {
					rule.Step(x, grad)
				}
			})
		}
	}
}
