package outdir

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"os"

	"github.com/gridmarket-go/gridmarket/internal/input"
)

const (
	// ManifestName is the file that says what wrote a folder.
	ManifestName = "manifest.json"
	// Program is the writer that a manifest names.
	Program = "market-sim"
	// Format is the version of the layout of a result folder.
	Format = 1
)

// Listing says what wrote a folder, and lists its files with their SHA-256 sums.
type Listing struct {
	Program string            `json:"program"`
	Format  int               `json:"format"`
	Files   map[string]string `json:"files,omitempty"`
}

// Manifest is a pointer to a Listing, or to a struct that embeds one.
type Manifest interface{ listing() *Listing }

func (l *Listing) listing() *Listing { return l }

var (
	errNoManifest = errors.New("is damaged, or " + Program + " did not write it")
	errNewer      = errors.New("was written by a newer " + Program)
)

// Read reads a manifest. Its format is checked first, as a newer one may not fit into m.
func Read(path string, m Manifest) error {
	text, err := input.Read(path, 1<<30)
	if err != nil {
		return err
	}
	var head struct {
		Program string
		Format  int
	}
	ours := json.Unmarshal(text, &head) == nil && head.Program == Program
	if ours && head.Format > Format {
		return input.Errorf(path, 0, "%w, in format %d, and this one knows only format %d; upgrade it", errNewer, head.Format, Format)
	}
	if !ours || json.Unmarshal(text, m) != nil {
		return &input.Error{Where: path, Err: errNoManifest}
	}
	return nil
}

// Sum returns a file's SHA-256 in hexadecimal.
func Sum(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return hex.EncodeToString(sum.Sum(nil)), err
}
