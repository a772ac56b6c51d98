package htmlreport

import (
	"image/color"

	"gonum.org/v1/plot/vg"

	"github.com/gridmarket-go/gridmarket/internal/htmlreport/chart"
	"github.com/gridmarket-go/gridmarket/market"
)

// The colours are from the schemes of Okabe and Ito and of Paul Tol, made for colour-blind readers.
var (
	blue       = chart.RGB(0x0072b2)
	orange     = chart.RGB(0xe69f00)
	indigo     = chart.RGB(0x332288)
	vermilion  = chart.RGB(0xd55e00)
	green      = chart.RGB(0x009e73)
	dashed     = []vg.Length{6, 2.5}
	dotted     = []vg.Length{1.5, 2}
	dashDotted = []vg.Length{7, 2, 1.5, 2}
	shortDash  = []vg.Length{3, 2}
)

// policyStyles gives a policy the same look in every report. No two share both dashes and marker.
var policyStyles = map[string]chart.Style{
	"hybrid":         {Colour: blue, Shape: chart.Circle},
	"tender":         {Colour: orange, Shape: chart.TriangleDown, Dashes: shortDash},
	"auction":        {Colour: indigo, Shape: chart.TriangleUp, Dashes: dashDotted},
	"fifo":           {Colour: vermilion, Shape: chart.Square, Dashes: dashed},
	"backfill":       {Colour: green, Shape: chart.Diamond, Dashes: dashDotted},
	"smallest-first": {Colour: chart.RGB(0xcc79a7), Shape: chart.Star, Dashes: shortDash},
	"local":          {Colour: chart.RGB(0x555555), Shape: chart.Cross, Dashes: dotted},
	"condor":         {Colour: chart.RGB(0x882255), Shape: chart.TriangleUp, Dashes: dotted},
	"fork":           {Colour: chart.RGB(0x56b4e9), Shape: chart.TriangleDown, Dashes: dashDotted},
	"least-loaded":   {Colour: chart.RGB(0x999933), Shape: chart.Diamond, Dashes: shortDash},
	"round-robin":    {Colour: chart.RGB(0x117733), Shape: chart.Square, Dashes: dotted},
	"random":         {Colour: chart.RGB(0x999999), Shape: chart.Circle, Dashes: dashed},
	"magate":         {Colour: chart.RGB(0xaa4499), Shape: chart.Star, Dashes: dashed},
	"migrate":        {Colour: chart.RGB(0x44aa99), Shape: chart.Cross, Dashes: dashDotted},
}

func policyStyle(policy string) chart.Style {
	if s, known := policyStyles[policy]; known {
		return s
	}
	return chart.Style{Colour: chart.Ink, Shape: chart.Diamond, Dashes: dotted}
}

func policyKeys(policies []string, line, marker bool) (keys []chart.Key) {
	for _, policy := range policies {
		keys = append(keys, chart.Key{Label: chart.Label(policy, 24), Style: policyStyle(policy), Line: line, Marker: marker})
	}
	return keys
}

// mechanisms is the length of an array that a market.Mechanism indexes.
const mechanisms = market.ByQueue + 1

// mechanismStyle is that of the policy that uses the mechanism alone.
func mechanismStyle(m market.Mechanism) chart.Style {
	return policyStyle([mechanisms]string{
		market.ByTender: "tender", market.ByAuction: "auction", market.ByFirstOffer: "fifo", market.ByDispatch: "backfill", market.ByQueue: "local",
	}[m])
}

func mechanismKeys(used []market.Mechanism) (keys []chart.Key) {
	for _, m := range used {
		keys = append(keys, chart.Key{Label: "By " + m.String(), Style: mechanismStyle(m)})
	}
	return keys
}

// shade gets steadily darker from 0 to 1, so it reads the same in grey.
func shade(x float64) color.RGBA {
	light, medium, dark := chart.RGB(0xf1f6f4), chart.RGB(0x5fa8a8), chart.RGB(0x0b3142)
	if x < 0.5 {
		return chart.Blend(light, medium, 2*max(x, 0))
	}
	return chart.Blend(medium, dark, 2*min(x, 1)-1)
}

// shadeKeys explains the shades of a quantity that is `darkest` at the darkest.
func shadeKeys(darkest float64, write func(float64) string) (keys []chart.Key) {
	for i := range 6 {
		x := float64(i) / 5
		keys = append(keys, chart.Key{Label: write(x * darkest), Style: chart.Style{Colour: shade(x)}})
	}
	return keys
}

func roundPercent(x float64) string { return chart.Number(100*x) + "%" }
