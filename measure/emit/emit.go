// Package emit writes a plan as a shell script that loads its files into PostgreSQL with psql.
//
// It first reads every record, to be sure that COPY will read it as the count did. What the script's tools
// cannot put right is refused, and then no script is written.
package emit

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// Options adjust [Psql].
type Options struct {
	// IgnoreKeys runs the schedule without keys, on tables that have no foreign keys yet.
	IgnoreKeys bool
	// Reading gives the options that a file was counted with.
	Reading func(weight.Outcome) measure.Options
}

// Psql returns the script for a plan of counted files.
func Psql(ctx context.Context, p *plan.Plan, opts Options) (string, error) {
	if err := refuse(planProblems(p)); err != nil {
		return "", err
	}
	schedule := p.Schedule
	if opts.IgnoreKeys {
		schedule = p.WithoutKeys
	}
	inputs, byPath := listInputs(p, schedule)
	if err := refuse(inputProblems(inputs)); err != nil {
		return "", err
	}
	files := groupByFile(inputs)
	pool.Parallel(ctx, len(files), runtime.GOMAXPROCS(0), func(i int) {
		inspect(ctx, files[i], opts.Reading(*files[i][0].Outcome()))
	})
	if err := ctx.Err(); err != nil {
		return "", err
	}
	if err := refuse(inputProblems(inputs)); err != nil {
		return "", err
	}
	s := script{inputs: inputs, steps: makeSteps(p, schedule.Tasks, byPath, !opts.IgnoreKeys), ignoreKeys: opts.IgnoreKeys}
	return s.write(), nil
}

func refuse(problems []string) error {
	const shown = 20
	if len(problems) == 0 {
		return nil
	}
	if len(problems) > shown {
		problems = append(problems[:shown:shown], "and "+wording.Number(int64(len(problems)-shown))+" more")
	}
	return &RefusedError{problems}
}

// RefusedError lists what stands in the way of a script.
type RefusedError struct{ Problems []string }

func (r *RefusedError) Error() string {
	return "no script was written: " + strings.Join(r.Problems, "; ")
}

// planProblems finds what would make a script load less than the files, or in a wrong order.
func planProblems(p *plan.Plan) (problems []string) {
	for _, file := range p.Failed {
		problems = append(problems, file.Path+": "+file.Error)
	}
	for _, file := range p.UnmatchedFiles {
		problems = append(problems, file.Path+": it matches no table; rename it or leave it out")
	}
	for _, file := range p.Ambiguous {
		problems = append(problems, fmt.Sprintf("%s: it fits the tables %s", file.Path, strings.Join(file.Tables, " and ")))
	}
	for _, unread := range p.Unread {
		problems = append(problems, unread.String())
	}
	for _, t := range p.Tables {
		if t.Doubt != "" {
			problems = append(problems, t.Doubt)
		}
	}
	if p.Total == nil && problems == nil {
		problems = append(problems, "there is no file to load")
	}
	return problems
}

func listInputs(p *plan.Plan, schedule plan.Schedule) (inputs []*input, byPath map[string]*input) {
	byPath = map[string]*input{}
	for i := range p.Tables {
		for _, file := range p.Tables[i].Weighed {
			in := &input{File: file, table: &p.Tables[i]}
			switch {
			case file.Estimated || file.Outcome() == nil:
				in.refusal = errors.New("it was not counted")
			case byPath[file.Path] != nil:
				in.refusal = errors.New("it is in the plan twice")
			case file.Records == 0:
				if local, err := newSource(file.Outcome()); err == nil {
					in.source = local
				}
			default:
				in.source, in.refusal = newSource(file.Outcome())
			}
			inputs, byPath[file.Path] = append(inputs, in), in
		}
	}
	for _, task := range schedule.Tasks {
		byPath[task.Path].parts = task.Blocks
	}
	return inputs, byPath
}

func inputProblems(inputs []*input) (problems []string) {
	for _, in := range inputs {
		if in.refusal != nil {
			problems = append(problems, in.Path+": "+in.refusal.Error())
		}
	}
	return problems
}

// groupByFile puts together the members of an archive, which is then read once.
func groupByFile(inputs []*input) (files [][]*input) {
	place := map[[2]string]int{}
	for _, in := range inputs {
		if in.path == "" { // It has no records, and the script could not read it.
			continue
		}
		key := [2]string{in.Source, in.path}
		if _, ok := place[key]; !ok {
			place[key], files = len(files), append(files, nil)
		}
		files[place[key]] = append(files[place[key]], in)
	}
	return files
}
