package chart

import (
	"image"
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Point is a place on a panel's axes. One with a NaN in it is not drawn.
type Point struct{ X, Y float64 }

func (p Point) missing() bool { return math.IsNaN(p.X + p.Y) }

// Box is the rectangle between two corners.
type Box struct{ From, To Point }

// Cell is the box at a place on two axes of [Names].
func Cell(column, row int) Box {
	x, y := float64(column), float64(row)
	return Box{Point{x - 0.5, y - 0.5}, Point{x + 0.5, y + 0.5}}
}

// Bar is a horizontal bar at a place on a vertical axis of [Names].
func Bar(row int, from, to float64) Box {
	return Box{Point{from, float64(row) - 0.33}, Point{to, float64(row) + 0.33}}
}

// Panel is a pair of axes, and what is drawn on them, later marks over earlier ones.
type Panel struct {
	plot  *plot.Plot
	title string
	x, y  Axis
}

// NewPanel returns a panel with nothing but its grid.
func NewPanel(title string, x, y Axis) *Panel {
	p := &Panel{plot.New(), title, x, y}
	if p.plot.BackgroundColor = nil; title != "" {
		p.plot.Title.Text, p.plot.Title.Padding, p.plot.Title.TextStyle.Font = " ", 5, lettering(titleSize).Font
	}
	x.apply(&p.plot.X)
	y.apply(&p.plot.Y)
	rule := Style{Colour: Faint, Width: 0.5}
	for i := 0; x.Grid && i < len(x.Ticks); i++ {
		p.Upright(x.Ticks[i].Value, rule)
	}
	for i := 0; y.Grid && i < len(y.Ticks); i++ {
		p.Level(y.Ticks[i].Value, rule)
	}
	return p
}

// draw writes the title and the axes' labels itself, in room that blank ones keep. Gonum does not centre
// them on the data, and shrinks a panel to fit the label of a logarithmic axis.
func (p *Panel) draw(c draw.Canvas) {
	p.plot.Draw(c)
	data, title, label := p.plot.DataCanvas(c), lettering(titleSize), lettering(textSize)
	centre := data.Center()
	title.XAlign, label.XAlign = draw.XCenter, draw.XCenter
	c.FillText(title, vg.Point{X: min(centre.X, c.Max.X-title.Width(p.title)/2), Y: data.Max.Y + 5}, p.title)
	c.FillText(label, vg.Point{X: centre.X, Y: c.Min.Y + 1}, p.x.Label)
	label.Rotation = math.Pi / 2
	c.FillText(label, vg.Point{X: c.Min.X + textSize, Y: centre.Y}, p.y.Label)
}

// SlantNames turns the labels of the horizontal axis, so that long ones fit.
func (p *Panel) SlantNames() {
	label := &p.plot.X.Tick.Label
	label.Rotation, label.XAlign, label.YAlign = math.Pi/4, draw.XRight, draw.YCenter
	p.plot.X.Padding = 6
}

// mark is a gonum plotter that is given the means to place points.
type mark func(c draw.Canvas, place func(Point) vg.Point)

func (m mark) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	m(c, func(at Point) vg.Point {
		return vg.Point{X: x(min(max(at.X, p.X.Min), p.X.Max)), Y: y(min(max(at.Y, p.Y.Min), p.Y.Max))}
	})
}

func (p *Panel) add(m mark) { p.plot.Add(m) }

// Line joins the points, with a gap at each missing one. A point between two gaps is a dot.
func (p *Panel) Line(s Style, points ...Point) {
	p.add(func(c draw.Canvas, place func(Point) vg.Point) {
		var path vg.Path
		for i, at := range points {
			switch {
			case at.missing():
			case i > 0 && !points[i-1].missing():
				path.Line(place(at))
			case i+1 < len(points) && !points[i+1].missing():
				path.Move(place(at))
			default:
				Style{Colour: s.Colour, Radius: 1.2}.mark(c, place(at))
			}
		}
		if len(path) > 0 {
			c.SetLineStyle(s.line())
			c.Stroke(path)
		}
	})
}

// Level draws a horizontal line across the panel.
func (p *Panel) Level(y float64, s Style) { p.Line(s, Point{p.x.Min, y}, Point{p.x.Max, y}) }

// Upright draws a vertical line across the panel.
func (p *Panel) Upright(x float64, s Style) { p.Line(s, Point{x, p.y.Min}, Point{x, p.y.Max}) }

// Markers draws the style's marker at each point.
func (p *Panel) Markers(s Style, points ...Point) {
	p.add(func(c draw.Canvas, place func(Point) vg.Point) {
		for _, at := range points {
			if !at.missing() {
				s.mark(c, place(at))
			}
		}
	})
}

// Boxes fills the boxes, leaving up to `gap` points between neighbours.
func (p *Panel) Boxes(colour color.Color, gap vg.Length, boxes ...Box) {
	if len(boxes) == 0 {
		return
	}
	inset := func(a, b vg.Length) (vg.Length, vg.Length) {
		a, b = min(a, b), max(a, b)
		by := min(gap/2, (b-a)/6)
		return a + by, b - by
	}
	p.add(func(c draw.Canvas, place func(Point) vg.Point) {
		var path vg.Path
		for _, b := range boxes {
			r := vg.Rectangle{Min: place(b.From), Max: place(b.To)}
			r.Min.X, r.Max.X = inset(r.Min.X, r.Max.X)
			r.Min.Y, r.Max.Y = inset(r.Min.Y, r.Max.Y)
			path = append(path, r.Path()...)
		}
		c.SetColor(colour)
		c.Fill(path)
	})
}

// Image stretches a picture over the whole panel.
func (p *Panel) Image(picture image.Image) {
	p.add(func(c draw.Canvas, _ func(Point) vg.Point) { c.DrawImage(c.Rectangle, picture) })
}

// Side says where text stands: in the direction X, Y from its point, and Away points further than usual.
type Side struct{ X, Y, Away float64 }

// Centred is on the point itself.
var Centred Side

// Text writes small text at a point.
func (p *Panel) Text(at Point, side Side, colour color.Color, words string) {
	p.add(func(c draw.Canvas, place func(Point) vg.Point) {
		distance := vg.Length(6 + side.Away)
		letters := lettering(smallSize)
		letters.Color, letters.XAlign, letters.YAlign = colour, text.XAlignment(side.X/2-0.5), middle+text.YAlignment(side.Y/2)
		c.FillText(letters, place(at).Add(vg.Point{X: vg.Length(side.X), Y: vg.Length(side.Y)}.Scale(distance)), words)
	})
}
