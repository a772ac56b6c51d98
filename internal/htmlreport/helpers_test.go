package htmlreport_test

import (
	"encoding/csv"
	"encoding/xml"
	"errors"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gridmarket-go/gridmarket/internal/htmlreport"
	"github.com/gridmarket-go/gridmarket/internal/report"
	"github.com/gridmarket-go/gridmarket/internal/scenario"
	"github.com/gridmarket-go/gridmarket/sim"
)

const smallGrid = `
name: small
runs: 3
network: {star: {bandwidth: 10Mbit/s, latency: 5ms}}
sites:
  - {name: a, resources: [{cores: 4, cost: 1}]}
  - {name: b, resources: [{cores: 8, cost: 2}]}
workloads:
  - {jobs: 30, gap: exponential(20s), runtime: exponential(2m), cores: "choice(1, 2, 4)", value: "uniform(10, 50)"}
`

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// load returns the small grid, changed as by --set.
func load(t *testing.T, sets ...string) *sim.Scenario {
	name := filepath.Join(t.TempDir(), "small.yaml")
	must(t, os.WriteFile(name, []byte(smallGrid), 0o600))
	var settings []scenario.Setting
	for _, set := range sets {
		setting, err := scenario.ParseSetting(set)
		must(t, err)
		settings = append(settings, setting)
	}
	file, err := scenario.Load(name, settings)
	must(t, err)
	return file.Scenario
}

// files is a report, by file name.
type files map[string]string

func (f files) write(name string, content func(io.Writer) error) error {
	if _, taken := f[name]; taken {
		return errors.New(name + " is written twice")
	}
	var text strings.Builder
	err := content(&text)
	f[name] = text.String()
	return err
}

func runReport(t *testing.T, s *sim.Scenario) (files, *sim.Result) {
	result, err := sim.Run(t.Context(), s, sim.Watch{})
	must(t, err)
	f := files{}
	must(t, htmlreport.Run(f.write, result))
	f.check(t)
	return f, result
}

func comparisonReport(t *testing.T, s *sim.Scenario, policies ...string) (files, *sim.Comparison) {
	var digests []*htmlreport.Digest
	c, err := sim.Compare(t.Context(), s, sim.Experiment{Policies: policies, First: func(r *sim.Result) error {
		digests = append(digests, htmlreport.NewDigest(r))
		return nil
	}})
	must(t, err)
	f := files{}
	must(t, htmlreport.Comparison(f.write, c, digests))
	f.check(t)
	return f, c
}

// sweepReport has the same comparison at each point.
func sweepReport(t *testing.T, c *sim.Comparison, keys []string, points ...[]string) files {
	s := &report.Sweep{Scenario: c.Scenario, Policies: c.Policies, Keys: keys}
	for _, values := range points {
		s.Points = append(s.Points, report.SweepPoint{Values: values, Comparison: c})
	}
	f := files{}
	must(t, htmlreport.Sweep(f.write, s))
	f.check(t)
	return f
}

var (
	pictures   = regexp.MustCompile(`base64,[^"]*`)
	notANumber = regexp.MustCompile(`NaN|Inf\b|%!|ZgotmplZ|<nil>`)
	links      = regexp.MustCompile(`href="((?:figures|tables)/[^"]*)"`)
)

// check holds a report to what is true of all of them.
func (f files) check(t *testing.T) {
	t.Helper()
	linked := []string{"report.html"}
	for _, link := range links.FindAllStringSubmatch(f["report.html"], -1) {
		linked = append(linked, link[1])
	}
	slices.Sort(linked)
	if written := slices.Sorted(maps.Keys(f)); !slices.Equal(slices.Compact(linked), written) {
		t.Errorf("the page links to %v, and the files are %v", linked, written)
	}
	if size := len(f["report.html"]); size > 5e6 {
		t.Errorf("the page has %d bytes", size)
	}
	for name, content := range f {
		if len(content) < 1e6 {
			if found := notANumber.FindString(pictures.ReplaceAllString(content, "")); found != "" {
				t.Errorf("%s contains %s", name, found)
			}
		}
		switch path.Ext(name) {
		case ".svg":
			f.texts(t, name)
		case ".csv":
			f.records(t, name)
		}
	}
}

// texts returns the words in an SVG file, which must be well formed and have only elements that draw.
func (f files) texts(t *testing.T, name string) (texts []string) {
	t.Helper()
	for decoder := xml.NewDecoder(strings.NewReader(f[name])); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return texts
		}
		must(t, err)
		switch token := token.(type) {
		case xml.CharData:
			texts = append(texts, strings.TrimSpace(string(token)))
		case xml.StartElement:
			if !slices.Contains([]string{"svg", "title", "rect", "g", "path", "text", "image"}, token.Name.Local) {
				t.Errorf("%s has the element %s", name, token.Name.Local)
			}
		}
	}
}

func (f files) records(t *testing.T, name string) [][]string {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(f[name])).ReadAll()
	must(t, err)
	return records
}

func (f files) wantIn(t *testing.T, name string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(f[name], part) {
			t.Errorf("%s lacks %q", name, part)
		}
	}
}
