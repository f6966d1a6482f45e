package storage

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/moby/sys/mountinfo"
)

// fstabPath is a variable so that tests can replace the file.
var fstabPath = "/etc/fstab"

// fstab is the mount points that /etc/fstab lists, other than the root.
type fstab []string

func readFstab() (points fstab) {
	text, _ := os.ReadFile(fstabPath)
	for line := range strings.Lines(string(text)) {
		fields := strings.Fields(line)
		if len(fields) < 3 || fields[0][0] == '#' || !filepath.IsAbs(fields[1]) || fields[2] == "swap" || fields[2] == "ignore" {
			continue
		}
		point := filepath.Clean(strings.ReplaceAll(fields[1], `\040`, " "))
		if point != "/" {
			points = append(points, point)
		}
	}
	return points
}

// check fails if a path lies at or below a point where nothing is mounted.
func (points fstab) check(path string) error {
	if len(points) == 0 {
		return nil
	}
	named, resolved := absolute(path), realPath(path)
	for _, point := range points {
		if !contains(point, named) && !contains(point, resolved) {
			continue
		}
		mounted, err := mountinfo.Mounted(point)
		if !mounted && (err == nil || isMissing(err)) {
			return Errorf(StatusUnmounted, "%s is not mounted, though %s lists it; mount it", point, fstabPath)
		}
	}
	return nil
}
