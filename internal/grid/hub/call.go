package hub

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/grid/wire"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
)

// How a call is read and answered.

// call is a request from someone whom the hub knows.
type call struct {
	*http.Request
	response http.ResponseWriter
	login    *login
}

// none is the answer to a call that has nothing to say.
type none struct{}

// answer serves a call with what a function returns, as JSON.
func answer[Out any](f func(*call) (Out, error)) func(*call) error {
	return func(c *call) error {
		out, err := f(c)
		if err == nil {
			writeJSON(c.response, http.StatusOK, out)
		}
		return err
	}
}

// exchange is answer for a call that brings JSON too.
func exchange[In, Out any](f func(*call, In) (Out, error)) func(*call) error {
	return answer(func(c *call) (out Out, err error) {
		var in In
		if err := readJSON(c.Body, &in); err != nil {
			return out, err
		}
		return f(c, in)
	})
}

func refuse(status int, format string, args ...any) error {
	return &portal.Error{Status: status, Message: fmt.Sprintf(format, args...)}
}

var errBadChecksum = refuse(http.StatusBadRequest, "%v", portal.ErrChecksum)

const largestJSON = 1 << 20

func readJSON(body io.Reader, value any) error {
	decoder := json.NewDecoder(http.MaxBytesReader(nil, io.NopCloser(body), largestJSON))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(value)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return refuse(http.StatusRequestEntityTooLarge, "the request is larger than 1 MiB; pass long data in an input file")
	} else if err != nil {
		return refuse(http.StatusBadRequest, "the request is not the JSON that this call takes: %v", err)
	}
	return nil
}

func (c *call) flag(name string) bool {
	value := c.URL.Query().Get(name)
	return value == "true" || value == "1"
}

// number reads a parameter that is a whole number and not negative.
func (c *call) number(name string, absent int64) (int64, error) {
	text := c.URL.Query().Get(name)
	if text == "" {
		return absent, nil
	}
	n, err := strconv.ParseUint(text, 10, 62)
	if err != nil {
		return 0, refuse(http.StatusBadRequest, "%s must be a whole number, not %q", name, text)
	}
	return int64(n), nil
}

// task returns the id in the path of a node's call, or zero, which no task has.
func (c *call) task() market.JobID {
	id, _ := strconv.ParseUint(c.PathValue("task"), 10, 64)
	return market.JobID(id)
}

func setType(w http.ResponseWriter, contentType string) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("X-Content-Type-Options", "nosniff")
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	setType(w, "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // the caller has gone
}

func (c *call) sendArchive(archive io.ReadSeeker, sum string) {
	setType(c.response, "application/x-tar")
	c.response.Header().Set(wire.ChecksumHeader, sum)
	http.ServeContent(c.response, c.Request, "", time.Time{}, archive)
}

func (c *call) sendBytes(content io.Reader, size int64) {
	setType(c.response, "application/octet-stream")
	c.response.Header().Set("Content-Length", strconv.FormatInt(size, 10))
	_, _ = io.Copy(c.response, content) // the length shows the caller that it is cut short
}
