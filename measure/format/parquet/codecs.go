package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/pierrec/lz4/v4"

	"github.com/weighbridge/weighbridge/measure/format/internal/typed"
)

// The codecs of pages. LZO, which is 3, is not read.
const (
	uncompressed = 0
	snappyCodec  = 1
	gzipCodec    = 2
	brotliCodec  = 4
	hadoopLZ4    = 5
	zstdCodec    = 6
	rawLZ4       = 7
)

var errCodec = errors.New("the compression is LZO, or one that is not known")

// decompress gives at most size bytes.
func decompress(codec int64, page []byte, size int) ([]byte, error) {
	if codec == uncompressed || len(page) == 0 {
		return page, nil
	}
	switch codec {
	case snappyCodec:
		return typed.Snappy(page, size)
	case gzipCodec:
		r, err := gzip.NewReader(bytes.NewReader(page))
		if err != nil {
			return nil, typed.ErrDamaged
		}
		return typed.ReadUpTo(r, size)
	case brotliCodec:
		return typed.ReadUpTo(brotli.NewReader(bytes.NewReader(page)), size)
	case zstdCodec:
		return typed.Zstd(page, size)
	case hadoopLZ4, rawLZ4:
		data := make([]byte, size)
		// Old versions of Arrow wrote bare blocks under Hadoop's code.
		if codec == hadoopLZ4 && decodeHadoopLZ4(data, page) {
			return data, nil
		}
		n, err := lz4.UncompressBlock(page, data)
		if err != nil {
			return nil, typed.ErrDamaged
		}
		return data[:n], nil
	default:
		return nil, errCodec
	}
}

// decodeHadoopLZ4 fills data from blocks that each follow their two sizes, decompressed and stored.
func decodeHadoopLZ4(data, page []byte) (ok bool) {
	for len(page) >= 8 {
		stored := uint64(binary.BigEndian.Uint32(page[4:]))
		if stored > uint64(len(page)-8) {
			return false
		}
		n, err := lz4.UncompressBlock(page[8:8+stored], data)
		if err != nil {
			return false
		}
		data, page = data[n:], page[8+stored:]
	}
	return len(data) == 0
}
