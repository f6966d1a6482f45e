package main

// Each import registers a storage under its URL scheme, for every command.
import (
	_ "github.com/weighbridge/weighbridge/measure/storage/s3" // s3://
)
