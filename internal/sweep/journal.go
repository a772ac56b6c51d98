package sweep

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// A journal has a line for each finished trial: a checksum, the trial's number, and its observations
// as JSON. A line that fails its checksum, such as one torn by a crash, counts as never written.
const (
	journalSuffix = ".runs"
	sumLength     = len("01234567 ")
)

// journals finds each trial's record among some journals.
type journals struct {
	fingerprint uint32
	files       []*os.File
	// places is by trial, and the only thing that grows with their number.
	places []place
	// shards are those whose journals were found.
	shards []Shard
	// own is the journal that this process appends to, as the last of the files, and end its length.
	own *os.File
	end int64
}

// place is where the JSON of a record lies. A length of zero means that there is none.
type place struct {
	offset       int64
	length, file int32
}

func newJournals(p *Plan) *journals {
	return &journals{fingerprint: p.fingerprint(), places: make([]place, p.trials())}
}

func (j *journals) has(trial int) bool { return j.places[trial].length > 0 }

func (j *journals) checksum(body []byte) []byte {
	return fmt.Appendf(nil, "%08x ", crc32.Update(j.fingerprint, crc32.IEEETable, body))
}

// scan takes in the journals in a folder of results.
func (j *journals) scan(dir string) error {
	entries, err := os.ReadDir(filepath.Join(dir, partsName))
	if err != nil {
		return err
	}
	for _, e := range entries {
		name, isJournal := strings.CutSuffix(e.Name(), journalSuffix)
		shard, named := parseShard(name, "-of-")
		if !isJournal || !named {
			continue
		}
		file, err := os.Open(filepath.Join(dir, partsName, e.Name()))
		if err != nil {
			return err
		}
		j.files, j.shards = append(j.files, file), append(j.shards, shard)
		if err := j.index(file); err != nil {
			return err
		}
	}
	return nil
}

func (j *journals) index(file *os.File) error {
	lines := bufio.NewReaderSize(file, 1<<16)
	for end := int64(0); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		end += int64(len(line))
		if len(line) < sumLength || !bytes.Equal(line[:sumLength], j.checksum(line[sumLength:])) {
			continue
		}
		number, record, _ := bytes.Cut(line[sumLength:], []byte(" "))
		if trial, err := strconv.Atoi(string(number)); err == nil && trial >= 0 && trial < len(j.places) {
			j.note(trial, end, len(record)-1)
		}
	}
}

// note places a record in the latest file, before the line break that ends at `end`.
func (j *journals) note(trial int, end int64, length int) {
	j.places[trial] = place{end - 1 - int64(length), int32(length), int32(len(j.files) - 1)}
}

// appendTo opens the journal for add. The caller must hold its shard's lock.
func (j *journals) appendTo(path string) (err error) {
	if j.own, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666); err != nil {
		return err
	}
	j.files = append(j.files, j.own)
	if j.end, err = j.own.Seek(0, io.SeekEnd); err != nil || j.end == 0 {
		return err
	}
	last := []byte{0}
	if _, err := j.own.ReadAt(last, j.end-1); err != nil || last[0] == '\n' {
		return err
	}
	return j.write([]byte("\n")) // ends a torn record, so that it does not spoil the next
}

func (j *journals) write(text []byte) error {
	n, err := j.own.Write(text)
	j.end += int64(n)
	return err
}

func (j *journals) add(trial int, record []byte) error {
	body := fmt.Appendf(nil, "%d %s\n", trial, record)
	if err := j.write(append(j.checksum(body), body...)); err != nil {
		return err
	}
	j.note(trial, j.end, len(record))
	return nil
}

func (j *journals) read(trial int) ([]byte, error) {
	at := j.places[trial]
	record := make([]byte, at.length)
	_, err := j.files[at.file].ReadAt(record, at.offset)
	return record, err
}

// sync waits for the disk, which is where a network file system reports a failed write.
func (j *journals) sync() error { return j.own.Sync() }

func (j *journals) close() {
	for _, file := range j.files {
		_ = file.Close() // what was written has been synced, or is checked when it is read
	}
}
