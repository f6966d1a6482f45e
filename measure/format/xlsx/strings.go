package xlsx

import (
	"errors"
	"io"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/storage"
)

const (
	// Only the first keptStrings shared strings, up to keptBytes, are kept; of the rest, only whether each is blank.
	// Writers number the strings in order of first use, so those of the first rows are kept.
	keptBytes   = 4 << 20
	keptStrings = 1 << 18
	// maxStrings is a hundred full columns of distinct text.
	maxStrings = 100 << 20
	// maxHeldBytes bounds the strings, with their offsets, where all are kept.
	maxHeldBytes = 256 << 20
)

// sharedStrings is a workbook's table of distinct texts, which most text cells refer to by index.
type sharedStrings struct {
	keepsAll bool
	count    int
	text     []byte
	ends     []int32
	blank    []uint64
}

func (s *sharedStrings) read(part archive.Member, resources archive.Resources) error {
	r, err := part.Open(resources)
	if err != nil {
		return err
	}
	for t := newTagReader(r, s.keepsAll); ; {
		err := t.next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if string(t.name) != "si" || t.closing {
			continue
		}
		if s.count == maxStrings {
			return storage.Errorf(storage.StatusTooLarge, "has more than 100 million distinct texts")
		}
		value, err := t.readValue("si")
		if err != nil {
			return err
		}
		s.add(value)
		if len(s.text)+4*len(s.ends) > maxHeldBytes {
			return storage.Errorf(storage.StatusTooLarge, "has more than %d MiB of distinct texts, which is too much to sample; save it as CSV", maxHeldBytes>>20)
		}
	}
}

func (s *sharedStrings) add(value []byte) {
	if s.count%64 == 0 {
		s.blank = append(s.blank, 0)
	}
	if len(value) == 0 {
		s.blank[s.count/64] |= 1 << (s.count % 64)
	}
	s.count++
	if s.keepsAll || s.count <= keptStrings && len(s.text) < keptBytes {
		s.text = append(s.text, value...)
		s.ends = append(s.ends, int32(len(s.text)))
	}
}

var placeholderText = []byte("text")

func (s *sharedStrings) get(i int) ([]byte, error) {
	switch {
	case i >= s.count:
		return nil, damaged("a cell refers to a text that it lacks")
	case s.blank[i/64]>>(i%64)&1 != 0:
		return nil, nil
	case i >= len(s.ends):
		return placeholderText, nil
	case i == 0:
		return s.text[:s.ends[0]], nil
	default:
		return s.text[s.ends[i-1]:s.ends[i]], nil
	}
}
