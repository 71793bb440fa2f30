package dataset

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"
)

func wantSameAsStrconv(t *testing.T, text string) {
	t.Helper()
	want, _ := strconv.ParseFloat(text, 64)
	if got, ok := parseNumber([]byte(text), '.'); !ok || math.Float64bits(got) != math.Float64bits(want) {
		t.Fatalf("%s is read as %v (%v), want %v", text, got, ok, want)
	}
	// With text after it, the digits are read eight at a time.
	got, end, ok := scanDecimal([]byte(text+",12345678"), 0, '.')
	if ok && end == len(text) && math.Float64bits(got) != math.Float64bits(want) {
		t.Fatalf("%s is scanned as %v, want %v", text, got, want)
	}
}

func TestNumbersAreCorrectlyRounded(t *testing.T) {
	for _, text := range []string{
		"0", "-0", "+1", ".5", "5.", "0e30", "0e-25", "1E5", "1e23", "8.41e21", "9007199254740993", "9999999999999999999",
		"18446744073709551616", "0.000000000000000000000000001", "0.00012345678901234567", "4.9e-324", "1e-0005",
		"1.7976931348623157e308", "2.2250738585072011e-308", "0.1000000000000000055511151231257827", "1e999",
	} {
		wantSameAsStrconv(t, text)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 30_000 {
		value := random.NormFloat64() * math.Pow(10, float64(random.IntN(70)-35))
		wantSameAsStrconv(t, strconv.FormatFloat(value, "efg"[random.IntN(3)], random.IntN(22)-1, 64))
		wantSameAsStrconv(t, fmt.Sprintf("%de%d", random.Uint64()>>random.IntN(64), random.IntN(60)-30))
	}
}

func TestNumbersAtAndBesideATieAreCorrectlyRounded(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 10_000 {
		// An odd number of 54 bits lies halfway between two floats, and so do its
		// halves, quarters and eighths.
		places := random.IntN(4)
		tie := new(big.Int).SetUint64(1<<53 | random.Uint64()>>11 | 1)
		tie.Mul(tie, new(big.Int).Exp(big.NewInt(5), big.NewInt(int64(places)), nil))
		for step := int64(-1); step <= 1; step++ {
			wantSameAsStrconv(t, fmt.Sprintf("%se-%d", new(big.Int).Add(tie, big.NewInt(step)), places))
		}
	}
}

func TestWhatOnlyGoCallsANumberIsAWord(t *testing.T) {
	for _, text := range []string{"0x10", "0x1p2", "1_000", "1e", "e5", "-", ".", "--1", "1.2.3", "1,23,4", "12 34", "1,", "1-2", "1\xb0"} {
		if value, ok := parseNumber([]byte(text), '.'); ok {
			t.Errorf("%q is read as %v", text, value)
		}
	}
}

func FuzzNumber(f *testing.F) {
	f.Add("-12.5e3")
	f.Add("0.30000000000000004")
	f.Fuzz(func(t *testing.T, text string) {
		if _, end, ok := scanDecimal([]byte(text), 0, '.'); ok {
			wantSameAsStrconv(t, text[:end])
		}
	})
}
