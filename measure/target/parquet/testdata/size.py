"""Print the size of the file that pyarrow writes by default for one column.

usage: size.py TYPE <values, one a line, with \\N for NULL
"""
import io
import sys

import pyarrow as pa
import pyarrow.parquet as pq

texts = [None if line == "\\N" else line for line in sys.stdin.read().splitlines()]
if sys.argv[1] == "uuid":
    column = pa.array([bytes.fromhex(text) for text in texts], pa.binary(16))
else:
    kind = pa.decimal128(12, 2) if sys.argv[1] == "decimal" else pa.type_for_alias(sys.argv[1])
    column = pa.array(texts, pa.string()).cast(kind)
file = io.BytesIO()
pq.write_table(pa.table({"value": column}), file)
print(len(file.getvalue()))
