package wire

// Calls whose bodies may be too large to hold in memory.

import (
	"context"
	"errors"
	"io"
	"net/http"
)

// Caller makes a call as portal.Client does.
type Caller interface {
	Do(*http.Request) (*http.Response, error)
}

// Get returns the answer to a call, whose body the caller must close.
func Get(ctx context.Context, hub Caller, path string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, path, nil)
	if err != nil {
		return nil, err
	}
	return hub.Do(request)
}

// Download copies the answer to a call to w, and checks it against its [ChecksumHeader].
func Download(ctx context.Context, hub Caller, path string, w io.Writer) error {
	response, err := Get(ctx, hub, path)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, checksum, err := Copy(w, From(response.Body))
	if err == nil && checksum != response.Header.Get(ChecksumHeader) {
		return ErrChecksum
	}
	return err
}

// Upload sends the content, and returns the answer.
func Upload(ctx context.Context, hub Caller, method, path string, header http.Header, content Content) (answer []byte, err error) {
	err = Pipe(content, func(body io.Reader) error {
		request, err := http.NewRequestWithContext(ctx, method, path, body)
		if err != nil {
			return err
		}
		request.Header = header
		response, err := hub.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		answer, err = io.ReadAll(response.Body)
		return err
	})
	return answer, err
}

// Pipe has read take the content as it is written. If both fail the error is the content's, as the likely cause.
func Pipe(content Content, read func(io.Reader) error) error {
	r, w := io.Pipe()
	written := make(chan error, 1)
	go func() {
		err := content(w)
		w.CloseWithError(err)
		written <- err
	}()
	err := read(r)
	r.Close()
	if cause := <-written; cause != nil && !errors.Is(cause, io.ErrClosedPipe) {
		return cause
	}
	return err
}
