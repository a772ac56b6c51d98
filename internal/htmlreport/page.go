package htmlreport

import (
	_ "embed"
	"html/template"
	"io"
	"slices"

	"github.com/gridmarket-go/gridmarket/internal/htmlreport/chart"
)

// WriteFile stores a file of a report. The name is slash-separated.
type WriteFile func(name string, content func(io.Writer) error) error

// page is a report. Its exported fields, and those of its parts, are for the template.
type page struct {
	Title, Method string
	Verdict       []finding
	Caveats       []string
	Sections      []section
}

// finding is a sentence of a verdict, with the numbers behind it.
type finding struct{ Sentence, Evidence string }

type section struct {
	Title string
	// Folded sections open with a click.
	Folded  bool
	Notes   []string
	Figures []figure
	Tables  []*table
}

type figure struct {
	Name, Title, Caption string
	SVG                  template.HTML
	// Inline is false for a figure that the page only links to, as it has no room left.
	Inline bool
}

func newFigure(name, title, caption string, drawing chart.Figure) figure {
	return figure{Name: name, Title: title, Caption: caption, SVG: template.HTML(drawing.SVG(title))}
}

// figureBudget is the most bytes of figures in a page, which leaves room for its tables within 5 MB.
const figureBudget = 4_000_000

//go:embed page.html
var pageTemplate string

// write stores the page last, so that none is left that links to missing files.
func (p *page) write(write WriteFile) error {
	room := figureBudget
	for i := range p.Sections {
		s := &p.Sections[i]
		s.Figures = slices.Clone(s.Figures) // a Digest may share them
		for k := range s.Figures {
			f := &s.Figures[k]
			if f.Inline = len(f.SVG) <= room; f.Inline {
				room -= len(f.SVG)
			}
		}
		if err := s.writeFiles(write); err != nil {
			return err
		}
	}
	t, err := template.New("page").Funcs(template.FuncMap{"clean": chart.Clean}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return write("report.html", func(w io.Writer) error { return t.Execute(w, p) })
}

func (s *section) writeFiles(write WriteFile) error {
	var files [][2]string
	for _, f := range s.Figures {
		files = append(files, [2]string{"figures/" + f.Name + ".svg", string(f.SVG)})
	}
	for _, t := range s.Tables {
		files = append(files, [2]string{"tables/" + t.Name + ".csv", t.csv()}, [2]string{"tables/" + t.Name + ".md", t.markdown()})
	}
	for _, file := range files {
		err := write(file[0], func(w io.Writer) error {
			_, err := io.WriteString(w, file[1])
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
