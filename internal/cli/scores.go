package cli

import (
	"fmt"
	"math"
	"strings"

	"github.com/optmath/optmath/dataset"
	"github.com/optmath/optmath/internal/report"
	"github.com/optmath/optmath/model"
)

var metricTitles = map[model.Metric]string{
	model.RMSE: "RMSE", model.MAE: "MAE", model.RSquared: "R²",
	model.Accuracy: "accuracy", model.BalancedAccuracy: "balanced accuracy", model.F1: "F1", model.LogLoss: "log-loss",
}

// figure rounds v to some digits, and shows a dash where it is not defined.
func figure(v float64, digits int) report.Numeral {
	if math.IsNaN(v) {
		return "–"
	}
	return report.Numeral(report.Digits(v, digits))
}

// metricFigure shows an accuracy as a percentage.
func metricFigure(metric model.Metric, v float64, digits int) report.Numeral {
	if (metric == model.Accuracy || metric == model.BalancedAccuracy) && !math.IsNaN(v) {
		return report.Numeral(fmt.Sprintf("%.2f%%", 100*v))
	}
	return figure(v, digits)
}

// describeScore words the usual metrics of a score, and the one that was asked for, if any.
func describeScore(s *model.Score, asked model.Metric) string {
	metrics := []model.Metric{model.RSquared, model.RMSE, model.MAE}
	if s.Classifier {
		metrics = []model.Metric{model.Accuracy}
	}
	if asked == model.BalancedAccuracy || asked == model.F1 {
		metrics = append(metrics, asked)
	}
	if !math.IsNaN(s.Value(model.LogLoss)) {
		metrics = append(metrics, model.LogLoss)
	}
	var parts []string
	for _, metric := range metrics {
		parts = append(parts, fmt.Sprint(metricTitles[metric], " ", metricFigure(metric, s.Value(metric), 6)))
	}
	return strings.Join(parts, ", ") + " on " + report.Count(s.Rows(), "row")
}

// setScoreJSON adds a key for each metric. Its accuracy counts every row the same.
func setScoreJSON(o *report.Object, s *model.Score) {
	if !s.Classifier {
		for _, metric := range []model.Metric{model.RSquared, model.RMSE, model.MAE} {
			o.Set(string(metric), s.Value(metric))
		}
		return
	}
	o.Set(string(model.Accuracy), s.Confusion.Accuracy())
	o.Set(string(model.BalancedAccuracy), s.Value(model.BalancedAccuracy))
	o.Set(string(model.F1), s.Value(model.F1))
	if loss := s.Value(model.LogLoss); !math.IsNaN(loss) {
		o.Set(string(model.LogLoss), loss)
	}
}

// testJSON returns the value of the key "test", which is nil without a score.
func testJSON(s *model.Score, schema *dataset.Schema) any {
	if s == nil {
		return nil
	}
	var o report.Object
	o.Set("rows", s.Rows())
	if setScoreJSON(&o, s); s.Classifier {
		o.Set("confusion", confusionJSON(&s.Confusion, schema))
	}
	return o
}

func confusionJSON(c *model.Confusion, schema *dataset.Schema) (o report.Object) {
	o.Set("labels", labelsJSON(c.Labels(), schema))
	o.Set("counts", c.Matrix())
	return o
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

// printConfusion shows the confusion matrix of a set of rows, such as "test".
func printConfusion(inv *invocation, set string, c *model.Confusion, schema *dataset.Schema) {
	const mostShown = 15
	labels := c.Labels()
	if len(labels) > mostShown && !inv.verbose {
		inv.printf("\n  --verbose shows the confusion matrix of the %d classes.\n", len(labels))
		return
	}
	var table report.Table
	titles := []string{set + ` \ predicted`}
	for _, label := range labels {
		titles = append(titles, schema.Label(label))
	}
	table.Header(titles...)
	for i, counts := range c.Matrix() {
		cells := []any{titles[1+i]}
		for _, count := range counts {
			cells = append(cells, count)
		}
		table.Row(cells...)
	}
	inv.table(&table)
}
