import streamlit as st

from pages.parts.network import current_network
from pages.parts.widgets import header

header("Threshold", "Arcs after each stage.")
st.dataframe(current_network().stages)
