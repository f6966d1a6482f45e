package runs

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/catalog"
	"github.com/weighbridge/weighbridge/measure/input"
	"github.com/weighbridge/weighbridge/measure/landing"
)

// MaxPlanned is the most sources that one step may add.
const MaxPlanned = 20_000

// Action is what a plan does with one source.
type Action string

// The actions, as they appear in JSON.
const (
	Add    Action = "add"
	Update Action = "update"
	Keep   Action = "keep"
	Skip   Action = "skip"
)

// Step is one source of a Plan.
type Step struct {
	Source Source
	Action Action
	// Reason is why it is skipped, or what an update changes.
	Reason string
	// SizeBytes is known only in the plan of a folder.
	SizeBytes *int64
}

// Plan is many sources to save in one step, to be shown before it is applied.
type Plan struct {
	Steps []Step
	Notes []string
}

// Count is the number of steps with that action.
func (p Plan) Count(action Action) (n int) {
	for _, step := range p.Steps {
		if step.Action == action {
			n++
		}
	}
	return n
}

// SourceIDs names the sources that the plan covers, once it has been applied.
func (p Plan) SourceIDs() (ids []int64) {
	for _, step := range p.Steps {
		if step.Action != Skip {
			ids = append(ids, step.Source.ID)
		}
	}
	return ids
}

// Browse lists the subfolders and data files of a served folder.
func (s *Service) Browse(ctx context.Context, folder string) ([]input.Child, error) {
	ctx, cancel := context.WithTimeout(ctx, lookWait)
	defer cancel()
	children, err := s.config.FS.Browse(ctx, folder)
	return children, pathFault(folder, err)
}

func pathFault(path string, err error) error {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return invalidf("path", "%s: %s", path, noAnswer)
	case errors.As(err, new(*input.Error)):
		return invalidf("path", "%s: %v", path, err)
	default:
		return err
	}
}

// PlanFolder plans a source for each file of the model's folder or glob, with the model's settings.
// A file that is a source already is left as it is.
func (s *Service) PlanFolder(ctx context.Context, model Source) (plan Plan, err error) {
	model = Source{Path: model.Path, Format: model.Format, Group: strings.TrimSpace(model.Group), Watch: model.Watch, Landing: model.Landing}
	if err := s.check(model); err != nil {
		return plan, err
	}
	entries, _, err := s.list(ctx, model)
	switch {
	case err != nil:
		return plan, pathFault(model.Path, err)
	case len(entries) == 1 && entries[0].Err != nil:
		return plan, pathFault(entries[0].Path, entries[0].Err)
	case len(entries) > MaxPlanned:
		return plan, invalidf("path", "%s has %d files, and one step adds at most %d; add it as one source, or narrow it with a glob",
			model.Path, len(entries), MaxPlanned)
	}
	existing, err := s.config.Store.AllSources(ctx)
	byName, byPath := map[string]bool{}, s.sourcesByPath(ctx, existing)
	for _, source := range existing {
		byName[nameKey(source.Name)] = true
	}
	base := commonFolder(entries)
	for _, entry := range entries {
		step := Step{Source: model, Action: Add, SizeBytes: &entry.Identity.SizeBytes}
		below := strings.TrimPrefix(entry.Path, base)
		names := []string{fitName(below), fitName(filepath.Join(filepath.Base(base), below)), fitName(entry.Path)}
		free := slices.IndexFunc(names, func(name string) bool { return !byName[nameKey(name)] })
		step.Source.Name, step.Source.Path = names[max(free, 0)], entry.Path
		if source, known := byPath[entry.Path]; known {
			step.Source, step.Action = source, Keep
		} else if fault := cmp.Or(entry.Err, step.Source.validate()); fault != nil {
			step.Action, step.Reason, step.SizeBytes = Skip, fault.Error(), nil
		} else if free < 0 {
			step.Action, step.Reason = Skip, "other sources have its name"
		}
		byName[nameKey(step.Source.Name)] = true
		plan.Steps = append(plan.Steps, step)
	}
	return plan, err
}

// sourcesByPath gives each source by its path. One that names a file by a relative path is under the full path.
func (s *Service) sourcesByPath(ctx context.Context, sources []Source) map[string]Source {
	paths := make([]string, len(sources))
	listEach(ctx, len(sources), func(ctx context.Context, i int) {
		if paths[i] = filepath.Clean(sources[i].Path); filepath.IsAbs(paths[i]) {
			return
		}
		entries, _, _ := s.list(ctx, sources[i]) // One that cannot be listed keeps its path.
		if len(entries) == 1 && filepath.Base(entries[0].Path) == filepath.Base(paths[i]) {
			paths[i] = entries[0].Path
		}
	})
	found := make(map[string]Source, len(sources))
	for i, source := range sources {
		found[source.Path], found[paths[i]] = source, source
	}
	return found
}

