package cli

import (
	"github.com/optmath/optmath/dataset"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/svm"
)

func svmJSON(data *trainingData, chosen *choice, deciding *svmRun, runs []*svmRun) report.Object {
	object := deciding.json(data)
	chosen.setJSON(&object)
	if len(runs) > 1 {
		var objects []report.Object
		for _, run := range runs {
			objects = append(objects, run.json(data))
		}
		object.Set("runs", objects)
	}
	return object
}

func (r *svmRun) json(data *trainingData) report.Object {
	model, schema := r.model, data.schema
	o := outcomeJSON(model.Outcome, r.seconds)
	setEvidenceJSON(&o, model.Evidence)
	data.setJSON(&o)
	o.Set("method", r.method)
	o.Set("c", model.C)
	o.Set("kernel", model.Kernel)
	if model.Kernel != svm.Linear {
		o.Set("gamma", model.Gamma)
	}
	o.Set("classes", labelsJSON(model.Classes, schema))
	features := featuresJSON(schema)
	o.Set("features", features)
	o.Set("support_vectors", len(model.Support()))
	if len(model.Machines) > 1 {
		o.Set("pairs", pairsJSON(model, schema, features))
	} else {
		setMachineJSON(&o, &model.Machines[0])
	}
	if weights := model.Weights(); weights != nil {
		o.Set("weights", weights)
	}
	r.setSamplesJSON(&o)
	if r.train != nil {
		setScoreJSON(&o, r.train)
		o.Set("confusion", confusionJSON(&r.train.Confusion, schema))
	}
	if r.test != nil {
		o.Set("test", testJSON(r.test, schema))
	}
	return o
}

func (r *svmRun) setSamplesJSON(o *report.Object) {
	if conflict := conflictingRows(r.model); conflict != nil {
		o.Set("conflict", conflict)
	}
	if r.samples == nil {
		return
	}
	var alpha, slack, margins []float64
	for _, s := range r.samples {
		alpha, slack, margins = append(alpha, s.Alpha), append(slack, s.Slack), append(margins, s.Margin)
	}
	o.Set("alpha", orNull(alpha, len(r.model.Machines[0].Support) > 0))
	o.Set("slack", slack)
	o.Set("row_margins", margins)
}

func setEvidenceJSON(o *report.Object, e svm.Evidence) {
	o.Set("objective", e.Primal)
	o.Set("dual", e.Dual)
	o.Set("relative_gap", e.RelativeGap)
}

func setMachineJSON(o *report.Object, m *svm.Machine) {
	o.Set("intercept", m.Intercept)
	o.Set("margin", m.Margin())
	o.Set("on_margin", m.OnMargin)
	o.Set("inside_margin", m.InsideMargin)
}

// pairsJSON lists for each machine only the features that its classes use. It
// leaves out the pairs that there was no time to begin.
func pairsJSON(model *svm.Model, schema *dataset.Schema, features []any) (pairs []report.Object) {
	for k := range model.Machines {
		m := &model.Machines[k]
		if notBegun(m) {
			continue
		}
		var o report.Object
		o.Set("classes", labelsJSON([]float64{m.Negative, m.Positive}, schema))
		o.Set("status", m.Status)
		setEvidenceJSON(&o, m.Evidence)
		setMachineJSON(&o, m)
		if model.Kernel == svm.Linear {
			used := make([]any, len(m.Terms))
			for place, j := range m.Terms {
				used[place] = features[j]
			}
			o.Set("features", used)
			o.Set("weights", m.Coefficients)
		}
		pairs = append(pairs, o)
	}
	return pairs
}

// featuresJSON returns a table's names, or a LIBSVM file's indices.
func featuresJSON(schema *dataset.Schema) []any {
	features := make([]any, schema.Width())
	for j, term := range schema.Terms() {
		if features[j] = term; schema.Indices != nil {
			features[j] = schema.Indices[j]
		}
	}
	return features
}
