package hub

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/grid/store"
	"github.com/gridmarket-go/gridmarket/internal/grid/wire"
	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
)

// logReader sends a job's output, one task after another: from the store for a task that has ended,
// and from its worker for one that runs.
type logReader struct {
	*Hub
	call   *call
	job    *store.Job
	follow bool
	out    *json.Encoder
	at     portal.LogPosition
	// told is the last news of a task's state that was sent.
	told portal.LogEntry
}

func (h *Hub) sendLogs(c *call) error {
	j, span, err := h.find(c)
	if err != nil {
		return err
	}
	number := func(name string) int64 {
		n, _ := c.number(name, 0) // what is no number reads from the start
		return n
	}
	r := &logReader{
		Hub: h, call: c, job: &j.Job, follow: c.flag("follow"), out: json.NewEncoder(c.response),
		at: portal.LogPosition{Task: int(number("task")), Attempt: int(number("attempt")), Stdout: number("stdout"), Stderr: number("stderr")},
	}
	span = fromNumber(r.job, span, int64(r.at.Task))
	setType(c.response, "application/x-ndjson")
	end := portal.LogEntry{End: true}
	if err := r.readAll(span); err != nil {
		end.Reason = "the output cannot be read: " + err.Error()
	}
	if c.Context().Err() == nil {
		_ = r.out.Encode(end) // the caller has gone
	}
	return nil
}

func (r *logReader) readAll(span store.Span) error {
	const pageSize = 128
	for span.First <= span.Last {
		page, err := r.store.Tasks(span, pageSize)
		if err != nil || len(page) == 0 {
			return err
		}
		for i := range page {
			if err := r.read(&page[i]); err != nil {
				return err
			}
			if r.follow && !page[i].State.Final() {
				if http.NewResponseController(r.call.response).Flush() != nil || !r.awaitEnd(r.call, r.job.ID, pollPeriod) {
					return context.Canceled
				}
				break
			}
			span.First = page[i].ID + 1
		}
	}
	return nil
}

func (r *logReader) read(t *store.Task) error {
	if number := numberOf(r.job, t.ID); r.at.Task != number || r.at.Attempt != t.Attempt && t.State != portal.Waiting {
		r.at = portal.LogPosition{Task: number, Attempt: t.Attempt}
	}
	news := portal.LogEntry{State: t.State, Reason: t.Reason}
	switch {
	case t.State == portal.Waiting:
		news.Reason = r.whyWaiting(t.ID)
	case r.isQueued(t):
		news.Reason = reasonQueued
	case t.State == portal.Running && (!r.follow || r.clock.Now().Sub(t.Started) > pollPeriod):
		if errors.Join(r.readLive(t, work.Stdout, &r.at.Stdout), r.readLive(t, work.Stderr, &r.at.Stderr)) != nil {
			news.Reason = "its worker " + t.Node + " does not answer"
		}
	case t.Printed:
		full, err := r.store.Task(t.ID)
		if err == nil {
			err = errors.Join(r.readStored(full, work.Stdout, &r.at.Stdout), r.readStored(full, work.Stderr, &r.at.Stderr))
		}
		if err != nil {
			return err
		}
	}
	news.LogPosition = r.at
	if t.State == portal.Done || news.Task == r.told.Task && news.State == r.told.State && news.Reason == r.told.Reason {
		return nil
	}
	r.told = news
	return r.out.Encode(news)
}

func (r *logReader) emit(stream string, offset *int64, data []byte) error {
	if *offset += int64(len(data)); len(data) == 0 {
		return nil
	}
	return r.out.Encode(portal.LogEntry{LogPosition: r.at, Stream: stream, Data: data})
}

func (r *logReader) readLive(t *store.Task, stream string, offset *int64) error {
	for {
		ctx, cancel := context.WithTimeout(r.call.Context(), time.Second)
		data, err := r.ask(ctx, t.Node, work.LogQuery{Attempt: market.Attempt{Job: t.ID, Number: t.Attempt}, Stream: stream, Offset: *offset})
		if cancel(); err == nil {
			err = r.emit(stream, offset, data)
		}
		if err != nil || len(data) < work.LogChunk {
			return err
		}
	}
}

func (r *logReader) readStored(t *store.FullTask, stream string, offset *int64) error {
	content, part, err := r.openPartOf(r.job.ID, t, stream)
	if err != nil {
		return err
	}
	defer content.Close()
	if _, checksum, err := wire.Copy(io.Discard, wire.From(content)); err != nil {
		return err
	} else if part.Size > 0 && checksum != part.SHA256 {
		return fmt.Errorf("the stored %s does not match its checksum", stream)
	}
	if _, err := content.Seek(*offset, io.SeekStart); err != nil {
		return err
	}
	for chunk := make([]byte, min(part.Size, work.LogChunk)); *offset < part.Size; {
		chunk = chunk[:min(int64(len(chunk)), part.Size-*offset)]
		if _, err := io.ReadFull(content, chunk); err != nil {
			return err
		}
		if err := r.emit(stream, offset, chunk); err != nil {
			return err
		}
	}
	return nil
}
