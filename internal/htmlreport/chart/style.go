package chart

import (
	"cmp"
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Style is how a series looks. Its dashes and its marker tell it apart where colour does not.
type Style struct {
	Colour color.RGBA
	Dashes []vg.Length
	Shape  Shape
	// Hollow leaves the marker white inside.
	Hollow bool
	// Width is that of lines and Radius that of markers, in points. Zero means the usual.
	Width, Radius vg.Length
}

// Shape is a marker's outline: a regular polygon with a corner at an angle in degrees, or else a circle.
type Shape struct {
	corners int
	angle   float64
	// pointed draws every second corner in, which makes a star.
	pointed bool
}

// The markers.
var (
	Circle       = Shape{}
	Square       = Shape{4, 45, false}
	Diamond      = Shape{4, 0, false}
	TriangleUp   = Shape{3, 90, false}
	TriangleDown = Shape{3, 270, false}
	Star         = Shape{10, 90, true}
	Cross        = Shape{8, 45, true}
)

// Solid returns the style without its dashes.
func (s Style) Solid() Style {
	s.Dashes = nil
	return s
}

func (s Style) line() draw.LineStyle {
	return draw.LineStyle{Color: s.Colour, Width: cmp.Or(s.Width, 1.5), Dashes: s.Dashes}
}

func (s Style) mark(c draw.Canvas, at vg.Point) {
	var outline vg.Path
	radius := cmp.Or(s.Radius, 3)
	if s.Shape == Circle {
		outline.Move(at.Add(vg.Point{X: radius}))
		outline.Arc(at, radius, 0, 2*math.Pi)
	}
	for i := range s.Shape.corners {
		sin, cos := math.Sincos((s.Shape.angle/360 + float64(i)/float64(s.Shape.corners)) * 2 * math.Pi)
		reach := 1.3 * radius // to look as heavy as a circle
		if s.Shape.pointed {
			reach = [2]vg.Length{1.7, 0.75}[i%2] * radius
		}
		if corner := at.Add(vg.Point{X: vg.Length(cos), Y: vg.Length(sin)}.Scale(reach)); i == 0 {
			outline.Move(corner)
		} else {
			outline.Line(corner)
		}
	}
	outline.Close()
	if c.SetColor(s.Colour); s.Hollow {
		c.SetColor(White)
	}
	if c.Fill(outline); s.Hollow {
		c.SetLineStyle(draw.LineStyle{Color: s.Colour, Width: 1.1})
		c.Stroke(outline)
	}
}
