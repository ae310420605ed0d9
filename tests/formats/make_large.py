"""Writes the benchmarks' large files. Usage: make_large.py KIND SIZE FILE..., with the old version's file first."""

import base64
import datetime
import random
import sqlite3
import sys

kind, size, *paths = sys.argv[1:]
size = int(size)
CITIES = ["Uji", "Lyon", "Bath, Somerset", "Graz", "Porto", "Malmö", "Quito"]
NAMES = ["id", "name", "city", "date", "amount", "status"]


def rows(is_new):
    """One row in a hundred is changed, and one in a thousand removed."""
    for at in range(size):
        if not (is_new and at % 1000 == 7):
            day, amount = datetime.date(2026, 1 + at % 9, 10 + at % 10), at * 31 % 9973 + 0.5 + (is_new and at % 100 == 3)
            yield [100_000 + at, f"customer {at * 7919 % 50_021}", CITIES[at % 7], day, amount, ["paid", "open"][at % 2]]


def xlsx(path, is_new):
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Orders")
    sheet.append([*NAMES, "tax"])
    for number, row in enumerate(rows(is_new), 2):
        sheet.append([*row, f"=E{number}*0.2"])
    book.save(path)


def db(path, is_new):
    with sqlite3.connect(path) as file:
        file.execute("CREATE TABLE orders (id INTEGER PRIMARY KEY, name, city, date, amount, status)")
        file.executemany("INSERT INTO orders VALUES (?, ?, ?, ?, ?, ?)", ([*it[:3], str(it[3]), *it[4:]] for it in rows(is_new)))


def ipynb(path, is_new):
    """One cell in ten is edited, and every fifth has a plot."""
    import nbformat.v4 as v4

    cells = []
    for at in range(size):
        edit = int(is_new and at % 10 == 4)
        image = base64.b64encode(b"\x89PNG\r\n\x1a\n" + random.Random(at + edit).randbytes(20_000)).decode()
        output = v4.new_output("display_data", {"image/png": image} if at % 5 == 4 else {"text/plain": f"{at + edit}\n" * 9})
        source = "".join(f"total_{line} = frame['{CITIES[line]}'].sum() * {at + edit * (line == 2)}\n" for line in range(7))
        cells.append(v4.new_code_cell(source, id=f"cell-{at}", outputs=[output], execution_count=at + is_new))
    open(path, "w").write(v4.writes(v4.new_notebook(cells=cells)))


def md(path, is_new):
    with open(path, "w") as file:
        for id, name, city, day, amount, status in rows(is_new):
            file.write(f"## Part {id}\n\n" * (id % 20 == 0))
            file.write(f"On {day}, **{name}** of {city} ordered goods for {amount}. The order, number {id}, is {status}.\n\n")


def pdf(path, _):
    from reportlab.pdfgen.canvas import Canvas

    canvas = Canvas(path)
    for page in range(size):
        for line in range(50):
            canvas.drawString(50, 790 - 15 * line, f"Page {page + 1}, line {line}: customer {page * line} of {CITIES[line % 7]} has paid.")
        canvas.showPage()
    canvas.save()


def huge_db(path, _):
    """Of `size` megabytes, as the next."""
    with sqlite3.connect(path) as file:
        count = f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {size * 9000})"
        file.execute(f"CREATE TABLE t AS {count} SELECT i AS id, 'Item ' || i AS name, hex(randomblob(44)) AS note FROM n")


def huge_parquet(path, _):
    import numpy
    import pyarrow.parquet

    chance = numpy.random.default_rng(1)
    names = pyarrow.array([f"Item {at + 1}" for at in range(1_000_000)])
    group = lambda: pyarrow.table({"name": names, **{f"x{at}": chance.random(len(names)) for at in range(12)}})
    with pyarrow.parquet.ParquetWriter(path, group().schema) as writer:
        for _ in range(max(1, size // 100)):
            writer.write_table(group())


for is_new, path in enumerate(paths):
    globals()[kind](path, is_new)
