package dump

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/dump/internal/lex"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// OpenFragment opens the INSERT statements of one table, as a block of an archive or a file of a folder holds
// them. tool is the [dialect.Format.Dump]: pg_dump, or one that dumps MySQL.
func OpenFragment(in *format.Input, tool string) format.Tables {
	in.Known = &weight.Outcome{Format: dialect.Format{Kind: dialect.Inserts, Dump: tool}}
	if in.File != nil {
		return fragmentFile{fragmentTable{in}}
	}
	return fragmentTable{in}
}

// fragmentDialect takes an input that [OpenFragment] has opened.
func fragmentDialect(in *format.Input) Dialect {
	if in.Known.Format.Dump == toolPgDump {
		return PostgreSQL
	}
	return MySQL
}

// startFragment sets what the header of a whole dump would.
func (p *parser) startFragment(d Dialect) {
	p.Dialect, p.Backslash = d, lex.Literal
	if d == MySQL {
		p.Backslash = lex.Escapes
	}
}

type fragmentTable struct{ in *format.Input }

func (t fragmentTable) Walk(ctx context.Context, v *format.Visitor) ([]format.Result, error) {
	return v.Visit(ctx, t.in, t)
}

func (t fragmentTable) Count(ctx context.Context) (format.Result, error) {
	r, err := openReading(ctx, t.in, t.in.PrefixBytes)
	if err != nil {
		return format.Result{}, err
	}
	defer r.ahead.stop()
	end := &lastBytes{Reader: r.text}
	r.text, r.ddl.limit = end, 0
	err = r.parseWhole()
	isPrefix := errors.Is(err, errPrefixRead)
	if err != nil && !isPrefix {
		return format.Result{}, err
	}
	result := format.NewResult(weight.Outcome{Format: t.in.Known.Format, Findings: r.dumpFindings()}, &weight.Weight{Bytes: r.storedOffset()})
	if isPrefix {
		result.Records = r.records
		result.Extrapolate(t.in.Size() / float64(result.Bytes))
		return result, nil
	}
	only, err := r.onlyTable()
	if err != nil {
		return format.Result{}, err
	}
	if only != nil {
		result.Records, result.Format.Columns = only.records, len(only.columns)
		result.Findings = append(result.Findings, only.allFindings(false)...)
	}
	if t.in.File != nil { // Other threads may have read its end.
		return result, fragmentFile{t}.checkEnd()
	}
	return result, t.checkLastBytes(end.last)
}

// onlyTable returns nil for a fragment that names no table.
func (p *parser) onlyTable() (*table, error) {
	switch tables := p.members(); len(tables) {
	case 0:
		return nil, nil
	case 1:
		return tables[0], tables[0].failure
	default:
		return nil, storage.Errorf(storage.StatusMalformed,
			"should hold the rows of one table, but has both %s and %s; fetch the dump again", tables[0].name, tables[1].name)
	}
}

// checkLastBytes finds a cut between two statements where it can. pg_dump leaves two blank lines after a table's last.
func (t fragmentTable) checkLastBytes(last []byte) error {
	text := bytes.TrimRight(last, "\r\n")
	lastLine := text[bytes.LastIndexByte(text, '\n')+1:]
	isWhole := len(text) == 0 || bytes.HasSuffix(text, []byte(";")) || bytes.HasPrefix(lastLine, []byte("--"))
	if fragmentDialect(t.in) == PostgreSQL {
		isWhole = isWhole && bytes.HasSuffix(last, []byte("\n\n"))
	}
	if !isWhole {
		return storage.Errorf(storage.StatusCutOff, "stops before the end of the table's rows; %s", checkFinished)
	}
	return nil
}

// endBytes is how much of a fragment's end is looked at.
const endBytes = 256

// lastBytes keeps the end of what is read through it.
type lastBytes struct {
	io.Reader
	last []byte
}

func (l *lastBytes) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	l.last = append(l.last, p[max(0, n-endBytes):n]...)
	l.last = slices.Delete(l.last, 0, max(0, len(l.last)-endBytes))
	return n, err
}

func (t fragmentTable) Preview(ctx context.Context) (format.Preview, error) {
	f, err := ReadFragment(ctx, t.in.Reader(), FragmentOptions{Dialect: fragmentDialect(t.in), Preview: true})
	return format.Preview{Outcome: *t.in.Known, Rows: f.Rows}, err
}

// Rows gives the statements as they are written, and no fields.
func (t fragmentTable) Rows(_ context.Context, counted *format.Result) (*format.Rows, error) {
	rows := &format.Rows{Outcome: *t.in.Known, Records: -1, Text: t.in.Reader()}
	if counted != nil && counted.Weight != nil {
		rows.Records = counted.Records
	}
	return rows, nil
}

// fragmentFile is a fragment that can be read at offsets too.
type fragmentFile struct{ fragmentTable }

func (f fragmentFile) checkEnd() error {
	size := f.in.File.Size
	last, err := format.ReadRange(f.in.File, size, make([]byte, endBytes), max(0, size-endBytes), size)
	return cmp.Or(err, f.checkLastBytes(last))
}

func (f fragmentFile) CheckEnd(context.Context) (format.Ending, error) {
	return format.Ending{}, f.checkEnd()
}

// NewSample leaves a small fragment to be counted, since it may have no rows.
func (f fragmentFile) NewSample(ctx context.Context, limits format.SampleLimits) (format.Sample, error) {
	if err := f.checkEnd(); err != nil || f.in.File.Size <= format.HeadBytes {
		return nil, err
	}
	found, err := dumpFile{dumpText{f.in}}.NewSample(ctx, limits)
	if s, ok := found.(*sample); ok {
		s.format = f.in.Known.Format
		s.findings = slices.DeleteFunc(s.findings, func(f weight.Finding) bool { return f.Code == "whole_dump" })
		s.style.RowsStartLines = fragmentDialect(f.in) == PostgreSQL
	}
	return found, err
}
