package hub

// What a task has left: its archive, or one file at a time for a browser, which cannot unpack that.

import (
	"archive/tar"
	"errors"
	"io"
	"net/http"

	"github.com/gridmarket-go/gridmarket/internal/grid/store"
	"github.com/gridmarket-go/gridmarket/internal/grid/web"
	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/market"
)

const mostFilesListed = 200

func (h *Hub) findTask(c *call) (*store.FullJob, market.JobID, error) {
	j, span, err := h.find(c)
	if err == nil && span.Len() > 1 {
		err = refuse(http.StatusBadRequest, "name one task of the array, such as %d.%d", j.ID, numberOf(&j.Job, j.First))
	}
	return j, span.First, err
}

// openPart returns a part of a task's accepted result.
func (h *Hub) openPart(job int64, id market.JobID, name string) (io.ReadSeekCloser, work.Part, error) {
	t, err := h.store.Task(id)
	if err != nil {
		return nil, work.Part{}, err
	}
	return h.openPartOf(job, t, name)
}

func (h *Hub) openPartOf(job int64, t *store.FullTask, name string) (io.ReadSeekCloser, work.Part, error) {
	var part work.Part
	if t.Output != nil {
		part = t.Output.Parts[name]
	}
	content, err := h.files.OpenPart(store.Result{Job: job, Attempt: market.Attempt{Job: t.ID, Number: t.Attempt}}, name, part)
	return content, part, err
}

func (h *Hub) sendFiles(c *call) error {
	j, id, err := h.findTask(c)
	if err != nil {
		return err
	}
	archive, part, err := h.openPart(j.ID, id, work.Files)
	if err != nil {
		return err
	}
	defer archive.Close()
	if part.Size == 0 {
		return refuse(http.StatusNotFound, "the task has not ended, or left no files")
	}
	c.sendArchive(archive, part.SHA256)
	return nil
}

// visitFiles shows visit each regular file of a task's, for as long as it returns true.
func (h *Hub) visitFiles(job int64, task market.JobID, visit func(web.File, io.Reader) bool) error {
	content, _, err := h.openPart(job, task, work.Files)
	if err != nil {
		return err
	}
	defer content.Close()
	for archive := tar.NewReader(content); ; {
		entry, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil || entry.Typeflag == tar.TypeReg && !visit(web.File{Name: entry.Name, Size: entry.Size}, archive) {
			return err
		}
	}
}

func (h *Hub) listResults(c *call) (r web.Results, err error) {
	j, id, err := h.findTask(c)
	if err != nil {
		return r, err
	}
	t, err := h.store.Task(id)
	if r.Files = []web.File{}; err != nil || t.Output == nil {
		return r, err
	}
	parts := t.Output.Parts
	r.Attempt, r.Stdout, r.Stderr, r.Archive = t.Attempt, parts[work.Stdout].Size, parts[work.Stderr].Size, parts[work.Files].Size
	err = h.visitFiles(j.ID, id, func(file web.File, _ io.Reader) bool {
		if r.More = len(r.Files) == mostFilesListed; !r.More {
			r.Files = append(r.Files, file)
		}
		return !r.More
	})
	return r, err
}

func (h *Hub) sendResult(c *call) error {
	j, id, err := h.findTask(c)
	if err != nil {
		return err
	}
	switch part := c.PathValue("part"); part {
	case "file":
		return h.sendOneFile(c, j.ID, id)
	case work.Stdout, work.Stderr:
		content, stored, err := h.openPart(j.ID, id, part)
		if err != nil {
			return err
		}
		defer content.Close()
		c.sendBytes(content, stored.Size)
		return nil
	default:
		return refuse(http.StatusNotFound, "a result is stdout, stderr or file, not %q", part)
	}
}

func (h *Hub) sendOneFile(c *call, job int64, task market.JobID) error {
	name, found := c.URL.Query().Get("name"), false
	err := h.visitFiles(job, task, func(file web.File, content io.Reader) bool {
		if found = file.Name == name; found {
			c.sendBytes(content, file.Size)
		}
		return !found
	})
	if err == nil && !found {
		return refuse(http.StatusNotFound, "the task left no file named %q", name)
	}
	return err
}
