// Package trace reads the job logs of real machines.
//
// A format is a file here and a line in formats. Its reader turns records into rows, and the builder
// applies the rules that all formats share. The formats with named columns also share a table.
package trace

import (
	"bufio"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// The limits on a trace. The largest public logs have about a tenth of each.
const (
	maxBytes   = 8 << 30
	maxLine    = 1 << 20
	maxRecords = 30_000_000
)

// formats are tried in this order.
var formats = []struct {
	name      string
	recognise func(*opening) bool
	read      func(*builder, *opening, io.Reader) error
}{
	{"Batsim", isBatsim, readBatsim},
	{"sacct", isSacct, readSacct},
	{"CSV", isCSV, readCSV},
	{"SWF", isSWF, readSWF},
}

// Read reads a trace, which may be gzipped. The content tells the format, and the name does not.
// A fault in the file is an *input.Error.
func Read(path string) (*workload.Trace, error) {
	r, err := input.Open(path, maxBytes)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return parse(path, r, r.ShareRead)
}

func parse(path string, r io.Reader, shareRead func() float64) (*workload.Trace, error) {
	text := bufio.NewReaderSize(r, openingSize)
	start, err := text.Peek(openingSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	o := newOpening(string(start))
	for _, format := range formats {
		if o.binary() || !format.recognise(o) {
			continue
		}
		b := newBuilder(path)
		b.Name, b.Format, b.shareRead = nameOf(path), format.name, shareRead
		if err := format.read(b, o, text); err != nil {
			return nil, err
		}
		return b.finish(), nil
	}
	return nil, o.refuse(path)
}

func nameOf(path string) string {
	name := filepath.Base(path)
	if extension := filepath.Ext(name); strings.EqualFold(extension, ".gz") {
		name = strings.TrimSuffix(name, extension)
	}
	return strings.TrimSuffix(name, filepath.Ext(name))
}
