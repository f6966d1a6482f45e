"""Writes the files of this folder. They were made with pyarrow 25.0.0 and DuckDB 1.5.1."""

import datetime as dt
import subprocess
import uuid
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq

ROWS = 300
cargo = pa.table({
    "id": pa.array([i * i - 5 for i in range(ROWS)], pa.int64()),
    "cargo": [None if i % 4 == 2 else f"sand {i % 3}" for i in range(ROWS)],
    "kg": [i / 4 for i in range(ROWS)],
    "wet": [i % 3 == 0 for i in range(ROWS)],
})
for codec in ["none", "snappy", "gzip", "brotli", "zstd", "lz4"]:
    pq.write_table(cargo, f"cargo-{codec}.parquet", compression=codec, store_schema=False)
pq.write_table(cargo.slice(0, 9), "groups.parquet", row_group_size=3, store_schema=False, write_page_index=True)
pq.write_table(cargo.slice(0, 0), "empty.parquet", store_schema=False)
for name, text_encoding in [("delta", "DELTA_BYTE_ARRAY"), ("delta-length", "DELTA_LENGTH_BYTE_ARRAY")]:
    encodings = {"id": "DELTA_BINARY_PACKED", "cargo": text_encoding, "kg": "BYTE_STREAM_SPLIT", "wet": "RLE"}
    pq.write_table(cargo, f"cargo-{name}.parquet", use_dictionary=False, column_encoding=encodings,
                   data_page_version="2.0", store_schema=False)
pq.write_table(cargo.slice(0, 20), "pages.parquet", max_rows_per_page=3, store_schema=False)
subprocess.run(["duckdb", "-c", "COPY (FROM 'cargo-none.parquet') TO 'cargo-duckdb.parquet'"], check=True)

moment = dt.datetime(2026, 3, 1, 12, 30, 45, 250000)
types = pa.table({
    "price": pa.array([Decimal("-12.05"), None], pa.decimal128(9, 2)),
    "day": [moment.date(), dt.date(1969, 12, 31)],
    "at": pa.array([moment, None], pa.timestamp("ms", "UTC")),
    "clock": pa.array([moment.time(), None], pa.time64("us")),
    "big": pa.array([2**64 - 1, 0], pa.uint64()),
    "blob": [b"\x00\xff", b"text"],
    "key": pa.array([uuid.UUID(int=1).bytes, None], pa.uuid()),
    "tags": [["a", None], []],
    "grid": [[[1, 2], [], None, [3]], None],
    "size": [{"w": 1, "parts": [{"n": 2}]}, {"w": None, "parts": None}],
    "stock": pa.array([[("sand", 4), ("clay", None)], []], pa.map_(pa.string(), pa.int32())),
})
pq.write_table(types, "types.parquet", store_schema=False)
pq.write_table(types.select(["at"]), "int96.parquet", use_deprecated_int96_timestamps=True, store_schema=False)

collected = []
pq.write_table(cargo, "cargo-snappy.parquet", metadata_collector=collected, store_schema=False)
collected[0].set_file_path("cargo-snappy.parquet")
collected[0].write_metadata_file("summary")
pq.write_metadata(cargo.schema, "common-summary", store_schema=False)

import pyarrow.parquet.encryption as pe


class ClearKeys(pe.KmsClient):
    def wrap_key(self, key, master_key_identifier):
        return key.hex()


factory = pe.CryptoFactory(lambda config: ClearKeys())
for name, is_plain in [("encrypted-footer", False), ("encrypted-column", True)]:
    config = pe.EncryptionConfiguration(footer_key="f", column_keys={"c": ["id"]}, plaintext_footer=is_plain, double_wrapping=False)
    properties = factory.file_encryption_properties(pe.KmsConnectionConfig(), config)
    pq.write_table(cargo.slice(0, 2), f"{name}.parquet", encryption_properties=properties, store_schema=False)
