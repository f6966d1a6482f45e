package avro

import (
	"encoding/binary"
	"errors"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/storage"
)

const (
	magic     = "Obj\x01"
	syncBytes = 16
	// maxHeaderBytes is far more than any real schema takes.
	maxHeaderBytes = 16 << 20
)

var (
	errCutOff        = storage.Errorf(storage.StatusCutOff, "is an Avro file that is cut off; check whether the writer and the transfer finished")
	errDamagedHeader = storage.Errorf(storage.StatusMalformed, "has an Avro header that is damaged; fetch the file again")
	errLargeHeader   = storage.Errorf(storage.StatusTooLarge, "has an Avro header of more than %d MiB", maxHeaderBytes>>20)

	// errShort and errInvalid are the faults of an input, for its user to put into words.
	errShort   = errors.New("the data ends too soon")
	errInvalid = errors.New("the data is not valid")
)

// input reads Avro's binary encoding in place. After a fault every read gives zero.
type input struct {
	rest []byte
	err  error
}

func (in *input) fail(err error) {
	if in.err == nil {
		in.rest, in.err = nil, err
	}
}

func (in *input) long() int64 {
	n, size := binary.Varint(in.rest)
	switch {
	case size == 0:
		in.fail(errShort)
	case size < 0:
		in.fail(errInvalid)
	default:
		in.rest = in.rest[size:]
		return n
	}
	return 0
}

func (in *input) take(n int64) (value []byte) {
	switch {
	case n < 0:
		in.fail(errInvalid)
	case n > int64(len(in.rest)):
		in.fail(errShort)
	default:
		value, in.rest = in.rest[:n], in.rest[n:]
	}
	return value
}

func (in *input) bytes() []byte { return in.take(in.long()) }

// each calls read for the items of an array or a map, which come in runs that each follow their length.
func (in *input) each(read func()) {
	for n := in.long(); n != 0; n = in.long() {
		if n < 0 {
			n = -n
			in.long() // The run's size in bytes.
		}
		for ; n > 0 && in.err == nil; n-- {
			read()
		}
	}
}

// header is the start of a file, up to its first block.
type header struct {
	schema *schema
	codec  string
	// sync is the random marker that ends the header and every block.
	sync [syncBytes]byte
	size int64
}

// readHeader takes more of the input until it has the whole header. start gives the first n bytes or more, or all if there are fewer.
func readHeader(start func(n int) ([]byte, error)) (*header, error) {
	for n := 1; ; {
		data, err := start(n)
		if err != nil {
			return nil, err
		}
		h, err := parseHeader(data)
		switch {
		case err == nil:
			return h, nil
		case !errors.Is(err, errShort):
			return nil, errDamagedHeader
		case len(data) < n:
			return nil, errCutOff
		case len(data) >= maxHeaderBytes:
			return nil, errLargeHeader
		}
		n = min(max(4*len(data), format.HeadBytes), maxHeaderBytes)
	}
}

func parseHeader(data []byte) (*header, error) {
	in := input{rest: data}
	in.take(int64(len(magic)))
	h := new(header)
	var schemaText []byte
	in.each(func() {
		key, value := in.bytes(), in.bytes()
		switch string(key) {
		case "avro.schema":
			schemaText = value
		case "avro.codec":
			h.codec = format.PreviewValue(value)
		}
	})
	copy(h.sync[:], in.take(syncBytes))
	if len(schemaText) == 0 {
		in.fail(errInvalid)
	}
	if in.err != nil {
		return nil, in.err
	}
	h.schema, h.size = schemaOf(schemaText), int64(len(data)-len(in.rest))
	return h, nil
}
