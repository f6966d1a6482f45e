package handlers

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/weighbridge/weighbridge/measure/app"
)

func TestASourceRemembersItsDrive(t *testing.T) {
	a := newApp(t)
	a.write("drive/a.csv", "") // the placeholder that the mount hides
	drive := filepath.Join(a.dir, "drive")
	if err := syscall.Mount("tmpfs", drive, "tmpfs", 0, "size=1m"); os.IsPermission(err) {
		t.Skip("this user may not mount")
	} else {
		a.check(err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(drive, syscall.MNT_DETACH) }) // The test unmounts it, if it gets so far.
	a.write("drive/a.csv", smallCSV)
	id := a.addSource("drive/a.csv")
	a.weigh(id, app.Both)

	a.check(syscall.Unmount(drive, syscall.MNT_DETACH))
	for _, body := range []string{`{}`, `{"skip_landing": true}`} {
		if run := a.weighMany("", body)[0]; run.State != app.Failed || !strings.Contains(run.Error, "not mounted") || a.summary("").Total != nil {
			t.Errorf("%s gave %+v", body, run)
		}
	}
	a.expect(200, "PATCH", sourcePath(id), `{"group": "Vendor"}`)
	if run := a.weigh(id, app.Both); run.State != app.Failed {
		t.Errorf("after an edit, got %+v", run)
	}
	a.expect(200, "PATCH", sourcePath(id), `{"path": "./drive/a.csv"}`)
	if run := a.weigh(id, app.Both); run.State != app.Done {
		t.Errorf("with a new path, got %+v", run)
	}
}
