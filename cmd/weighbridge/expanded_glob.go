package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weighbridge/weighbridge/measure/storage/filename"
)

// restoreGlobs turns a shell's expansion of dir/* or dir/prefix* back into the glob if it matched a companion
// file, such as a manifest. A glob skips companions, but a file that is named outright counts as data.
func (f *sourceFlags) restoreGlobs(cmd *cobra.Command, paths []string) []string {
	if f.newest { // With a glob, --newest would keep only one of the named files.
		return paths
	}
	namesIn := map[string][]string{}
	for _, path := range paths {
		folder, name := filepath.Split(path)
		namesIn[folder] = append(namesIn[folder], name)
	}
	globs := map[string]string{}
	for folder, names := range namesIn {
		globs[folder] = expandedGlob(folder, names)
	}
	var restored []string
	isRestored := map[string]bool{}
	for _, path := range paths {
		folder, _ := filepath.Split(path)
		glob := globs[folder]
		if glob == "" {
			restored = append(restored, path)
		} else if !isRestored[folder] {
			isRestored[folder] = true
			restored = append(restored, glob)
			note := "note: the paths were taken as the glob '" + glob + "', in which manifests, checksums and the like are not data"
			fmt.Fprintln(cmd.ErrOrStderr(), printable(note))
		}
	}
	return restored
}

// expandedGlob returns the glob that matches exactly these names in the folder. It returns "" if there is
// no such glob, or if the names do not include both a data file and a companion.
func expandedGlob(folder string, names []string) string {
	isData := func(name string) bool { return name != "" && !filename.MayBeCompanion(name) && filename.IsData(name) }
	if !slices.ContainsFunc(names, filename.MayBeCompanion) || !slices.ContainsFunc(names, isData) {
		return ""
	}
	prefix := names[0]
	for _, name := range names {
		for !strings.HasPrefix(name, prefix) {
			prefix = prefix[:len(prefix)-1]
		}
	}
	prefix = strings.ToValidUTF8(prefix, "")
	entries, err := os.ReadDir(filepath.Clean(folder))
	if err != nil || strings.ContainsAny(prefix, `*?[{\`) {
		return ""
	}
	var matches []string
	for _, entry := range entries {
		name := entry.Name()
		if strings.HasPrefix(name, prefix) && name[0] != '.' {
			matches = append(matches, name)
		}
	}
	if !slices.Equal(matches, slices.Sorted(slices.Values(names))) {
		return ""
	}
	return folder + prefix + "*"
}
