package graphml

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/internal/reference"
	"github.com/gridmarket-go/gridmarket/network"
)

func fixture(tb testing.TB, name string) string {
	tb.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		tb.Fatal(err)
	}
	return string(text)
}

func readText(t *testing.T, text string) (*File, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "net.graphml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(path, Default)
}

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := w.Write([]byte(text)); errors.Join(err, w.Close()) != nil {
		t.Fatal("cannot compress")
	}
	return packed.String()
}

func graph(body string) string { return "<graphml><graph>\n" + body + "</graph></graphml>" }

func TestReadsTheTopologyZoosQuirks(t *testing.T) {
	const degree = 555975 * time.Nanosecond // 111.195 km
	want := &File{
		Name: "Equator",
		Topology: network.Topology{
			Nodes: []string{"West", "East#1", "East#2", "3", "Far & Away"},
			Links: []network.Link{
				{From: "West", To: "East#1", Bandwidth: 1e6, Latency: degree},
				{From: "East#1", To: "West", Bandwidth: 2.5e9 / 8, Latency: degree},
				{From: "East#1", To: "East#2", Bandwidth: 5e6},
				{From: "East#2", To: "3", Bandwidth: 5e6, Latency: time.Second},
				{From: "West", To: "West", Bandwidth: 5e6},
			},
		},
		Notes: []string{
			"Nodes without a label (1 of 5) are named by their id.",
			`Nodes that share a label (2 of 5) are named label#id, such as "East#1".`,
			"Links without a speed (3 of 5) are given 40 Mbit/s.",
			"Links with an end that has no coordinates (1 of 5) are given a latency of 1s.",
			`Coordinates and speeds that cannot be used (3, such as "nan" on line 16) are treated as missing.`,
			"Links parallel to an earlier one (1 of 5) do not add up: routes use the fastest between two nodes.",
			"Links from a node to itself (1 of 5) carry nothing.",
			"The network is in 2 parts with no link between them; the largest has 4 of the 5 nodes.",
		},
		GuessedBandwidths: 3,
		GuessedLatencies:  1,
	}
	if got, err := Read("testdata/zoo.graphml", Defaults{5e6, time.Second}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
}

func TestReadsYEdsLabelsAndGroups(t *testing.T) {
	f, err := Read("testdata/yed.graphml", Default)
	if err != nil {
		t.Fatal(err)
	}
	want := network.Topology{
		Nodes: []string{"Campus", "Machine room", "n1"},
		Links: []network.Link{{From: "n1", To: "Machine room", Bandwidth: 100, Latency: Default.Latency}},
	}
	if f.Name != "yed" || !reflect.DeepEqual(f.Topology, want) {
		t.Errorf("got %+v", f)
	}
	for _, note := range []string{"Directed edges (1 of 1)", `"Delay" is ignored`} {
		if !strings.Contains(strings.Join(f.Notes, "\n"), note) {
			t.Errorf("%q is not among the notes %q", note, f.Notes)
		}
	}
}

func TestHowAFileIsSavedMakesNoDifference(t *testing.T) {
	clean := strings.Replace(fixture(t, "zoo.graphml"), "West", "Mérida", 1)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.Replace(clean, "utf-8", "UTF-16", 1))
	want, err := readText(t, clean)
	if err != nil {
		t.Fatal(err)
	}
	for variant, text := range map[string]string{
		"gzip":            gzipped(t, clean),
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"byte-order mark": "\ufeff" + clean,
		"UTF-16":          wide,
		"Latin-1":         strings.NewReplacer("utf-8", "ISO-8859-1", "é", "\xe9").Replace(clean),
		"other names":     strings.NewReplacer("Latitude", "lat", "Longitude", "LON", `"label"`, `"name"`, ">G<", ">Gbit/s<").Replace(clean),
		"keys for all":    strings.NewReplacer(` for="node"`, "", `for="edge"`, `for="all"`).Replace(clean),
		"shared key ids":  strings.ReplaceAll(clean, "d6", "d1"),
	} {
		if got, err := readText(t, text); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", variant, got, err)
		}
	}
}

func TestNewNamesAvoidExistingOnes(t *testing.T) {
	f, err := readText(t, graph(`<node id="a"/><node id="1"><data key="label">a</data></node><node id="a#1"/>`))
	if err != nil || !slices.Equal(f.Topology.Nodes, []string{"a#a", "a#1#1", "a#1"}) {
		t.Errorf("got %+v, %v", f, err)
	}
}

