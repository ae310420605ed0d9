"""Prints, as JSON, stretches of published tables before and after pandas has damaged them in the way named."""

import io
import json
import random
import sys

import pandas as pd

code, folder = sys.argv[1:]
chance = random.Random(1)
read = pd.read_csv


def stretches(name, shape=lambda table: table):
    table = shape(read(f"{folder}/{name}.csv", dtype=str, keep_default_na=False))
    for _ in range(10):
        length = chance.choice([12, 30, 80, 200])
        start = chance.randrange(max(1, len(table) - length))
        yield table[start : start + length].to_csv(index=False)


def day_first(table):
    return table.assign(date=pd.to_datetime(table.date).dt.strftime("%d/%m/%Y"))


def long_ids(table, gaps=False):
    ids = ["" if gaps and at % 7 == 0 else str(chance.randrange(10**17, 10**18)) for at in range(len(table))]
    return table.assign(order=ids)


def north_east(table):
    return table[table.zip_code.str.startswith("0")]


def converted(column, convert, **writing):
    def harm(text):
        table = read(text)
        return table.assign(**{column: convert(table[column])}).to_csv(index=False, **writing)

    return harm


def round_trip(text):
    return read(text).to_csv(index=False)


def as_mixed(dates):
    return pd.to_datetime(dates, format="mixed")


CASES = {
    "leading-zeros": [
        ("zipcodes", north_east, round_trip),
        ("zipcodes", lambda table: north_east(table).drop(columns=["latitude", "longitude"]), round_trip),
        ("zipcodes", north_east, converted("zip_code", lambda codes: codes.astype(float))),
    ],
    "rounded-ids": [
        ("airports", lambda table: long_ids(table, gaps=True), round_trip),
        ("stocks", long_ids, converted("order", lambda ids: ids.astype(float), float_format="%.0f")),
        ("airports", long_ids, converted("order", lambda ids: ids.astype(float), float_format="%.5E")),
    ],
    "swapped-dates": [
        ("seattle-weather", day_first, converted("date", as_mixed)),
        ("sp500-2000", day_first, converted("date", as_mixed, date_format="%d/%m/%Y")),
        ("us-employment", lambda table: day_first(table.rename(columns={"month": "date"})), converted("date", as_mixed)),
    ],
    "emptied-cells": [
        ("airports", lambda table: table.assign(state=table.state.replace({"TX": "NA", "CA": "NA", "AK": "NA"})), round_trip),
        ("birdstrikes", lambda table: table, round_trip),
        ("airports", lambda table: table, converted("iata", lambda codes: pd.to_numeric(codes, errors="coerce"))),
    ],
    "dropped-rows": [
        ("airports", lambda table: table, lambda text: read(text, dtype=str).head().to_csv(index=False)),
        ("birdstrikes", lambda table: table, lambda text: read(text, dtype=str).dropna().to_csv(index=False)),
        ("zipcodes", lambda table: table, lambda text: read(text, dtype=str).drop_duplicates("county").to_csv(index=False)),
    ],
}

cases = []
for kind, (name, shape, harm) in enumerate(CASES[code]):
    for at, old in enumerate(stretches(name, shape)):
        cases.append({"name": f"{kind}/{name}-{at}.csv", "old": old, "new": harm(io.StringIO(old))})
json.dump(cases, sys.stdout)
