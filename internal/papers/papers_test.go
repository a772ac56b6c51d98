package papers_test

import (
	"os"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/gridmarket-go/gridmarket/internal/papers"
	"github.com/gridmarket-go/gridmarket/internal/report"
)

func TestTheManualKeepsTheCurrentResults(t *testing.T) {
	if testing.Short() {
		t.Skip("too long for -short")
	}
	defer debug.SetGCPercent(debug.SetGCPercent(800)) // the heap is small, so the collector would run all the time
	page, err := os.ReadFile("../../docs/papers.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range papers.Names() {
		paper, err := papers.Reproduce(t.Context(), name)
		if err != nil {
			t.Fatal(err)
		}
		var section strings.Builder
		if err := report.Paper(&section, paper, true); err != nil || !strings.Contains(string(page), section.String()) {
			t.Errorf("docs/papers.md is out of date (%v); `market-sim reproduce --markdown` gives:\n%s", err, section.String())
		}
	}
}
