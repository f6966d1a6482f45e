package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// checkReportFile checks the path given to -o, before any file is weighed.
func checkReportFile(path string) error {
	if path == "" || path == "-" {
		return nil
	}
	if driver, found := storage.DriverOf(path); found {
		return usageErrorf("%s: %s is only read; write to a local file, and upload that", path, driver.Name)
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return usageErrorf("%s is not a file; give -o the name of one, or leave it out to write to standard output", path)
	}
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return usageErrorf("the report cannot be written to %s, since there is no folder %s", path, filepath.Dir(path))
	}
	return nil
}

// saveReport replaces the file atomically, and refuses to replace a file that is in the report.
func saveReport(path string, content []byte, weighed []weight.Outcome) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, _ := os.Stat(path) // nil if there is none
	for i := 0; old != nil && i < len(weighed); i++ {
		if info, err := os.Stat(weighed[i].File()); err == nil && os.SameFile(info, old) {
			return usageErrorf("%s is one of the files in the report, and was not overwritten; write the report elsewhere", path)
		}
	}
	// The leading dot hides the temporary file from a count or a watch of the folder.
	temporary := filepath.Join(filepath.Dir(path), ".weighbridge-"+rand.Text())
	file, err := os.OpenFile(temporary, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o666)
	if err == nil {
		if old != nil {
			err = file.Chmod(old.Mode().Perm())
		}
		if err == nil {
			_, err = file.Write(content)
		}
		err = errors.Join(err, file.Sync(), file.Close())
		if err == nil {
			err = os.Rename(temporary, path)
		}
	}
	if err != nil {
		_ = os.Remove(temporary) // The error from writing matters more than one from cleaning up.
		if inPath, ok := errors.AsType[*os.PathError](err); ok {
			err = inPath.Err
		}
		return fmt.Errorf("the report was not written to %s: %w", path, err)
	}
	return nil
}
