package typed

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
)

// MaxBlockBytes is the most that a preview holds of a file's values at once, stored or decompressed.
const MaxBlockBytes = 64 << 20

// These say why a preview lacks some values.
var (
	ErrTooLarge = fmt.Errorf("that would take more than the %d MiB that a preview may hold", MaxBlockBytes>>20)
	ErrTooLong  = errors.New("the first records have more values than a preview reads")
	ErrDamaged  = errors.New("the data is damaged, which a count does not check")
)

// Snappy decompresses a block that has no framing.
func Snappy(block []byte, limit int) ([]byte, error) {
	size, err := s2.DecodedLen(block)
	if err == nil && size > limit {
		return nil, ErrTooLarge
	}
	data, err := s2.Decode(nil, block)
	if err != nil {
		return nil, ErrDamaged
	}
	return data, nil
}

// Zstd decompresses up to limit bytes.
func Zstd(block []byte, limit int) ([]byte, error) {
	// The reader hides that the block is in memory, or the decoder would decompress all of it at once.
	r, err := zstd.NewReader(struct{ io.Reader }{bytes.NewReader(block)},
		zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(MaxBlockBytes))
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return ReadUpTo(r, limit)
}

// ReadUpTo reads up to limit bytes from a decompressor, and takes memory only for those that come.
func ReadUpTo(r io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)))
	switch {
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return nil, ErrTooLarge
	case err != nil:
		return nil, ErrDamaged
	}
	return data, nil
}
