package htmlreport

import (
	"image"
	"image/color"
)

// raster adds up weighted rectangles, exactly, in a grid of cells. It stores only the changes at their
// corners, so that a rectangle takes the same time however large it is.
type raster struct {
	columns, rows int
	changes       []float64
}

func newRaster(columns, rows int) *raster {
	return &raster{columns, rows, make([]float64, (columns+2)*(rows+2))}
}

// add covers a rectangle whose sides are given as shares of the whole width and height.
func (r *raster) add(left, right, top, bottom, weight float64) {
	r.corner(left, top, weight)
	r.corner(right, top, -weight)
	r.corner(left, bottom, -weight)
	r.corner(right, bottom, weight)
}

func (r *raster) corner(x, y, weight float64) {
	x, y = x*float64(r.columns), y*float64(r.rows)
	column, row, stride := int(x), int(y), r.columns+2
	across, down := x-float64(column), y-float64(row)
	cells := r.changes[row*stride+column:]
	cells[0] += weight * (1 - across) * (1 - down)
	cells[1] += weight * across * (1 - down)
	cells[stride] += weight * (1 - across) * down
	cells[stride+1] += weight * across * down
}

// means returns the mean weight on each cell, row by row.
func (r *raster) means() []float64 {
	means, above := make([]float64, 0, r.columns*r.rows), make([]float64, r.columns)
	for row := range r.rows {
		sum := 0.0
		for column := range r.columns {
			sum += r.changes[row*(r.columns+2)+column]
			above[column] += sum
			means = append(means, max(above[column], 0))
		}
	}
	return means
}

// shades is how many a picture has of each colour. More would not be seen, and would not compress.
const shades = 11

func shadesOf(colour func(float64) color.RGBA) (palette color.Palette) {
	for i := range shades {
		palette = append(palette, colour(float64(i)/(shades-1)))
	}
	return palette
}

func nearestShade(x float64) uint8 { return uint8(min(x, 1)*(shades-1) + 0.5) }

func (r *raster) blank(palette color.Palette) *image.Paletted {
	return image.NewPaletted(image.Rect(0, 0, r.columns, r.rows), palette)
}
