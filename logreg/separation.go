package logreg

import (
	"fmt"
	"slices"
	"strings"

	"github.com/optmath/optmath/internal/glm"
)

// Separation shows that there is no best fit. Adding any positive multiple of
// Intercept and Coef to a model's makes some rows likelier and none less likely, so the
// likelihood rises for ever. Every row has been checked, to the rounding of its terms.
type Separation struct {
	Intercept []float64
	Coef      [][]float64
	// Rows counts those that become likelier.
	Rows int
	// Apart lists the classes that are separated from all the others. If it has
	// every class, the separation is complete.
	Apart []float64
	// Features lists the columns that Coef uses.
	Features []int

	classes []float64
}

func (f *fitter) separation(found *glm.Separation) *Separation {
	s := &Separation{Rows: found.Rows, classes: f.labels}
	s.Intercept, s.Coef = split(found.Direction)
	for k, apart := range found.Apart {
		if apart {
			s.Apart = append(s.Apart, f.labels[k])
		}
	}
	for j := range f.features {
		if slices.ContainsFunc(s.Coef, func(coef []float64) bool { return coef[j] != 0 }) {
			s.Features = append(s.Features, j)
		}
	}
	return s
}

// Complete reports whether some model puts every row in its own class.
func (s *Separation) Complete() bool { return len(s.Apart) == len(s.classes) }

// Describe words the separation with the names of the features and of the classes. Either may be nil.
func (s *Separation) Describe(features, classes []string) string {
	features, classes = namesOr(features, classes, len(s.Coef[0]), s.classes)
	var used, apart []string
	for _, j := range s.Features {
		used = append(used, features[j])
	}
	for _, label := range s.Apart {
		apart = append(apart, classes[slices.Index(s.classes, label)])
	}
	var what string
	switch {
	case s.Complete():
		what = "the classes are completely separated"
	case len(apart) == 1:
		what = "the class " + list(apart) + " is separated from the others"
	case len(apart) > 1:
		what = "the classes " + list(apart) + " are separated from the others"
	case s.Rows == 1:
		what = "1 row is separated from a class that it is not in"
	default:
		what = fmt.Sprintf("a group of %d rows is separated from a class that none of them is in", s.Rows)
	}
	if len(apart) == 0 && len(s.classes) > 2 && s.Rows > 1 {
		what = fmt.Sprintf("%d rows are separated from classes that they are not in", s.Rows)
	}
	return fmt.Sprintf("%s, by %s; the likelihood rises for ever as the coefficients grow, so there is no best fit; "+
		"a penalty such as Options.Ridge gives one", what, list(used))
}

func list(names []string) string {
	const mostNamed = 5
	var quoted []string
	for _, name := range names[:min(len(names), mostNamed)] {
		quoted = append(quoted, fmt.Sprintf("%q", name))
	}
	if len(names) > mostNamed {
		quoted = append(quoted, fmt.Sprint(len(names)-mostNamed, " more"))
	}
	if last := len(quoted) - 1; last > 0 {
		return strings.Join(quoted[:last], ", ") + " and " + quoted[last]
	}
	return strings.Join(quoted, "")
}
