package storage_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/storage"
)

// makeTree changes to a new folder and fills it. An item is "file", "folder/" or "link -> target",
// where $TOP in a target is the new folder. Each file holds its own name.
func makeTree(t *testing.T, items ...string) (top string) {
	t.Helper()
	top, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	t.Chdir(top)
	for _, item := range items {
		name, target, isLink := strings.Cut(item, " -> ")
		must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		switch {
		case isLink:
			must(t, os.Symlink(strings.ReplaceAll(target, "$TOP", top), name))
		case !strings.HasSuffix(name, "/"):
			must(t, os.WriteFile(name, []byte(name), 0o644))
		}
	}
	return top
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func statusOf(err error) storage.Status {
	if err == nil {
		return storage.StatusOK
	}
	if named, ok := errors.AsType[*storage.Error](err); ok {
		return named.Status
	}
	return storage.Status("not an *storage.Error: " + err.Error())
}

// listed gives a listing as "path path:status ...", with paths relative to top.
func listed(t *testing.T, fsys storage.FS, top, location string) string {
	t.Helper()
	var words []string
	for _, entry := range fsys.List(t.Context(), location) {
		word := filepath.ToSlash(strings.TrimPrefix(entry.Path, top+string(filepath.Separator)))
		if entry.Err != nil {
			word += ":" + string(statusOf(entry.Err))
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func content(t *testing.T, fsys storage.FS, path string) (string, error) {
	t.Helper()
	f, err := fsys.Open(t.Context(), path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	data, err := io.ReadAll(io.NewSectionReader(f, 0, f.Identity().SizeBytes))
	return string(data), err
}
