"""What holds for every file that a browser downloads."""

import codecs
from itertools import chain

from flask import Response
from werkzeug.wsgi import ClosingIterator

from dashboard import access


def mark_for_spreadsheets(response: Response) -> Response:
    """Excel reads a CSV file as UTF-8 only if it starts with a byte-order mark. A program gets none."""
    if response.mimetype == "text/csv" and response.status_code == 200 and access.bearer_token() is None:
        body = chain([codecs.BOM_UTF8], response.iter_encoded())
        response.response = ClosingIterator(body, getattr(response.response, "close", None))
        if response.content_length is not None:
            response.content_length += len(codecs.BOM_UTF8)
    return response
