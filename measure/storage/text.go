package storage

import (
	"context"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadText reads up to limit bytes from the start of a file, as UTF-8 if it has a byte-order mark.
func ReadText(ctx context.Context, fs FS, path string, limit int64) ([]byte, error) {
	file, err := fs.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	// A single read, since each one is a request in slow storage.
	stored := make([]byte, min(limit, file.Identity().SizeBytes))
	if _, err := io.ReadFull(io.NewSectionReader(file, 0, int64(len(stored))), stored); err != nil {
		return nil, err
	}
	return DecodeText(stored)
}

// DecodeText converts text that has a byte-order mark to UTF-8, and leaves any other as it is.
func DecodeText(stored []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), stored)
	return text, err
}