func TestFaultsAreNamedWithTheirLine(t *testing.T) {
	zoo, long := fixture(t, "zoo.graphml"), strings.Repeat("x", maxValue+1)
	for _, c := range []struct{ text, want string }{
		{"", ":1: this is not GraphML: the file is empty"},
		{"from,to\na,b\n", ":1: this is not GraphML"},
		{"\x00\x01\xff", ":1: this is not GraphML"},
		{"graph [\n node [ id 0 ]\n]", ":1: this is GML"},
		{"<!DOCTYPE html>\n<html>", ":2: this is not GraphML: it starts with <html>"},
		{`<?xml version="1.0" encoding="runes"?>`, "save the file as UTF-8"},
		{strings.Split(zoo, "<edge")[0], ":17: the XML ends too early"},
		{gzipped(t, zoo)[:200], "the gzip data ends too early"},
		{zoo + "<graphml/>", ":24: a <graphml> follows </graphml>"},
		{zoo + "more", "text follows </graphml>"},
		{"<graphml/>", "has no <graph>"},
		{graph(""), ":1: the graph has no nodes"},
		{graph("</graph><graph>"), ":2: a <graph> follows the graph on line 1"},
		{graph("<node id='a'></edge>"), ":2: the XML is malformed"},
		{graph("<node/>"), ":2: the <node> has no id"},
		{graph("<node id='a'/>\n<node id='a'/>"), `:3: the node id "a" is already used on line 2`},
		{graph("<node id='a'/><edge source='a'/>"), ":2: the <edge> has no target"},
		{graph("<node id='a'/>\n<edge source='a' target='b'/>"), `:3: the edge ends at "b"`},
		{graph("<hyperedge/>"), ":2: a <hyperedge> is not a link"},
		{graph("<locator/>"), ":2: a <locator> points to"},
		{graph("<node id='" + long + "'/>"), "limit of 1024 bytes"},
		{graph("<data key='label'>" + long + "</data>"), "limit of 1024 bytes"},
		{graph(strings.Repeat("<a>", maxDepth)), "deeper than the limit of 64"},
		{graph(strings.Repeat("<node id='a'/>", maxNodes+1)), "limit of 50000 nodes"},
		{graph(strings.Repeat("<edge source='a' target='a'/>", maxEdges+1)), "limit of 200000 edges"},
		{strings.Repeat(gzipped(t, strings.Repeat(" ", 1<<20)), 33), "limit of 32 MiB"},
	} {
		f, err := readText(t, c.text)
		if fault, ok := errors.AsType[*input.Error](err); f != nil || !ok || filepath.Base(fault.Where) != "net.graphml" || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60q: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	text := []byte(strings.TrimSpace(fixture(t, "yed.graphml")))
	for length := range text {
		if f, err := decode("cut", text[:length], Default); f != nil || err == nil {
			t.Fatalf("the first %d bytes give %+v", length, f)
		}
	}
}

func TestDefaultsMustBeUsable(t *testing.T) {
	for _, defaults := range []Defaults{{}, {Bandwidth: 1, Latency: -1}} {
		if _, err := Read("testdata/zoo.graphml", defaults); err == nil {
			t.Errorf("%+v is accepted", defaults)
		}
	}
}

func TestReadsThePublicTopologies(t *testing.T) {
	// The counts are networkx's: nodes, links, components, links without a speed, and without a length.
	for file, want := range map[string]string{
		"Abilene":       "11 14 1 14 0",
		"Garr201201":    "61 89 1 12 13",
		"Geant2012":     "40 61 1 22 3",
		"JanetExternal": "12 10 2 10 10",
		"Kdl":           "754 899 1 899 77",
		"Rediris":       "19 32 1 0 0",
	} {
		f, err := Read(reference.Path(t, "topology/"+file+".graphml"), Default)
		if err != nil {
			t.Fatal(err)
		}
		checkUsable(t, f)
		if got := fmt.Sprint(len(f.Topology.Nodes), len(f.Topology.Links), len(f.Topology.Components()), f.GuessedBandwidths, f.GuessedLatencies); got != want {
			t.Errorf("%s has %s, want %s", file, got, want)
		}
	}
}

func checkUsable(t *testing.T, f *File) {
	t.Helper()
	names := map[string]bool{}
	for _, name := range f.Topology.Nodes {
		if name == "" || names[name] {
			t.Fatalf("the name %q is empty or repeated", name)
		}
		names[name] = true
	}
	for _, l := range f.Topology.Links {
		const antipodes = 101 * time.Millisecond
		if !names[l.From] || !names[l.To] || !(l.Bandwidth > 0) || math.IsInf(l.Bandwidth, 0) || l.Latency < 0 || l.Latency > antipodes {
			t.Fatalf("the link %+v is unusable", l)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(fixture(f, "zoo.graphml")))
	f.Add([]byte(fixture(f, "yed.graphml")))
	f.Add([]byte(graph(`<node id="a"><data key="lat">1</data><data key="lon">2</data></node><edge source="a" target="a"/>`)))
	f.Fuzz(func(t *testing.T, text []byte) {
		file, err := decode("fuzz", text, Default)
		if err == nil {
			checkUsable(t, file)
		} else if fault, ok := errors.AsType[*input.Error](err); !ok || fault.Line < 1 || file != nil {
			t.Fatalf("got %+v and %#v", file, err)
		}
	})
}
