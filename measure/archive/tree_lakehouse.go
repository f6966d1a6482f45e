package archive

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/internal/lakehouse"
)

// lakehouseKind is nil unless the folder is a Delta Lake, Iceberg or Hudi table.
func (n *node) lakehouseKind() *lakehouse.Kind {
	for i, kind := range lakehouse.Kinds {
		log := n.children[kind.LogFolder]
		if log == nil || log.children == nil {
			continue
		}
		if kind.IsLogFile == nil || slices.ContainsFunc(slices.Collect(maps.Keys(log.children)), kind.IsLogFile) {
			return &lakehouse.Kinds[i]
		}
	}
	return nil
}

// refuseLakehouses keeps only the first file of each such table, as its failure.
func (t *Tree) refuseLakehouses(files []File) []File {
	kinds := map[*node]*lakehouse.Kind{}
	kept := files[:0]
	for _, file := range files {
		folder, rest, isRepeat := &t.root, file.Name, false
		for more := true; more && folder != nil; {
			kind, isKnown := kinds[folder]
			if !isKnown {
				kind = folder.lakehouseKind()
				kinds[folder] = kind
			}
			if kind != nil {
				name := cmp.Or(strings.TrimSuffix(file.Name[:len(file.Name)-len(rest)], "/"), "the archive's top folder")
				file.Err, isRepeat = kind.Refusal("lies in "+name+","), isKnown
				break
			}
			var name string
			name, rest, more = strings.Cut(rest, "/")
			folder = folder.children[name]
		}
		if !isRepeat {
			kept = append(kept, file)
		}
	}
	return kept
}
