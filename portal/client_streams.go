package portal

// Calls whose bodies may be too large to hold in memory.

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"maps"
	"net/http"
)

// ChecksumHeader carries the SHA-256 of a body, in hexadecimal.
const ChecksumHeader = "Gridmarket-Sha256"

// ErrChecksum reports files that are not as they were when they were stored.
var ErrChecksum = errors.New("the files do not match their checksum")

// Upload sends what write writes, and reads the answer into out unless that is nil.
func (c *Client) Upload(ctx context.Context, method, path string, header http.Header, out any, write func(io.Writer) error) error {
	body, pipe := io.Pipe()
	request, err := c.NewRequest(ctx, method, path, body)
	if err != nil {
		return err
	}
	maps.Copy(request.Header, header)
	written := make(chan error, 1)
	go func() {
		buffered := bufio.NewWriterSize(pipe, 64<<10)
		err := write(buffered)
		if err == nil {
			err = buffered.Flush()
		}
		pipe.CloseWithError(err)
		written <- err
	}()
	err = c.receive(request, out)
	body.Close()
	if ours := <-written; ours != nil && !errors.Is(ours, io.ErrClosedPipe) {
		return ours
	}
	return err
}

func (c *Client) open(ctx context.Context, path string) (*http.Response, error) {
	request, err := c.NewRequest(ctx, http.MethodGet, path, nil)
	if err != nil {
		return nil, err
	}
	return c.Do(request)
}

// Download copies the answer to a call to w, and checks it against its [ChecksumHeader].
func (c *Client) Download(ctx context.Context, path string, w io.Writer) error {
	response, err := c.open(ctx, path)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	sum := sha256.New()
	if _, err := io.Copy(io.MultiWriter(w, sum), bodyOf{ctx, response.Body}); err != nil {
		return err
	}
	if hex.EncodeToString(sum.Sum(nil)) != response.Header.Get(ChecksumHeader) {
		return ErrChecksum
	}
	return nil
}

// bodyOf tells a broken connection from a failure to write what was read.
type bodyOf struct {
	ctx context.Context
	io.Reader
}

func (b bodyOf) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = broken(b.ctx, err)
	}
	return n, err
}
