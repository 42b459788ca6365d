"""The Data page: from a file to the 0/1 matrix."""

import streamlit as st

from pages.parts import ask
from pages.parts.data.alteration import alteration_controls
from pages.parts.data.counts import show_counts
from pages.parts.data.groups import show_groups
from pages.parts.data.pictures import show_fold_changes, show_gene_profile, show_heat_map, show_samples
from pages.parts.data.report import show_report
from pages.parts.data.source import choose_source
from pages.parts.network import missing_groups, vertices_run
from pages.parts.state import session
from pages.parts.widgets import header, plain

header(
    "Data", "Where each gene is altered: expression against the normal samples becomes a table of 0s and 1s."
)
choose_source()

cohort = session().cohort
TABLES = {"Groups": show_groups, "Import report": show_report}
if lacking := missing_groups(cohort):
    if not session().pending:
        text = f"{plain(lacking)} Move them below, or add a sample sheet under **Your own files**."
        st.info(text, icon=":material/help:")
    with ask.tabs(list(TABLES), key="data") as name:
        TABLES[name]()
    st.stop()

counts = st.container()
vertices = vertices_run().result
if vertices is not None:
    with counts:
        show_counts(vertices)

controls, views = st.columns([1, 3.2], gap="medium")
with controls:
    alteration_controls()

pictures = {"Fold changes": show_fold_changes, "One gene": show_gene_profile} if not cohort.binary else {}
pictures |= {"0/1 matrix": show_heat_map, "Samples": show_samples}
with views, ask.tabs([*pictures, *TABLES], key="data") as name:
    if name in TABLES:
        TABLES[name]()
    elif vertices is not None:
        pictures[name](vertices)
