package report

import (
	"encoding/json"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
)

// width is the most columns that a line for the terminal takes.
const width = 100

// JSON writes one indented value.
func JSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}

// Figure writes x with about four significant digits, in at most nine characters.
func Figure(x float64) string { return figureLike(x, x, 4) }

// figureLike rounds x where a figure of the given scale has its last significant digit.
func figureLike(x, scale float64, digits int) string {
	size := math.Abs(scale)
	switch {
	case size == 0 || x == 0:
		return "0"
	case size >= 1e15 || size < 1e-3:
		return strconv.FormatFloat(x, 'e', max(digits-2, 1), 64)
	case size >= 1e7 || size >= 1e6 && digits < 4:
		_, prefix := humanize.ComputeSI(size)
		unit := math.Pow(1000, math.Floor(math.Log10(size)/3))
		return figureLike(x/unit, size/unit, digits) + prefix
	}
	decimals := max(digits-1-int(math.Floor(math.Log10(size))), 0)
	if decimals == 0 || x == math.Trunc(x) && x == scale {
		return humanize.Comma(int64(math.Round(x)))
	}
	return strconv.FormatFloat(x, 'f', min(decimals, 7), 64)
}

// Percent writes a share to a tenth of a per cent.
func Percent(share float64) string { return strconv.FormatFloat(100*share, 'f', 1, 64) + "%" }

// Count writes a number and its noun, which must have a plural in -s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}

// CSVText writes a user's words as a cell of CSV that stays text in a spreadsheet.
func CSVText(s string) string {
	var r row
	r.text(s)
	return string(r[:len(r)-1])
}

// Printable keeps the control characters in a user's text from reaching the terminal.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return unicode.ReplacementChar
		}
		return r
	}, s)
}

func paragraph(s string) string {
	lines := strings.Split(text.WrapSoft(Printable(s), width), "\n")
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return strings.Join(lines, "\n") + "\n"
}

// newTable has a rule under its header and no other lines.
func newTable() table.Writer {
	t := table.NewWriter()
	style := table.StyleLight
	style.Options = table.Options{SeparateHeader: true}
	style.Format.Header = text.FormatDefault
	style.Box.PaddingLeft, style.Box.PaddingRight = "", "  "
	t.SetStyle(style)
	t.SuppressTrailingSpaces()
	return t
}

// alignFigures aligns so many columns after the first to the right.
func alignFigures(t table.Writer, columns int) {
	configs := make([]table.ColumnConfig, columns)
	for i := range configs {
		configs[i] = table.ColumnConfig{Number: i + 2, Align: text.AlignRight, AlignHeader: text.AlignRight}
	}
	t.SetColumnConfigs(configs)
}

// render ends the rule where the last column does.
func render(t table.Writer) string { return strings.Replace(t.Render(), "──\n", "\n", 1) }
