package storage

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// mount needs root, and a kernel that lets root mount.
func mount(t *testing.T, point, kind, options string) {
	t.Helper()
	if err := os.MkdirAll(point, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := unix.Mount("test", point, kind, 0, options); err != nil {
		t.Skipf("this test needs to mount %s: %v", kind, err)
	}
	t.Cleanup(func() { _ = unix.Unmount(point, unix.MNT_DETACH) })
}

func touch(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestADriveThatIsNotMountedIsNamed(t *testing.T) {
	top := t.TempDir()
	point := filepath.Join(top, "vendor drop")
	file, link := filepath.Join(point, "orders.csv"), filepath.Join(t.TempDir(), "link.csv")
	if err := os.Mkdir(point, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(file, link); err != nil {
		t.Fatal(err)
	}
	touch(t, file, "") // a placeholder, under where the drive goes
	defer func(path string) { fstabPath = path }(fstabPath)
	fstabPath = filepath.Join(t.TempDir(), "fstab")
	touch(t, fstabPath, "# drives\n/dev/a / ext4 rw\nhost:/drop "+strings.ReplaceAll(point, " ", `\040`)+" nfs ro 0 0\n")

	mount(t, point, "tmpfs", "")
	touch(t, file, "id\n1\n")
	locations := []string{file, link, point, top, filepath.Join(point, "*.csv"), filepath.Join(top, "**", "*.csv")}
	for _, location := range locations {
		if got := (Local{}).List(t.Context(), location); len(got) != 1 || got[0].Identity.SizeBytes != 5 {
			t.Errorf("%s, mounted: got %+v", location, got)
		}
	}
	if m := MountOf(link); m.Point != point || m.Type != "tmpfs" || m.Remote || CheckMounted(m.Point) != nil {
		t.Errorf("the mount is %+v, and its check gives %v", m, CheckMounted(m.Point))
	}

	if err := unix.Unmount(point, 0); err != nil {
		t.Fatal(err)
	}
	for _, location := range append(locations, filepath.Join(point, "no", "such")) {
		if got := (Local{}).List(t.Context(), location); len(got) != 1 || !HasStatus(got[0].Err, StatusUnmounted) {
			t.Errorf("%s, unmounted: got %+v", location, got)
		}
	}
	if err := CheckMounted(point); !HasStatus(err, StatusUnmounted) {
		t.Errorf("the remembered mount gives %v", err)
	}
}

// A FUSE mount whose server never answers hangs every call, as a dead file server does.
func TestAMountThatHangsTimesOut(t *testing.T) {
	device, err := unix.Open("/dev/fuse", unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		t.Skipf("this test needs FUSE: %v", err)
	}
	defer func() { _ = unix.Close(device) }()
	top := t.TempDir()
	point, healthy := filepath.Join(top, "dead"), filepath.Join(top, "a.csv")
	touch(t, healthy, "id\n")
	mount(t, point, "fuse", fmt.Sprintf("fd=%d,rootmode=40000,user_id=0,group_id=0", device))

	got := TimeoutFS{Local{}, 50 * time.Millisecond}.List(t.Context(), filepath.Join(point, "a.csv"))
	if !HasStatus(got[0].Err, StatusTimedOut) || !strings.Contains(got[0].Err.Error(), point) {
		t.Fatalf("got %+v", got)
	}
	// With a call already left behind there, the next does not wait.
	fs := TimeoutFS{Local{}, time.Hour}
	if _, err := fs.Open(t.Context(), filepath.Join(point, "b.csv")); !HasStatus(err, StatusTimedOut) {
		t.Errorf("another file there gives %v", err)
	}
	if got := fs.List(t.Context(), healthy); got[0].Err != nil {
		t.Errorf("a file elsewhere gives %v", got[0].Err)
	}
}
