// Package static holds the style sheets, scripts and icon. They are served as they are written.
// The folder js/lib holds unchanged copies of libraries, each with its licence and its types.
package static

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"sync"
)

// FS holds the assets.
//
//go:embed css js icon.svg
var FS embed.FS

// Version is a checksum of all the assets. It is one for all, so that a module's relative imports
// are of the same version as the module.
var Version = sync.OnceValue(func() string {
	hash := sha256.New()
	// Reading an embedded file cannot fail, and a folder has no content.
	_ = fs.WalkDir(FS, ".", func(path string, _ fs.DirEntry, _ error) error {
		content, _ := FS.ReadFile(path)
		hash.Write([]byte(path))
		hash.Write(content)
		return nil
	})
	return hex.EncodeToString(hash.Sum(nil)[:6])
})

// URL is the address of an asset, which a browser may keep for ever.
func URL(name string) string { return "/static/" + Version() + "/" + name }
