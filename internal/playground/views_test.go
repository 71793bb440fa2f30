package playground

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestTheDescentExamplesGiveTheChaptersFigures(t *testing.T) {
	for _, c := range []struct {
		example, method string
		column          int
		want            float64
	}{
		{"square", "gradient descent", 3, 4.07e-10},
		{"quartic", "Newton", 3, 6.01e-4},
		{"adam", "Adam", 4, 5.74e-3},
		{"adam", "gradient descent", 4, 8.15e-10},
		{"nesterov", "momentum (form=ema)", 5, 4.738},
		{"nesterov", "Nesterov (form=ema)", 5, 2.921},
	} {
		s := draw(t, Request{State: State{"view": "descent", "example": c.example}})
		wantNear(t, s.card(t, "summary").cell(t, c.method, c.column), c.want, 2e-3)
	}
}

func TestAStartOutsideTheDomainLeavesTheMapToDragItOn(t *testing.T) {
	s := draw(t, Request{State: State{"view": "descent", "f": "x - log(x)", "start": "-1"}})
	if len(s.Panels[0].Handles.At) != 2 || s.card(t, "summary").Notes[0].Style != "fails" {
		t.Errorf("%+v beside %+v", s.Panels[0].Handles, s.Cards)
	}
}

func TestADivergingPathIsCutShortButItsTableIsWhole(t *testing.T) {
	s := draw(t, Request{State: State{"view": "descent", "example": "stability"}})
	plain, withMomentum := s.Panels[0].Marks[0].Lines[0], s.Panels[0].Marks[1].Lines[0]
	if rows := len(s.card(t, "steps").Rows); len(plain) > 2*6 || len(withMomentum) != 2*21 || rows != 21 {
		t.Errorf("the paths have %d and %d points, and the table %d rows", len(plain)/2, len(withMomentum)/2, rows)
	}
}

func TestEachKKTConditionFailsOnItsOwnGround(t *testing.T) {
	for _, c := range []struct{ x, lambda, lamps string }{
		{"1", "2", "holds holds holds holds"},
		{"1", "1", "fails holds holds holds"},
		{"0", "0", "holds fails holds holds"},
		{"1", "-1", "fails holds fails holds"},
		{"2", "4", "holds holds holds fails"},
	} {
		s := draw(t, Request{State: State{"view": "constraints", "point": c.x, "fit": "no", "lambda1": c.lambda}})
		if got := strings.Join(s.card(t, "kkt").Styles, " "); got != c.lamps {
			t.Errorf("x = %s, λ = %s: %s", c.x, c.lambda, got)
		}
	}
}

func TestADraggedPointSnapsToBordersAndKKTPoints(t *testing.T) {
	for _, c := range []struct{ example, from, to string }{
		{"bound", "1.03", "1"},
		{"bound", "1.5", "1.5"},
		{"line", "0.02,1.02", "0,1"},
		{"line", "1.05,-0.02", "1,0"},
		{"corner", "-1.97,3.99", "-2,4"},
		{"circle", "1.03,0.98", "1,1"}, // the maximum
		{"simplex", "3.95,3.05", "4,3"},
	} {
		s := draw(t, Request{State: State{"view": "constraints", "example": c.example, "point": c.from}, Moved: "point", Dragged: true})
		if s.State["point"] != c.to {
			t.Errorf("%s: %s went to %s", c.example, c.from, s.State["point"])
		}
	}
	if s := draw(t, Request{State: State{"view": "constraints", "point": "1.03"}, Moved: "point"}); s.State["point"] != "1.03" {
		t.Errorf("a typed point went to %s", s.State["point"])
	}
}

func TestEachTableauHasItsVertexThroughBothPhases(t *testing.T) {
	s := draw(t, Request{State: State{"view": "constraints", "f": "2x + 3y", "st": "x + y >= 4\nx + 3y >= 6\nx >= 0\ny >= 0", "point": "0,0"}})
	var path []string
	for _, step := range s.Timeline.Sets {
		path = append(path, step["point"])
	}
	if want := []string{"0,0", "0,2", "3,1", "3,1"}; !slices.Equal(path, want) {
		t.Errorf("the path is %q", path)
	}
}

func TestTheFeasibleRegionHasItsTrueArea(t *testing.T) {
	s := draw(t, Request{State: State{"view": "constraints", "f": "x + y", "st": "x^2 + y^2 <= 1", "point": "0,0", "frame": "0,2,-1,1"}})
	area, loop := 0.0, s.Panels[0].Backdrop[0].Areas[0].Lines[0]
	for i := 0; i+3 < len(loop); i += 2 {
		area += float64(max(loop[i], 0)+max(loop[i+2], 0)) / 2 * float64(loop[i+3]-loop[i+1])
	}
	if share := math.Abs(area) / across / across; math.Abs(share-math.Pi/8) > 1e-3 {
		t.Errorf("half a disc fills %g of the frame", share)
	}
}

func dropped(t *testing.T, content string) *Scene {
	return draw(t, Request{State: State{"view": "data", "file": "a.csv", "points": ""}, Files: map[string][]byte{"a.csv": []byte(content)}})
}

func TestAFileIsReadAsTheCommandReadsIt(t *testing.T) {
	s := dropped(t, "\ufeffname;floor area;rent\r\na;1,5;4\r\nb;2,5;6\r\nc;NA;7\r\nd;4,5;10\r\n")
	if s.State["points"] != "1.5,4;2.5,6;4.5,10" || s.State["model"] != "line" {
		t.Errorf("%v", s.State)
	}
	wantNear(t, s.card(t, "fit").cell(t, "floor area", 1), 2, 1e-6)
	if notes := s.card(t, "file").Notes; len(notes) == 0 || !strings.Contains(notes[0].Text, "1 row") {
		t.Errorf("the row with NA goes unmentioned in %v", notes)
	}
	s.State["model"] = "curve"
	wantNear(t, draw(t, Request{State: s.State}).card(t, "fit").cell(t, "b", 1), 2, 1e-6)
}

