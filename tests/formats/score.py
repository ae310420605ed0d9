"""Scores `belay preview` and `belay compare` against independent readers. docs/development/testing.md gives the method.

Usage: score.py BELAY SUITES [FORMAT...]
"""

import collections
import csv
import datetime
import decimal
import json
import math
import pathlib
import random
import re
import sqlite3
import subprocess
import sys
import tempfile
import warnings

import docx
import nbdime
import nbformat
import openpyxl
import pyarrow.parquet
import xlrd

warnings.simplefilter("ignore")
BELAY, SUITES = sys.argv[1], pathlib.Path(sys.argv[2])


class NoOracle(Exception):
    """The independent reader cannot read the file."""


def oracle(read, *arguments, **options):
    try:
        return read(*arguments, **options)
    except Exception as cause:
        raise NoOracle from cause


def belay(*arguments):
    ran = subprocess.run([BELAY, *map(str, arguments), "--json"], capture_output=True, text=True)
    assert ran.returncode == 0, (ran.stdout + ran.stderr)[:200]
    return json.loads(ran.stdout)


def preview(path, kind):
    shown = belay("preview", path, "--limit", 2_000_000)
    assert shown["kind"] == kind, shown["problems"]
    return shown


def same(found, expected):
    if isinstance(found, list) and len(found) == len(expected):
        found, expected = next(((a, b) for a, b in zip(found, expected) if a != b), (0, 0))
    assert found == expected, f"{str(found)[:120]!r} is not {str(expected)[:120]!r}"


def notebook(path):
    cells = oracle(nbformat.read, path, as_version=4).cells
    summary = lambda cell, kind: (cell[kind], cell["source"], len(cell.get("outputs", [])))
    same([summary(it, "type") for it in preview(path, "notebook")["cells"]], [summary(it, "cell_type") for it in cells])


def notebook_pair(pair):
    """Whether anything differs, and which sources came and went."""
    old, new = (oracle(nbformat.read, path, as_version=4) for path in pair)
    found, diff = belay("compare", *pair), oracle(nbdime.diff_notebooks, old, new)
    same(bool(found), bool(diff))
    was, now = (collections.Counter(cell.source for cell in it.cells) for it in (old, nbdime.patch_notebook(old, diff)))
    for it in found:
        if it["at"]["cell"] is not None and it["at"]["part"] in ("source", None):
            gone, come = (side["source"] if isinstance(side, dict) else side for side in (it["old"], it["new"]))
            was.subtract([gone] * isinstance(gone, str))
            was.update([come] * isinstance(come, str))
    same(+was, now)


def rows_of(sheet):
    return sheet["preamble"] + [sheet["header"]] * (sheet["header"] is not None) + sheet["rows"]


def check_cell(shown, value, is_general):
    if isinstance(value, bool):
        same(shown, str(value).upper())
    elif isinstance(value, str):
        same(shown.replace("\r\n", "\n"), openpyxl.utils.escape.unescape(value).replace("\r\n", "\n"))
    elif isinstance(value, (int, float)) and is_general:
        assert math.isclose(float(shown), value, rel_tol=1e-14), (shown, value)
    else:
        assert shown, value


def xlsx(path):
    """Sheet names, formulas, and each cell: text and plain numbers by value, formatted ones by being there."""
    values, written = (oracle(openpyxl.load_workbook, path, data_only=only) for only in (True, False))
    sheets = {it["name"]: it for it in preview(path, "workbook")["sheets"]}
    same(list(sheets), values.sheetnames)
    for sheet in values.worksheets:
        formulas = {it["cell"]: it["formula"] for it in sheets[sheet.title]["formulas"]}
        for cell in written[sheet.title]._cells.values():
            if cell.data_type == "f" and isinstance(cell.value, str) and cell.value != "=":
                same(formulas.get(cell.coordinate), cell.value)
        filled = [it for it in sheet._cells.values() if it.value not in (None, "") or it.coordinate in formulas]
        numbers = {number: at for at, number in enumerate(sorted({it.row for it in filled}))}
        rows = rows_of(sheets[sheet.title])
        same(len(rows), len(numbers))
        for it in filled:
            if it.value is not None:
                check_cell(rows[numbers[it.row]][it.column - 1], it.value, it.number_format == "General")


def xls(path):
    book = oracle(xlrd.open_workbook, path, formatting_info=True, logfile=open("/dev/null", "w"))
    sheets = {it["name"]: it for it in preview(path, "workbook")["sheets"]}
    for sheet in book.sheets():
        computed = {int(re.sub(r"\D", "", it["cell"])) - 1 for it in sheets[sheet.name]["formulas"]}
        filled = [at for at in range(sheet.nrows) if at in computed or any(it != "" for it in sheet.row_values(at))]
        rows = rows_of(sheets[sheet.name])
        same(len(rows), len(filled))
        for shown, at in zip(rows, filled):
            for text, cell in zip(shown, sheet.row(at)):
                if cell.ctype in (xlrd.XL_CELL_TEXT, xlrd.XL_CELL_NUMBER) and cell.value != "":
                    check_cell(text, cell.value, book.xf_list[cell.xf_index].format_key == 0)


def ods(path):
    """Every cell as LibreOffice exports it."""
    with tempfile.TemporaryDirectory() as folder:
        every_sheet = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,true,false,false,-1"
        command = ["soffice", f"-env:UserInstallation=file://{folder}/profile", "--headless"]
        subprocess.run([*command, "--convert-to", every_sheet, "--outdir", folder, path], capture_output=True, timeout=120)
        oracle(next, pathlib.Path(folder).glob("*.csv"))
        for sheet in preview(path, "workbook")["sheets"]:
            exported = open(f"{folder}/{path.stem}-{sheet['name']}.csv", newline="")
            filled = lambda rows: [[cell for cell in row if cell] for row in rows if any(row)]
            same(filled(rows_of(sheet)), filled(csv.reader(exported)))


