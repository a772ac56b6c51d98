package bundle_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/gridmarket-go/gridmarket/internal/grid/bundle"
)

func BenchmarkOneGigabyte(b *testing.B) {
	dir := b.TempDir()
	big, err := os.Create(dir + "/big")
	check(b, err)
	megabyte := bytes.Repeat([]byte("x"), 1e6)
	for range 1000 {
		_, err := big.Write(megabyte)
		check(b, err)
	}
	check(b, big.Close())
	besideTar(b, dir)
}

func BenchmarkTenThousandFiles(b *testing.B) {
	files := tree{}
	for i := range 10_000 {
		files[fmt.Sprintf("%d/%d", i/100, i)] = strings.Repeat("x", 1000)
	}
	besideTar(b, files.plant(b, b.TempDir()))
}

// besideTar packs into a file and unpacks from it. In the pax format tar too keeps times to the nanosecond.
func besideTar(b *testing.B, dir string) {
	b.Helper()
	archive, out := b.TempDir()+"/archive", b.TempDir()+"/out"
	measure := func(name, result string, work func() error) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				check(b, bundle.Remove(result))
				check(b, os.MkdirAll(out, 0o755))
				b.StartTimer()
				check(b, work())
			}
		})
	}
	measure("tar-c", archive, func() error { return exec.Command("tar", "--format=pax", "-cf", archive, "-C", dir, ".").Run() })
	measure("Pack", archive, func() error {
		w, err := os.Create(archive)
		check(b, err)
		defer w.Close()
		return bundle.Pack(w, sourcesIn(dir, "."))
	})
	measure("tar-x", out, func() error { return exec.Command("tar", "-xf", archive, "-C", out).Run() })
	measure("Unpack", out, func() error {
		r, err := os.Open(archive)
		check(b, err)
		defer r.Close()
		_, err = bundle.Unpack(r, out, bundle.Options{})
		return err
	})
}

func BenchmarkEmptyFolder(b *testing.B) {
	dir := b.TempDir()
	b.ReportAllocs()
	for b.Loop() {
		s, err := bundle.Changed(dir, nil, nil)
		check(b, err)
		check(b, s.Pack(io.Discard))
	}
}
