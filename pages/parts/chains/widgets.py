"""What this page's tabs share."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from pages.parts.tables import table


def titled_table(frame: pd.DataFrame, key: str, titles: Mapping[str, Any], **options: Any) -> None:
    """Show the columns that have `titles`, less an empty one of symbols. The download has them all."""
    order = [name for name in titles if name != "symbol" or frame["symbol"].any()]
    table(frame, key, column_order=order, column_config=titles, **options)