def words(text):
    return collections.Counter(re.findall(r"\w+", text))


def word(path):
    """No word of a paragraph or a table is missing."""
    read = oracle(docx.Document, path)
    cells = {cell._tc: cell for table in read.tables for row in table.rows for cell in oracle(lambda: row.cells)}
    shown = re.sub(r"\W", "", preview(path, "document")["text"])
    same([it for part in [*read.paragraphs, *cells.values()] for it in words(part.text) if it not in shown], [])


def pdf(path):
    """The number of pages, and 98% of poppler's words."""
    expected = oracle(subprocess.check_output, ["pdftotext", path, "-"], text=True, stderr=subprocess.DEVNULL)
    shown = preview(path, "document")
    same(shown["pages"], expected.count("\f"))
    missing = words(expected) - words(shown["text"])
    assert missing.total() <= words(expected).total() * 0.02, (missing.total(), words(expected).total(), list(missing)[:8])


def parquet(path):
    """Names, the number of rows, and every value that is a null, a text, a number or a date."""
    table = oracle(pyarrow.parquet.read_table, path)
    [sheet] = preview(path, "workbook")["sheets"]
    same((sheet["header"], len(sheet["rows"])), (table.column_names, table.num_rows))
    for at, column in enumerate(table.columns):
        for row, value in zip(sheet["rows"], oracle(column.to_pylist)):
            if value is None or isinstance(value, bool):
                same(row[at].lower(), json.dumps(value))
            elif isinstance(value, (str, int)) or type(value) is datetime.date:
                same(row[at], str(value))
            elif isinstance(value, (float, decimal.Decimal)) and value == value:
                assert math.isclose(float(row[at]), value, rel_tol=1e-3), (row[at], value)


def toml(path):
    """The tree that toml-test expects."""

    def check(found, expected):
        if isinstance(expected, list):
            same(len(found), len(expected))
            list(map(check, found, expected))
        elif set(expected) == {"type", "value"} and isinstance(expected["value"], str):
            kind, value = expected["type"], expected["value"]
            if kind in ("integer", "float"):
                same(repr(float(found)), repr(float(value)))
            elif kind in ("string", "bool"):
                same(found if kind == "string" else json.dumps(found), value)
            else:
                read = (datetime.time if kind == "time-local" else datetime.datetime).fromisoformat
                same(read(found.upper()), read(value))
        else:
            same(sorted(found), sorted(expected))
            [check(found[key], expected[key]) for key in expected]

    shown = preview(path, "tree")
    same(shown["problems"], [])
    check((shown["documents"] or [{}])[0], json.loads(oracle(path.with_suffix(".json").read_text)))


def database(seed):
    """The rows that sqldiff would insert, delete and update, after random edits."""
    chance = random.Random(seed)
    value = lambda: chance.choice([None, "", " ", "NULL", "1", 1, 2.5, "a,b", 'x"\n', b"\0\1", chance.random()])
    rows = {key: [value(), value()] for key in chance.sample(range(9000), chance.choice([3, 40, 2500]))}
    with tempfile.TemporaryDirectory() as folder:
        paths = [f"{folder}/{age}.db" for age in ("old", "new")]
        for path in paths:
            with sqlite3.connect(path) as db:
                db.execute("CREATE TABLE t (k INT PRIMARY KEY, a, b)" + " WITHOUT ROWID" * (seed % 2))
                db.executemany("INSERT INTO t VALUES (?, ?, ?)", [(key, *row) for key, row in rows.items()])
            for key in chance.sample(list(rows), 3):
                rows[chance.choice([key, key + 9000])] = [rows.pop(key)[0], value()]
        script = subprocess.check_output(["sqldiff", "--primarykey", *paths], text=True)
        expected = collections.Counter(re.findall(r"^(INSERT|DELETE|UPDATE)", script, re.M))
        verbs = {"added": "INSERT", "deleted": "DELETE", "modified": "UPDATE"}
        found = {(verbs[it["kind"]], it["at"]["row"]) for it in belay("compare", *paths) if it["at"]["sheet"]}
        same(collections.Counter(verb for verb, _ in found), expected)


def files(folder, *extensions):
    return sorted(path for extension in extensions for path in (SUITES / folder).rglob(f"*.{extension}"))


def notebook_pairs():
    families = collections.defaultdict(list)
    for path in files("notebooks", "ipynb"):
        families[path.stem.split("--")[0]].append(path)
    return [(paths[-1], other) for paths in families.values() for other in paths[:-1]]


CASES = {
    notebook: lambda: files("notebooks", "ipynb"),
    notebook_pair: notebook_pairs,
    xlsx: lambda: files("spreadsheets", "xlsx", "xlsm"),
    xls: lambda: files("spreadsheets", "xls"),
    ods: lambda: files("spreadsheets", "ods"),
    word: lambda: files("word", "docx"),
    pdf: lambda: files("pdf", "pdf"),
    parquet: lambda: files("parquet", "parquet"),
    toml: lambda: files("toml", "toml"),
    database: lambda: range(60),
}

failed = 0
for check, cases in CASES.items():
    if sys.argv[3:] and check.__name__ not in sys.argv[3:]:
        continue
    tally = collections.Counter()
    for case in cases():
        try:
            check(case)
            tally["agree"] += 1
        except NoOracle:
            tally["the other reader cannot read"] += 1
        except Exception as fault:
            tally["differ"] += 1
            print(f"  {getattr(case, 'name', case)}: {fault!r:.300}")
    print(f"{check.__name__}: {dict(tally)}", flush=True)
    failed += tally["differ"]
sys.exit(failed > 0)
