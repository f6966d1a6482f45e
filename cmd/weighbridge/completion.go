package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var completeFolders = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)

// addCompletions chooses each argument's shell completion from its placeholder in the help text:
// folders for DIR and FOLDER, files for FILE and PATH, and nothing for a number or a text.
func addCompletions(cmd *cobra.Command) {
	// At the root, the shell would offer folders in place of the commands.
	if cmd.HasParent() && strings.Contains(cmd.Use, "DIR") && !strings.Contains(cmd.Use, "FILE") {
		cmd.ValidArgsFunction = completeFolders
	}
	complete := func(flag *pflag.Flag) {
		placeholder, _ := pflag.UnquoteUsage(flag)
		// Registering fails for a flag that already has a completion, which it then keeps.
		switch placeholder {
		case "", "FILE":
		case "DIR", "FOLDER":
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, completeFolders)
		default:
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, cobra.NoFileCompletions)
		}
	}
	cmd.Flags().VisitAll(complete)
	cmd.PersistentFlags().VisitAll(complete)
	for _, child := range cmd.Commands() {
		addCompletions(child)
	}
}

// addCompletionCommand adds cobra's own, which would take an unknown shell for a call for help and succeed.
func addCompletionCommand(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	if cmd, _, err := root.Find([]string{"completion"}); err == nil && cmd != root {
		cmd.Args = cobra.ArbitraryArgs
		cmd.RunE = func(*cobra.Command, []string) error {
			return usageErrorf("name a shell: bash, zsh, fish or powershell")
		}
	}
}
