package htmlreport

import (
	"fmt"
	"html/template"
	"io"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gridmarket-go/gridmarket/agents"
)

func TestEveryPolicyLooksDifferentWithAndWithoutColour(t *testing.T) {
	taken := map[string]string{}
	for policy := range agents.Policies {
		s := policyStyle(policy)
		for _, look := range []string{fmt.Sprint(s.Colour), fmt.Sprint(s.Shape, s.Dashes)} {
			if other, clash := taken[look]; clash {
				t.Errorf("%s and %s share %s; give each a row in policyStyles", policy, other, look)
			}
			taken[look] = policy
		}
	}
}

func TestARasterMatchesAddingCellByCell(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const columns, rows = 5, 3
		r, want := newRaster(columns, rows), make([]float64, columns*rows)
		side := func() (from, to float64) {
			from = rapid.Float64Range(0, 1).Draw(t, "from")
			return from, rapid.Float64Range(from, 1).Draw(t, "to")
		}
		overlap := func(from, to float64, cell, cells int) float64 {
			return max(min(to*float64(cells), float64(cell+1))-max(from*float64(cells), float64(cell)), 0)
		}
		for weight := range rapid.IntRange(0, 6).Draw(t, "rectangles") {
			left, right := side()
			top, bottom := side()
			r.add(left, right, top, bottom, float64(weight))
			for i := range want {
				want[i] += float64(weight) * overlap(left, right, i%columns, columns) * overlap(top, bottom, i/columns, rows)
			}
		}
		for i, got := range r.means() {
			if math.Abs(got-want[i]) > 1e-9 {
				t.Fatalf("cell %d has %v, want %v", i, got, want[i])
			}
		}
	})
}

func TestAFullPageLinksToFurtherFigures(t *testing.T) {
	large := template.HTML(strings.Repeat("x", figureBudget*2/3))
	p := page{Sections: []section{{Figures: []figure{{Name: "first", SVG: large}, {Name: "second", SVG: large}}}}}
	written := map[string]*strings.Builder{}
	err := p.write(func(name string, content func(io.Writer) error) error {
		written[name] = &strings.Builder{}
		return content(written[name])
	})
	if err != nil {
		t.Fatal(err)
	}
	if html := written["report.html"].String(); len(html) > figureBudget || !strings.Contains(html, `only in <a href="figures/second.svg"`) {
		t.Errorf("the page has %d bytes, or no link to the second figure", len(html))
	}
	if written["figures/second.svg"].Len() != len(large) {
		t.Error("the second figure's file is not whole")
	}
}
