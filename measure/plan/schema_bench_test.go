package plan

import (
	"fmt"
	"strings"
	"testing"
)

// BenchmarkLargeSchema reads and plans as many tables as a schema may have, as pg_dump writes them.
func BenchmarkLargeSchema(b *testing.B) {
	const table = `CREATE TABLE public.t%[1]d (id bigint NOT NULL, p bigint, name varchar(40) NOT NULL, total numeric(10,2) DEFAULT 0,
  at timestamp with time zone, note text);
ALTER TABLE ONLY public.t%[1]d ADD CONSTRAINT t%[1]d_pkey PRIMARY KEY (id);
CREATE INDEX i%[1]d ON public.t%[1]d USING btree (p);
ALTER TABLE ONLY public.t%[1]d ADD CONSTRAINT f%[1]d FOREIGN KEY (p) REFERENCES public.t%[2]d(id);
`
	var dump strings.Builder
	for i := range MaxTables {
		fmt.Fprintf(&dump, table, i, i/2)
	}
	b.SetBytes(int64(dump.Len()))
	b.ReportAllocs()
	for b.Loop() {
		var s Schema
		if _, err := s.Read(strings.NewReader(dump.String())); err != nil {
			b.Fatal(err)
		}
		if _, err := New(nil, &s, Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
