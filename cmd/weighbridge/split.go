package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/blocks"
	"github.com/weighbridge/weighbridge/measure/weight"
)

type splitFlags struct {
	sourceFlags
	records, parts, workers wholeNumber
	bytes, memory           byteSize
	overhead                float64
	out, separator          string
	gzip, json              bool
}

func newSplitCommand(global *globalFlags) *cobra.Command {
	f := splitFlags{sourceFlags: sourceFlags{global: global}, workers: 1}
	cmd := &cobra.Command{
		Use:   "split FILE (--records N | --bytes SIZE | --parts N | --memory SIZE)",
		Short: "Cut a file into blocks of whole records",
		Long: "Cut a file into blocks, never inside a record. Without --out or --separator it only lists them.\n" +
			"With --memory it recommends a number of records for each block, and cuts by that if asked to write.\n" +
			"FILE may be compressed, an archive of one table, or - for standard input; those have no offsets to list.",
		Example: `  weighbridge split orders.csv --parts 8 --json
  weighbridge split orders.csv.gz --records 100,000 --out parts --gzip
  weighbridge split orders.csv --memory 2GB --workers 8`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.Var(&f.records, "records", "put `N` records in each block")
	flags.Var(&f.bytes, "bytes", "put at most `SIZE` in each block, such as 64MB")
	flags.Var(&f.parts, "parts", "make `N` blocks of about the same size")
	flags.Var(&f.memory, "memory", "recommend the records for each block from this `SIZE` of memory for the whole load")
	flags.Var(&f.workers, "workers", "with --memory: `N` loaders each hold a block at a time")
	flags.Float64Var(&f.overhead, "overhead", 1, "with --memory: the loader takes `X` bytes of memory for each byte of the file")
	flags.StringVar(&f.out, "out", "", "write each block, after the header, to a file in this `DIR`")
	flags.BoolVar(&f.gzip, "gzip", false, "with --out: compress the files")
	flags.StringVar(&f.separator, "separator", "", "print the file, with a line of this `TEXT` before each block")
	flags.BoolVar(&f.json, "json", false, "print the result as JSON")
	f.addFormatTo(cmd)
	return cmd
}

func (f *splitFlags) check(cmd *cobra.Command, paths []string) error {
	set, ways := cmd.Flags().Changed, 0
	for _, name := range []string{"records", "bytes", "parts", "memory"} {
		if set(name) {
			ways++
		}
	}
	switch {
	case len(paths) != 1:
		return usageErrorf("name one file")
	case paths[0] == measure.StdinPath && f.listsOffsets(cmd):
		return usageErrorf("a pipe has no offsets to cut at; name a file, or write the blocks with --out or --separator")
	case ways != 1:
		return usageErrorf("give one of --records, --bytes, --parts and --memory")
	case f.records+f.parts == 0 && f.bytes+f.memory == 0, f.workers == 0, !(f.overhead >= 1 && f.overhead <= 1000):
		return usageErrorf("a number or size must be 1 or more, and --overhead at most 1000")
	case set("separator") && (f.out != "" || f.json):
		return usageErrorf("--separator prints the file itself, and goes with neither --out nor --json")
	case strings.ContainsAny(f.separator, "\r\n"):
		return usageErrorf("--separator takes one line")
	case f.gzip && f.out == "":
		return usageErrorf("--gzip needs --out")
	}
	return nil
}

func (f *splitFlags) run(cmd *cobra.Command, paths []string) error {
	if err := f.check(cmd, paths); err != nil {
		return err
	}
	opts, err := f.options(cmd, paths)
	if err != nil {
		return err
	}
	opts.Progress = new(measure.Progress)
	stop := showProgress(cmd.ErrOrStderr(), opts.Progress)
	t, err := f.open(cmd, paths[0], opts)
	stop()
	if err != nil {
		return fmt.Errorf("%s: %w", paths[0], err)
	}
	defer t.File.Close()
	writeNotes(cmd.ErrOrStderr(), []weight.Outcome{t.Outcome})
	if err := f.strict.check(t.Outcome); err != nil {
		return err
	}
	if err = f.cut(cmd, t, opts.Pool); isClosedPipe(err) {
		return nil
	}
	return err
}

func (f *splitFlags) listsOffsets(cmd *cobra.Command) bool {
	return f.out == "" && f.memory == 0 && !cmd.Flags().Changed("separator")
}

// open unpacks on the disk that the parts go to, since the folder for temporary files is often small.
func (f *splitFlags) open(cmd *cobra.Command, path string, opts measure.Options) (*measure.IndexedFile, error) {
	if f.listsOffsets(cmd) {
		return measure.OpenIndexed(cmd.Context(), path, opts)
	}
	scratch, err := blocks.NearestFolder(cmp.Or(f.out, os.TempDir()))
	if err != nil {
		return nil, err
	}
	return measure.OpenUnpacked(cmd.Context(), path, scratch, opts)
}

func (f *splitFlags) cut(cmd *cobra.Command, t *measure.IndexedFile, pool *measure.Pool) error {
	separates, stdout := cmd.Flags().Changed("separator"), cmd.OutOrStdout()
	rule := blocks.ByRecords(int64(f.records))
	switch {
	case f.bytes > 0:
		rule = blocks.ByBytes(int64(f.bytes))
	case f.parts > 0:
		rule = blocks.IntoParts(int64(f.parts))
	case f.memory > 0:
		advice := blocks.Advise(t, blocks.Budget{MemoryBytes: int64(f.memory), Workers: int64(f.workers), Overhead: f.overhead})
		if advice.Recommended == nil && t.Records > 0 {
			return checkError{fmt.Errorf("even blocks of one record may take %s; allow more memory or fewer workers",
				humanize.Bytes(uint64(advice.Choices[0].MemoryBytes)))}
		}
		if f.out == "" && !separates {
			return f.printAdvice(stdout, advice)
		}
		rule = blocks.ByRecords(cmp.Or(advice.Recommended, new(blocks.Choice)).Records)
	}

	switch {
	case separates:
		return blocks.WriteSeparated(cmd.Context(), stdout, t, rule, f.separator)
	case f.out == "":
		return f.printBlocks(cmd, t, blocks.Ranges(t, rule))
	}
	parts, err := blocks.WriteParts(cmd.Context(), t, rule, f.out, f.gzip, pool)
	if err != nil {
		return err
	}
	return f.printBlocks(cmd, t, func(yield func(blocks.Block, error) bool) {
		for _, part := range parts {
			if !yield(part, nil) {
				return
			}
		}
	})
}

// printBlocks prints as it goes, since there may be as many blocks as records. After an error the
// JSON is left unclosed, so that it cannot pass for the whole.
func (f *splitFlags) printBlocks(cmd *cobra.Command, t *measure.IndexedFile, all iter.Seq2[blocks.Block, error]) error {
	out := bufio.NewWriterSize(cmd.OutOrStdout(), 64<<10)
	width := max(len(number(t.File.Identity().SizeBytes)), len("Records"))
	row := func(offset, bytes, records, path string) (int, error) {
		return fmt.Fprintln(out, strings.TrimRight(fmt.Sprintf("%*s  %*s  %*s  %s", width, offset, width, bytes, width, records, printable(path)), " "))
	}
	if f.json {
		fmt.Fprint(out, `{"blocks":[`)
	} else {
		_, _ = row("Offset", "Bytes", "Records", "") // the next write repeats the error
	}
	comma := ""
	for b, err := range all {
		switch err = cmp.Or(err, cmd.Context().Err()); {
		case err != nil:
		case f.json:
			var line string
			line, err = jsonLine(b)
			if err == nil {
				_, err = out.WriteString(comma + line[:len(line)-1])
			}
		default:
			_, err = row(number(b.Offset), number(b.Bytes), number(b.Records), b.Path)
		}
		comma = ","
		if err != nil {
			return err
		}
	}
	if f.json {
		fmt.Fprintln(out, "]}")
	}
	return out.Flush()
}

func (f *splitFlags) printAdvice(stdout io.Writer, advice blocks.Advice) error {
	if f.json {
		line, err := jsonLine(advice)
		return cmp.Or(err, writeResult(stdout, line))
	}
	t := newTable(3, "Records a block", "Blocks", "Memory", "")
	for _, c := range advice.Choices {
		verdict := ""
		if !c.Fits {
			verdict = "too much"
		} else if c == *advice.Recommended {
			verdict = "recommended"
		}
		t.add(number(c.Records), number(c.Blocks), humanize.Bytes(uint64(c.MemoryBytes)), verdict)
	}
	return writeResult(stdout, fmt.Sprintf("%sMemory is for %s holding the largest blocks, at %gx their size in the file (see --overhead).\n",
		t, plural(advice.Budget.Workers, "worker"), advice.Budget.Overhead))
}
