package report

import (
	"io"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/gridmarket-go/gridmarket/internal/papers"
	"github.com/gridmarket-go/gridmarket/internal/terminal"
)

// Paper prints a paper's claims beside our figures, for the terminal or as Markdown.
func Paper(w io.Writer, p *papers.Paper, markdown bool) error {
	t := terminal.NewTable()
	t.AppendHeader(table.Row{"Claim", "Published", "Ours", "Verdict"})
	for _, c := range p.Claims {
		if markdown {
			t.AppendRow(table.Row{c.Claim, c.Published, c.Ours, c.Verdict})
		} else {
			t.AppendRow(table.Row{text.WrapSoft(c.Claim, 35), text.WrapSoft(c.Published, 20), text.WrapSoft(c.Ours, 23), c.Verdict})
		}
	}
	parts := []string{p.Title + "\n", terminal.Render(t) + "\n"}
	if markdown {
		parts = []string{"## " + p.Title + "\n", t.RenderMarkdown() + "\n"}
	}
	for _, note := range p.Notes {
		parts = append(parts, terminal.Paragraph(note))
	}
	_, err := io.WriteString(w, strings.Join(parts, "\n")+"\n")
	return err
}