// commonFolder ends with a separator.
func commonFolder(entries []input.Entry) string {
	folder, _ := filepath.Split(entries[0].Path)
	for _, entry := range entries {
		for !strings.HasPrefix(entry.Path, folder) {
			folder, _ = filepath.Split(folder[:len(folder)-1])
		}
	}
	return folder
}

// nameKey is equal for names that the Store takes as one.
func nameKey(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, name)
}

// PlanImport plans the sources of a YAML list. An entry updates the source of its name, if there is one.
func (s *Service) PlanImport(ctx context.Context, yaml []byte) (plan Plan, err error) {
	entries, notes, err := catalog.Parse(yaml)
	if err != nil {
		return plan, invalidf("yaml", "%v", err)
	}
	if len(entries) > MaxPlanned {
		return plan, invalidf("yaml", "the list has %d sources, and one step adds at most %d; split it", len(entries), MaxPlanned)
	}
	existing, err := s.config.Store.AllSources(ctx)
	byName, listed := map[string]Source{}, map[string]bool{}
	for _, source := range existing {
		byName[nameKey(source.Name)] = source
	}
	plan.Notes = notes
	for _, entry := range entries {
		entry.Name = fitName(cmp.Or(strings.TrimSpace(entry.Name), filepath.Base(entry.Path)))
		key := nameKey(entry.Name)
		step := importStep(byName[key], entry)
		if listed[key] {
			step.Action, step.Reason = Skip, "an earlier entry has this name"
		} else if fault := s.check(step.Source); fault != nil && step.Action != Keep {
			step.Action, step.Reason = Skip, strings.TrimPrefix(fault.Error(), entry.Path+": ")
		}
		listed[key] = true
		plan.Steps = append(plan.Steps, step)
	}
	return plan, err
}

// importStep keeps what the entry does not set, since a Spring list knows only names and paths.
func importStep(old Source, entry catalog.Source) Step {
	source := old
	source.Name, source.Path = cmp.Or(old.Name, entry.Name), entry.Path
	source.Group, source.Format = cmp.Or(strings.TrimSpace(entry.Group), old.Group), cmp.Or(entry.Format, old.Format)
	source.Newest, source.Watch = entry.Newest || old.Newest, entry.Watch || old.Watch
	if !samePolicy(entry.Landing, landing.Policy{}) {
		source.Landing = entry.Landing
	}
	switch {
	case old.ID == 0:
		return Step{Source: source, Action: Add}
	case source.Path != old.Path:
		return Step{Source: source, Action: Update, Reason: "its path was " + old.Path}
	case source.Group != old.Group || source.Format != old.Format || source.Newest != old.Newest ||
		source.Watch != old.Watch || !samePolicy(source.Landing, old.Landing):
		return Step{Source: source, Action: Update, Reason: "its settings differ"}
	default:
		return Step{Source: old, Action: Keep}
	}
}

func samePolicy(a, b landing.Policy) bool {
	a.NewerThan, b.NewerThan = a.NewerThan.UTC(), b.NewerThan.UTC()
	return reflect.DeepEqual(a, b)
}

// Apply saves all that a plan adds or updates, or nothing, and gives the new sources their IDs.
func (s *Service) Apply(ctx context.Context, plan Plan) error {
	var sources []Source
	var steps []*Step
	mounts := map[string]string{}
	for i := range plan.Steps {
		step := &plan.Steps[i]
		if step.Action != Add && step.Action != Update {
			continue
		}
		folder := filepath.Dir(step.Source.Path)
		if _, known := mounts[folder]; !known {
			mounts[folder] = s.config.FS.Mount(folder).Point
		}
		step.Source.Mount = mounts[folder]
		sources, steps = append(sources, step.Source), append(steps, step)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.save(ctx, sources); err != nil {
		return err
	}
	for i, step := range steps {
		step.Source.ID = sources[i].ID
	}
	return nil
}

// Catalog gives sources in the form in which they are exported.
func Catalog(sources []Source) []catalog.Source {
	entries := make([]catalog.Source, len(sources))
	for i, s := range sources {
		entries[i] = catalog.Source{
			Name: s.Name, Path: s.Path, Group: s.Group, Newest: s.Newest, Watch: s.Watch, Format: s.Format, Landing: s.Landing,
		}
	}
	return entries
}
