package bundle

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
)

// Options limit what [Unpack] accepts. Zero means no limit.
type Options struct {
	// MaxBytes is for the content of all files together.
	MaxBytes int64
	// MaxFiles counts folders and links too.
	MaxFiles int
}

// ErrTooLarge reports a bundle beyond the [Options].
var ErrTooLarge = errors.New("the bundle is too large")

// stagingPrefix starts the name of the folder in which a bundle waits until all of it has arrived.
const stagingPrefix = ".gridmarket-partial-"

// Unpack writes a bundle into dir, which it creates if needed. It does not trust the stream.
//
// Nothing takes its name until r has been read to io.EOF and every entry has been checked, so a
// reader that verifies a checksum can still fail at its end. What dir already holds is left alone:
// if it differs from the bundle, the error names it and matches [fs.ErrExist].
func Unpack(r io.Reader, dir string, o Options) (Listing, error) {
	top, err := os.OpenRoot(dir)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(dir, 0o755); err == nil {
			top, err = os.OpenRoot(dir)
		}
	}
	if err != nil {
		return nil, err
	}
	u := unpacking{Options: o, destination: cursor{top: top}, modes: map[string]fs.FileMode{".": fs.ModeDir}}
	defer u.close()
	if err := u.receive(newReader(r)); err != nil {
		return nil, err
	}
	if err := u.makeLinks(); err != nil {
		return nil, err
	}
	if err := u.merge(); err != nil {
		return nil, err
	}
	return list(&u.destination, u.entries)
}

type unpacking struct {
	Options
	destination, staging cursor
	// stagingName is empty until there is something to stage.
	stagingName string
	// entries have each folder before what it holds.
	entries []entry
	modes   map[string]fs.FileMode
	bytes   int64
}

func (u *unpacking) close() {
	if u.staging.top != nil {
		u.staging.close()
		_ = u.destination.top.RemoveAll(u.stagingName) // its name tells what it is, should it stay
	}
	u.destination.close()
}

func (u *unpacking) receive(r *reader) error {
	for {
		e, err := r.next()
		if err == io.EOF { //nolint:errorlint // a stream's error that wraps io.EOF is not a proper end
			return nil
		}
		if err != nil {
			return err
		}
		if err := u.stage(e, r.archive); err != nil {
			return err
		}
	}
}

// stage also makes the folders above the entry, where the stream has left them out.
func (u *unpacking) stage(e entry, content io.Reader) error {
	if earlier, seen := u.modes[e.name]; seen {
		if earlier.IsDir() && e.mode.IsDir() {
			return nil
		}
		return fmt.Errorf("the bundle uses the name %q twice", e.name)
	}
	if err := u.stage(entry{name: path.Dir(e.name), mode: fs.ModeDir}, nil); err != nil {
		return err
	}
	switch {
	case u.MaxFiles > 0 && len(u.entries) == u.MaxFiles:
		return fmt.Errorf("%w: it has more than %d files and folders", ErrTooLarge, u.MaxFiles)
	case u.MaxBytes > 0 && e.size > u.MaxBytes-u.bytes:
		return fmt.Errorf("%w: with %q it is over %s", ErrTooLarge, e.name, humanize.Bytes(uint64(u.MaxBytes)))
	}
	u.entries, u.modes[e.name], u.bytes = append(u.entries, e), e.mode, u.bytes+e.size
	if err := u.create(e, content); err != nil {
		return fmt.Errorf("unpacking %q: %w", e.name, err)
	}
	return nil
}

func (u *unpacking) create(e entry, content io.Reader) error {
	if err := u.openStaging(); err != nil {
		return err
	}
	folder, base, err := u.staging.at(e.name)
	if err != nil || e.isLink() {
		return err
	}
	if e.mode.IsDir() {
		return folder.Mkdir(base, e.permissions())
	}
	// Without O_NONBLOCK, Go spends four system calls on setting it and clearing it again.
	file, err := folder.OpenFile(base, os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, e.permissions())
	if err != nil {
		return err
	}
	_, err = copyContent(file, content, e.size)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return folder.Chtimes(base, time.Time{}, e.modified)
}

func (u *unpacking) openStaging() (err error) {
	if u.stagingName != "" {
		return nil
	}
	u.stagingName = stagingPrefix + rand.Text()
	if err = u.destination.top.Mkdir(u.stagingName, 0o700); err == nil {
		u.staging.top, err = u.destination.top.OpenRoot(u.stagingName)
	}
	return err
}

// makeLinks comes last, so that nothing can be written through a link even where the file system ignores case.
func (u *unpacking) makeLinks() error {
	for _, e := range u.entries {
		if e.isLink() {
			if err := u.staging.top.Symlink(e.target, e.name); err != nil {
				return fmt.Errorf("unpacking %q: %w", e.name, err)
			}
		}
	}
	return nil
}
