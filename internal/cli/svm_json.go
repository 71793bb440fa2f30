package cli

import (
	"github.com/optmath/optmath/dataset"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/svm"
)

func (r *svmRun) json(data svmData) report.Object {
	model, schema := r.model, data.file.Schema
	o := outcomeJSON(model.Outcome, r.seconds)
	setEvidenceJSON(&o, model.Evidence)
	setTableJSON(&o, data.file)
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
	if r.train != nil {
		setConfusionJSON(&o, r.train, schema)
	}
	if r.test != nil {
		var test report.Object
		test.Set("rows", r.test.Rows)
		setConfusionJSON(&test, r.test, schema)
		o.Set("test", test)
	}
	if r.trials != nil {
		o.Set("cv", trialsJSON(r.trials))
	}
	return o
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

// pairsJSON lists for each machine only the features that its classes use.
func pairsJSON(model *svm.Model, schema *dataset.Schema, features []any) (pairs []report.Object) {
	for k := range model.Machines {
		m := &model.Machines[k]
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

// labelsJSON returns labels as the file has them: numbers, or words.
func labelsJSON(labels []float64, schema *dataset.Schema) any {
	if schema.Target.Levels == nil {
		return labels
	}
	words := make([]string, len(labels))
	for k, label := range labels {
		words[k] = schema.Label(label)
	}
	return words
}

func setConfusionJSON(o *report.Object, c *svm.Confusion, schema *dataset.Schema) {
	var confusion report.Object
	confusion.Set("labels", labelsJSON(c.Labels(), schema))
	confusion.Set("counts", c.Matrix())
	o.Set("accuracy", c.Accuracy())
	o.Set("confusion", confusion)
}

func trialsJSON(trials []svm.Trial) []report.Object {
	objects := make([]report.Object, len(trials))
	for k, trial := range trials {
		objects[k].Set("c", trial.C)
		objects[k].Set("accuracy", trial.Accuracy())
	}
	return objects
}
