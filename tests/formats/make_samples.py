"""Writes the files in samples/ with the programs that people use, so that no test reads only what Belay's authors wrote.

Needs the packages in requirements.txt, and LibreOffice. Each sample has an old and a new version.
"""

import base64
import datetime
import io
import pathlib
import sqlite3
import subprocess
import tempfile

import docx
import matplotlib.pyplot as pyplot
import nbformat.v4 as v4
import openpyxl
import pandas
from reportlab.pdfgen.canvas import Canvas

SAMPLES = pathlib.Path(__file__).parent / "samples"
ITEMS = [("007", "Tea", 12, 4.5), ("012", "Rice", 40, 1250), ("031", "Oil", 7, 9.99), ("044", "Salt", 3, 0.8)]


def plot(is_new):
    figure, axes = pyplot.subplots(figsize=(3.6, 1.6), dpi=70)
    axes.bar(["Q1", "Q2", "Q3"], [3, 5, 7 if is_new else 4])
    figure.savefig(png := io.BytesIO(), format="png")
    return png


def workbook(path, is_new):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Prices"
    for row in (["Price list, spring"], [], ["sku", "item", "count", "price", "since", "tax"]):
        sheet.append(row)
    for sku, item, count, price in ([("003", "Figs", 9, 6)] if is_new else []) + ITEMS:
        row = sheet.max_row + 1
        tax = {"Rice": f"=D{row}*0.25", "Oil": 2}.get(item) if is_new else None
        sheet.append([sku, item, count, price, datetime.date(2026, 3, count % 28), tax or f"=D{row}*0.2"])
        for column, code in {"D": '"$"#,##0.00', "E": "d mmm yyyy", "F": "0.00"}.items():
            sheet[f"{column}{row}"].number_format = code
    rates = book.create_sheet("Rates")
    for row in (["zone", "rate"], ["north", 0.25 if is_new else 0.2], ["south", 0.1]):
        rates.append(row)
    rates["B2"].number_format = rates["B3"].number_format = "0%"
    if not is_new:
        book.create_sheet("Notes").append(["Checked in March"])
    book.save(path)


def database(path, is_new):
    with sqlite3.connect(path) as db:
        db.execute("PRAGMA page_size = 512")
        db.execute("CREATE TABLE items (\n  sku TEXT PRIMARY KEY,\n  item TEXT,\n  count INTEGER,\n  price REAL\n)")
        db.executemany("INSERT INTO items VALUES (?, ?, ?, ?)", ITEMS[:: -1 if is_new else 1])
        db.execute("CREATE VIEW endless AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT * FROM n")
        if is_new:
            db.execute("UPDATE items SET count = NULL WHERE sku = '031'")
            db.execute("DELETE FROM items WHERE sku = '044'")
            db.execute("CREATE INDEX by_item ON items (item)")


def frame(is_new):
    rows = pandas.DataFrame(ITEMS, columns=["sku", "item", "count", "price"])
    rows["seen"] = pandas.Timestamp("2026-03-01 09:30:00.000000007")
    rows.loc[1, "count"] = 41 if is_new else 40
    return rows


def document(path, is_new):
    text = docx.Document()
    text.add_heading("Spring report", 1)
    text.add_paragraph(f"Sales rose by {'nine' if is_new else 'four'} per cent, ").add_run("mostly in tea.").bold = True
    for point in ["Order more rice", "Drop the salt"][: 1 if is_new else 2]:
        text.add_paragraph(point, style="List Bullet")
    text.add_heading("Rates", 2)
    table = text.add_table(0, 2)
    for row in (["zone", "rate"], ["north", "25%" if is_new else "20%"]):
        for cell, value in zip(table.add_row().cells, row):
            cell.text = value
    text.add_picture(plot(False))
    text.save(path)


def pdf(path, is_new, **options):
    canvas = Canvas(str(path), pagesize=(420, 300), invariant=True, **options)
    for line in ["Spring report", f"Sales rose by {'nine' if is_new else 'four'} per cent.", "The chart is below."]:
        canvas.setFont("Helvetica", 16)
        canvas.drawString(40, 240, line)
        if "chart" in line:
            canvas.rect(40, 40, 60, 150 if is_new else 90, fill=True)
        canvas.showPage()
    canvas.save()


def notebook(path, is_new):
    image = base64.b64encode(plot(is_new).getvalue()).decode()
    table = frame(False).iloc[:2, :3]
    shown = lambda data: v4.new_output("display_data", data)
    failure = v4.new_output("error", ename="KeyError", evalue="'west'", traceback=["\x1b[31mKeyError\x1b[0m: 'west'"])
    cells = {
        "title": v4.new_markdown_cell("# Sales\n\nThe mean is $\\bar{x} = \\frac{1}{n}\\sum_{i=1}^n x_i$, from $5 to $10."),
        "load": v4.new_code_cell(
            f"rate = {0.25 if is_new else 0.2}\nsales = load('sales.csv')\nsales.head(2)",
            outputs=[shown({"text/html": table.to_html(), "text/plain": str(table)})],
        ),
        "plot": v4.new_code_cell("sales.plot.bar()", outputs=[shown({"image/png": image, "text/plain": "<Figure>"})]),
        **({"west": v4.new_code_cell("sales['west']", outputs=[failure])} if is_new else {}),
    }
    for count, (name, cell) in enumerate(cells.items()):
        cell.id = name
        if cell.cell_type == "code":
            cell.execution_count = count if name == "load" else count + 4 * is_new
    made = v4.new_notebook(cells=list(cells.values()), metadata={"language_info": {"name": "python"}})
    path.write_text(v4.writes(made) + "\n")


def through_libreoffice(source, kind, target):
    with tempfile.TemporaryDirectory() as folder:
        profile = f"-env:UserInstallation=file://{folder}/profile"
        subprocess.run(["soffice", profile, "--headless", "--convert-to", kind, "--outdir", folder, source], check=True)
        target.write_bytes(next(pathlib.Path(folder).glob(f"*.{kind}")).read_bytes())


for age in ("old", "new"):
    named = lambda name: SAMPLES / f"{age}-{name}"
    writers = {"openpyxl.xlsx": workbook, "shop.db": database, "report.docx": document, "report.pdf": pdf}
    for name, write in {**writers, "sales.ipynb": notebook}.items():
        named(name).unlink(missing_ok=True)
        write(named(name), age == "new")
    frame(age == "new").to_parquet(named("pandas.parquet"))
    frame(age == "new").to_excel(named("pandas.xlsx"))
    for kind in ("xlsx", "xls", "ods"):
        through_libreoffice(named("openpyxl.xlsx"), kind, named(f"libreoffice.{kind}"))
    through_libreoffice(named("report.docx"), "docx", named("libreoffice.docx"))
with tempfile.NamedTemporaryFile(suffix=".docx") as source:
    text = docx.Document()
    for line in ("שלום עולם טוב", "كتب درس"):
        text.add_paragraph(line)
    text.save(source.name)
    through_libreoffice(source.name, "pdf", SAMPLES / "right-to-left.pdf")
pdf(SAMPLES / "password.pdf", False, encrypt="secret")
