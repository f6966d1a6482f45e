package main

import (
	"errors"

	"github.com/spf13/cobra"
)

// newServeCommand also stands behind the bare 'weighbridge [DIR...]', which borrows its flags and
// its RunE. RunE must therefore do all the work, with the context and streams of the cmd it is given.
func newServeCommand(_ *globalFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve [DIR...]",
		Short: "Start the web app on these folders (default: the working directory)",
		RunE: func(*cobra.Command, []string) error {
			return errors.ErrUnsupported
		},
	}
	cmd.Flags().String("addr", "127.0.0.1:8080", "listen on `HOST:PORT`")
	cmd.Flags().String("data", "", "keep the database in `DIR`")
	return cmd
}
