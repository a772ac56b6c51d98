package bundle

import (
	"io/fs"
	"syscall"
)

// Listing remembers what [Unpack] left in a folder, by name, for [Changed]. A nil Listing is that of an empty folder.
type Listing map[string]stamp

// stamp differs after any change to a file: a job can put back its size and time of modification,
// but not the time of the last change to its inode. The fields are exported so that gob can store a Listing.
type stamp struct {
	Mode     fs.FileMode
	Size     int64
	Inode    uint64
	Modified int64
	Changed  syscall.Timespec
}

func stampOf(info fs.FileInfo) stamp {
	if info.IsDir() { // what it holds speaks for itself
		return stamp{Mode: fs.ModeDir}
	}
	stat := info.Sys().(*syscall.Stat_t)
	return stamp{info.Mode(), info.Size(), stat.Ino, info.ModTime().UnixNano(), changeTime(stat)}
}

func list(folder *cursor, entries []entry) (Listing, error) {
	listing := make(Listing, len(entries))
	for _, e := range entries {
		info, err := folder.lstat(e.name)
		if err != nil {
			return nil, err
		}
		listing[e.name] = stampOf(info)
	}
	return listing, nil
}
