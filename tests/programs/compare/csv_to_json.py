"""Prints the CSV file on stdin as a JSON list of records."""

import csv
import io
import json
import sys

text = io.TextIOWrapper(sys.stdin.buffer, encoding="utf-8", newline="")
json.dump(list(csv.DictReader(text, strict=True)), sys.stdout)
