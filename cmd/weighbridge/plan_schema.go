package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/plan"
)

// readSchema adds a schema file, or a folder of migrations, to the schema.
func readSchema(cmd *cobra.Command, path string, schema *plan.Schema) error {
	if info, err := os.Stat(path); err != nil || !info.IsDir() || path == measure.StdinPath {
		return readSchemaFile(cmd, path, schema, schema.Read)
	}
	// Sqitch keeps its plan beside the folder of its scripts.
	parent := filepath.Join(path, "..")
	if filepath.Base(filepath.Clean(path)) == "deploy" {
		if _, err := os.Stat(filepath.Join(parent, plan.SqitchPlan)); err == nil {
			path = parent
		}
	}
	migrations, err := plan.ListMigrations(os.DirFS(path))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, m := range migrations {
		name := filepath.Join(path, m.Path)
		keys := len(schema.Keys)
		if err := readSchemaFile(cmd, name, schema, schema.ReadMigration); err != nil {
			return err
		}
		if !m.Ordered && len(schema.Keys) < keys {
			schema.Unread = append(schema.Unread, plan.Unread{
				File: name, Text: "drops foreign keys of other files, but has no number to say when it runs; give the files one by one, in order",
			})
		}
	}
	return nil
}

func readSchemaFile(cmd *cobra.Command, name string, schema *plan.Schema, read func(io.Reader) ([]string, error)) error {
	if slices.Contains(schema.Files, filepath.Clean(name)) { // An earlier schema file included this one.
		return nil
	}
	notes, err := readInput(cmd, name, read)
	for _, note := range notes {
		fmt.Fprintln(cmd.ErrOrStderr(), printable(name+": note: "+note))
	}
	return err
}

// openIncluded opens a file that a schema file includes. Anything but a regular file counts as missing.
func openIncluded(path string) (io.ReadCloser, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, os.ErrNotExist
	}
	return os.Open(path)
}
