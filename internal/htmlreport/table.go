package htmlreport

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/htmlreport/chart"
	"github.com/gridmarket-go/gridmarket/internal/report"
	"github.com/gridmarket-go/gridmarket/internal/terminal"
)

type table struct {
	Name, Title, Caption string
	header               []string
	rows                 [][]cell
	// shown is the most rows in the page, or zero for all. The files have all.
	shown int
	// tidy, if set, is the same figures with one number to a cell, and goes in the CSV file.
	tidy *table
}

// cell is rounded for people, and exact for the CSV file.
type cell struct {
	text, exact string
	// Below is a second line.
	Below   string
	Numeric bool
}

func words(s string) cell { return cell{text: s, exact: report.CSVText(s)} }

func number(x float64) cell {
	return cell{text: report.Figure(x), exact: strconv.FormatFloat(x, 'f', -1, 64), Numeric: true}
}

func whole(n int) cell { return number(float64(n)) }

func share(x float64) cell {
	c := number(x)
	if c.text = report.Percent(x); x > 0 && x < 0.001 {
		c.text = strconv.FormatFloat(100*x, 'g', 2, 64) + "%"
	}
	return c
}

func optional(x *float64) cell {
	if x == nil {
		return cell{text: "n/a", Numeric: true}
	}
	return number(*x)
}

// Short is the cell's text, kept from stretching the page.
func (c cell) Short() string {
	if strings.Contains(c.text, " ") {
		return chart.Label(c.text, 160)
	}
	return chart.Label(c.text, 32)
}

func (t *table) add(row ...cell) { t.rows = append(t.rows, row) }

// Head aligns each heading with the cells below it.
func (t *table) Head() []cell {
	head := make([]cell, len(t.header))
	for i, name := range t.header {
		head[i] = words(name)
		head[i].Numeric = len(t.rows) > 0 && t.rows[0][i].Numeric
	}
	return head
}

// Excerpt is the rows that the page shows.
func (t *table) Excerpt() [][]cell {
	if t.shown > 0 && t.shown < len(t.rows) {
		return t.rows[:t.shown]
	}
	return t.rows
}

// Omission says what the excerpt leaves out.
func (t *table) Omission() string {
	if len(t.Excerpt()) == len(t.rows) {
		return ""
	}
	return fmt.Sprintf("These are the first %d of %s; the files have all.", t.shown, terminal.Count(len(t.rows), "row"))
}

func (t *table) csv() string {
	if t.tidy != nil {
		return t.tidy.csv()
	}
	var out strings.Builder
	for _, row := range append([][]cell{t.Head()}, t.rows...) {
		for i, c := range row {
			if i > 0 {
				out.WriteByte(',')
			}
			out.WriteString(c.exact)
		}
		out.WriteByte('\n')
	}
	return out.String()
}

func (t *table) markdown() string {
	var out strings.Builder
	line := func(row []cell) {
		for _, c := range row {
			text := c.text
			if c.Below != "" {
				text += " (" + c.Below + ")"
			}
			out.WriteString("| " + escapeMarkdown(text) + " ")
		}
		out.WriteString("|\n")
	}
	line(t.Head())
	for _, c := range t.Head() {
		if c.Numeric {
			out.WriteString("|--:")
		} else {
			out.WriteString("|---")
		}
	}
	out.WriteString("|\n")
	for _, row := range t.rows {
		line(row)
	}
	return out.String()
}

// escapeMarkdown disarms all that can begin markup within a table's cell.
func escapeMarkdown(s string) string {
	var out strings.Builder
	for _, r := range chart.Clean(s) {
		if strings.ContainsRune("\\`*_[]<>|&~$@", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}
