"""The result files, the report, the saved analysis and the command that repeats them."""

from pages.parts.export import export_panel
from pages.parts.widgets import header

header(
    "Save and export",
    "Take the results to other tools, keep the analysis for later, or repeat it in a script.",
)
export_panel()
