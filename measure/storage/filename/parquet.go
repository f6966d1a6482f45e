package filename

// IsParquetSummary matches the files in which Spark, Dask and Arrow repeat the footers of the Parquet files beside them.
func IsParquetSummary(name string) bool { return name == "_metadata" || name == "_common_metadata" }
