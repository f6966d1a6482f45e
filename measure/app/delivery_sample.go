package app

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/weight"
)

const (
	// A delivery's layouts are completed from layoutSampleBytes of each of layoutSampleFiles.
	layoutSampleBytes = 256 << 10
	layoutSampleFiles = 8
	// A packed file or a JSON document must be read through to be sampled. Past maxRereadBytes, only required columns are worth that.
	maxRereadBytes = 256 << 20
)

// sampleLayouts gives the layouts of a delivery that has just been counted their [feed.Sample].
func (in *intake) sampleLayouts(ctx context.Context, d *Delivery) {
	source := in.job.source
	var wanted []measure.RowsWanted
	for _, file := range d.counted {
		if len(wanted) < layoutSampleFiles && isWorthSampling(file, source.Expect) {
			request := measure.RowsWanted{Table: file.Outcome, Records: file.Records, UnpackedBytes: file.UnpackedBytes(), SampleBytes: layoutSampleBytes}
			if file.LineCount != nil {
				request.Counted, request.OtherLines = true, file.OtherLines
			}
			wanted = append(wanted, request)
		}
	}
	if len(wanted) == 0 {
		return
	}
	options := in.service.options(source)
	options.Seed = 1                                       // The same files must get the same verdict.
	samples, _ := measure.SampleRows(ctx, wanted, options) // A layout with no sample proves no required key.
	byKind := map[dialect.Kind]feed.Sample{}
	for i, rows := range samples {
		if rows.Error != "" {
			continue
		}
		kind := wanted[i].Table.Format.Kind
		sample := feed.Sample{Keys: rows.Names}
		if kind == dialect.Delimited {
			sample = feed.Sample{Charset: charsetOf(rows.Records)}
		}
		if earlier, isKnown := byKind[kind]; isKnown {
			sample = sample.With(earlier)
		}
		byKind[kind] = sample
	}
	for i, l := range d.Layouts {
		d.Layouts[i].Sample = byKind[l.Kind]
	}
}

func isWorthSampling(file weight.FileCount, expect feed.Expect) bool {
	if file.Weight == nil || file.Records == 0 {
		return false
	}
	f := file.Format
	isCheap := f.Packing == "" && f.Kind != dialect.JSON || file.UnpackedBytes() <= maxRereadBytes
	if f.Kind == dialect.JSON || f.Kind == dialect.JSONLines {
		return isCheap || len(expect.Columns) > 0
	}
	return isCheap && f.Kind == dialect.Delimited && (f.Encoding == "" || f.Encoding == "utf-8") && f.Dump == ""
}

func charsetOf(records []format.Record) feed.Charset {
	charset := feed.ASCII
	for _, record := range records {
		for _, value := range record.Values {
			if value.Recoded {
				return feed.EightBit
			}
			if strings.ContainsFunc(value.Text, func(r rune) bool { return r > unicode.MaxASCII }) {
				charset = feed.UTF8
			}
		}
	}
	return charset
}

// needsSample is false for old history, with which nothing is compared.
func (in *intake) needsSample(d Delivery) bool {
	if !d.AlreadyThere || in.dates == nil || len(in.job.source.Expect.Columns) > 0 {
		return true
	}
	return slices.ContainsFunc(lastN(in.dates.listing, feed.LayoutHistory), func(files measure.DatedFiles) bool { return files.Date == d.Date })
}
