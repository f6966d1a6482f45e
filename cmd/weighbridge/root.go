package main

import (
	"errors"
	"io/fs"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// maxThreads keeps a mistyped --threads from reserving a buffer for each of a million threads.
const maxThreads = 1024

// globalFlags are the flags that every command takes. They are set once a command runs.
type globalFlags struct {
	threads int
}

// pool makes the pool that --threads asks for.
func (g *globalFlags) pool() *measure.Pool { return measure.NewPool(g.threads) }

func newRootCommand() *cobra.Command {
	global := &globalFlags{}
	serve := newServeCommand(global)
	root := &cobra.Command{
		Use:   "weighbridge [DIR...]",
		Short: "Tell how heavy a load is before you run it",
		Long: "Weighbridge tells how heavy a load is before you run it: bytes, lines and records for every file.\n" +
			"Without a command it starts the web app, like 'weighbridge serve'.",
		Version:                    version(),
		Args:                       checkFirstArgument,
		RunE:                       serve.RunE,
		SilenceErrors:              true,
		SilenceUsage:               true,
		SuggestionsMinimumDistance: 2,
		PersistentPreRunE: func(_ *cobra.Command, args []string) error {
			if global.threads < 0 || global.threads > maxThreads {
				return usageErrorf("--threads must be from 1 to %d, or 0 for one a core", maxThreads)
			}
			return refuseLogins(args)
		},
	}
	root.Flags().AddFlagSet(serve.Flags())
	root.PersistentFlags().IntVar(&global.threads, "threads", 0, "work on at most `N` threads (default: one a core)")
	root.SetUsageTemplate(root.UsageTemplate() + "\n" + exitCodesHelp + "\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		// In 'weighbridge cuont x --json' the fault is the command, not its flag.
		if cmd == root {
			if err := checkFirstArgument(root, root.Flags().Args()); err != nil {
				return err
			}
		}
		return usageError{err}
	})
	root.AddCommand(serve, newCountCommand(global), newEstimateCommand(global), newWaitCommand(global), newReportCommand(global),
		newPlanCommand(global), newSplitCommand(global), newBatchCommand(global), newWorkerCommand(global), newBackupCommand())
	root.AddCommand(newPreviewCommand(global), newColumnsCommand(global), newCheckCommand())
	addCompletions(root)
	return root
}

// checkFirstArgument refuses a first argument that is no folder or prefix to serve, such as a mistyped
// command.
func checkFirstArgument(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	first := args[0]
	if _, isPrefix := storage.DriverOf(first); isPrefix {
		return nil
	}
	info, err := os.Stat(first)
	if err == nil && info.IsDir() {
		return nil
	}
	similar := root.SuggestionsFor(first)
	if len(similar) > 0 {
		return usageErrorf("%q is neither a command nor a folder; did you mean 'weighbridge %s'?", first, similar[0])
	}
	switch {
	case err == nil:
		return usageErrorf("%q is a file, not a folder to serve; to weigh it, use 'weighbridge count'", first)
	case errors.Is(err, fs.ErrNotExist):
		return usageErrorf("%q is neither a command nor a folder", first)
	default:
		return err
	}
}

// version is the module version that the Go toolchain stamps from the repository's tag or commit.
func version() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}
