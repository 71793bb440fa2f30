package dataset

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

const (
	mostDigits    = 19   // any 19 digits fit a uint64
	mostExponent  = 27   // and so does 5²⁷
	longestNumber = 2000 // bytes; any float64 can be written exactly in fewer
	wordSize      = 8
)

var (
	powersOfTen  = [wordSize + 1]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}
	powersOfFive = func() (powers [mostExponent + 1]uint64) {
		powers[0] = 1
		for i := range mostExponent {
			powers[i+1] = 5 * powers[i]
		}
		return powers
	}()
	// exactTens are the powers of ten that a float64 holds exactly.
	exactTens = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
		1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22}
)

// scanDecimal reads the plain number that starts at text[at], correctly rounded,
// and returns where it ends. It leaves to strconv those with more than 19
// significant digits or a far exponent.
func scanDecimal(text []byte, at int, point byte) (value float64, end int, ok bool) {
	if at >= len(text) {
		return 0, at, false
	}
	var negative uint64
	if text[at] == '-' {
		negative = 1
	}
	start := at + int(negative)
	if text[at] == '+' {
		start++
	}
	var mantissa uint64
	for end = start; end < len(text) && text[end]-'0' <= 9; end++ {
		mantissa = 10*mantissa + uint64(text[end]-'0')
	}
	digits, exponent := end-start, 0
	if end < len(text) && text[end] == point {
		fraction := end + 1
		mantissa, end = scanDigits(text, fraction, mantissa)
		digits, exponent = digits+end-fraction, fraction-end
	}
	if digits == 0 {
		return 0, at, false
	}
	overflowed := digits > mostDigits && digits-leadingZeros(text[start:end], point) > mostDigits
	if end < len(text) && text[end]|0x20 == 'e' {
		var power int
		power, end = scanExponent(text, end)
		exponent += power
	}
	switch {
	case overflowed || exponent < -mostExponent || exponent > mostExponent:
		value, ok = parseLong(text[at:end])
		return value, end, ok
	case mantissa < 1<<53 && exponent <= 0 && -exponent < len(exactTens):
		// Both operands are exact, so the one rounding is the right one (Clinger, 1990).
		value = float64(int64(mantissa)) / exactTens[-exponent]
	case mantissa != 0:
		value = timesPowerOfTen(mantissa, exponent)
	}
	return math.Float64frombits(math.Float64bits(value) | negative<<63), end, true
}

// parseLong declines a decimal comma and an overflow, which parseNumber takes.
func parseLong(number []byte) (float64, bool) {
	if len(number) > longestNumber {
		return 0, false
	}
	value, err := strconv.ParseFloat(string(number), 64)
	return value, err == nil
}

// scanDigits appends the digits at text[at] to number, eight at a time.
func scanDigits(text []byte, at int, number uint64) (uint64, int) {
	const eachByte = 0x0101010101010101
	for at+wordSize <= len(text) {
		word := binary.LittleEndian.Uint64(text[at:]) ^ '0'*eachByte // digits become 0 to 9
		others := (word | (word + (0x80-10)*eachByte)) & (0x80 * eachByte)
		if others == 0 {
			number, at = number*powersOfTen[wordSize]+joinDigits(word), at+wordSize
			continue
		}
		count := bits.TrailingZeros64(others) / 8
		return number*powersOfTen[count] + joinDigits(word<<8<<((56-8*count)&63)), at + count
	}
	for ; at < len(text) && text[at]-'0' <= 9; at++ {
		number = 10*number + uint64(text[at]-'0')
	}
	return number, at
}

// joinDigits turns eight digits, one a byte and the first lowest, into their
// number: first pairs, then fours, then the whole.
func joinDigits(word uint64) uint64 {
	word = (word * (10<<8 + 1) >> 8) & 0x00ff00ff00ff00ff
	word = (word * (100<<16 + 1) >> 16) & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32
}

func leadingZeros(number []byte, point byte) (zeros int) {
	for _, c := range number {
		if c == '0' {
			zeros++
		} else if c != point {
			break
		}
	}
	return zeros
}

// scanExponent reads what follows the letter e at text[letter]. If that is no
// exponent of up to three digits, the number ends at the letter.
func scanExponent(text []byte, letter int) (power, end int) {
	const mostExponentDigits = 3
	start, sign := letter+1, 1
	if start < len(text) && (text[start] == '-' || text[start] == '+') {
		sign = ',' - int(text[start]) // the comma lies between the two signs
		start++
	}
	for end = start; end < len(text) && text[end]-'0' <= 9; end++ {
		power = 10*power + int(text[end]-'0')
	}
	if end == start || end-start > mostExponentDigits {
		return 0, letter
	}
	return sign * power, end
}

// timesPowerOfTen rounds mantissa × 10^exponent correctly. It multiplies or
// divides by the power of five in 128-bit integers, which is exact, and lets
// the lowest kept bit stand for all that is cut off, so that a tie is seen only
// where there is one.
func timesPowerOfTen(mantissa uint64, exponent int) float64 {
	five := powersOfFive[max(exponent, -exponent)]
	mantissaShift, fiveShift := bits.LeadingZeros64(mantissa), bits.LeadingZeros64(five)
	mantissa, five = mantissa<<(mantissaShift&63), five<<(fiveShift&63)

	var kept, cut uint64
	twos := exponent - mantissaShift
	if exponent >= 0 {
		kept, cut = bits.Mul64(mantissa, five)
		kept, cut, twos = kept>>1, cut|kept&1, twos+65-fiveShift
	} else {
		kept, cut = bits.Div64(mantissa>>2, mantissa<<62, five)
		twos += fiveShift - 62
	}
	if cut != 0 {
		kept |= 1
	}
	const exponentBias, fractionBits = 1023, 52
	return float64(int64(kept)) * math.Float64frombits(uint64(twos+exponentBias)<<fractionBits)
}
