"""Writes the files of this folder. They were made with fastavro 1.12.1."""

import datetime as dt
from decimal import Decimal

import fastavro


def write(name, fields, records, **options):
    schema = {"type": "record", "name": "Load", "namespace": "yard", "fields": [{"name": n, **f} for n, f in fields.items()]}
    with open(name, "wb") as file:
        fastavro.writer(file, schema, records, sync_marker=bytes(range(200, 216)), **options)


fields = {"id": {"type": "long"}, "cargo": {"type": ["null", "string"]}, "kg": {"type": "double", "default": float("nan")}}
cargo = [{"id": i * i - 5, "cargo": None if i % 4 == 2 else f"sand {i % 3}", "kg": i / 4} for i in range(100)]
for codec in ["null", "deflate", "snappy", "zstandard", "bzip2", "xz"]:
    write(f"cargo-{codec}.avro", fields, cargo, codec=codec, sync_interval=50 if codec == "null" else 1000)
write("empty.avro", fields, [])
write("long-header.avro", fields, cargo[:3], metadata={"note": "a long note " * 50})

moment = dt.datetime(2026, 3, 1, 12, 30, 45, 250000, dt.timezone.utc)
write("types.avro", {
    "price": {"type": {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}},
    "day": {"type": {"type": "int", "logicalType": "date"}},
    "at": {"type": {"type": "long", "logicalType": "timestamp-millis"}},
    "state": {"type": {"type": "enum", "name": "State", "symbols": ["dry", "wet"]}},
    "code": {"type": {"type": "fixed", "name": "Code", "size": 2}},
    "tags": {"type": {"type": "array", "items": ["null", "State", "int"]}},
    "stock": {"type": {"type": "map", "values": "float"}},
    "link": {"type": {"type": "record", "name": "Link", "fields": [{"name": "next", "type": ["null", "yard.Link"]}]}},
}, [{
    "price": Decimal("-12.05"), "day": moment.date(), "at": moment, "state": "wet", "code": b"\x00\xff",
    "tags": [None, "dry", 7], "stock": {"sand": 0.5}, "link": {"next": {"next": None}},
}])
