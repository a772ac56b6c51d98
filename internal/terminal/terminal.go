// Package terminal lays out text and tables for both programs.
package terminal

import (
	"encoding/json"
	"io"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
)

// Width is the most columns that a line of prose takes.
const Width = 100

// JSON writes one indented value.
func JSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}

// Count writes a number of things.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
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

// Cell is Printable for text that must stay on one line.
func Cell(s string) string { return Printable(strings.ReplaceAll(s, "\n", " ")) }

// Paragraph wraps prose.
func Paragraph(s string) string {
	lines := strings.Split(text.WrapSoft(Printable(s), Width), "\n")
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return strings.Join(lines, "\n") + "\n"
}

// NewTable has a rule under its header and no other lines.
func NewTable() table.Writer {
	t := table.NewWriter()
	style := table.StyleLight
	style.Options = table.Options{SeparateHeader: true}
	style.Format.Header = text.FormatDefault
	style.Box.PaddingLeft, style.Box.PaddingRight = "", "  "
	t.SetStyle(style)
	t.SuppressTrailingSpaces()
	return t
}

// AlignRight aligns so many columns to the right, from the one with that number on. The first is 1.
func AlignRight(t table.Writer, from, columns int) {
	configs := make([]table.ColumnConfig, columns)
	for i := range configs {
		configs[i] = table.ColumnConfig{Number: from + i, Align: text.AlignRight, AlignHeader: text.AlignRight}
	}
	t.SetColumnConfigs(configs)
}

// Render ends the rule where the last column does.
func Render(t table.Writer) string { return strings.Replace(t.Render(), "──\n", "\n", 1) }
