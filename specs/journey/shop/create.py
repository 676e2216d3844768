import sqlite3
from pathlib import Path

sqlite3.connect("shop.db").executescript(Path("shop.sql").read_text(encoding="utf-8"))
