package packed

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"path"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/storage/filename"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// A block from the middle of a tar starts with the rest of some member whose name is unknown, and may then have
// headers. A member that lies wholly in it is counted as usual. The parts of others must be plainly of a table.

const (
	// A part of a member that is not understood may still be put down as doubt, if it is under a minorShare of its block,
	// or too short to show anything. lbzip2 writes some blocks of only a few bytes.
	minorShare = 8
	shortBytes = 4 << 10
	// A member that is no data and spans more than hiddenBlocks could pass for a table in a block that lacks its header.
	hiddenBlocks = 2
)

type tarContent struct{}

func (tarContent) Describe(estimate format.Figures) (dialect.Format, []weight.Finding) {
	findings := []weight.Finding{{Code: "members_unlisted", Total: 1, Message: "The tar was sampled without listing its members, " +
		"so a large one that is hidden, or that a later one replaces, may be in the estimate."}}
	if doubt := max(estimate.DoubtBelow, estimate.DoubtAbove); doubt >= max(1, estimate.Records/100) {
		findings = append(findings, weight.Finding{Code: "sample_unsure", Total: 1, Message: fmt.Sprintf("About %s may or may not "+
			"be records, so the interval is wider. Count the file to be sure.", wording.Plural(weight.Roughly(doubt), "line"))})
	}
	return dialect.Format{}, findings
}

// tarFragment is the weighing of one block.
type tarFragment struct {
	blockWeight
	in *format.Input
	// unknown has the parts of members that were not understood.
	unknown [][]byte
}

func (tarContent) weigh(ctx context.Context, in *format.Input, fragment format.Fragment) (blockWeight, error) {
	t := &tarFragment{in: in}
	data := fragment.Data
	start := archive.FindTarHeader(data)
	t.addUnnamed(data[:start])
	// Hiding Seek makes ReadBytes count all that comes before a member.
	for m, err := range archive.TarMembers(struct{ io.Reader }{bytes.NewReader(data[start:])}) {
		if err != nil {
			break // The block ends.
		}
		content := data[start+int(m.ReadBytes):]
		switch {
		case m.Open == nil:
		case m.IsSparse:
			t.isUnknown = true
		case !filename.IsData(m.Name):
			t.isUnknown = t.isUnknown || m.SizeBytes > hiddenBlocks*int64(len(data))
		case m.SizeBytes > int64(len(content)):
			t.addStart(m, content)
		default:
			if err := t.addWhole(ctx, m); err != nil {
				return blockWeight{}, err
			}
		}
	}
	t.doubtUnknown(len(data))
	return t.blockWeight, nil
}

func (t *tarFragment) addWhole(ctx context.Context, m archive.Member) error {
	walked, err := walkMember(ctx, t.in, format.NewCounter(), archive.Tar, m, placement{})
	for i := range walked.results {
		r := &walked.results[i]
		switch {
		case r.Status == storage.StatusUnsupported && format.MayBeIndexed(path.Base(m.Name)): // It holds no rows.
		case r.Weight == nil:
			if t.failed == nil {
				t.failed = r
			}
		case walked.companion != nil:
			t.DoubtAbove += float64(r.Records) // Only the names of all members tell a list of checksums from a table.
		default:
			t.Add(format.FiguresOf(r.Weight), 1)
		}
	}
	return err
}

// addStart takes a member that goes on in the next block.
func (t *tarFragment) addStart(m archive.Member, data []byte) {
	t.addPart(m.Name, format.Fragment{Data: data, AtStart: true}, format.FragmentSampler.NewFragmentReader)
}

// addUnnamed takes what comes before the first header. Next to the content there may be padding and bits of headers.
func (t *tarFragment) addUnnamed(data []byte) {
	data = archive.TrimTarHeaders(data)
	t.addPart("", format.Fragment{Data: data}, format.FragmentSampler.GuessFragmentReader)
}

func (t *tarFragment) addPart(name string, part format.Fragment, newReader func(format.FragmentSampler, []byte) format.FragmentReader) {
	if len(part.Data) == 0 {
		return
	}
	in := t.in.OpenMember(name, bytes.NewReader(part.Data), int64(len(part.Data)))
	var reader format.FragmentReader
	if sampler, ok := format.Recognize(in, part.Data).Open(in).(format.FragmentSampler); ok {
		reader = newReader(sampler, part.Data)
	}
	if reader != nil {
		if figures, ok := reader.Weigh(part); ok {
			figures.ExpandedBytes = float64(len(part.Data))
			t.Add(figures, 1)
			return
		}
	}
	t.unknown = append(t.unknown, part.Data)
}

// doubtUnknown takes a small part that was not understood to be as dense as the rest, though it may have no
// records, or one in each line. A large part leaves the block unknown.
func (t *tarFragment) doubtUnknown(blockBytes int) {
	known := t.Figures
	for _, data := range t.unknown {
		lines := float64(bytes.Count(data, []byte("\n")))
		guess := lines
		if known.ExpandedBytes > 0 {
			guess = known.Records * float64(len(data)) / known.ExpandedBytes
		}
		t.Add(format.Figures{
			Records: guess, Lines: lines, ExpandedBytes: float64(len(data)), DoubtBelow: guess, DoubtAbove: max(lines-guess, guess),
		}, 1)
		t.isUnknown = t.isUnknown || len(data) > max(blockBytes/minorShare, shortBytes)
	}
}
