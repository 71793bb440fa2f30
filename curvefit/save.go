package curvefit

import (
	"encoding/json"
	"math"
	"slices"

	"github.com/optmath/optmath/formula"
	"github.com/optmath/optmath/internal/check"
	"github.com/optmath/optmath/internal/kernel"
	"github.com/optmath/optmath/internal/nls"
	"github.com/optmath/optmath/model"
)

// Signature implements [model.Model].
func (m *Model) Signature() model.Signature {
	return model.Signature{Kind: "fit", Features: m.features}
}

// savedModel is what prediction needs. Its numbers are pointers, or null would load as 0.
type savedModel struct {
	Curve      string     `json:"curve"`
	Columns    []string   `json:"columns"`
	Parameters []string   `json:"parameters"`
	Values     []*float64 `json:"values"`
	// Root has the covariance as RootᵀRoot. It is absent if the fit had no standard errors.
	Root             *[][]*float64 `json:"covariance_root,omitempty"`
	Undetermined     []int         `json:"undetermined,omitempty"`
	Held             []int         `json:"held,omitempty"`
	ResidualSD       *float64      `json:"residual_sd,omitempty"`
	DegreesOfFreedom int           `json:"degrees_of_freedom"`
}

func pointersTo(values []float64) (pointers []*float64) {
	for j := range values {
		pointers = append(pointers, &values[j])
	}
	return pointers
}

// MarshalJSON implements [json.Marshaler], for a typed model. It holds the curve and its
// uncertainty, and not the rest of the fit's report.
func (m *Model) MarshalJSON() ([]byte, error) {
	if m.typed == nil {
		return nil, check.BadInput("only a typed model can be saved; of one written in Go, save the Values")
	}
	if !(typedCurve{m.typed}).rowByRow() {
		return nil, errWholeColumns
	}
	saved := savedModel{
		Curve: m.typed.Definition(), Columns: m.Columns, Parameters: m.Names, Values: pointersTo(m.Values),
		Undetermined: m.Undetermined, Held: m.Held, DegreesOfFreedom: m.DegreesOfFreedom,
	}
	if check.Finite(m.ResidualSD) {
		saved.ResidualSD = &m.ResidualSD
	}
	if m.StandardErrors != nil && kernel.AllFinite(m.root.Data) {
		root := [][]*float64{}
		for i := range m.root.Rows {
			root = append(root, pointersTo(m.root.Row(i)))
		}
		saved.Root = &root
	}
	if _, err := saved.load(); err != nil {
		return nil, check.BadInput("its text does not hold all that it needs, such as a constant from a file: %w", err)
	}
	return json.Marshal(saved)
}

// UnmarshalJSON implements [json.Unmarshaler]. It refuses a model whose parts do not agree,
// and then leaves m as it was.
func (m *Model) UnmarshalJSON(text []byte) error {
	var saved savedModel
	if err := json.Unmarshal(text, &saved); err != nil {
		return check.BadInput("%w", err)
	}
	loaded, err := saved.load()
	if err == nil {
		*m = *loaded
	}
	return err
}

func (s *savedModel) load() (*Model, error) {
	n, data := len(s.Parameters), formula.Columns{}
	for _, name := range s.Columns {
		data[name] = []float64{1, 2}
	}
	typed, err := formula.ReadModel(s.Curve, &formula.Options{Data: data})
	if err != nil {
		return nil, check.BadInput("its curve cannot be read: %w", err)
	}
	outside := func(j int) bool { return j < 0 || j >= n }
	values, whole := numbers(s.Values, n)
	if !whole || n == 0 || !slices.Equal(typed.Variables, s.Parameters) || !slices.Equal(typed.Columns, s.Columns) ||
		s.DegreesOfFreedom < model.Normal || slices.ContainsFunc(slices.Concat(s.Undetermined, s.Held), outside) {
		return nil, check.BadInput("its parameters and columns do not agree with its curve")
	}
	nan := math.NaN()
	m := &Model{
		Parameters: model.Parameters{Names: s.Parameters, Values: values, DegreesOfFreedom: s.DegreesOfFreedom},
		Objective:  nan, ResidualSD: nan, RSquared: nan, LogLikelihood: nan, AIC: nan, BIC: nan, Rank: UnknownRank,
	}
	if s.ResidualSD != nil {
		m.ResidualSD = *s.ResidualSD
	}
	m.setFormula(typed)
	if s.Root == nil {
		return m, nil
	}
	spread := nls.Spread{Root: kernel.Matrix{Cols: n, Stride: n}, Undetermined: marks(s.Undetermined, n), Fixed: marks(s.Held, n)}
	for _, saved := range *s.Root {
		row, whole := numbers(saved, n)
		if spread.Root.Rows++; !whole || spread.Root.Rows > n {
			return nil, check.BadInput("its covariance does not agree with its parameters")
		}
		spread.Root.Data = append(spread.Root.Data, row...)
	}
	m.Rank = spread.Root.Rows
	m.setCovariance(spread, 1)
	return m, nil
}

func numbers(saved []*float64, n int) (values []float64, whole bool) {
	if len(saved) != n || slices.Contains(saved, nil) {
		return nil, false
	}
	for _, v := range saved {
		values = append(values, *v)
	}
	return values, true
}

func marks(places []int, n int) []bool {
	marked := make([]bool, n)
	for _, j := range places {
		marked[j] = true
	}
	return marked
}