func TestAFileWithClassesGetsAClassifier(t *testing.T) {
	for _, labels := range [][2]string{{"no", "yes"}, {"-1", "1"}} {
		s := dropped(t, strings.NewReplacer("A", labels[0], "B", labels[1]).Replace("u,v,kind\n1,1,B\n2,3,B\n-1,-1,A\n-3,-2,A\n"))
		if s.State["labels"] != labels[0]+"\n"+labels[1] || s.card(t, "fit").cell(t, "weights", 1) != "(0.5, 0.5)" {
			t.Errorf("%v gives %+v", s.State, s.Cards)
		}
	}
}

func TestPointsThatHaveNoFitAreStillDrawn(t *testing.T) {
	for says, state := range map[string]State{
		"one class": {"points": "1,1;2,2"},
		"separate":  {"model": "logreg"},
		"margin":    {"c": "inf", "points": "0,0,0;1,1,0;0,1,1;1,0,1"},
	} {
		state["view"] = "data"
		s := draw(t, Request{State: state})
		if note := s.card(t, "fit").Notes[0]; note.Style != "fails" || !strings.Contains(note.Text, says) || s.Panels[0].Handles == nil {
			t.Errorf("%v gives %+v", state, note)
		}
	}
}

func TestTheLassoSliderSetsACoefficientToZero(t *testing.T) {
	// Σ(y − b − βx)² + a|β| is least at β = (2·Sxy − a)/(2·Sxx), or at 0: here Sxy = 4 and Sxx = 2.
	for lasso, slope := range map[string]float64{"0": 2, "4": 1, "9": 0} {
		s := draw(t, Request{State: State{"view": "data", "example": "line", "points": "-1,-2;0,0;1,2", "lasso": lasso}})
		wantNear(t, s.card(t, "fit").cell(t, "x", 1), slope, 1e-5)
	}
}

func TestTheSketchOfAProblemHasTheCommandsAnswer(t *testing.T) {
	for _, e := range problemExamples {
		s := NewEngine(Sketch(time.Hour)).Answer(t.Context(), Request{State: State{"view": "problem", "example": e.name, "sweep": ""}})
		if s.Mistake != nil || len(s.Panels[0].Marks) == 0 {
			t.Fatalf("%s: %+v", e.name, s)
		}
		stdout, _, _ := runCommand(t.Context(), append(words(t, s.Commands[0])[1:], "--json"), nil)
		var want struct{ X []float64 }
		if err := json.Unmarshal([]byte(stdout), &want); err != nil {
			t.Fatal(err)
		}
		rows := slices.DeleteFunc(s.card(t, "answer").Rows, func(row []string) bool { return row[0] == "objective" || row[1] == "" })
		for j, row := range rows {
			wantNear(t, row[1], want.X[j], 1e-5)
		}
	}
}

func TestTheSketchOfAnOddProblemIsAPictureOrAMistake(t *testing.T) {
	for _, text := range []string{"", "min 1", "1 <= 2", "min x", "min x^2", "x = 2", "max log(x) s.t. x <= -1", "min abs(x) + abs(y) s.t. norm([x, y]) <= 1",
		"min x + y + z", "min x^2 s.t. x >= 1; x <= 0", "data @marks.csv\nmin sum((mark - m)^2)", "min sqrt(-1 - x^2)"} {
		s := NewEngine(Sketch(time.Hour)).Answer(t.Context(), Request{State: State{"view": "problem", "text": text}})
		if _, err := json.Marshal(s); err != nil || (s.Mistake == nil) == (s.Panels == nil) {
			t.Errorf("%q gives %+v, %v", text, s, err)
		}
	}
}

func TestALegendNamesMethodsAsTheirChipsDoAndHasTheObjective(t *testing.T) {
	for want, state := range map[string]State{
		"gradient descent":   {"view": "descent"},
		"Adam (lr=0.5)":      {"view": "descent", "methods": "adam:lr=0.5"},
		"coordinate descent": {"view": "data", "example": "line", "lasso": "1"},
		"f":                  {"view": "constraints"},
	} {
		if legend := draw(t, Request{State: state}).Panels[0].Legend; !slices.ContainsFunc(legend, func(e Entry) bool { return e.Text == want }) {
			t.Errorf("%v lacks %q", legend, want)
		}
	}
}

func TestAnInterceptThatIsOnlyRoundingShowsAsZero(t *testing.T) {
	for want, state := range map[string]State{
		"0":     {"view": "data", "example": "svm"},
		"1e-20": {"view": "data", "example": "line", "fits": "qr", "points": "0,1e-20;1,3e-20;2,5e-20"},
	} {
		if got := draw(t, Request{State: state}).card(t, "fit").cell(t, "intercept", 1); got != want {
			t.Errorf("the intercept shows as %s, but is %s", got, want)
		}
	}
}

func TestNoRateIsCalledStableAtASaddlePoint(t *testing.T) {
	for example, want := range map[string]bool{"race": false, "stability": true} {
		notes := draw(t, Request{State: State{"view": "descent", "example": example}}).card(t, "summary").Notes
		if slices.ContainsFunc(notes, func(n Note) bool { return strings.Contains(n.Text, "is stable") }) != want {
			t.Errorf("%s has the notes %v", example, notes)
		}
	}
}
