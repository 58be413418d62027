"""Users' tables, read and written cell for cell: the formats, the layout and the columns."""
