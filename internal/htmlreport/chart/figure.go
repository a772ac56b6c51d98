// Package chart draws figures of several panels as SVG, all in one style, on top of gonum/plot.
package chart

import (
	"fmt"
	"html"
	"image/color"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Width is that of every figure, in points. Scaled to a page's seven inches, its text is 7 points high.
const Width = 720

const (
	margin       = 6
	legendLine   = 17
	sampleLength = 22
)

// Figure is a grid of panels under one legend.
type Figure struct {
	Legend []Key
	// LegendTitle stands before the keys.
	LegendTitle string
	Panels      []*Panel
	Columns     int
	// RowHeight is in points, and includes a panel's title and axes.
	RowHeight float64
}

// Key is an entry of a legend. It shows a box of the style's colour, unless it asks for a line or a marker.
type Key struct {
	Label        string
	Style        Style
	Line, Marker bool
}

// SVG returns an svg element that can stand alone or inside HTML. The title is for screen readers.
func (f Figure) SVG(title string) string {
	columns := max(min(f.Columns, len(f.Panels)), 1)
	rows := make([][]*plot.Plot, (len(f.Panels)+columns-1)/columns)
	for i := range rows {
		rows[i] = make([]*plot.Plot, columns)
	}
	for i, p := range f.Panels {
		rows[i/columns][i%columns] = p.plot
	}
	places, legendHeight := f.placeKeys()
	height := legendHeight + vg.Length(f.RowHeight*float64(len(rows))) + 2*margin
	canvas := vgsvg.New(Width, height)
	whole := draw.New(canvas)
	f.drawLegend(whole, places)
	tiles := draw.Tiles{
		Rows: len(rows), Cols: columns, PadX: 18, PadY: 10,
		PadTop: legendHeight + margin, PadBottom: margin, PadLeft: margin, PadRight: 2 * margin,
	}
	areas := plot.Align(rows, tiles, whole)
	for i, p := range f.Panels {
		p.draw(areas[i/columns][i%columns])
	}
	return element(canvas, height, title)
}

// placeKeys returns how far right and down each key begins, and the height of them all.
func (f Figure) placeKeys() (places []vg.Point, height vg.Length) {
	if len(f.Legend) == 0 {
		return nil, 0
	}
	at := vg.Point{X: margin, Y: margin + legendLine/2}
	if f.LegendTitle != "" {
		at.X += lettering(textSize).Width(f.LegendTitle) + 12
	}
	for _, k := range f.Legend {
		width := sampleLength + 5 + lettering(textSize).Width(k.Label)
		if at.X+width > Width-margin {
			at = vg.Point{X: margin, Y: at.Y + legendLine}
		}
		places, at.X = append(places, at), at.X+width+14
	}
	return places, at.Y + legendLine/2 + margin/2
}

func (f Figure) drawLegend(c draw.Canvas, places []vg.Point) {
	letters := lettering(textSize)
	letters.YAlign = middle
	if f.LegendTitle != "" && len(places) > 0 {
		c.FillText(letters, vg.Point{X: margin, Y: c.Max.Y - places[0].Y}, f.LegendTitle)
	}
	for i, k := range f.Legend {
		x, y := places[i].X, c.Max.Y-places[i].Y
		if k.Line {
			c.StrokeLine2(k.Style.line(), x, y, x+sampleLength, y)
		}
		if k.Marker {
			k.Style.mark(c, vg.Point{X: x + sampleLength/2, Y: y})
		}
		if !k.Line && !k.Marker {
			c.SetColor(k.Style.Colour)
			c.Fill(vg.Rectangle{Min: vg.Point{X: x + 6, Y: y - 5}, Max: vg.Point{X: x + sampleLength, Y: y + 5}}.Path())
		}
		c.FillText(letters, vg.Point{X: x + sampleLength + 5, Y: y}, k.Label)
	}
}

// portable names fonts with the same widths as the one measured, and lets images fill their panels.
// Users' text cannot match these patterns, as its quotes and angle brackets are escaped.
var portable = strings.NewReplacer(
	`style="font-family:Liberation Sans`, `style="font-family:Arial,Helvetica,Liberation Sans,sans-serif`,
	`<image `, `<image preserveAspectRatio="none" style="image-rendering:pixelated" `,
)

// element replaces the canvas's prologue, which HTML does not allow.
func element(canvas *vgsvg.Canvas, height vg.Length, title string) string {
	var document strings.Builder
	_, _ = canvas.WriteTo(&document) // a Builder does not fail
	_, body, _ := strings.Cut(document.String(), "<g ")
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" role="img" `+
		`width="%[1]dpt" height="%.0[2]fpt" viewBox="0 0 %[1]d %.0[2]f"><title>%[3]s</title><rect width="100%%" height="100%%" fill="#fff"/>`+"\n<g %[4]s",
		Width, height, html.EscapeString(Clean(title)), portable.Replace(pinWidths(body)))
}

// Colours for all that is not data.
var (
	Ink   = RGB(0x222222)
	Grey  = RGB(0x777777)
	Faint = RGB(0xe6e6e6)
	White = RGB(0xffffff)
)

// RGB returns the colour 0xRRGGBB.
func RGB(hex uint32) color.RGBA {
	return color.RGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 255}
}

// Blend goes a share of the way from one colour to another.
func Blend(from, to color.RGBA, share float64) color.RGBA {
	mix := func(a, b uint8) uint8 { return uint8(float64(a) + (float64(b)-float64(a))*share + 0.5) }
	return color.RGBA{mix(from.R, to.R), mix(from.G, to.G), mix(from.B, to.B), 255}
}
