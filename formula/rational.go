package formula

import (
	"math/big"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/fraction"
)

// Rational returns an affine formula in exact fractions: the coefficient of each
// variable that occurs, by its place in a point, and the constant. Decimals are
// taken as typed, so x/3 + 0.1(x + 2) is 13/30·x + 1/5. It reports false for any
// other formula, or if a number is known only to rounding, as sqrt(2) is.
func (e *Expr) Rational() (coefficients map[int]*big.Rat, constant *big.Rat, ok bool) {
	sum := rationalSum{}
	if !e.Affine() || !sum.add(e.tree, big.NewRat(1, 1)) {
		return nil, nil, false
	}
	constant = sum.at(constantTerm)
	delete(sum, constantTerm)
	return sum, constant, true
}

// rationalSum holds the coefficient of each variable, and the constant.
type rationalSum map[int]*big.Rat

const constantTerm = -1

// A fraction of more bits than this is beyond any float64 by far.
const maxRationalBits = 1 << 13

func (s rationalSum) at(k int) *big.Rat {
	if s[k] == nil {
		s[k] = new(big.Rat)
	}
	return s[k]
}

// add adds weight·n, and reports whether it could.
func (s rationalSum) add(n *node, weight *big.Rat) bool {
	if weight.Num().BitLen()+weight.Denom().BitLen() > maxRationalBits {
		return false
	}
	switch n.kind {
	case kindVariable:
		s.at(n.variable).Add(s[n.variable], weight)
		return true
	case kindNumber:
		if !check.Finite(n.value) {
			return false
		}
		value, typed := fraction.Decimal(n.value)
		s.at(constantTerm).Add(s[constantTerm], value.Mul(value, weight))
		return typed
	case kindNegation:
		return s.add(n.operands[0].node, new(big.Rat).Neg(weight))
	case kindSum:
		negated := new(big.Rat).Neg(weight)
		for _, term := range n.operands {
			if term.inverse && !s.add(term.node, negated) || !term.inverse && !s.add(term.node, weight) {
				return false
			}
		}
		return true
	case kindProduct:
		return s.addProduct(n.operands, weight)
	case kindPower:
		power := rationalPower(rationalOf(n.operands[0].node, big.NewRat(1, 1)), rationalOf(n.operands[1].node, big.NewRat(1, 1)))
		if power != nil {
			s.at(constantTerm).Add(s[constantTerm], power.Mul(power, weight))
		}
		return power != nil
	}
	return false
}

func (s rationalSum) addProduct(factors []operand, weight *big.Rat) bool {
	varying := number(1)
	for _, factor := range factors {
		if factor.hasVariables() && !factor.inverse && !varying.hasVariables() {
			varying = factor.node
		} else if !factor.inverse {
			weight = rationalOf(factor.node, weight)
		} else if divisor := rationalOf(factor.node, big.NewRat(1, 1)); divisor != nil && divisor.Sign() != 0 {
			weight = divisor.Quo(weight, divisor)
		} else {
			return false
		}
		if weight == nil {
			return false
		}
	}
	return s.add(varying, weight)
}

// rationalOf returns weight·n if that is a constant fraction, and otherwise nil.
func rationalOf(n *node, weight *big.Rat) *big.Rat {
	if s := (rationalSum{}); !n.hasVariables() && s.add(n, weight) {
		return s.at(constantTerm)
	}
	return nil
}

// rationalPower returns nil unless the exponent is whole and the power of moderate size.
func rationalPower(base, exponent *big.Rat) *big.Rat {
	if base == nil || exponent == nil || !exponent.IsInt() || base.Sign() == 0 && exponent.Sign() < 0 {
		return nil
	}
	times := new(big.Int).Abs(exponent.Num())
	if times.Cmp(big.NewInt(int64(maxRationalBits/(base.Num().BitLen()+base.Denom().BitLen())))) > 0 {
		return nil
	}
	power := new(big.Rat).SetFrac(new(big.Int).Exp(base.Num(), times, nil), new(big.Int).Exp(base.Denom(), times, nil))
	if exponent.Sign() < 0 {
		power.Inv(power)
	}
	return power
}
