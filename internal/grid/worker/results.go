package worker

// An attempt's results reach the hub before its end is reported, so that done means stored.

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/gridmarket-go/gridmarket/internal/grid/bundle"
	"github.com/gridmarket-go/gridmarket/internal/grid/jail"
	"github.com/gridmarket-go/gridmarket/internal/grid/wire"
	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/portal"
)

// mostNotes keeps a job that leaves many links from filling a message.
const mostNotes = 20

func (r *run) collect(output *work.Output, exit jail.Exit, staged bundle.Listing, patterns []string) error {
	for stream, size := range map[string]int64{work.Stdout: exit.StdoutBytes, work.Stderr: exit.StderrBytes} {
		if size == 0 {
			continue
		}
		if err := r.handIn(output, stream, contentOf(r.pathOf(r.attempt, stream))); err != nil {
			return err
		}
	}
	files, err := bundle.Changed(r.berth.work, staged, patterns)
	if output.Notes = files.Notes; len(files.Notes) > mostNotes {
		output.Notes = append(output.Notes[:mostNotes], fmt.Sprintf("and %d more like these", len(files.Notes)-mostNotes))
	}
	switch {
	case err != nil:
		output.Problem = "its files could not be read: " + err.Error()
	case files.Files > work.MostFiles || files.Bytes > work.MostBytes-int64(files.Files)<<12: // the archive adds to each
		output.Problem = fmt.Sprintf("it left %d files of %s, which is more than can be kept; narrow them with --output, or write to a shared path",
			files.Files, humanize.IBytes(uint64(files.Bytes)))
	case files.Files > 0:
		output.Files = files.Files
		return r.handIn(output, work.Files, files.Pack)
	}
	return nil
}

func contentOf(path string) wire.Content {
	return func(w io.Writer) error {
		return withFile(path, func(file io.Reader) error { return wire.From(file)(w) })
	}
}

// handIn adds a part to the output, and uploads it if it is too large for the message.
func (r *run) handIn(output *work.Output, name string, content wire.Content) error {
	var start opening
	size, checksum, err := wire.Copy(&start, content)
	if err != nil {
		return err
	}
	part := work.Part{Size: size, SHA256: checksum}
	if part.Size <= work.Inline {
		part.Data = start
	} else if err := r.upload(name, part, content); err != nil {
		return err
	}
	if output.Parts == nil {
		output.Parts = map[string]work.Part{}
	}
	output.Parts[name] = part
	return nil
}

// opening keeps as much of what is written to it as fits in a message.
type opening []byte

func (o *opening) Write(p []byte) (int, error) {
	*o = append(*o, p[:min(len(p), work.Inline-len(*o))]...)
	return len(p), nil
}

// upload waits out an outage of the hub or a full disk there, for as long as the hub wants the attempt.
func (r *run) upload(name string, part work.Part, content wire.Content) error {
	for pause := time.Second / 4; ; pause = min(2*pause, time.Minute) {
		err := r.hub.Persist(r.ctx, func() error {
			_, err := wire.Upload(r.ctx, r.hub, http.MethodPut, r.endpoint(name), http.Header{wire.ChecksumHeader: {part.SHA256}}, content)
			return err
		})
		if !errors.Is(err, portal.ErrDiskFull) {
			return err
		}
		select {
		case <-r.staging.Done():
			return err
		case <-time.After(pause):
		}
	}
}
