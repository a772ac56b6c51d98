package htmlreport_test

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/gridmarket-go/gridmarket/internal/browsertest"
)

// inspect lists the figures that are drawn, and ends the page's console with a line of its own.
const inspect = `
	document.querySelectorAll("details").forEach(d => d.open = true);
	console.log("scripts: " + document.scripts.length);
	[...document.querySelectorAll("figure")]
		.filter(f => f.querySelector("svg > g").getBoundingClientRect().height > 50 && f.querySelector("svg text"))
		.map(f => f.id)`

// misplaced lists the level text that leaves its figure or runs into other text.
const misplaced = `
	[...document.querySelectorAll("figure svg")].flatMap(svg => {
		const frame = svg.getBoundingClientRect();
		const texts = [...svg.querySelectorAll("text")].filter(t => t.textContent.trim() && Math.abs(t.getCTM().b) < 0.01)
			.map(t => ({words: t.textContent, box: t.getBoundingClientRect()}));
		const collide = (a, b) => a.left < b.right - 1 && b.left < a.right - 1 && Math.abs(a.top - b.top) < a.height / 2;
		return texts.filter(t => t.box.left < frame.left || t.box.right > frame.right || texts.some(u => u !== t && collide(t.box, u.box)))
			.map(t => svg.closest("figure").id + ": " + t.words);
	})`

func TestReportsOpenInChromium(t *testing.T) {
	browser := browsertest.Start(t)
	run, _ := runReport(t, awkwardScenario(t))
	large, _ := runReport(t, load(t, "workloads.0.jobs=1500"))
	comparison, c := comparisonReport(t, awkwardScenario(t), "hybrid", "local")
	for name, kind := range map[string]struct {
		files   files
		figures []string
	}{
		"run":     {run, []string{"gantt", "market", "waits", "trade", "network"}},
		"large":   {large, []string{"gantt", "gantt-detail"}},
		"compare": {comparison, []string{"means", "differences", "waits", "hybrid-gantt", "local-network"}},
		"sweep":   {awkwardSweep(t, c), []string{"outcomes", "mean_wait", "welfare", "messages"}},
	} {
		t.Run(name, func(t *testing.T) {
			// The page is alone in its folder, as it must need no other file.
			page := filepath.Join(t.TempDir(), "report.html")
			must(t, os.WriteFile(page, []byte(kind.files["report.html"]), 0o600))
			console := chromedp.Console(browser)
			must(t, chromedp.Do(browser, chromedp.Navigate((&url.URL{Scheme: "file", Path: filepath.ToSlash(page)}).String())))
			drawn, err := chromedp.Run(browser, chromedp.Evaluate[[]string](inspect))
			must(t, err)
			for _, figure := range kind.figures {
				if !slices.Contains(drawn, figure) {
					t.Errorf("%s is not among the figures drawn: %v", figure, drawn)
				}
			}
			if texts, err := chromedp.Run(browser, chromedp.Evaluate[[]string](misplaced)); err != nil || len(texts) > 0 {
				t.Errorf("text is cut off or overlaps (%v): %q", err, texts)
			}
			for message, err := range console {
				if must(t, err); message.Text != "scripts: 0" {
					t.Errorf("the console says: %v", message)
				}
				break
			}
		})
	}
}
