package formula

import (
	"math/big"
	"slices"

	"github.com/optmath/optmath/formula/internal/syntax"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/fraction"
)

// Rational returns an affine formula in exact fractions: the coefficient of each
// variable that occurs, by its place in a point, and the constant. Decimals are
// taken as typed, so x/3 + 0.1(x + 2) is 13/30·x + 1/5. It reports false for any
// other formula, or if a number is known only to rounding, as sqrt(2) is.
func (e *Expr) Rational() (coefficients map[int]*big.Rat, constant *big.Rat, ok bool) {
	sum, at := rationalSum{}, exact{scope: e.scope}
	if e.block != nil {
		at.indexNames, at.indexValues = e.block.frame.indicesAt(e.output / e.block.size())
	}
	if !e.Affine() || e.scope.rewritten || !at.add(sum, e.tree, big.NewRat(1, 1)) {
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

// exact reads scalar formulas in fractions, for one combination of indices.
type exact struct {
	scope       *scope
	indexNames  []string
	indexValues []float64
}

// add adds weight·n, and reports whether it could.
func (e exact) add(s rationalSum, n *syntax.Node, weight *big.Rat) bool {
	if weight.Num().BitLen()+weight.Denom().BitLen() > maxRationalBits {
		return false
	}
	switch n.Kind {
	case syntax.Name:
		return e.addName(s, n.Key(), weight)
	case syntax.Number:
		return s.addNumber(n.Value, weight)
	case syntax.Negation:
		return e.add(s, n.Operands[0].Node, new(big.Rat).Neg(weight))
	case syntax.Sum:
		negated := new(big.Rat).Neg(weight)
		for _, term := range n.Operands {
			if term.Inverse && !e.add(s, term.Node, negated) || !term.Inverse && !e.add(s, term.Node, weight) {
				return false
			}
		}
		return true
	case syntax.Product:
		return e.addProduct(s, n.Operands, weight)
	case syntax.Power:
		power := rationalPower(e.constant(n.Operands[0].Node), e.constant(n.Operands[1].Node))
		if power != nil {
			s.at(constantTerm).Add(s[constantTerm], power.Mul(power, weight))
		}
		return power != nil
	}
	return false
}

func (s rationalSum) addNumber(number float64, weight *big.Rat) bool {
	if !check.Finite(number) {
		return false
	}
	value, typed := fraction.Decimal(number)
	s.at(constantTerm).Add(s[constantTerm], value.Mul(value, weight))
	return typed
}

func (e exact) addName(s rationalSum, key string, weight *big.Rat) bool {
	if k := slices.Index(e.indexNames, key); k >= 0 {
		return s.addNumber(e.indexValues[k], weight)
	}
	if v := e.scope.variables[key]; v != nil && v.form == scalar {
		s.at(v.array.Offset).Add(s[v.array.Offset], weight)
		return true
	}
	v, known := e.scope.values[key]
	return known && v.form == scalar && v.Vertex == nil && s.addNumber(v.Weight, weight)
}

func (e exact) addProduct(s rationalSum, factors []syntax.Operand, weight *big.Rat) bool {
	var varying rationalSum
	for _, factor := range factors {
		part := rationalSum{}
		switch read := e.add(part, factor.Node, big.NewRat(1, 1)); {
		case !read, !part.isConstant() && (factor.Inverse || varying != nil):
			return false
		case !part.isConstant():
			varying = part
		case !factor.Inverse:
			weight = new(big.Rat).Mul(weight, part.at(constantTerm))
		case part.at(constantTerm).Sign() == 0:
			return false
		default:
			weight = new(big.Rat).Quo(weight, part[constantTerm])
		}
		if weight.Num().BitLen()+weight.Denom().BitLen() > maxRationalBits {
			return false
		}
	}
	if varying == nil {
		varying = rationalSum{constantTerm: big.NewRat(1, 1)}
	}
	for k, coefficient := range varying {
		s.at(k).Add(s[k], coefficient.Mul(coefficient, weight))
	}
	return true
}

func (s rationalSum) isConstant() bool { return len(s) == 0 || len(s) == 1 && s[constantTerm] != nil }

// constant returns n if it is a fraction, and otherwise nil.
func (e exact) constant(n *syntax.Node) *big.Rat {
	if s := (rationalSum{}); e.add(s, n, big.NewRat(1, 1)) && s.isConstant() {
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
