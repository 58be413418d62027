import io

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet

CLEAN = "name,income,age\nZoë,1234.5,34\nJosé,980.25,45\nAnn,-61.5,29\n"
VALUES = [[1234.5, 34], [980.25, 45], [-61.5, 29]]
ROWS = [["name", "income", "age"], ["Zoë", 1234.5, 34], ["José", 980.25, 45], ["Ann", -61.5, 29]]
ARFF = """% A comment
@RELATION shop
@ATTRIBUTE name string
@attribute 'net income' NUMERIC
@attribute grade {1,2}
@attribute age integer

@data
'Zoë, Jr',1234.5,1,34
% another
'O\\'Neil', 980.25, 2, 45
Ann,-61.5,1,29
"""


def saved(save):
    stream = io.BytesIO()
    save(stream)
    return stream.getvalue()


def xlsx(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book.save)


def parquet(**columns):
    return saved(lambda stream: pyarrow.parquet.write_table(pa.table(columns), stream))


def npy(array):
    return saved(lambda stream: np.save(stream, array))


def values(user_file):
    return user_file.dataset.features.tolist()
