package emit

import (
	"cmp"
	"context"
	"hash/crc32"
	"io"
	"math/bits"

	"github.com/weighbridge/weighbridge/measure/storage"
)

// checksum is the CRC that POSIX cksum prints for a file. That is the usual CRC-32 with its bits in the other order,
// from a start of 0, over the file and then its length.
func checksum(ctx context.Context, file storage.File) (uint32, error) {
	crc := ^uint32(0)
	add := func(data []byte) {
		for i, b := range data {
			data[i] = bits.Reverse8(b)
		}
		crc = crc32.Update(crc, crc32.IEEETable, data)
	}
	length := file.Identity().SizeBytes
	text, buffer := io.NewSectionReader(file, 0, length), make([]byte, min(length, 256<<10))
	for left := length; left > 0; left -= int64(len(buffer)) {
		buffer = buffer[:min(left, int64(len(buffer)))]
		_, err := io.ReadFull(text, buffer)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return 0, err
		}
		add(buffer)
	}
	for ; length > 0; length >>= 8 {
		add([]byte{byte(length & 0xff)})
	}
	return bits.Reverse32(crc), nil
}
