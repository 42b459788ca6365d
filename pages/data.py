import streamlit as st

from pages.parts.network import current_network
from pages.parts.widgets import header

header("Data", "Arcs after each stage.")
st.dataframe(current_network().stages)
