package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/catalog"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// sourceFlags say which files to take and how to read them.
type sourceFlags struct {
	global *globalFlags
	list   string
	newest bool
	mount  string
	format dialect.Settings
	strict strictFlag
	// profiles are the Spring profiles under which the --sources file is read.
	profiles []string
	// listed holds the sources of the --sources file, once options has read it.
	listed []catalog.Source
}

// addTo registers the flags on a command. It wraps the command's RunE, which must be set already.
func (f *sourceFlags) addTo(cmd *cobra.Command) {
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, paths []string) error { return run(cmd, f.restoreGlobs(cmd, paths)) }
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.list, "sources", "", "also take the sources in this YAML `FILE`: our own, or a Spring application.yml")
	flags.StringSliceVar(&f.profiles, "spring-profile", nil, "read a Spring list under the profiles of these `NAMES`, in place of its spring.profiles.active")
	flags.BoolVar(&f.newest, "newest", false, "take only the most recently modified file of each folder or glob")
	flags.StringVar(&f.mount, "mount", "", "take nothing unless a drive is mounted at this `FOLDER`")
	f.addFormatTo(cmd)
}

func (f *sourceFlags) addFormatTo(cmd *cobra.Command) {
	f.strict.addTo(cmd)
	for _, setting := range dialect.AllSettings {
		cmd.Flags().StringVar(setting.Value(&f.format), setting.Name, "", settingUsage(setting))
		// This fails only for a flag that does not exist.
		_ = cmd.RegisterFlagCompletionFunc(setting.Name, cobra.FixedCompletions(setting.Choices, cobra.ShellCompDirectiveNoFileComp))
	}
}

func settingUsage(setting dialect.Setting) string {
	if len(setting.Choices) == 0 {
		return setting.Help
	}
	usage := setting.Help + ": " + strings.Join(setting.Choices, ", ")
	if setting.Open {
		usage += ", or your own"
	}
	return usage
}

// options checks the command line and turns it into [measure.Options].
func (f *sourceFlags) options(cmd *cobra.Command, paths []string) (measure.Options, error) {
	opts := measure.Options{Format: f.format, Newest: f.newest, Mount: f.mount, Stdin: cmd.InOrStdin(), Pool: f.global.pool()}
	opts.FS = storage.NewRouter()
	opts.Downloading = func(objects int, bytes int64) {
		fmt.Fprintf(cmd.ErrOrStderr(), "note: an exact count downloads %s from %s\n", wording.Size(bytes), plural(int64(objects), "object"))
	}
	stdinAt := slices.Index(paths, measure.StdinPath)
	switch {
	case len(paths) == 0 && f.list == "":
		return opts, usageErrorf("name a file, a folder or a glob, or - for standard input")
	case len(f.profiles) > 0 && f.list == "":
		return opts, usageErrorf("--spring-profile is for the list that --sources names")
	case stdinAt >= 0 && slices.Contains(paths[stdinAt+1:], measure.StdinPath):
		return opts, usageErrorf("standard input (-) can be read only once")
	}
	if err := cmp.Or(f.format.Validate(), f.readList(cmd.ErrOrStderr())); err != nil {
		return opts, usageError{err}
	}
	for _, s := range f.listed {
		// A format flag overrides the same setting in the --sources file.
		for _, setting := range dialect.AllSettings {
			*setting.Value(&s.Format) = cmp.Or(*setting.Value(&f.format), *setting.Value(&s.Format))
		}
		if err := s.Format.Validate(); err != nil {
			return opts, usageErrorf("source %q: %w", s.Name, err)
		}
		opts.Sources = append(opts.Sources, measure.Source{
			Name: s.Name, Location: s.Path, Format: s.Format, Newest: s.Newest || f.newest, Mount: f.mount,
		})
	}
	return opts, nil
}

func (f *sourceFlags) readList(stderr io.Writer) error {
	if f.list == "" {
		return nil
	}
	read := func(path string) ([]byte, error) { return readUpTo(path, catalog.MaxBytes+1) }
	listed, notes, err := catalog.Load(catalog.Options{Path: f.list, ReadFile: read, Profiles: f.profiles})
	if err != nil {
		return err
	}
	if len(listed) == 0 {
		return fmt.Errorf("%s lists no sources", f.list)
	}
	f.listed = listed
	if i := slices.IndexFunc(listed, func(s catalog.Source) bool { return !s.Expect.IsZero() }); i >= 0 {
		notes = append(notes, fmt.Sprintf(
			"%q has expect, of which only wait checks the least and most records; for the rest, import the list into a server and use weighbridge check", listed[i].Name))
	}
	for _, note := range notes {
		fmt.Fprintln(stderr, printable(f.list+": note: "+note))
	}
	return nil
}

func readUpTo(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, limit))
}
