package main

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

func newPreviewCommand(global *globalFlags) *cobra.Command {
	flags := sourceFlags{global: global}
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "preview PATH",
		Short: "Show the first rows of a file, as a count would read them",
		Long: "Show the first rows of a file, or of the first file of a folder or a glob, as a count would read them.\n" +
			"For Parquet and Avro, also list the columns.",
		Example: `  weighbridge preview orders.parquet
  weighbridge preview --json --delimiter ';' orders.csv`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) != 1 {
				return usageErrorf("name one file, folder or glob, or - for standard input")
			}
			opts, err := flags.options(cmd, paths)
			if err != nil {
				return err
			}
			preview, err := measure.Preview(cmd.Context(), paths[0], opts)
			if err != nil {
				return err
			}
			text := previewTable(preview.Rows) + columnTable(preview.Columns)
			if asJSON {
				text, err = jsonLine(preview)
			}
			err = cmp.Or(err, writeResult(cmd.OutOrStdout(), text))
			writeNotes(cmd.ErrOrStderr(), []weight.Outcome{preview.Outcome})
			if preview.Status != storage.StatusOK {
				return errors.New("the file could not be read")
			}
			return cmp.Or(err, flags.strict.check(preview.Outcome))
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	flags.addFormatTo(cmd)
	return cmd
}

// previewTable starts each row with the number of its record, or with why it is none.
func previewTable(rows []format.PreviewRow) string {
	if len(rows) == 0 {
		return ""
	}
	var widest, records int
	for _, row := range rows {
		widest = max(widest, len(row.Fields))
	}
	t := new(table)
	for _, row := range rows {
		cells := make([]string, 1+widest)
		cells[0] = row.Class
		if row.Class == "record" {
			records++
			cells[0] = strconv.Itoa(records)
		}
		copy(cells[1:], row.Fields)
		t.add(cells...)
	}
	return t.String()
}

func columnTable(columns []weight.Column) string {
	if len(columns) == 0 {
		return ""
	}
	t := newTable(2, "Bytes", "Unpacked", "Column", "Type")
	for _, column := range columns {
		var stored, unpacked string
		if column.Bytes > 0 {
			stored, unpacked = number(column.Bytes), number(column.ExpandedBytes)
		}
		t.add(stored, unpacked, column.Name, column.Type)
	}
	return "\n" + t.String()
}
