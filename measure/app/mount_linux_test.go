package app_test

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/weighbridge/weighbridge/measure/app"
)

func TestASourceRemembersItsDrive(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.write("drive/a.csv", "") // The mount hides this file.
		drive := f.path("drive")
		err := syscall.Mount("tmpfs", drive, "tmpfs", 0, "size=1m")
		if os.IsPermission(err) {
			t.Skip("this user may not mount")
		}
		f.check(err)
		t.Cleanup(func() { _ = syscall.Unmount(drive, syscall.MNT_DETACH) }) // This fails if the test has unmounted it.
		f.write("drive/a.csv", smallCSV)
		id := f.addPath("drive/a.csv")
		f.weigh(id, app.Both)

		f.check(syscall.Unmount(drive, syscall.MNT_DETACH))
		for _, skip := range []bool{false, true} {
			run := f.weighAll(app.RunRequest{Mode: app.Both, SkipLanding: skip})[0]
			if run.State != app.Failed || !strings.Contains(run.Error, "not mounted") || f.summary().Total != nil {
				t.Errorf("skipping the wait %t gave %+v", skip, run)
			}
		}
		f.edit(id, func(s *app.Source) { s.Group = "Vendor" })
		run := f.weigh(id, app.Both)
		if run.State != app.Failed {
			t.Errorf("after an edit, got %+v", run)
		}
		f.edit(id, func(s *app.Source) { s.Path = "./drive/a.csv" })
		run = f.weigh(id, app.Both)
		if run.State != app.Done {
			t.Errorf("with a new path, got %+v", run)
		}
	})
}
