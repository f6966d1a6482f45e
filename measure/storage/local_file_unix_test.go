//go:build unix

package storage_test

import (
	"errors"
	"io"
	"net"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/weighbridge/weighbridge/measure/storage"
)

// onLocalAndServed runs a test in a new tree for Local and for Served.
func onLocalAndServed(t *testing.T, items []string, test func(t *testing.T, fsys storage.FS, top string)) {
	t.Helper()
	t.Run("local", func(t *testing.T) { test(t, storage.Local{}, makeTree(t, items...)) })
	t.Run("served", func(t *testing.T) {
		top := makeTree(t, items...)
		served, err := storage.NewServed(nil, storage.DataFolder{})
		must(t, err)
		test(t, served, top)
	})
}

func TestReadAt(t *testing.T) {
	onLocalAndServed(t, []string{"abcdef"}, func(t *testing.T, fsys storage.FS, _ string) {
		entry := fsys.List(t.Context(), "abcdef")[0]
		f, err := fsys.Open(t.Context(), entry.Path)
		must(t, err)
		if id := f.Identity(); id != entry.Identity || id.SizeBytes != 6 || id.Node == "" || id.Version == "" {
			t.Errorf("opened %+v, listed %+v", id, entry.Identity)
		}
		p := make([]byte, 4)
		if n, err := f.ReadAt(p, 2); string(p[:n]) != "cdef" || err != nil {
			t.Errorf("got %q, %v", p[:n], err)
		}
		if n, err := f.ReadAt(p, 4); string(p[:n]) != "ef" || !errors.Is(err, io.EOF) {
			t.Errorf("past the end: got %q, %v", p[:n], err)
		}
		must(t, f.Verify())
		must(t, f.Close())
		if _, err := f.ReadAt(p, 0); statusOf(err) != storage.StatusUnreadable {
			t.Errorf("after Close: got %v", err)
		}
	})
}

func TestVerifyCatches(t *testing.T) {
	for name, change := range map[string]func() error{
		"growth":      func() error { return os.WriteFile("a", []byte("longer"), 0o644) },
		"truncation":  func() error { return os.Truncate("a", 0) },
		"replacement": func() error { return os.Rename("b", "a") },
		"removal":     func() error { return os.Remove("a") },
		"a write that restores size and time": func() error {
			before, err := os.Stat("a")
			if err != nil {
				return err
			}
			// File times come from a coarse clock, so b is written until that clock has moved on.
			for now := before; !now.ModTime().After(before.ModTime()); {
				err = os.WriteFile("b", []byte("b"), 0o644)
				if err == nil {
					now, err = os.Stat("b")
				}
				if err != nil {
					return err
				}
			}
			return errors.Join(os.WriteFile("a", []byte("z"), 0o644), os.Chtimes("a", time.Time{}, before.ModTime()))
		},
	} {
		t.Run(name, func(t *testing.T) {
			onLocalAndServed(t, []string{"a", "b"}, func(t *testing.T, fsys storage.FS, _ string) {
				f, err := fsys.Open(t.Context(), "a")
				must(t, err)
				defer f.Close()
				must(t, change())
				if err := f.Verify(); statusOf(err) != storage.StatusChanged {
					t.Errorf("got %v, want changed", err)
				}
			})
		})
	}
}

func TestSpecialFilesAreRefusedWithoutHanging(t *testing.T) {
	onLocalAndServed(t, []string{"d/"}, func(t *testing.T, fsys storage.FS, top string) {
		must(t, unix.Mkfifo("d/fifo", 0o644))
		socket, err := net.Listen("unix", "d/socket")
		must(t, err)
		defer func() { must(t, socket.Close()) }()
		const want = "d/fifo:not_regular d/socket:not_regular"
		if got := listed(t, fsys, top, "d"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		for path, want := range map[string]string{"d/fifo": "name - as the path", "d/socket": "socket", "d": "folder"} {
			if _, err := content(t, fsys, path); statusOf(err) != storage.StatusNotRegular || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", path, err, want)
			}
		}
	})
	if _, err := content(t, storage.Local{}, os.DevNull); statusOf(err) != storage.StatusNotRegular {
		t.Errorf("a device: got %v", err)
	}
}

func TestOnlyATrulyEmptyFileOpensWithSizeZero(t *testing.T) {
	makeTree(t, "a")
	must(t, os.Truncate("a", 0))
	if got, err := content(t, storage.Local{}, "a"); got != "" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if runtime.GOOS == "linux" {
		if _, err := content(t, storage.Local{}, "/proc/self/status"); statusOf(err) != storage.StatusNotRegular {
			t.Errorf("got %v, want not_regular", err)
		}
	}
}

func TestUnreadableFoldersAndFilesAreReported(t *testing.T) {
	onLocalAndServed(t, []string{"d/a.csv", "d/locked/b.csv"}, func(t *testing.T, fsys storage.FS, top string) {
		must(t, os.Chmod("d/locked", 0))
		must(t, os.Chmod("d/a.csv", 0))
		defer func() { must(t, os.Chmod("d/locked", 0o755)) }()
		if os.Geteuid() == 0 { // root may read anything
			const nobody = 65534
			must(t, errors.Join(os.Chmod(top, 0o755), os.Chmod("..", 0o755), syscall.Seteuid(nobody)))
			defer func() { must(t, syscall.Seteuid(0)) }()
		}
		for location, want := range map[string]string{
			"d":          "d/a.csv d/locked:denied",
			"d/**/*.csv": "d/a.csv d/locked:denied",
			"d/*.csv":    "d/a.csv",
			"d/locked/*": "d/locked/*:denied",
		} {
			if got := listed(t, fsys, top, location); got != want {
				t.Errorf("%s: got %s, want %s", location, got, want)
			}
		}
		if _, err := content(t, fsys, "d/a.csv"); statusOf(err) != storage.StatusDenied {
			t.Errorf("got %v, want denied", err)
		}
	})
}
