package dataset

import (
	"bytes"
	"compress/gzip"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const clean = "size,kind,price\n1200.5,flat,3.25\n2,house,4\n3.5,flat,15000.75\n4,house,6\n"

var cleanRows = [][]float64{{1200.5, 0, 3.25}, {2, 1, 4}, {3.5, 0, 15000.75}, {4, 1, 6}}

func changed(oldAndNew ...string) string { return strings.NewReplacer(oldAndNew...).Replace(clean) }

func TestAFileAsPeopleSaveItReadsLikeACleanOne(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(changed(",", "\t", "\n", "\r\n"))
	for name, content := range map[string]string{
		"clean":              clean,
		"gzip":               gzipped(clean),
		"CRLF":               changed("\n", "\r\n"),
		"CR":                 changed("\n", "\r"),
		"no last line end":   strings.TrimSpace(clean),
		"byte-order mark":    "\uFEFF" + clean,
		"UTF-16":             utf16,
		"tabs":               changed(",", "\t"),
		"bars":               changed(",", " | "),
		"aligned by spaces":  changed(",", "   ", "\n", " \n  "),
		"decimal commas":     changed(",", ";", ".", ","),
		"quoted commas":      changed("1200.5", `"1200,5"`, "3.25", `"3,25"`, "3.5", `"3,5"`, "15000.75", `"15000,75"`),
		"thousands commas":   changed("1200.5", `"1,200.5"`, "15000", `"15,000`, ".75", `.75"`),
		"thousands points":   changed(",", ";", ".", ",", "1200", "1.200", "15000", "15.000"),
		"thousands spaces":   changed(",", ";", ".", ",", "1200", "1\u00a0200", "15000", "15 000"),
		"separator line":     "sep=;\n" + changed(",", ";"),
		"padded quotes":      `"` + strings.TrimSuffix(changed(",", `" , "`, "\n", "\"\n\""), `"`),
		"titles":             "Prices, 2024\n\n" + clean,
		"padded titles":      "Prices,,\nYear,2024,\n,,\n" + clean,
		"group names":        "Home,,Money\n" + clean,
		"comment as header":  "# " + clean,
		"code fence":         "```csv\n" + clean + "```\n",
		"NumPy's own":        "# " + changed(",", " "),
		"all quoted":         `"` + strings.TrimSuffix(changed(",", `","`, "\n", "\"\n\""), `"`),
		"spaces after":       changed(",", ", "),
		"many blank lines":   strings.Repeat(" \r\n", 200_000) + clean,
		"long digits":        changed("3.25", "3.2500000000000000000000001"),
		"empty rows":         "\n\n" + changed("\n", "\n \n,,\n"),
		"trailing separator": changed("\n", ",\n"),
		"only in the header": changed("price", "price,"),
		"only in the rows":   changed("price\n", "price\n", "\n", ",\n"),
		"index":              ",size,kind,price\n0,1200.5,flat,3.25\n1,2,house,4\n2,3.5,flat,15000.75\n3,4,house,6\n",
		"R's row names":      strings.ReplaceAll("size kind price\n'1' 1200.5 'flat' 3.25\n'2' 2 'house' 4\n'3' 3.5 'flat' 15000.75\n'4' 4 'house' 6\n", "'", `"`),
		"empty column":       changed("size,", "size,note,", "flat", ",flat", "house", ",house"),
		"incomplete rows":    clean + "NA,barn,1\n1,?,1\n1,flat,\nNaN,flat,2\n",
	} {
		t.Run(name, func(t *testing.T) {
			f, table := load(t, content, nil)
			wantRows(t, table, cleanRows)
			if terms := f.Schema.Terms(); !slices.Equal(terms, []string{"size", "kind=house"}) || f.Schema.Target.Name != "price" {
				t.Errorf("terms = %q, target = %q", terms, f.Schema.Target.Name)
			}
		})
	}
}

func TestAWorkbookIsNotBlamedOnItsEncoding(t *testing.T) {
	_, _, err := tryLoad(t, "PK\x03\x04\x14\x00\xa4\x9b[Content_Types].xml", nil)
	wantRefusal(t, err, "workbook", "CSV")
}

func TestAStrayWordComesWithTheFlagThatMakesItMissing(t *testing.T) {
	_, _, err := tryLoad(t, "a,y\n1,2\n3,4\n#N/A,5\n", nil)
	wantRefusal(t, err, "line 4", `Options.Missing "#N/A"`)
}

func TestTheFirstRowIsDataUnlessItNamesColumns(t *testing.T) {
	for content, want := range map[string][][]float64{
		"0,1\n2,3\n":                    {{0, 1}, {2, 3}},
		"My data\n0,1\n2,3\n":           {{0, 1}, {2, 3}},
		"1,5;2,5\n3,5;4,5\n":            {{1.5, 2.5}, {3.5, 4.5}},
		"x;y\n1,500;2\n":                {{1.5, 2}},
		"?,1\n2,3\n":                    {{2, 3}},
		"a,1\nb,2\na,3\n":               {{0, 1}, {1, 2}, {0, 3}},
		",0,1\n0,5,6\n1,7,8\n":          {{5, 6}, {7, 8}},
		"x,2020,y\n1,2,3\n":             {{1, 2, 3}},
		"y,x\nn,x\ny,b\n":               {{1, 1}, {0, 1}, {1, 0}},
		"cap,class\nx,e\nb,p\nx,p\n":    {{1, 0}, {0, 1}, {1, 1}},
		"Day,Monday\n\nx,y\n1,2\n3,4\n": {{1, 2}, {3, 4}},
	} {
		t.Run(content, func(t *testing.T) {
			_, table := load(t, content, &Options{Labels: true})
			wantRows(t, table, want)
		})
	}
}

func TestOptionsChooseColumnsAndSettleAmbiguity(t *testing.T) {
	for name, c := range map[string]struct {
		content string
		options Options
		want    [][]float64
	}{
		"target":         {"a,b,c\n1,2,3\n", Options{Target: "A"}, [][]float64{{2, 3, 1}}},
		"position":       {"1,2,3\n", Options{Target: "2"}, [][]float64{{1, 3, 2}}},
		"features":       {"a,b,c,d\n1,2,x,4\n", Options{Features: []string{"b", "a"}}, [][]float64{{2, 1, 4}}},
		"drop the last":  {"a,b,c\n1,2,\n", Options{Drop: []string{"c"}}, [][]float64{{1, 2}}},
		"categorical":    {"a,y\n4,1\n6,2\n8,3\n", Options{Categorical: []string{"a"}}, [][]float64{{0, 0, 1}, {1, 0, 2}, {0, 1, 3}}},
		"missing":        {"a,y\n-999,1\nn/a,2\n3,4\n", Options{Missing: []string{"-999", "n/a"}}, [][]float64{{3, 4}}},
		"decimal":        {"a\ty\n1,234\t1\n", Options{Decimal: "."}, [][]float64{{1234, 1}}},
		"numeric header": {"2019,2020\n1,2\n", Options{Header: WithHeader}, [][]float64{{1, 2}}},
		"skip":           {"1,1\n2,2\na,y\n3,4\n", Options{Skip: 2}, [][]float64{{3, 4}}},
		"encoding":       {"a,caf\xe9\n1,2\n", Options{Encoding: "latin1", Target: "café"}, [][]float64{{1, 2}}},
		"no-break space": {"a,y\nb c,1\nb\u00a0c,2\na,3\n", Options{}, [][]float64{{1, 1}, {1, 2}, {0, 3}}},
		"accents":        {"a,y\ncafé,1\ncafe\u0301,2\nbar,3\n", Options{}, [][]float64{{1, 1}, {1, 2}, {0, 3}}},
	} {
		t.Run(name, func(t *testing.T) {
			_, table := load(t, c.content, &c.options)
			wantRows(t, table, c.want)
		})
	}
}

func TestWeightsComeFromTheirColumn(t *testing.T) {
	_, table := load(t, "x,y,w\n1,2,0.5\n3,4,2\n", &Options{Weights: "w"})
	wantRows(t, table, [][]float64{{1, 2}, {3, 4}})
	if !slices.Equal(table.Weights, []float64{0.5, 2}) {
		t.Errorf("weights = %v", table.Weights)
	}
}

func numbered(prefix string, count int) string {
	var rows strings.Builder
	for i := range count {
		rows.WriteString(prefix + strconv.Itoa(i) + ",1\n")
	}
	return rows.String()
}

func TestBadTablesAreRefusedWithTheirCause(t *testing.T) {
	for name, c := range map[string]struct {
		content string
		options Options
		parts   []string
	}{
		"empty":              {"", Options{}, []string{"data.csv", "empty"}},
		"header only":        {"x,y\n", Options{}, []string{"no rows"}},
		"one column":         {"y\n1\n2\n", Options{}, []string{"no column to predict"}},
		"short row":          {"x,y\n1,2\n3\n4,5\n", Options{}, []string{"line 3", "expected 2", "found 1"}},
		"long row":           {"x,y\r\n1,2\r\n\r\n3,4,5\r\n6,7\r\n", Options{}, []string{"line 4", "found 3"}},
		"short first row":    {"1\n2,3\n4,5\n", Options{}, []string{"line 1", "found 1"}},
		"stray word":         {"x,y\n1,2\n1O,3\n4,5\n", Options{}, []string{"line 3", `"x"`, `"1O"`}},
		"stray first word":   {"k,y\na,oops\nb,2\na,3\n", Options{}, []string{"line 2", `"y"`, "oops"}},
		"stray, no header":   {"oops,1\n2,3\n4,5\n", Options{}, []string{"line 1", "oops"}},
		"stray far down":     {"x,y\n" + numbered("", 90_000) + "oops,1\n", Options{}, []string{"line 90002", "oops"}},
		"words, then digits": {"x,y\n" + strings.Repeat("tbd,1\n", 600) + numbered("", 2000), Options{}, []string{"line 2:", "tbd"}},
		"mostly one word":    {"x,y\n" + strings.Repeat("n/a,1\n", 9) + numbered("", 5), Options{}, []string{"line 2:", "n/a", "Options.Missing"}},
		"a class a row":      {"k,y\n" + numbered("id", 12), Options{Target: "k", Labels: true}, []string{"no classes"}},
		"units row":          {"x,y\nm,kg\n1,2\n3,4\n", Options{}, []string{"line 2", `"m"`}},
		"infinity":           {"x,y\n1,2\n-Inf,3\n", Options{}, []string{"line 3", "not finite"}},
		"overflow":           {"x,y\n1,1e999\n", Options{}, []string{"line 2", "not finite"}},
		"open quote":         {"x,y\n1,2\n\"3,4\n5,6\n", Options{}, []string{"line 3", "quote"}},
		"text target":        {"x,y\n1,a\n2,b\n", Options{}, []string{`"y"`, "Options.Target"}},
		"empty target":       {"x,y\n1,\n2,\n", Options{}, []string{`"y"`, "no values"}},
		"unknown target":     {clean, Options{Target: "prize"}, []string{"prize", `"price"`}},
		"target as feature":  {clean, Options{Features: []string{"price"}}, []string{"used twice"}},
		"repeated name":      {"x,x,y\n1,2,3\n", Options{}, []string{"1 and 2", "Options.Drop 2"}},
		"names":              {"name,y\n" + numbered("id", 30), Options{}, []string{`"name"`, "IDs", "Options.Drop"}},
		"too many levels":    {"k,y\n" + strings.Repeat(numbered("k", 1001), 3), Options{}, []string{"1000", "Options.Drop"}},
		"units":              {"m,y\n1 kg,1\n2 kg,2\n3 kg,3\n1 kg,4\n", Options{}, []string{"unit", "1 kg"}},
		"no complete row":    {"a,b,y\n1,,1\n,2,2\n", Options{}, []string{"every row misses"}},
		"ambiguous comma":    {"x\ty\n1,234\t1\n", Options{}, []string{"line 2", "1,234", "Options.Decimal"}},
		"two marks":          {"x;y\n1,5;2,5\n3.5;4\n", Options{}, []string{"line 3", "3.5", "Options.Decimal"}},
		"negative weight":    {"x,y,w\n1,2,-1\n", Options{Weights: "w"}, []string{"line 2", "negative"}},
		"not UTF-8":          {"x,y\n1,2\ncaf\xe9,3\n", Options{}, []string{"line 3", "Options.Encoding"}},
		"not as named":       {"x,y\n\xff\xff,3\n", Options{Encoding: "shift_jis"}, []string{"line 2", "Options.Encoding"}},
		"unmarked UTF-16":    {"x\x00,\x00y\x00\n\x001\x00,\x002\x00\n\x00", Options{}, []string{"Options.Encoding"}},
		"unknown encoding":   {clean, Options{Encoding: "klingon"}, []string{"klingon"}},
		"cut gzip":           {gzipped(clean)[:40], Options{}, []string{"cut short"}},
		"gzip bomb":          {gzipped(strings.Repeat("1,2\n", 1e5)), Options{MaxMemory: 1e5}, []string{"unpacks", "MaxMemory"}},
		"too large":          {numbered("", 1000), Options{MaxMemory: 4000}, []string{"MaxMemory", "blocks"}},
	} {
		t.Run(name, func(t *testing.T) {
			_, _, err := tryLoad(t, c.content, &c.options)
			wantRefusal(t, err, c.parts...)
		})
	}
}

func TestAColumnThatStartsLateIsNotLeftOut(t *testing.T) {
	f, table := load(t, "late,k,y\n"+strings.Repeat(",early,1\n", 40_000)+"5,a,2\n6,b,3\n", nil)
	wantRows(t, table, [][]float64{{5, 0, 2}, {6, 1, 3}})
	if f.Rows != 2 || f.Dropped != 40_000 {
		t.Errorf("%d rows and %d dropped", f.Rows, f.Dropped)
	}
}

func TestLevelsThatLookAlikeAreRefusedUnlessMeant(t *testing.T) {
	_, _, err := tryLoad(t, clean+"5,Flat,7\n", nil)
	wantRefusal(t, err, `"Flat" and "flat"`, "Options.Categorical")
	_, _, err = tryLoad(t, "x,y\n1,yes\n2,no\n3,yes.\n", &Options{Labels: true})
	wantRefusal(t, err, `"yes" and "yes."`)
	if f, _ := load(t, clean+"5,Flat,7\n", &Options{Categorical: []string{"kind"}}); f.Schema.Width() != 3 {
		t.Errorf("terms = %q", f.Schema.Terms())
	}
}

func TestASchemaReadsAnotherFileInTheSameWay(t *testing.T) {
	training, _ := load(t, clean, nil)
	nan := math.NaN()
	for content, want := range map[string][][]float64{
		"price,extra,Kind,size\n9,x,house,7\n": {{7, 1, 9}},
		"kind,size\nhouse,7\n,8\nflat,9\n":     {{7, 1}, {nan, nan}, {9, 0}},
		"7,house,9\n8,flat,\n":                 {{7, 1, 9}, {8, 0, nan}},
		"7,House.\n":                           {{7, 1}},
		"# new rows\n7,house\n":                {{7, 1}},
		"# Kind,Size\nhouse,7\n":               {{7, 1}},
		"7,house\n":                            {{7, 1}},
	} {
		_, table := load(t, content, &Options{Schema: training.Schema, KeepIncomplete: true})
		wantRows(t, table, want)
	}
	for content, parts := range map[string][]string{
		"sise,kind,price\n1,flat,2\n":           {`lacks the column "size"`},
		"size,kind\n1,flat\n":                   {`lacks the column "price"`},
		"size,kind,price\n1,flat,2\n3,barn,4\n": {"line 3", `"kind"`, `"barn"`},
		"1,2,3,4\n":                             {"no header"},
		"1 1:2\n":                               {"LIBSVM"},
	} {
		_, _, err := tryLoad(t, content, &Options{Schema: training.Schema})
		wantRefusal(t, err, parts...)
	}
}

func TestADamagedSchemaIsRefused(t *testing.T) {
	y := Column{Name: "y"}
	for _, schema := range []Schema{
		{Target: y},
		{Target: y, Indices: []int{2, 1}},
		{Target: y, Indices: []int{-1}},
		{Target: y, Features: []Column{y}},
		{Target: y, Features: []Column{{Name: "k", Levels: []string{"b", "a"}}}},
	} {
		wantRefusal(t, schema.Validate(), "schema")
	}
}

func TestAGzipFileCutAnywhereIsRefused(t *testing.T) {
	whole := gzipped("x,y\n" + numbered("", 60))
	for length := len("\x1f\x8b"); length < len(whole); length++ {
		_, _, err := tryLoad(t, whole[:length], &Options{})
		wantRefusal(t, err, "cut short")
	}
}

func TestDamageToAGzipFileIsNotBlamedOnACell(t *testing.T) {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.NoCompression)
	_, _ = w.Write([]byte("x,y\n1,2\n777,3\n" + strings.Repeat("4,5\n", 1e6)))
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	_, _, err := tryLoad(t, strings.Replace(packed.String(), "777", "7,7", 1), &Options{})
	wantRefusal(t, err, "gzip data is damaged")
}
