package cluster

import (
	"bytes"
	"encoding/gob"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"

	"github.com/weighbridge/weighbridge/measure"
)

// maxPayloadBytes bounds a task and its result. A workflow's input and result each hold
// measure.MaxTasks of them in base64, which must stay under Temporal's 2 MB.
const maxPayloadBytes = 40 << 10

// encode uses gob because paths and delimiters need not be UTF-8, which JSON would make them.
func encode(value any) ([]byte, error) {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	err := errors.Join(gob.NewEncoder(w).Encode(value), w.Close())
	return out.Bytes(), err
}

func decode[T any](data []byte) (value T, err error) {
	const maxDecodedBytes = 64 << 20
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		err = gob.NewDecoder(io.LimitReader(r, maxDecodedBytes)).Decode(&value)
	}
	return value, err
}

// encodeResult replaces a result above maxPayloadBytes with one that says TooLarge.
func encodeResult(result measure.TaskResult) ([]byte, error) {
	data, err := encode(result)
	if len(data) > maxPayloadBytes {
		return encode(measure.TaskResult{TooLarge: true})
	}
	return data, err
}
