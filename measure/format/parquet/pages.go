package parquet

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"math/bits"

	"github.com/weighbridge/weighbridge/measure/format/internal/typed"
)

// maxPageHeaderBytes has room for the statistics that old writers put there.
const maxPageHeaderBytes = 64 << 10

// The types of pages.
const (
	dataPage       = 0
	dictionaryPage = 2
	dataPageV2     = 3
)

var errEncoding = errors.New("the encoding is one that a preview does not read")

type pageHeader struct {
	kind, bytes, expandedBytes int64
	// entries counts the values and the nulls.
	entries, encoding int64
	// These are for a dataPage.
	definitionEncoding, repetitionEncoding int64
	// These are for a dataPageV2, whose levels are never compressed.
	definitionBytes, repetitionBytes int64
	isUncompressed                   bool
}

func readPageHeader(t *thrift) (h pageHeader) {
	for id := range t.fields() {
		switch id {
		case 1:
			h.kind = t.int()
		case 2:
			h.expandedBytes = t.int()
		case 3:
			h.bytes = t.int()
		case 5:
			h.readDetails(t, map[int]*int64{1: &h.entries, 2: &h.encoding, 3: &h.definitionEncoding, 4: &h.repetitionEncoding})
		case 8:
			h.readDetails(t, map[int]*int64{1: &h.entries, 4: &h.encoding, 5: &h.definitionBytes, 6: &h.repetitionBytes})
		}
	}
	if min(h.bytes, h.expandedBytes, h.entries, h.definitionBytes, h.repetitionBytes) < 0 {
		t.fail()
	}
	return h
}

func (h *pageHeader) readDetails(t *thrift, numbers map[int]*int64) {
	const isCompressed = 7
	for id := range t.fields() {
		if numbers[id] != nil {
			*numbers[id] = t.int()
		} else if id == isCompressed {
			h.isUncompressed = !t.bool()
		}
	}
}

// leafReader reads the entries of one chunk in order. An entry is a value, or marks a null or an empty list.
type leafReader struct {
	leaf   *field
	codec  int64
	input  *bufio.Reader
	budget *budget

	dictionary []byte
	// entriesLeft is how many more the present page has, which holds pageBytes of the budget.
	entriesLeft, pageBytes   int64
	repetitions, definitions runs
	nextValue                nextValue

	// The present entry has these levels. Its repetition is 0 if it starts a row, and also once the chunk has ended.
	repetition, definition uint64
	hasEnded               bool
}

// advance moves to the next entry. The value of the present one, if it has one, must have been read.
func (r *leafReader) advance() (err error) {
	for r.entriesLeft == 0 {
		if _, err := r.input.Peek(1); errors.Is(err, io.EOF) {
			r.repetition, r.hasEnded = 0, true
			return nil
		}
		if err := r.readPage(); err != nil {
			return err
		}
	}
	r.entriesLeft--
	r.repetition, err = r.repetitions.next()
	if err == nil {
		r.definition, err = r.definitions.next()
	}
	return err
}

func (r *leafReader) readPage() error {
	start, err := r.input.Peek(r.input.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	t := thrift{data: start, kind: thriftStruct}
	h := readPageHeader(&t)
	if t.failed {
		return typed.ErrDamaged
	}
	_, _ = r.input.Discard(t.at) // These bytes are buffered.
	size := max(h.bytes, h.expandedBytes)
	r.budget.release(r.pageBytes)
	r.pageBytes = 0
	if err := r.budget.hold(size); err != nil {
		return err
	}
	page := make([]byte, h.bytes)
	if _, err := io.ReadFull(r.input, page); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return typed.ErrDamaged
	} else if err != nil {
		return err
	}
	switch h.kind {
	case dictionaryPage:
		r.dictionary, err = decompress(r.codec, page, int(h.expandedBytes))
		return err
	case dataPage:
		page, err = r.openPage(&h, page)
	case dataPageV2:
		page, err = r.openPageV2(&h, page)
	default:
		return nil
	}
	if err != nil {
		return err
	}
	r.entriesLeft, r.pageBytes = h.entries, size
	r.nextValue, err = r.decoder(h.encoding, page)
	return err
}

func levelRuns(data []byte, maxLevel uint64) runs {
	return runs{rest: data, width: uint64(bits.Len64(maxLevel))}
}

// openPage starts on a page's levels, and returns its values.
func (r *leafReader) openPage(h *pageHeader, page []byte) (values []byte, err error) {
	values, err = decompress(r.codec, page, int(h.expandedBytes))
	cutLevels := func(maxLevel uint64, encoding int64) runs {
		var levels []byte
		switch {
		case err != nil, maxLevel == 0:
		case encoding == bitPacked:
			err = errEncoding
		default:
			levels, values, err = cutSized(values)
		}
		return levelRuns(levels, maxLevel)
	}
	r.repetitions = cutLevels(r.leaf.repetitionLevel, h.repetitionEncoding)
	r.definitions = cutLevels(r.leaf.definitionLevel, h.definitionEncoding)
	return values, err
}

func (r *leafReader) openPageV2(h *pageHeader, page []byte) (values []byte, err error) {
	room := min(h.bytes, h.expandedBytes)
	if h.repetitionBytes > room || h.definitionBytes > room-h.repetitionBytes {
		return nil, typed.ErrDamaged
	}
	levelBytes := h.repetitionBytes + h.definitionBytes
	r.repetitions = levelRuns(page[:h.repetitionBytes], r.leaf.repetitionLevel)
	r.definitions = levelRuns(page[h.repetitionBytes:levelBytes], r.leaf.definitionLevel)
	if h.isUncompressed {
		return page[levelBytes:], nil
	}
	return decompress(r.codec, page[levelBytes:], int(h.expandedBytes-levelBytes))
}

func (r *leafReader) decoder(encoding int64, data []byte) (nextValue, error) {
	physical := r.leaf.physical
	isBytes := physical == byteArrayType || physical == fixedType
	switch {
	case encoding == plain:
		return plainValues(data, &r.leaf.fieldType), nil
	case encoding == plainDictionary, encoding == runLengthDictionary:
		return r.dictionaryValues(data), nil
	case encoding == runLength && physical == booleanType:
		return booleanRuns(data), nil
	case encoding == deltaBinaryPacked && (physical == int32Type || physical == int64Type):
		return deltaIntegers(data), nil
	case encoding == deltaLengthByteArray && isBytes:
		return deltaLengthValues(data), nil
	case encoding == deltaByteArray && isBytes:
		return prefixedValues(data), nil
	case encoding == byteStreamSplit:
		return splitValues(data, r.leaf.width()), nil
	default:
		return nil, errEncoding
	}
}

// dictionaryValues searches the dictionary from its start for each value, which is why only those that are shown are looked up.
func (r *leafReader) dictionaryValues(data []byte) nextValue {
	indexes := runs{width: 1}
	if len(data) > 0 {
		indexes = runs{rest: data[1:], width: uint64(data[0])}
	}
	return func() (value []byte, err error) {
		index, err := indexes.next()
		if err != nil || r.budget.isSkipping {
			return nil, err
		}
		next := plainValues(r.dictionary, &r.leaf.fieldType)
		for i := uint64(0); i <= index && err == nil; i++ {
			value, err = next()
			err = cmp.Or(err, r.budget.spend(searchWork))
		}
		return value, err
	}
}
