package firstorder_test

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/optmath/optmath"
	fo "github.com/optmath/optmath/firstorder"
)

func savedAndLoaded(t *testing.T, state *fo.State) *fo.State {
	t.Helper()
	var file bytes.Buffer
	must(t, state.Save(&file))
	loaded, err := fo.LoadState(&file)
	must(t, err)
	return loaded
}

func TestARestoredRuleGoesOnBitForBit(t *testing.T) {
	for _, pause := range []int{0, 1, 13} {
		first, second := allRules(), allRules()
		for name, unbroken := range allRules() {
			state := fo.Capture(first[name], ownLoop(first[name], wavy, wavyStart(), pause))
			x := make([]float64, 11)
			must(t, savedAndLoaded(t, state).Restore(second[name], x))
			if got, want := ownLoop(second[name], wavy, x, 30-pause), ownLoop(unbroken, wavy, wavyStart(), 30); !slices.Equal(got, want) {
				t.Errorf("%s paused at %d: got %v, want %v", name, pause, got, want)
			}
		}
	}
}

func TestAStateOfAnotherRuleOrSizeIsRefusedAndChangesNothing(t *testing.T) {
	for _, c := range []struct {
		from, to, cause string
		size            int
	}{
		{"adam", "adamw", `"adam", not to "adamw"`, 11},
		{"nag", "nag ema", "form=ema", 11},
		{"adam", "amsgrad", "max_exp_avg_sq", 11},
		{"adam", "adam", "11 parameters, but 3", 3},
	} {
		from, to := allRules()[c.from], allRules()[c.to]
		state := fo.Capture(from, ownLoop(from, wavy, wavyStart(), 5))
		x := ownLoop(to, wavy, make([]float64, c.size), 2)
		before := fo.Capture(to, x)
		wantBadInput(t, state.Restore(to, x), c.cause)
		if !reflect.DeepEqual(fo.Capture(to, x), before) {
			t.Errorf("the refused state of %s changed %s", c.from, c.to)
		}
	}
}

var damagedStates = map[string]string{
	`{"version":1,"rule":"sgd","steps":1,"x":[1, null]}`:                 "null",
	`{"version":1,"rule":"sgd","x":[1]}`:                                 "missing",
	`{"version":1,"rule":"sgd","x":[1`:                                   "not a saved state",
	`{"version":2,"rule":"sgd","x":[1]}`:                                 "version 2",
	`{"version":1,"rule":"sgd"}`:                                         "no parameters",
	`{"version":1,"rule":"sgd","x":[1],"steps":-1}`:                      "negative",
	`{"version":1,"rule":"sgd","x":[1],"steps":0,"vectors":{"v":[1,2]}}`: "2 entries",
}

func TestADamagedStateNamesItsFault(t *testing.T) {
	for text, cause := range damagedStates {
		_, err := fo.LoadState(strings.NewReader(text))
		wantBadInput(t, err, cause)
	}
}

func FuzzLoadState(f *testing.F) {
	f.Add(`{"version":1,"rule":"adam","steps":3,"x":[1],"vectors":{"exp_avg":[1],"exp_avg_sq":[2]}}`)
	for text := range damagedStates {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		rule, x := fo.NewAdam(lr), []float64{0}
		state, err := fo.LoadState(strings.NewReader(text))
		if err == nil {
			err = state.Restore(rule, x)
		}
		if err != nil && !errors.Is(err, optmath.ErrBadInput) {
			t.Fatalf("got %v, want bad input", err)
		}
		rule.Step(x, []float64{1})
	})
}
