package store

import (
	"context"
	"encoding/binary"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/app"
)

// deliveredFileBytes is the length of an [app.DeliveredFile]: its six fields in order, each little-endian.
const deliveredFileBytes = 6 * 8

// Delivered returns what a source's deliveries have covered so far.
func (s *Store) Delivered(ctx context.Context, sourceID int64) (app.Delivered, error) {
	var packed []byte
	delivered, err := first(all(ctx, s.reader, func(d *app.Delivered) []any {
		return []any{&d.Path, &d.Newest, &packed, asNanos{&d.PathSetAt}, &d.Edited}
	}, `
		SELECT coalesce(f.path, ''), coalesce(f.newest, 0), f.files, coalesce(s.path_set_ns, s.created_ns), s.path_set_ns IS NOT NULL
		FROM sources s LEFT JOIN delivered_files f ON f.source_id = s.id WHERE s.id = ?`, sourceID))
	delivered.Files = make([]app.DeliveredFile, len(packed)/deliveredFileBytes)
	for i := range delivered.Files {
		field := func(n int) uint64 { return binary.LittleEndian.Uint64(packed[i*deliveredFileBytes+n*8:]) }
		delivered.Files[i] = app.DeliveredFile{
			PathKey: field(0), NameKey: field(1), SizeBytes: int64(field(2)), ModifiedNS: int64(field(3)),
			Content: field(4), DeliveryID: int64(field(5)),
		}
	}
	return delivered, err
}

func (t transaction) SaveDelivered(sourceID int64, delivered app.Delivered) error {
	packed := make([]byte, 0, len(delivered.Files)*deliveredFileBytes)
	for _, f := range delivered.Files {
		for _, field := range [...]uint64{f.PathKey, f.NameKey, uint64(f.SizeBytes), uint64(f.ModifiedNS), f.Content, uint64(f.DeliveryID)} {
			packed = binary.LittleEndian.AppendUint64(packed, field)
		}
	}
	return t.exec(`
		INSERT INTO delivered_files (source_id, path, newest, files) VALUES (?1, ?2, ?3, coalesce(?4, x''))
		ON CONFLICT DO UPDATE SET path = ?2, newest = ?3, files = excluded.files`,
		sourceID, delivered.Path, delivered.Newest, packed)
}

func (t transaction) SetTouched(sourceID int64, touched map[string]measure.Touch) error {
	return t.execOne(`UPDATE sources SET touched_json = nullif(?, '{}') WHERE id = ?`, asJSON{touched}, sourceID)
}
