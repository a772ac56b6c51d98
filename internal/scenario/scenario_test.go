package scenario

import (
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/gridmarket-go/gridmarket/configs"
	"github.com/gridmarket-go/gridmarket/internal/draw"
	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/internal/units"
	"github.com/gridmarket-go/gridmarket/sim"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

func fromText(tb testing.TB, text string, settings ...Setting) (*File, error) {
	tb.Helper()
	f := &File{Scenario: sim.NewScenario(), folder: "testdata", traces: map[string]*workload.Trace{}}
	var err error
	if f.root, err = parseTree("test.yaml", text); err != nil {
		return nil, err
	}
	return f, f.resolve(settings)
}

func TestUnits(t *testing.T) {
	const refused = -1
	for name, c := range map[string]struct {
		read  unit
		texts map[string]float64
	}{
		"number":    {units.Number, map[string]float64{"1_000": 1000, "2.5e3": 2500, ".5": 0.5, "1,5": refused, "NaN": refused, "0x10": refused, "1e999": refused}},
		"duration":  {units.Seconds, map[string]float64{"0": 0, "1h30m": 5400, "1.5 D": 129600, "2 min": 120, "10ms": 0.01, "10": refused, "1y": refused, "": refused, "1,5h": refused}},
		"size":      {units.Bytes, map[string]float64{"500": 500, "1kB": 1000, "4 GiB": 4 << 30, "2gb": 2e9, "1,5GB": refused, "1Gbit": refused, "1MB/s": refused}},
		"bandwidth": {units.BytesPerSecond, map[string]float64{"1Gbit/s": 125e6, "100 Mbps": 12.5e6, "1MB/s": 1e6, "1MBps": 1e6, "8 GBIT/S": 1e9, "1GBPS": refused, "1G": refused}},
	} {
		for text, want := range c.texts {
			got, err := c.read(text)
			if err != nil {
				got = refused
			}
			if math.Abs(got-want) > 1e-9 {
				t.Errorf("%s %q: got %v, %v", name, text, got, err)
			}
		}
	}
}

func TestOtherSpellingsGiveTheSameScenario(t *testing.T) {
	const clean = "policy: fifo\nsites:\n  - {name: a, resources: [{cores: 4, cost: \"uniform(1, 2)\"}]}\nworkloads:\n  - {jobs: 1000, gap: 90s, runtime: 1s, at: [a]}\n"
	want, err := fromText(t, clean)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"letter case":     strings.NewReplacer("policy: fifo", "Policy: FIFO", "uniform", "Uniform", "cores", "CORES").Replace(clean),
		"unquoted call":   strings.ReplaceAll(clean, `"`, ""),
		"document marker": "%YAML 1.2\n---\n# a grid\n\n" + clean + "...\n",
		"no lists of one": strings.NewReplacer("[", "", "]", "", "  - ", "  ").Replace(clean),
		"other numbers":   strings.NewReplacer("1000", "1e3", "90s", "1m 30s", "4,", `"4",`).Replace(clean),
		"anchors":         strings.Replace(clean, "cores: 4,", "<<: &x {cores: 4, cost: 9},", 1),
		"empty keys":      clean + "network:\nload:\n",
	} {
		got, err := fromText(t, text)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got.Policy != want.Policy || !reflect.DeepEqual(got.Sites, want.Sites) || !reflect.DeepEqual(got.Workloads, want.Workloads) {
			t.Errorf("%s: got %+v", name, got.Scenario)
		}
	}
}

func TestSettingAnAliasedValueChangesOnlyThatOne(t *testing.T) {
	f, err := fromText(t, "sites: [{name: a, resources: &r [{cores: 1}]}, {name: b, resources: *r}]",
		Setting{Key: "sites.1.resources.0.cores", Value: "choice(2, 3)"}, Setting{Key: "sites.*.queue", Value: "fcfs"})
	if err != nil {
		t.Fatal(err)
	}
	if a, b := f.Sites[0], f.Sites[1]; a.Resources[0].Cores != workload.Constant(1) || !draw.Varies(b.Resources[0].Cores) || a.Queue+b.Queue != "fcfsfcfs" {
		t.Errorf("got %+v", f.Sites)
	}
}

func TestAStarMustMatchSomething(t *testing.T) {
	const text = "sites: [{name: a}, {name: b, resources: [{cores: 1}]}]"
	if f, err := fromText(t, text, Setting{Key: "sites.*.resources.*.cores", Value: "2"}); err != nil || f.Sites[1].Resources[0].Cores != workload.Constant(2) {
		t.Errorf("with one site that has no resources: %v", err)
	}
	if _, err := fromText(t, text, Setting{Key: "failures.*.mtbf", Value: "1h"}); err == nil || !strings.Contains(err.Error(), "* matches nothing") {
		t.Errorf("with no failures: %v", err)
	}
}

func TestDeepNestingIsRefusedQuickly(t *testing.T) {
	for _, opener := range []string{"[", "{a: ", "- "} {
		if _, err := fromText(t, strings.Repeat(opener, 20_000)); err == nil || !strings.Contains(err.Error(), "nested") {
			t.Errorf("%q: %v", opener, err)
		}
	}
}

func FuzzScenario(f *testing.F) {
	for _, name := range configs.Names() {
		text, _ := configs.Read(name)
		f.Add(text, "sites.0.count", "2")
	}
	f.Add("sites: [{name: a, resources: {cores: choice(1, 2)}}]\nnetwork: {star: {bandwidth: 1Gbit/s, latency: 1ms}}", "workloads.0", "{jobs: 1, gap: 1s, runtime: 'lognormal(1m, 2)'}")
	f.Fuzz(func(t *testing.T, text, key, value string) {
		if strings.Contains(text+value, "/dev") || strings.Contains(text+value, "/proc") {
			t.Skip("a trace could name a file that never ends")
		}
		_, err := fromText(t, text, Setting{"--set", key, value})
		if _, ok := errors.AsType[*input.Error](err); err != nil && !ok {
			t.Errorf("an error that does not blame the input: %v", err)
		}
	})
}
