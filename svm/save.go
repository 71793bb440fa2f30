package svm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"math"
	"slices"

	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/rows"
	"github.com/optmath/optmath/model"
	"github.com/optmath/optmath/sparse"
)

// modelFields is a Model without its methods for JSON.
type modelFields Model

type savedModel struct {
	Version int `json:"version"`
	modelFields
	Hard     bool                  `json:"hard_margin,omitempty"` // in place of a C that JSON cannot hold
	Machines []savedMachine        `json:"machines"`
	Vectors  []savedVector         `json:"support_vectors,omitempty"`
	Scaling  *rows.Standardization `json:"scaling,omitempty"`
}

// savedMachine tells a missing intercept from one of 0.
type savedMachine struct {
	Machine
	Intercept *float64 `json:"intercept"`
}

type savedVector struct {
	Index []int32   `json:"index"`
	Value []float64 `json:"value"`
}

// MarshalJSON implements [json.Marshaler].
func (m Model) MarshalJSON() ([]byte, error) {
	saved := savedModel{Version: model.Version, modelFields: modelFields(m), Scaling: m.scaling}
	if saved.Hard = math.IsInf(m.C, 1); saved.Hard {
		saved.C = 0
	}
	for _, machine := range m.Machines {
		saved.Machines = append(saved.Machines, savedMachine{machine, &machine.Intercept})
	}
	for i := 0; m.vectors != nil && i < m.vectors.Rows; i++ {
		var vector savedVector
		index, value := m.vectors.Row(i)
		for k, v := range value {
			vector.Index, vector.Value = append(vector.Index, int32(rows.Column(index, k))), append(vector.Value, v)
		}
		saved.Vectors = append(saved.Vectors, vector)
	}
	return json.Marshal(saved)
}

// UnmarshalJSON implements [json.Unmarshaler]. It refuses a model that is
// damaged or of a newer format, and then leaves m as it was.
func (m *Model) UnmarshalJSON(data []byte) error {
	var saved savedModel
	err := json.Unmarshal(data, &saved)
	if err == nil || saved.Version > model.Version {
		err = model.CheckVersion(saved.Version)
	}
	if err == nil && listsNull(data) {
		err = errors.New("it has null in place of a number")
	}
	if err == nil {
		err = saved.restore()
	}
	if err != nil {
		return check.BadInput("the saved SVM is not valid: %w", err)
	}
	*m = Model(saved.modelFields)
	if m.prepared = new(decider); saved.Hard {
		m.C = math.Inf(1)
	}
	return nil
}

// listsNull reports whether an array holds null, which would load as 0.
func listsNull(data []byte) bool {
	for before := range bytes.SplitSeq(data, []byte("null")) {
		if before = bytes.TrimSpace(before); bytes.HasSuffix(before, []byte("[")) || bytes.HasSuffix(before, []byte(",")) {
			return true
		}
	}
	return false
}

func (s *savedModel) restore() error {
	for k, machine := range s.Machines {
		if machine.Intercept == nil {
			return check.BadInput("machine %d has no intercept", k)
		}
		machine.Machine.Intercept = *machine.Intercept
		s.modelFields.Machines = append(s.modelFields.Machines, machine.Machine)
	}
	vectors := &sparse.CSR{Rows: len(s.Vectors), Cols: s.Features, Start: []int{0}}
	for i, vector := range s.Vectors {
		if len(vector.Index) != len(vector.Value) {
			return check.BadInput("support vector %d has %d indices for %d values", i, len(vector.Index), len(vector.Value))
		}
		vectors.Index, vectors.Value = append(vectors.Index, vector.Index...), append(vectors.Value, vector.Value...)
		vectors.Start = append(vectors.Start, len(vectors.Index))
	}
	s.vectors, s.scaling = &rows.Matrix{Rows: vectors.Rows, Cols: vectors.Cols, Sparse: vectors}, s.Scaling
	m := (*Model)(&s.modelFields)
	return cmp.Or(s.checkShape(), checkWidth(0, s.Features), checkKernel(s.Kernel, s.Gamma, s.Coef0, s.Degree), vectors.Validate(), m.checkMachines())
}

func (s *savedModel) checkShape() error {
	k := len(s.Classes)
	switch {
	case k < 2 || !slices.IsSorted(s.Classes) || len(slices.Compact(slices.Clone(s.Classes))) != k:
		return check.BadInput("it needs two or more classes, in ascending order")
	case len(s.Machines) != k*(k-1)/2:
		return check.BadInput("it has %d machines for %d classes", len(s.Machines), k)
	case s.Kernel != Linear && s.Gamma == 0:
		return check.BadInput("its kernel has no gamma")
	case s.Expanded && (s.Kernel != Polynomial || s.Degree > highestDegree || (*Model)(&s.modelFields).function().Monomials(s.Features) > mostMonomials):
		return check.BadInput("it is expanded, but is no polynomial of at most %d monomials", mostMonomials)
	case s.Scaling != nil && (len(s.Scaling.Shift) != s.Features || len(s.Scaling.Scale) != s.Features || slices.Contains(s.Scaling.Scale, 0)):
		return check.BadInput("its scaling does not fit its %d features", s.Features)
	}
	return nil
}

func (m *Model) checkMachines() error {
	for k := range m.Machines {
		machine := &m.Machines[k]
		outside := func(term int32) bool { return term < 0 || int(term) >= m.terms() }
		if len(machine.Terms) != len(machine.Coefficients) || slices.ContainsFunc(machine.Terms, outside) {
			return check.BadInput("the terms of machine %d do not match its coefficients, or the model's %d terms", k, m.terms())
		}
	}
	return nil
}
