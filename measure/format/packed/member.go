package packed

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// walkedMember is what came of one member of an archive.
type walkedMember struct {
	// results has one for each table in the member. It is empty for a companion that is certain.
	results []format.Result
	// companion is set if the member is not data, or may not be.
	companion *companion
	placement placement
}

// walkMember returns an error only if the other members cannot be read either.
func walkMember(ctx context.Context, in *format.Input, v *format.Visitor, packing archive.Packing, m archive.Member, place placement,
) (walkedMember, error) {
	walked := walkedMember{placement: place}
	if place.isLeftOut {
		return walked, nil
	}
	resources := in.Resources(ctx)
	defer resources.Memory.Scope()()
	r, err := m.Open(resources)
	if err == nil && place.piece.Dump == "" {
		walked.companion, r, err = identifyMember(m, r)
	}
	if err == nil && r == nil {
		return walked, nil
	}
	if err == nil {
		inner := in.OpenMember(m.Name, r, m.SizeBytes)
		inner.Packing = append(inner.Packing, packing)
		place.apply(in, inner)
		if packing == archive.Zip {
			inner.Reopen = func() (io.Reader, error) { return m.Open(resources) }
		}
		walked.results, err = format.Walk(ctx, inner, v)
	}
	walked.results, err = in.MemberResults(ctx, cmp.Or(place.member, m.Name), m.StoredBytes, walked.results, err)
	if len(walked.results) != 1 {
		walked.companion = nil
	}
	return walked, err
}

// asExtracted notes what extraction would make of the member: a fault, or other members with its name or content.
func (m walkedMember) asExtracted(in *format.Input, file archive.File) walkedMember {
	if file.Err != nil {
		return walkedMember{results: []format.Result{format.Failure(in.MemberPath(file.Name), file.Err, 0)}}
	}
	first := slices.IndexFunc(m.results, hasWeight)
	if first < 0 {
		return m
	}
	findings := slices.Clip(m.results[first].Findings)
	if file.Replaced > 0 {
		findings = append(findings, weight.Finding{Code: "replaced_member", Total: int64(file.Replaced), Message: fmt.Sprintf(
			"The archive has %d members named %s; only the last is weighed, since it replaces the others when extracted.", file.Replaced+1, file.Name)})
	}
	if len(file.Aliases) > 0 {
		findings = append(findings, weight.SameFile(file.Aliases))
	}
	m.results[first].Findings = findings
	return m
}

func hasWeight(r format.Result) bool { return r.Weight != nil }
