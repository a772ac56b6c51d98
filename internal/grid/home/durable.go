package home

import (
	"errors"
	"os"
	"path/filepath"
)

// WriteFile replaces a file whole, so that a crash leaves either version. Only this account can read it.
func WriteFile(path string, content []byte) error {
	draft, err := os.CreateTemp(filepath.Dir(path), ".draft")
	if err != nil {
		return err
	}
	defer Discard(draft)
	if _, err := draft.Write(content); err != nil {
		return err
	}
	return Keep(draft, path)
}

// Keep gives a draft its name, once its content is on the disk.
func Keep(draft *os.File, path string) error {
	if err := errors.Join(draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return err
	}
	return SyncFolder(filepath.Dir(path))
}

// Discard removes a draft, unless it has been kept.
func Discard(draft *os.File) {
	draft.Close()
	os.Remove(draft.Name())
}

// SyncFolder returns once the folder's list of names is on the disk.
func SyncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
