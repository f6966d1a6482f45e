package storage

import (
	"path/filepath"
	"strings"
)

// CommonFolder is the deepest folder that holds all of some files. It ends with a separator, or is "".
func CommonFolder(paths []string) (folder string) {
	for i, path := range paths {
		if i == 0 {
			folder, _ = filepath.Split(path)
		}
		for !strings.HasPrefix(path, folder) {
			folder, _ = filepath.Split(folder[:len(folder)-1])
		}
	}
	return folder
}
