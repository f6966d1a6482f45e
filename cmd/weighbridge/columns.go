package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weighbridge/weighbridge/measure/columns"
	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/wording"
)

func newColumnsCommand(global *globalFlags) *cobra.Command {
	flags := sourceFlags{global: global}
	var asJSON bool
	var sql string
	dialects := []string{string(ddl.Postgres), string(ddl.MySQL)}
	cmd := &cobra.Command{
		Use:   "columns PATH...",
		Short: "Tell each column's likely type, NULLs, widths and share of the bytes, from a sample",
		Long: "Tell each column's likely type, its share of NULLs, its mean and longest width, and its share of the bytes,\n" +
			"from a sample of records from all over each table. The parts of a table are described together.\n\n" + pathsHelp,
		Example: `  weighbridge columns orders.csv
  weighbridge columns --ddl postgres export/ > schema.sql`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			switch {
			case cmd.Flags().Changed("ddl") && !slices.Contains(dialects, sql):
				return usageErrorf("--ddl takes postgres or mysql, not %q", sql)
			case asJSON && sql != "":
				return usageErrorf("choose either --json or --ddl")
			}
			opts, err := flags.options(cmd, paths)
			if err != nil {
				return err
			}
			found, err := weigh(cmd.Context(), paths, opts, findColumns)
			if err != nil {
				return err
			}
			var text string
			switch {
			case asJSON:
				text, err = jsonLine(found)
			case sql != "":
				text = found.sql(ddl.Dialect(sql))
			default:
				text = found.text()
			}
			err = cmp.Or(err, writeResult(cmd.OutOrStdout(), text))
			writeNotes(cmd.ErrOrStderr(), found.outcomes)
			return cmp.Or(err, found.failure(), flags.strict.check(found.outcomes...))
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the result as JSON")
	cmd.Flags().StringVar(&sql, "ddl", "", "print a CREATE TABLE to start from, for this `DATABASE`: postgres or mysql")
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("ddl", cobra.FixedCompletions(dialects, cobra.ShellCompDirectiveNoFileComp))
	flags.addTo(cmd)
	return cmd
}

func (f foundColumns) failure() error {
	var failed, described int64
	for _, t := range f.Tables {
		if t.Error != "" {
			failed++
		} else if len(t.Columns) > 0 {
			described++
		}
	}
	switch {
	case failed > 0:
		return fmt.Errorf("the columns of %s could not be read", plural(failed, "file"))
	case described == 0:
		return errors.New("there is no header and no record, so there are no columns")
	}
	return nil
}

func (f foundColumns) sql(d ddl.Dialect) string {
	statements := make([]string, len(f.Tables))
	for i, t := range f.Tables {
		statements[i] = t.SQL(d, t.Name)
	}
	return strings.Join(statements, "\n")
}

func (f foundColumns) text() string {
	sections := make([]string, len(f.Tables))
	for i, t := range f.Tables {
		sections[i] = t.text()
	}
	return strings.Join(sections, "\n")
}

func (t namedColumns) text() string {
	if t.Error != "" {
		return printable(t.Path+" ("+strings.ReplaceAll(string(t.Status), "_", " ")+")") + "\n"
	}
	heading := t.Path
	if t.Files > 1 {
		heading = fmt.Sprintf("%s (%s, such as %s)", t.Name, plural(int64(t.Files), "file"), t.Path)
	}
	var out strings.Builder
	if len(t.Columns) == 0 {
		out.WriteString(printable(heading) + "\n")
	} else {
		out.WriteString(printable(heading+": "+plural(int64(len(t.Columns)), "column")+", "+t.Basis()) + "\n")
		out.WriteString(figuresTable(t.Columns).String())
	}
	for _, note := range t.Notes {
		out.WriteString(printable(wording.Sentence(note.Message)) + ".\n")
	}
	for _, c := range t.Columns {
		for _, note := range c.Notes {
			line := c.Name + ": " + note.Message
			if note.Example != "" {
				line += " (first: " + strconv.QuoteToGraphic(note.Example) + ")"
			}
			out.WriteString(printable(line) + ".\n")
		}
	}
	return out.String()
}

func figuresTable(described []columns.Column) *table {
	t := newTable(4, "Bytes", "NULLs", "Mean width", "Longest", "Column", "Type")
	for _, c := range described {
		var share, nulls, mean, longest string
		if c.ByteShare != nil {
			share = wording.Percent(*c.ByteShare)
		}
		if c.Figures != nil {
			nulls, mean, longest = c.Nulls(), fmt.Sprintf("%.1f", c.MeanWidth), number(int64(c.MaxWidth))
		}
		kind := c.TypeName()
		spelling := c.Spelling.String()
		if spelling != "" {
			kind += " (" + spelling + ")"
		}
		t.add(share, nulls, mean, longest, c.Name, kind)
	}
	return t
}
