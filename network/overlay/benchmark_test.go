package overlay

import (
	"fmt"
	"testing"
	"time"
)

// BenchmarkHour reports the first hour of each overlay, with no faults.
func BenchmarkHour(b *testing.B) {
	for _, name := range everyProtocol {
		for _, size := range []int{100, 1000, 10000} {
			b.Run(fmt.Sprintf("%s/%d", name, size), func(b *testing.B) {
				var r *rig
				for b.Loop() {
					r = newRig(name, size, 1).start()
					r.run(time.Hour)
				}
				shape := r.shape()
				b.ReportMetric(float64(shape.Components), "components")
				b.ReportMetric(float64(shape.Diameter), "diameter")
				b.ReportMetric(shape.MeanDegree, "mean-degree")
				b.ReportMetric(float64(shape.MaxDegree), "max-degree")
				b.ReportMetric(float64(r.notes)/float64(size), "notes/node")
			})
		}
	}
}

func BenchmarkMeasure(b *testing.B) {
	for name, contacts := range map[string]int{"ring": 1, "random": 3} {
		b.Run(name, func(b *testing.B) {
			r := newRig("static", 10000, 1)
			for _, h := range r.hosts {
				h.contacts = h.contacts[:contacts]
			}
			peers, neighbours := r.start().overlay()
			for b.Loop() {
				Measure(peers, neighbours)
			}
		})
	}
}
